package api

import (
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/openapi"
)

// contract is what both a route and the document say of an operation.
type contract struct {
	Status      int
	Credentials []string
	Body, Reply string
	// Query holds the JSON type of each parameter but dryRun.
	Query            map[string]string
	DryRun, Location bool
	Idempotent       bool
}

// otherBodies are the routes that take a whole reply, to be sent back, where the document asks for less.
var otherBodies = map[string]string{
	"PUT /tokens/{id}": "TokenSpec",
	"PUT /projects/{project}/agent-profiles/{name}": "",
}

func TestEveryRouteIsAsTheDocumentSays(t *testing.T) {
	t.Parallel()
	document, err := openapi3.NewLoader().LoadFromData(openapi.Document)
	require.NoError(t, err)
	documented := map[string]contract{}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			documented[method+" "+path] = contractOfOperation(document, operation)
		}
	}

	routes := new(api).routes()
	assert.Len(t, routes, len(documented))
	for _, rt := range routes {
		name := rt.method + " " + regexp.MustCompile(`:(\w+)`).ReplaceAllString(rt.path, "{$1}")
		served := contractOfRoute(rt)
		if body, ok := otherBodies[name]; ok {
			served.Body = body
		}
		assert.Equal(t, documented[name], served, name)
	}
}

func contractOfRoute(rt route) contract {
	c := contract{
		Status: rt.status, Body: schemaName(editablePart(rt.body)), Reply: schemaName(rt.reply),
		Query: map[string]string{}, DryRun: rt.dryRun == dryRunOffered, Location: rt.location != nil,
		Idempotent: rt.idempotent || rt.audience == launchers,
	}
	if rt.audience&(users|launchers) != 0 {
		c.Credentials = []string{"apiToken", "cookie"}
	}
	if rt.audience&taskTokens != 0 {
		c.Credentials = append(c.Credentials, "taskToken")
	}
	for _, query := range rt.query {
		for _, field := range reflect.VisibleFields(query) {
			if !field.Anonymous {
				c.Query[field.Tag.Get("form")] = parameterType(field.Type)
			}
		}
	}
	return c
}

// editablePart returns the spec of a body that is a whole reply, which embeds it first.
func editablePart(body reflect.Type) reflect.Type {
	if body == nil {
		return nil
	}
	for field := range body.Fields() {
		if field.Anonymous && regexp.MustCompile(`(Spec|Input|Request)$`).MatchString(field.Name) {
			return field.Type
		}
	}
	return body
}

func schemaName(t reflect.Type) string {
	switch {
	case t == nil:
		return ""
	case t.Kind() == reflect.Pointer:
		return schemaName(t.Elem())
	case strings.HasPrefix(t.Name(), "Page["):
		return schemaName(t.Field(0).Type.Elem()) + "Page"
	default:
		return t.Name()
	}
}

func parameterType(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Pointer:
		return parameterType(t.Elem())
	case t == reflect.TypeFor[time.Time]():
		return "string"
	default:
		return map[reflect.Kind]string{reflect.String: "string", reflect.Int: "integer", reflect.Bool: "boolean"}[t.Kind()]
	}
}

func contractOfOperation(document *openapi3.T, operation *openapi3.Operation) contract {
	schemaOf := func(content openapi3.Content) string {
		if media := content.Get("application/json"); media != nil {
			return strings.TrimPrefix(media.Schema.Ref, "#/components/schemas/")
		}
		return ""
	}
	c := contract{Query: map[string]string{}}
	// A create also has the 200 of its dry run.
	for code := range operation.Responses.Map() {
		if status, _ := strconv.Atoi(code); status < http.StatusBadRequest {
			c.Status = max(c.Status, status)
		}
	}
	success := operation.Responses.Status(c.Status).Value
	c.Reply, c.Location = schemaOf(success.Content), success.Headers["Location"] != nil
	if operation.RequestBody != nil {
		c.Body = schemaOf(operation.RequestBody.Value.Content)
	}

	security := document.Security
	if operation.Security != nil {
		security = *operation.Security
	}
	for _, requirement := range security {
		for scheme := range requirement {
			c.Credentials = append(c.Credentials, scheme)
		}
	}
	slices.Sort(c.Credentials)

	for _, parameter := range operation.Parameters {
		if p := parameter.Value; p.Name == "dryRun" {
			c.DryRun = true
		} else if p.Name == "Idempotency-Key" {
			c.Idempotent = true
		} else if p.In == openapi3.ParameterInQuery {
			c.Query[p.Name] = p.Schema.Value.Type.Slice()[0]
		}
	}
	return c
}
