package server_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// startUpstream runs an MCP server that has the named tools.
func startUpstream(t *testing.T, tools ...string) string {
	t.Helper()
	server := mcp.NewServer(&mcp.Implementation{Name: "upstream"}, nil)
	for _, name := range tools {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{}, nil, nil
		})
	}
	upstream := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(upstream.Close)
	return upstream.URL
}

func send(t *testing.T, method, address, token, body string) (status int, reply string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func callTool(t *testing.T, s *servertest.Server, task model.Task, ref, tool string) {
	t.Helper()
	send(t, http.MethodPost, s.URL+"/mcp/"+task.ID+"/"+ref, task.Token, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`","arguments":{}}}`)
}

func TestMetricsTakeAuditView(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	narrowed := func(permission model.Permission) string {
		spec := model.TokenSpec{Name: "metrics", Permissions: []model.Permission{permission}}
		return servertest.As[model.Token](s.Admin.Must(http.StatusCreated, "POST /tokens", spec)).Token
	}
	for token, want := range map[string]int{
		"":                                     http.StatusUnauthorized,
		s.Admin.Launch("shop", asClaude).Token: http.StatusUnauthorized,
		s.Member("project-owner", model.Place{Project: "shop"}).Token: http.StatusForbidden,
		narrowed(model.ManageUsers):                                   http.StatusForbidden,
		narrowed(model.ViewAudit):                                     http.StatusOK,
	} {
		status, body := send(t, http.MethodGet, s.URL+"/metrics", token, "")
		assert.Equal(t, want, status)
		assert.Equal(t, want == http.StatusOK, strings.Contains(body, "loadout_launches_total"))
	}
}

func TestMetricsCountWhatHappensAndNameNothing(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	t.Cleanup(page.Close)
	s.Admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "wiki", "url": startUpstream(t, "lookup"), "tools": []object{{"name": "lookup"}}})
	s.Admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "intranet", "url": page.URL})
	s.Admin.Must(http.StatusOK, "POST "+shopEnv+"/mcp-servers/wiki/test", nil)
	s.Admin.Must(http.StatusOK, "POST "+shopEnv+"/mcp-servers/intranet/test", nil)

	s.Admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "crm", "url": page.URL, "bearerTokenEnv": "env:CRM_TOKEN"})

	task := s.Admin.Launch("shop", asClaude)
	for range 2 {
		s.Admin.Must(http.StatusCreated, "POST /projects/shop/launch", object{"agent": "codex"}, "Idempotency-Key", "once")
	}
	s.Admin.Must(http.StatusOK, "POST /projects/shop/launch-preview", asClaude)
	s.Admin.Must(http.StatusConflict, "POST /projects/shop/launch", object{"agent": "claude", "required": []string{"absent", "lacking"}})
	callTool(t, s, task, "wiki", "lookup")
	callTool(t, s, task, "wiki", "erase")

	var body string
	require.Eventually(t, func() bool { // A call is counted after its reply is sent.
		_, body = send(t, http.MethodGet, s.URL+"/metrics", s.Admin.Token, "")
		return strings.Contains(body, `{outcome="ok"} 1`) && strings.Contains(body, `{outcome="refused"} 1`)
	}, time.Minute, 10*time.Millisecond)
	assert.Subset(t, strings.Split(body, "\n"), []string{
		`loadout_launches_total{agent="claude"} 1`,
		`loadout_launches_total{agent="codex"} 1`,
		`loadout_launches_total{agent="gemini"} 0`,
		`loadout_launch_refusals_total 1`,
		`loadout_unresolved_refs_total{reason="no_candidate"} 2`,
		`loadout_withheld_refs_total{reason="untrusted"} 2`,
		`loadout_connection_tests_total{result="ok"} 1`,
		`loadout_connection_tests_total{result="unauthorized"} 1`,
		`loadout_gateway_calls_total{outcome="ok"} 1`,
		`loadout_gateway_calls_total{outcome="refused"} 1`,
		`loadout_call_log_dropped_total 0`,
		`go_sql_max_open_connections{db_name="reader"} 7`,
	})
	assert.NotRegexp(t, "shop|wiki|intranet|absent|erase|example.com", body)
}
