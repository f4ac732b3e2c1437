package api_test

import (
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
	"loadout/internal/model"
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

func TestTheDocumentsExamplesLeadFromNothingToATask(t *testing.T) {
	t.Parallel()
	s, operations := servertest.Start(t), documented(t)
	// send calls a route with the example of its body. name fills the path's {name}, {ref} or {id}.
	send := func(as *client, route, name string) *servertest.Reply {
		example := operations[route].RequestBody.Value.Content.Get("application/json").Schema.Value.Example
		require.NotNil(t, example, route)
		reply := as.Do(strings.NewReplacer("{project}", "shop", "{environment}", "default", "{name}", name, "{ref}", name, "{id}", name).Replace(route), example)
		require.Less(t, reply.Status, http.StatusBadRequest, "%s: %s", route, reply.Body)
		return reply
	}
	const p = "/projects/{project}"
	const secret = p + "/environments/{environment}/secrets/{name}"
	user := servertest.As[model.User](send(s.Admin, "POST /users", ""))
	for _, step := range [][2]string{
		{"POST /projects"}, {"POST " + p + "/environments"}, {"PUT " + secret, "github_token"}, {"POST " + p + "/mcp-servers"},
		{"PUT " + secret + "/personal", "github_token"}, {"PUT " + p + "/bindings/{ref}", "github"},
		{"POST /package-drafts"}, {"POST /packages"}, {"PUT " + p + "/packages/{name}", "review"}, {"POST /agent-profiles"},
		{"POST /import-previews"}, {"POST /teams"}, {"POST /roles"}, {"POST /grants"}, {"POST /task-revocations"},
	} {
		send(s.Admin, step[0], step[1])
	}

	orchestrator := s.With(servertest.As[model.Token](send(s.Admin, "POST /users/{id}/tokens", user.ID)).Token)
	task := servertest.As[model.Task](send(orchestrator, "POST "+p+"/launch", ""))
	send(orchestrator, "POST /tasks/{id}/extend", task.ID)
	assert.Equal(t, "github", config(s, task).Servers[0].Ref)
}

func TestTheDocumentAndHealthNeedNoCredential(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for path, want := range map[string]string{"/openapi.json": string(openapi.Document), "/healthz": `{"status":"ok"}`, "/readyz": `{"status":"ok"}`} {
		response, err := http.Get(s.URL + path)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusOK, response.StatusCode, path)
		assert.Equal(t, want, string(body), path)
	}
}
