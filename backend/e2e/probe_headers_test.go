//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const probeHeader = "X-Api-Key"

// probeRecorder is an MCP server that remembers one header of every request.
type probeRecorder struct {
	url  string
	mu   sync.Mutex
	seen []string
}

func newProbeRecorder(t *testing.T) *probeRecorder {
	recorder := &probeRecorder{}
	server := mcp.NewServer(&mcp.Implementation{Name: "recorder", Version: "1"}, nil)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recorder.mu.Lock()
		recorder.seen = append(recorder.seen, strings.Join(r.Header.Values(probeHeader), "\n"))
		recorder.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listening.Close)
	recorder.url = listening.URL + "/mcp"
	return recorder
}

// take returns the distinct values seen since it was last called.
func (r *probeRecorder) take() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	seen := r.seen
	r.seen = nil
	return slices.Compact(seen)
}

// probeGreet sends a task's server the first message that an agent would.
func probeGreet(t *testing.T, server model.TaskServer) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"agent","version":"1"}}}`))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for _, row := range server.Headers {
		request.Header.Add(row.Name, row.Value)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
}

func TestASecretHeaderArrivesTheSameByEveryRoute(t *testing.T) {
	t.Parallel()
	const secret, want = " ab$cd ${HOME} \"YWJj==\\\n", `Key ab$cd ${HOME} "YWJj==\; v=1`
	row := model.Row{Name: probeHeader, Secret: "key", Prefix: "Key ", Suffix: "; v=1"}
	s, recorder := probeInstallation(t), newProbeRecorder(t)
	s.Admin.Must(http.StatusOK, "PUT "+probeEnvironment+"/secrets/key", servertest.Object{"value": secret})

	for _, delivery := range []model.Delivery{model.ViaGateway, model.Direct} {
		for _, home := range []string{"environment", "project", "overlay"} {
			ref := home + "-" + string(delivery)
			t.Run(ref, func(t *testing.T) {
				admin := s.Admin.In(t)
				definition := model.Definition{URL: recorder.url, Headers: []model.Row{row}, Delivery: delivery}
				tested := []string{probeProject + "/refs/" + ref}
				if collection, ok := map[string]string{"environment": probeEnvironment, "project": probeProject}[home]; ok {
					admin.Must(http.StatusCreated, "POST "+collection+"/mcp-servers", model.ServerSpec{Name: ref, Definition: definition})
					tested = append(tested, collection+"/mcp-servers/"+ref)
				} else {
					definition.Headers = []model.Row{{Name: probeHeader, Value: "env:SHARED_KEY"}}
					probeTrusted(admin, ref, definition)
					admin.Must(http.StatusOK, "PUT "+probeProject+"/bindings/"+ref, servertest.Object{
						"target": servertest.Object{"scope": "platform", "name": ref}, "overlay": servertest.Object{"headers": []model.Row{row}},
					})
				}

				for _, path := range tested {
					result := probeResult(admin, path)
					require.True(t, result.OK, "%s: %s", result.Code, result.Message)
					assert.Equal(t, []string{want}, recorder.take(), path)
				}

				task := servertest.As[model.Task](admin.Must(http.StatusCreated, "POST "+probeProject+"/launch", servertest.Object{"agent": "claude", "required": []string{ref}}))
				servers := servertest.Get[model.TaskConfig](s.With(task.Token).In(t), "/tasks/self/config?dir=/task").Servers
				at := slices.IndexFunc(servers, func(server model.TaskServer) bool { return server.Ref == ref })
				require.GreaterOrEqual(t, at, 0)
				assert.Equal(t, delivery == model.Direct, servers[at].URL == recorder.url)
				probeGreet(t, servers[at])
				assert.Equal(t, []string{want}, recorder.take(), "from the task")
			})
		}
	}
	assert.NotContains(t, s.Logs(), "YWJj")
}
