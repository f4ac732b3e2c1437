package cli

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// signedOut gives the test a scratch home, and no credentials.
func signedOut(t *testing.T) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	for _, name := range []string{"XDG_CONFIG_HOME", "LOADOUT_URL", "LOADOUT_PROJECT", "LOADOUT_TOKEN", "LOADOUT_TOKEN_FILE", "LOADOUT_TASK_TOKEN", "LOADOUT_TASK_TOKEN_FILE", "LOADOUT_ID_TOKEN", "LOADOUT_ID_TOKEN_FILE", "ACTIONS_ID_TOKEN_REQUEST_URL", "GITHUB_ACTIONS"} {
		t.Setenv(name, "")
	}
}

// startShop starts a server with the project "shop", and points the commands at it as its admin.
func startShop(t *testing.T, env ...string) *servertest.Server {
	t.Helper()
	signedOut(t)
	server := servertest.Start(t, env...)
	server.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: "shop"})
	t.Setenv("LOADOUT_URL", server.URL)
	t.Setenv("LOADOUT_TOKEN", server.Admin.Token)
	return server
}

func addTrusted(server *servertest.Server, name string, definition model.Definition) {
	server.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers", model.ServerSpec{Name: name, Definition: definition})
	server.Admin.Trust("/projects/shop/mcp-servers/" + name)
}

type printed struct{ stdout, stderr string }

// run runs a command line, and requires an exit status.
func run(t *testing.T, status int, args ...string) printed {
	t.Helper()
	return runReading(t, "", status, args...)
}

func runReading(t *testing.T, input string, status int, args ...string) printed {
	t.Helper()
	var stdout, stderr bytes.Buffer
	root := newRoot()
	root.SetIn(strings.NewReader(input))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	require.Equal(t, status, execute(root, args), "loadout %q\nstdout: %s\nstderr: %s", args, &stdout, &stderr)
	return printed{stdout.String(), stderr.String()}
}

func decode[T any](t *testing.T, output printed) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(output.stdout), &value), output.stdout)
	return value
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func TestMistakesInTheCommandLine(t *testing.T) {
	signedOut(t)
	for line, want := range map[string]string{
		"lanch":                                "launch",
		"tasks ned":                            `unknown command "ned"`,
		"tasks end":                            "give one argument",
		"check":                                "name the project with --project",
		"check -p shop --agent cursor":         "must be one of claude, codex",
		"exec -p shop":                         "name the command",
		"exec claude":                          "LOADOUT_TASK_TOKEN",
		"exec --require github claude":         "pass --project",
		"connect":                              "give one argument: loadout connect REF",
		"exec -p shop --build --flow a/b make": "none of the others can be",
		"test github --local":                  "need --project",
		"import x.json --scope platform -p a":  "belongs to no project",
		"import x.json -e staging":             "--project",
		"login example.com":                    "must look like https://",
	} {
		output := run(t, exitUsage, strings.Fields(line)...)
		assert.Contains(t, output.stderr, want)
		assert.Contains(t, output.stderr, "--help")
		assert.Empty(t, output.stdout)
	}
}

func TestExitStatuses(t *testing.T) {
	server := startShop(t)
	assert.Equal(t, "not_found", decode[model.Problem](t, run(t, exitFailed, "check", "-p", "absent", "--json")).Code)

	t.Setenv("LOADOUT_TOKEN", server.Member("viewer", model.Place{Project: "shop"}).Token)
	assert.Contains(t, run(t, exitDenied, "launch", "-p", "shop", "--agent", "claude").stderr, "tasks:create")
	t.Setenv("LOADOUT_TOKEN", "")
	assert.Contains(t, run(t, exitDenied, "tasks", "list").stderr, "loadout login")
	t.Setenv("LOADOUT_TOKEN_FILE", os.DevNull)
	assert.Contains(t, run(t, exitFailed, "tasks", "list").stderr, "is empty")
	t.Setenv("LOADOUT_TOKEN_FILE", filepath.Join(writeFiles(t, map[string]string{"token": server.Admin.Token + "\r\n"}), "token"))
	run(t, 0, "tasks", "list")

	server.Stop()
	assert.Contains(t, run(t, exitUnreachable, "tasks", "list").stderr, "cannot reach Loadout at "+server.URL)
}

func TestExamplesInHelpParse(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "| loadout", "\nloadout")) {
			if !strings.Contains(line, "loadout ") {
				continue // Another program feeds the next.
			}
			words := strings.Fields(line)
			found, args, err := newRoot().Find(words[slices.Index(words, "loadout")+1:])
			require.NoError(t, err, line)
			assert.NoError(t, found.ParseFlags(args), line)
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(newRoot())
}

func TestCompletion(t *testing.T) {
	startShop(t)
	assert.Contains(t, run(t, 0, "completion", "bash").stdout, "__start_loadout")
	assert.Contains(t, run(t, 0, cobra.ShellCompRequestCmd, "check", "--project", "").stdout, "shop\n")
	assert.Contains(t, run(t, 0, cobra.ShellCompRequestCmd, "exec", "--agent", "").stdout, "codex\n")
}

func TestVersion(t *testing.T) {
	assert.NotEmpty(t, decode[map[string]string](t, run(t, 0, "version", "--json"))["version"])
	version = "v1.2.3"
	t.Cleanup(func() { version = "" })
	assert.Equal(t, "loadout version v1.2.3\n", run(t, 0, "version").stdout)
	assert.Equal(t, "loadout version v1.2.3\n", run(t, 0, "--version").stdout)
}

func TestCommonFailuresNameACommandOrAFlag(t *testing.T) {
	server := startShop(t)
	assert.Contains(t, run(t, exitFailed, "check", "-p", "absent").stderr, "loadout projects")
	assert.Contains(t, run(t, exitFailed, "check", "-p", "shop", "-e", "absent").stderr, "loadout environments -p shop")
	assert.Contains(t, run(t, exitFailed, "launch", "-p", "shop").stderr, "--agent: name one of")
	server.Stop()
	assert.Contains(t, run(t, exitUnreachable, "check", "-p", "shop").stderr, `"loadout serve"`)
}
