package gatewaytest

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// Task is an active task, with its server's URL on the gateway.
type Task struct {
	Loadout        *Loadout
	ID, Token, URL string
	transport      model.Transport
}

// Sibling launches another task with the server as it is now.
func (t *Task) Sibling() *Task { return t.Loadout.launch() }

// On returns the task as it would reach another replica.
func (t *Task) On(replica *servertest.Server) *Task {
	moved := *t
	moved.URL = replica.URL + strings.TrimPrefix(t.URL, t.Loadout.URL)
	return &moved
}

// To returns the task with the URL of a server that Add gave it.
func (t *Task) To(name string) *Task {
	moved := *t
	moved.URL = strings.TrimSuffix(t.URL, ref) + name
	return &moved
}

// Revoke revokes the task.
func (t *Task) Revoke() { t.Loadout.Admin.Must(http.StatusOK, "POST /tasks/"+t.ID+"/revoke", nil) }

// AssertCalls waits for the task's log to hold these calls, each a tool and an outcome, in any order.
func (t *Task) AssertCalls(want ...string) {
	t.Loadout.t.Helper()
	var got []string
	path := "/tasks/" + t.ID + "/calls?limit=500"
	deadline := time.Now().Add(Patience)
	for ; len(got) < len(want) && time.Now().Before(deadline); time.Sleep(5 * Tick) {
		got = nil
		for _, call := range servertest.Get[model.Page[model.Call]](t.Loadout.Admin, path).Items {
			assert.Equal(t.Loadout.t, ref, call.Server)
			assert.Equal(t.Loadout.t, call.Outcome.HasReason(), call.Reason != "", "the reason of %v", call)
			got = append(got, call.Tool+" "+string(call.Outcome))
		}
	}
	assert.ElementsMatch(t.Loadout.t, want, got)
}

// RoundTrip sends a request with the task's token.
func (t *Task) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+t.Token)
	return http.DefaultTransport.RoundTrip(request)
}

// Session is the official Go client's session through the gateway.
type Session struct {
	*mcp.ClientSession
	task *Task
}

// Connect starts a session that lasts until the test ends.
func (t *Task) Connect(options *mcp.ClientOptions) Session {
	test, client := t.Loadout.t, &http.Client{Transport: t}
	test.Helper()
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: t.URL, HTTPClient: client}
	if t.transport == model.SSE {
		transport = &mcp.SSEClientTransport{Endpoint: t.URL, HTTPClient: client}
	}
	agent := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
	session, err := agent.Connect(test.Context(), transport, nil)
	require.NoError(test, err)
	test.Cleanup(func() { _ = session.Close() }) // The test's context may have ended it.
	return Session{session, t}
}

// Call returns the text of a tool's result, or of its error.
func (s Session) Call(tool string) string {
	ctx, cancel := context.WithTimeout(s.task.Loadout.t.Context(), Patience)
	defer cancel()
	result, err := s.CallTool(ctx, &mcp.CallToolParams{Name: tool})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

// ToolNames lists the tools of every page, sorted.
func (s Session) ToolNames() (names []string) {
	test := s.task.Loadout.t
	test.Helper()
	for tool, err := range s.Tools(test.Context(), nil) {
		require.NoError(test, err)
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return names
}
