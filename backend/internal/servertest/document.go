package servertest

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
	"github.com/stretchr/testify/assert"

	"loadout/openapi"
)

var documentRouter = sync.OnceValues(func() (routers.Router, error) {
	document, err := openapi3.NewLoader().LoadFromData(openapi.Document)
	if err != nil {
		return nil, err
	}
	// The published document leaves room for new fields. Here a field that it lacks is a fault.
	for _, schema := range document.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	return gorillamux.NewRouter(document)
})

// checkAgainstDocument fails the test if a reply has a status or a body that the OpenAPI document does not describe.
func checkAgainstDocument(t testing.TB, request *http.Request, reply *Reply) {
	t.Helper()
	router, err := documentRouter()
	if !assert.NoError(t, err) {
		return
	}
	route, parameters, err := router.FindRoute(request)
	if err != nil {
		assert.GreaterOrEqual(t, reply.Status, http.StatusBadRequest,
			"%s %s is not in the OpenAPI document", request.Method, request.URL.Path)
		return
	}
	err = openapi3filter.ValidateResponse(request.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{
			Request: request, PathParams: parameters, Route: route,
		},
		Status: reply.Status,
		Header: reply.Header,
		Body:   io.NopCloser(strings.NewReader(reply.Body)),
		Options: &openapi3filter.Options{
			IncludeResponseStatus: reply.Status != http.StatusInternalServerError,
		},
	})
	assert.NoError(t, err, "%s %s: %d %.500s", request.Method, request.URL.Path, reply.Status, reply.Body)
}
