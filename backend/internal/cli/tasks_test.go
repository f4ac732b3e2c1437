package cli

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

const docsURL = "https://docs.example.com/mcp"

func TestLaunchListAndEnd(t *testing.T) {
	server := startShop(t)
	addTrusted(server, "docs", model.Definition{URL: docsURL})
	launch := []string{"launch", "-p", "shop", "--agent", "codex", "--require", "docs", "--additional", "absent", "--label", "job\x1b[2J", "--ttl", "2h", "--idempotency-key", "1"}

	assert.Regexp(t, `docs +required +docs \(project\) +http +gateway`, run(t, 0, append(launch, "--dry-run")...).stdout)
	assert.Equal(t, "No tasks.\n", run(t, 0, "tasks", "list").stderr)

	task := decode[model.Task](t, run(t, 0, append(launch, "--json")...))
	server.With(task.Token).Must(http.StatusOK, "GET /tasks/self/config", nil)
	assert.InDelta(t, 2, task.ExpiresAt.Sub(task.CreatedAt).Hours(), 0.01)
	assert.Regexp(t, `(?s)Task +`+task.ID+`.*Token +\S+.*Withheld:\n  absent \(no_candidate\)`, run(t, 0, launch...).stdout)
	assert.NotContains(t, run(t, 0, "tasks", "show", task.ID).stdout, "Token")
	assert.Regexp(t, task.ID+` +active +shop/default +codex .* job\\x1b\[2J\n`, run(t, 0, "tasks", "list", "-p", "shop").stdout)

	other := server.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	assert.Contains(t, run(t, 0, "tasks", "list", "--limit", "1").stderr, "--limit 0")
	assert.Equal(t, "Task "+task.ID+" is ended.\n", run(t, 0, "tasks", "end", task.ID).stdout)
	assert.Equal(t, "Task "+other.ID+" is revoked.\n", run(t, 0, "tasks", "revoke", other.ID).stdout)
	ended := decode[model.Page[model.Task]](t, run(t, 0, "tasks", "list", "--status", "ended", "--json")).Items
	require.Len(t, ended, 1)
	assert.Equal(t, task.ID, ended[0].ID)
}

func TestLaunchRefused(t *testing.T) {
	server := startShop(t)
	t.Setenv("DOCS_TOKEN", "set where the server runs")
	addTrusted(server, "docs", model.Definition{URL: docsURL, Delivery: model.Direct, BearerTokenEnv: "env:DOCS_TOKEN"})
	launch := []string{"launch", "-p", "shop", "--agent", "claude", "--require", "docs"}

	run(t, 0, launch...)
	run(t, 0, append(launch, "--host-env", "DOCS_TOKEN")...)
	assert.Contains(t, run(t, exitFailed, append(launch, "--host-env", "")...).stderr, "docs (env_missing)")
	assert.Contains(t, run(t, exitFailed, append(launch, "--host-env", "", "--dry-run")...).stdout, "would be refused")
	assert.Contains(t, run(t, exitFailed, append(launch, "--require", "a b")...).stderr, "required[1]: must be")
}

func TestCheck(t *testing.T) {
	server := startShop(t)
	addTrusted(server, "wiki", model.Definition{Transport: model.SSE, URL: docsURL})
	addTrusted(server, "docs", model.Definition{URL: docsURL, Delivery: model.Direct, BearerTokenEnv: "env:DOCS_TOKEN"})
	server.Admin.Must(http.StatusCreated, "POST /projects/shop/environments", model.EnvironmentSpec{
		Name: "staging", Refs: model.Refs{Required: []string{"wiki"}, Additional: []string{"docs"}},
	})
	check := []string{"check", "-p", "shop", "-e", "staging"}

	t.Setenv("DOCS_TOKEN", "")
	assert.Regexp(t, `(?s)wiki +required +wiki \(project\) +ready.*Would be withheld:\n  docs \(env_missing\)`, run(t, 0, append(check, "--local")...).stdout)
	t.Setenv("DOCS_TOKEN", "set")
	assert.NotContains(t, run(t, 0, append(check, "--local")...).stdout, "env_missing")
	assert.Contains(t, run(t, exitFailed, append(check, "--agent", "codex")...).stdout, "wiki (transport_unsupported)")
	assert.Len(t, decode[model.Page[model.LedgerEntry]](t, run(t, exitFailed, append(check, "--agent", "codex", "--json")...)).Items, 2)
}
