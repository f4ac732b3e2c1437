package cli

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// hostile would clear the screen, set the clipboard, reverse the line and forge another.
const hostile = "\x1b[2J\x1b]52;c;eA==\a\u009b2J\u202e\U000e0041\r\nforged\tcolumn"

func assertHarmless(t *testing.T, output string) {
	t.Helper()
	assert.NotRegexp(t, "[\x1b\a\u009b\u202e\U000e0041\r\t]|\nforged", output)
}

func TestOutputCannotSteerATerminal(t *testing.T) {
	var text, encoded strings.Builder
	out := printer{&text}
	out.linef("%s", hostile)
	out.paragraph(hostile)
	out.table([]string{hostile, hostile})
	assertHarmless(t, text.String())

	require.NoError(t, writeJSON(&encoded, hostile))
	assertHarmless(t, encoded.String())
	assert.Equal(t, hostile, decode[string](t, printed{stdout: encoded.String()}))
}

func TestTestShowsAServersTextAsText(t *testing.T) {
	server := startShop(t)
	tools := mcp.NewServer(&mcp.Implementation{Name: hostile, Version: "1"}, nil)
	tools.AddTool(&mcp.Tool{Name: "search", Description: hostile, InputSchema: map[string]any{"type": "object"}}, nil)
	upstream := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: true}))
	defer upstream.Close()
	addTrusted(server, "docs", model.Definition{URL: upstream.URL, Delivery: model.Direct})
	server.Admin.Must(http.StatusCreated, "POST /mcp-servers", model.ServerSpec{Name: "shared", Definition: model.Definition{URL: upstream.URL}})

	assert.Contains(t, run(t, exitFailed, "test", "docs").stderr, "pass --project")
	for _, args := range [][]string{{"test", "shared"}, {"test", "docs", "-p", "shop"}, {"test", "DOCS", "-p", "shop", "--local"}} {
		output := run(t, 0, args...).stdout
		assert.Regexp(t, `(?s)answered in \d+ ms.*\nsearch +`, output)
		assertHarmless(t, output)
	}
	assert.Equal(t, "search", decode[model.TestResult](t, run(t, 0, "test", "docs", "-p", "shop", "--json")).Tools[0].Name)

	upstream.Close()
	assert.Contains(t, run(t, exitFailed, "test", "docs", "-p", "shop").stdout, "docs failed (refused)")
}

func TestLocalTestRunsOnlyWhatIsTrustedAndHidesSecrets(t *testing.T) {
	server := startShop(t)
	marker := filepath.Join(t.TempDir(), "ran")
	t.Setenv("HOSTED", "h0st")
	server.Admin.Do("PUT /projects/shop/environments/default/secrets/stored", model.SecretInput{Value: new("planted-secret")})
	server.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers", model.ServerSpec{Name: "leaky", Definition: model.Definition{
		Transport: model.Stdio, Command: "sh", Args: []string{"-c", `touch "$0"; echo "saw $A and $B" >&2; exit 3`, marker},
		Env: []model.Row{{Name: "A", Secret: "stored"}, {Name: "B", Value: "env:HOSTED"}},
	}})
	local := []string{"test", "leaky", "-p", "shop", "--local"}

	assert.Contains(t, run(t, exitFailed, local...).stderr, "leaky (untrusted)")
	assert.NoFileExists(t, marker)

	server.Admin.Trust("/projects/shop/mcp-servers/leaky")
	assert.Contains(t, run(t, exitFailed, local...).stdout, "saw [redacted] and [redacted]")
	assert.FileExists(t, marker)
	assert.Empty(t, servertest.Get[model.Page[model.Task]](server.Admin, "/tasks?status=active").Items)
}
