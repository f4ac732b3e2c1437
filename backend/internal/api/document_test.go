package api_test

import (
	"cmp"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/api"
	"loadout/internal/servertest"
	"loadout/openapi"
)

// documented returns the document's operations by "METHOD /path".
func documented(t testing.TB) map[string]*openapi3.Operation {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(openapi.Document)
	require.NoError(t, err)
	require.NoError(t, document.Validate(t.Context()))
	operations := map[string]*openapi3.Operation{}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			operations[method+" "+path] = operation
		}
	}
	return operations
}

func keys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func TestRoutesAndTheDocumentMatchBothWays(t *testing.T) {
	t.Parallel()
	engine, err := api.New(api.Options{PublicURL: &url.URL{Scheme: "http", Host: "localhost"}})
	require.NoError(t, err)
	parameter := regexp.MustCompile(`:(\w+)`)
	var served []string
	for _, route := range engine.Routes() {
		if path, ok := strings.CutPrefix(route.Path, api.BasePath); ok {
			served = append(served, route.Method+" "+parameter.ReplaceAllString(path, "{$1}"))
		}
	}
	assert.ElementsMatch(t, served, keys(documented(t)))
}

func TestEveryOperationIsExplained(t *testing.T) {
	t.Parallel()
	for route, operation := range documented(t) {
		assert.NotEmpty(t, operation.OperationID, route)
		assert.NotEmpty(t, operation.Summary, route)
		assert.NotEmpty(t, operation.Description, route)
		assert.Len(t, operation.Tags, 1, route)
		assert.NotNil(t, operation.Responses.Status(http.StatusServiceUnavailable).Value.Content.Get("application/problem+json"), route)
	}
}

func TestTheDocumentAndHealthNeedNoCredential(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for path, want := range map[string]string{"/openapi.json": string(openapi.Document), "/healthz": `{"status":"ok"}`, "/readyz": `{"status":"ok"}`} {
		response, err := http.Get(s.URL + path)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, cmp.Or(err, response.Body.Close()))
		assert.Equal(t, http.StatusOK, response.StatusCode, path)
		assert.Equal(t, want, string(body), path)
	}
}
