package main

import (
	_ "embed"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

//go:embed overview.md
var overview string

// complete adds the API's conventions to the document.
func complete(document *openapi3.T) {
	document.Info.Description, document.Info.Contact = overview, nil
	document.Servers = openapi3.Servers{{URL: "/api/v1"}}
	bearer := func(description string) *openapi3.SecuritySchemeRef {
		scheme := openapi3.SecurityScheme{Type: "http", Scheme: "bearer", Description: description}
		return &openapi3.SecuritySchemeRef{Value: &scheme}
	}
	document.Components.SecuritySchemes = openapi3.SecuritySchemes{
		"apiToken":  bearer("An API token, from POST /tokens."),
		"taskToken": bearer("The token that a launch returned."),
		"cookie": {Value: &openapi3.SecurityScheme{
			Type: "apiKey", In: "cookie", Name: "loadout_session", Description: "Set by POST /auth/login.",
		}},
	}
	document.Security = openapi3.SecurityRequirements{{"apiToken": {}}, {"cookie": {}}}
	document.Components.Responses = openapi3.ResponseBodies{}
	for status, description := range usualErrors {
		document.Components.Responses[responseName(status)] = &openapi3.ResponseRef{Value: problem(description)}
	}
	for path, item := range document.Paths.Map() {
		for method, shared := range item.Operations() {
			item.SetOperation(method, completeOperation(*shared, method, path))
		}
	}
	for _, schema := range document.Components.Schemas {
		schema.Value.Extensions = nil // swag's notes about Go constants.
	}
}

var usualErrors = map[int]string{
	http.StatusBadRequest:   "malformed: the URL or the body cannot be read",
	http.StatusUnauthorized: "unauthenticated: the credential is missing, expired or revoked",
	http.StatusForbidden: "forbidden: you lack a permission; " +
		"or escalation: you would hand on what you do not hold",
	http.StatusNotFound:              "not_found: it does not exist, or you may not see it",
	http.StatusPreconditionFailed:    "stale: If-Match is not the current revision",
	http.StatusRequestEntityTooLarge: "too_large: the body is past its limit",
	http.StatusUnprocessableEntity:   "invalid: errors names every bad field",
	http.StatusTooManyRequests:       "busy: there was no room for the request in time; try again",
	http.StatusServiceUnavailable:    "unavailable: the database cannot be reached; try again",
}

func responseName(status int) string { return strings.ReplaceAll(http.StatusText(status), " ", "") }

func problem(description string) *openapi3.Response {
	schema := openapi3.NewSchemaRef("#/components/schemas/Problem", nil)
	content := openapi3.NewContentWithSchemaRef(schema, []string{"application/problem+json"})
	return openapi3.NewResponse().WithDescription(description).WithContent(content)
}

var (
	pathParameter    = regexp.MustCompile(`\{(\w+)\}`)
	pathDescriptions = map[string]string{
		"project":     "The project's name",
		"environment": "The environment's name",
		"package":     "The package's name",
		"version":     "The package's version",
		"name":        "Its name, in any letter case",
		"ref":         "The logical reference",
		"id":          "Its ID",
	}
	idVerb = regexp.MustCompile(`^[a-z]+`)
)

// completeOperation works on a copy, since one handler's annotations may serve several paths.
func completeOperation(op openapi3.Operation, method, path string) *openapi3.Operation {
	notes := op.Extensions
	op.Extensions = nil
	if id, ok := notes["x-scoped-id"].(string); ok {
		op.OperationID = idVerb.ReplaceAllString(id, "${0}"+scopeOf(path))
	}
	if notes["x-public"] == true {
		op.Security = openapi3.NewSecurityRequirements()
	}
	if op.RequestBody != nil {
		op.RequestBody.Value.Description, op.RequestBody.Value.Extensions = "", nil
	}

	op.Parameters = slices.Clone(op.Parameters)
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		op.AddParameter(openapi3.NewPathParameter(match[1]).WithSchema(openapi3.NewStringSchema()).
			WithDescription(pathDescriptions[match[1]]))
	}
	saves := method != http.MethodGet && notes["x-dry-run"] != false
	guarded := saves && method != http.MethodPost
	if saves {
		op.AddParameter(openapi3.NewQueryParameter("dryRun").WithSchema(openapi3.NewBoolSchema()).
			WithDescription("Check the request and store nothing"))
	}
	if saves && !strings.HasPrefix(path, "/tasks/") {
		op.AddParameter(openapi3.NewHeaderParameter("Idempotency-Key").WithSchema(openapi3.NewStringSchema()).
			WithDescription("A repeat with the same key and body gets the first reply"))
	}
	if guarded {
		op.AddParameter(openapi3.NewHeaderParameter("If-Match").WithSchema(openapi3.NewStringSchema()).
			WithDescription(`The revision that you last read, in quotes; "0" means that the thing must not exist yet`))
	}

	responses := maps.Clone(op.Responses.Map())
	op.Responses = openapi3.NewResponsesWithCapacity(0)
	for code, response := range responses {
		switch status, _ := strconv.Atoi(code); {
		case status >= http.StatusBadRequest:
			response = &openapi3.ResponseRef{Value: problem(*response.Value.Description)}
		case status == http.StatusCreated:
			response = created(&op, *response.Value, saves)
		}
		op.Responses.Set(code, response)
	}
	if guarded || saves && op.Responses.Status(http.StatusCreated) != nil {
		op.AddParameter(openapi3.NewHeaderParameter("Loadout-Basis").WithSchema(openapi3.NewStringSchema()).
			WithDescription("That header of a dry run's reply, to get 409 if the configuration has changed since"))
		conflict := "basis_changed: the configuration is no longer that of the dry run"
		if own := op.Responses.Status(http.StatusConflict); own != nil {
			conflict = *own.Value.Description + "; or " + conflict
		}
		op.Responses.Set("409", &openapi3.ResponseRef{Value: problem(conflict)})
	}
	if method == http.MethodDelete {
		offerReport(&op)
	}
	for status := range usualErrors {
		absent := status == http.StatusPreconditionFailed && !guarded ||
			status == http.StatusRequestEntityTooLarge && op.RequestBody == nil
		if code := strconv.Itoa(status); !absent && responses[code] == nil {
			op.Responses.Set(code, &openapi3.ResponseRef{Ref: "#/components/responses/" + responseName(status)})
		}
	}
	return &op
}

