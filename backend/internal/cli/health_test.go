package cli

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

func TestARequiredServerThatFailsShowsWhereverItIsLookedFor(t *testing.T) {
	server := startShop(t)
	refusing := gatewaytest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "token \x1b[2Jexpired", http.StatusUnauthorized)
	}))
	addTrusted(server, "docs", model.Definition{URL: refusing})
	runLine(t, 0, "environments ask docs -p shop")
	task := decode[model.Task](t, runLine(t, 0, "launch -p shop --agent claude --require docs --json"))
	assert.Regexp(t, `docs +required .* unused`, runLine(t, 0, "tasks show "+task.ID).stdout)

	handshake := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize"}`)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/mcp/"+task.ID+"/docs", handshake)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+task.Token)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	runLine(t, 0, "tasks end "+task.ID)

	require.Eventually(t, func() bool {
		return strings.Contains(runLine(t, 0, "tasks").stdout, "ended (docs failed)")
	}, time.Minute, 20*time.Millisecond)
	shown := runLine(t, 0, "tasks show "+task.ID).stdout
	assert.Regexp(t, `docs +required .* failed`, shown)
	assert.Contains(t, shown, `docs (upstream_unauthorized): The MCP server "docs" refused its credential (HTTP 401: token`)
	assert.NotContains(t, shown, "\x1b")
	for _, line := range []string{"check -p shop", "launch -p shop --agent claude", "launch -p shop --agent claude --dry-run"} {
		assert.Contains(t, runLine(t, 0, line).stdout, "docs (upstream_unauthorized, in a task at 2", line)
	}
	assert.Contains(t, runLine(t, 0, "exec -p shop --agent claude -- true").stderr, "warning: docs failed in a task at 2")
}
