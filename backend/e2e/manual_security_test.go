//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// securityReader follows the pages about the example database, as an admin in a folder of the project shop.
type securityReader struct {
	*desk
	*servertest.Server
	t *testing.T
	// typed is the answer to a command that asks for a value.
	typed string
}

func newSecurityReader(t *testing.T) *securityReader {
	programs := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(programs, "db-mcp"), []byte(readManual(t, "backend/e2e/testdata/db-mcp.cjs")), 0o700))
	path := "PATH=" + filepath.Dir(servertest.Binary(t)) + ":" + programs + ":" + os.Getenv("PATH")
	r := &securityReader{t: t, Server: servertest.StartProcess(t, path)}
	r.desk = newDesk(t, path, "LOADOUT_URL="+r.URL, "LOADOUT_TOKEN="+r.Admin.Token)
	r.loadout(0, "init", "shop")
	return r
}

// variableText is what differs from run to run: IDs, tokens, numbers and the widths of columns.
var variableText = regexp.MustCompile(`[0-9a-f-]{36}|ld._\w+|\d\d+| +`)

// followPage runs a page's commands, and checks that they print each line that the page shows.
func (r *securityReader) followPage(page string) {
	t, printed := r.t, ""
	t.Helper()
	for _, block := range shellBlocks(t, page) {
		command := r.command("bash", "-euo", "pipefail", "-c", "exec 2>&1\n"+block)
		command.Stdin = strings.NewReader(r.typed)
		result := r.run(command)
		require.Zero(t, result.status, "%s\n%s", block, result.stdout)
		printed += result.stdout
	}
	assert.NotContains(t, printed, r.typed, page)
	for _, shown := range fencedBlocks(t, page, "text") {
		for line := range strings.Lines(strings.ReplaceAll(shown, "…\n", "")) {
			assert.Contains(t, variableText.ReplaceAllString(printed, " "), variableText.ReplaceAllString(line, " "), page)
		}
	}
}

// post sends a task's message to one of its servers, and returns the reply.
func (r *securityReader) post(task model.Task, ref, message string) string {
	return opsSend(r.t, http.DefaultClient, "POST "+r.URL+"/mcp/"+task.ID+"/"+ref, `{"jsonrpc": "2.0", "id": 1, `+message+`}`,
		"Authorization", "Bearer "+task.Token, "Content-Type", "application/json", "Accept", "application/json, text/event-stream").Body
}

func TestTheDatabaseAndItsLeakWorkAsWritten(t *testing.T) {
	t.Parallel()
	const password = "Xk29fjQp7Lm3vTz8"
	r := newSecurityReader(t)
	r.typed = "postgres://agent:" + password + "@db.example.com/shop"
	r.followPage("hosting.md")
	r.followPage("connection-tests.md")
	r.followPage("access.md")
	r.followPage("tool-rules.md")

	task := r.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, User: "dev@example.com", Label: "nightly"})
	assert.NotContains(t, r.With(task.Token).Must(http.StatusOK, "GET /tasks/self/config", nil).Body, password)
	for params, want := range map[string]string{
		`"read_rows", "arguments": {"table": "orders"}`: "rows of [redacted]",
		`"read_rows", "arguments": {"table": "users"}`:  "argument_not_allowed",
		`"execute", "arguments": {"sql": "DROP"}`:       "tool_not_allowed",
	} {
		assert.Contains(t, r.post(task, "db", `"method": "tools/call", "params": {"name": `+params+`}`), want)
	}
	opsAwait(t, "the calls to be logged", func() bool { return len(opsList[model.Call](r.Admin, "/calls", "")) == 3 })
	r.followPage("activity.md")

	r.typed = "postgres://agent:Nw8Rt4Yu2Io9Pa5S@db.example.com/shop"
	r.followPage("leaks.md")
	r.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	files := filesIn(t, r.work)
	assert.Contains(t, files["calls.csv"], task.ID+",db,execute,refused")
	assert.Contains(t, files["audit.csv"], "task.revoke,"+task.ID)
	assert.NotContains(t, files["calls.csv"]+files["audit.csv"], password)

	gone := httptest.NewServer(nil)
	gone.Close()
	r.loadout(0, "add", "wiki", gone.URL, "--no-test", "--trust")
	task = r.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"wiki"}}})
	r.post(task, "wiki", `"method": "tools/list"`)
	opsAwait(t, "the failure to show", func() bool { return len(servertest.Get[model.Task](r.Admin, "/tasks/"+task.ID).FailedServers) > 0 })
	r.env = append(r.env, "TASK_ID="+task.ID)
	r.followPage("health.md")
}

func TestSecretsAndGroupsWorkAsWritten(t *testing.T) {
	t.Parallel()
	r := newSecurityReader(t)
	r.typed = "the-rotated-token"
	writeUserFile(t, filepath.Join(r.work, "token.txt"), "the-first-token\n")
	r.followPage("secrets.md")
	secret := servertest.Get[model.Secret](r.Admin, "/projects/shop/environments/default/secrets/search_authorization")
	assert.Equal(t, 2, secret.Version)
	assert.NotNil(t, secret.Personal)
	assert.NotNil(t, secret.ForAllProjects)

	r.followPage("single-sign-on.md")
	assert.Regexp(t, `team:payments +developer +shop`, r.loadout(0, "grants").stdout)
}