// created describes the Location of a new thing, and the 200 of its dry run.
func created(op *openapi3.Operation, response openapi3.Response, saves bool) *openapi3.ResponseRef {
	if saves {
		trial := openapi3.NewResponse().WithDescription("A dry run: what would be created")
		op.Responses.Set("200", &openapi3.ResponseRef{Value: trial.WithContent(response.Content)})
	}
	location := openapi3.Parameter{
		Description: "Where the new thing can be read",
		Schema:      openapi3.NewStringSchema().NewRef(),
	}
	response.Headers = openapi3.Headers{"Location": {Value: &openapi3.Header{Parameter: location}}}
	return &openapi3.ResponseRef{Value: &response}
}

// offerReport describes how a DELETE, which has no reply of its own, tells its effects.
func offerReport(op *openapi3.Operation) {
	op.AddParameter(openapi3.NewHeaderParameter("Prefer").WithSchema(openapi3.NewStringSchema()).
		WithDescription("return=representation gives 200 with any effects, in place of 204"))
	effects := openapi3.NewSchemaRef("#/components/schemas/Effects", nil)
	report := openapi3.NewObjectSchema().WithPropertyRef("effects", effects)
	response := openapi3.NewResponse().WithDescription("With Prefer: what else the change does").WithJSONSchema(report)
	op.Responses.Set("200", &openapi3.ResponseRef{Value: response})
}

func scopeOf(path string) string {
	for _, scope := range []string{"Environment", "Project", "Package"} {
		if strings.Contains(path, "{"+strings.ToLower(scope)+"}") {
			return scope
		}
	}
	return "Platform"
}
