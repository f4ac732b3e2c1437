package probe

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/upstream"
)

func TestBothGenerationsPassOnEveryTransport(t *testing.T) {
	t.Parallel()
	for name, row := range map[string]struct {
		conn     model.Connection
		revision string
	}{
		"stdio, only 2026": {command(t, modernRevision), modernRevision},
		"stdio, only 2025": {command(t, legacyRevision), legacyRevision},
		"stdio, only 2024": {command(t, "2024-11-05"), "2024-11-05"},
		"stdio, both":      {command(t, modernRevision+" "+legacyRevision), modernRevision},
		"http, only 2026":  {hosted(t, model.HTTP, sdkHandler(modernRevision)), modernRevision},
		"http, only 2025":  {hosted(t, model.HTTP, sdkHandler(legacyRevision)), legacyRevision},
		"http, both":       {hosted(t, model.HTTP, sdkHandler(modernRevision, legacyRevision)), modernRevision},
		"sse":              {hosted(t, model.SSE, legacySSE()), legacyRevision},
	} {
		t.Run(name, func(t *testing.T) {
			result := passes(t, row.conn)
			assert.Equal(t, row.revision, result.ProtocolVersion)
			assert.Equal(t, &model.ServerInfo{Name: "demo", Title: "Demo", Version: "1.2.3"}, result.ServerInfo)
			assert.Contains(t, result.Capabilities, "tools")
			require.Len(t, result.Tools, 1)
			assert.Equal(t, "search", result.Tools[0].Name)
			assert.Equal(t, "Finds things", result.Tools[0].Description)
			assert.False(t, result.TestedAt.IsZero())
		})
	}
}

func TestServersThatMishandleDiscoverPass(t *testing.T) {
	t.Parallel()
	for name, conn := range map[string]model.Connection{
		"exits":                  command(t, "exits"),
		"ignores it":             command(t, "ignores"),
		"leaves the POST unread": hosted(t, model.HTTP, scripts["ignores"]),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, legacyRevision, passesImpatiently(t, conn).ProtocolVersion)
		})
	}
}

// The second, older handshake starts while this server is still silent, and must not decide the result.
func TestASlowStartKeepsItsRevision(t *testing.T) {
	t.Parallel()
	assert.Equal(t, modernRevision, passesImpatiently(t, shell(t, modernRevision, `sleep 1; exec "$0"`)).ProtocolVersion)
}

// passesImpatiently starts the second handshake almost at once.
func passesImpatiently(t *testing.T, conn model.Connection) model.TestResult {
	t.Helper()
	transports := upstream.NewTransports(upstream.Guard{})
	defer transports.Close()
	prober := New(transports)
	prober.fallbackDelay = 50 * time.Millisecond
	result := prober.Test(t.Context(), conn)
	require.True(t, result.OK, "%s: %s", result.Code, result.Message)
	return result
}

// passesInTheEnd is for a command that uses up one timeout, which is made as short as the machine allows.
func passesInTheEnd(t *testing.T, conn model.Connection) {
	t.Helper()
	for timeout := time.Second / 2; timeout < time.Minute; timeout *= 2 {
		if result := run(t.Context(), within(timeout, conn)); result.Code != model.TestTimeout {
			assert.Equal(t, legacyRevision, result.ProtocolVersion, result.Message)
			return
		}
	}
	t.Error("the command never answered")
}

func TestRefusedHandshakesAreQuoted(t *testing.T) {
	t.Parallel()
	for server, want := range map[string]struct {
		code    model.TestCode
		message string
	}{
		"refuses":        {model.TestServerError, "MCP error -32000: bad key [redacted]"},
		"modern refusal": {model.TestServerError, "licence expired"},
		"future":         {model.TestNotMCP, `"2099-01-01"`},
	} {
		t.Run(server, func(t *testing.T) {
			assert.Contains(t, fails(t, want.code, command(t, server)).Message, want.message)
			assert.Contains(t, fails(t, want.code, hosted(t, model.HTTP, scripts[server])).Message, want.message)
		})
	}
}

func BenchmarkTest(b *testing.B) {
	for name, conn := range map[string]model.Connection{
		"http":             hosted(b, model.HTTP, sdkHandler(modernRevision)),
		"stdio":            command(b, modernRevision),
		"http, 5000 tools": hosted(b, model.HTTP, scripts["most"]),
		"http, 2 MB":       hosted(b, model.HTTP, scripts["2 MB"]),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				require.True(b, run(b.Context(), conn).OK)
			}
		})
	}
}
