package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// inCheckout moves the test to a folder with a loadout.yaml, and returns that file's path.
func inCheckout(t *testing.T, content string) string {
	t.Helper()
	dir := writeFiles(t, map[string]string{projectFileName: content, "src/deep/main.go": ""})
	t.Chdir(dir)
	return filepath.Join(dir, projectFileName)
}

func TestTheProjectComesFromTheFlagThenTheVariableThenTheFile(t *testing.T) {
	server := startShop(t)
	for _, name := range []string{"blog", "wiki"} {
		server.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: name})
	}
	launch := func(flags ...string) (project, said string) {
		output := run(t, 0, append([]string{"launch", "--agent", "claude", "--json"}, flags...)...)
		return decode[model.Task](t, output).Project, output.stderr
	}
	path := inCheckout(t, "url: http://127.0.0.1:1\nenvironment: absent\nproject: shop\n")
	project, said := launch()
	assert.Equal(t, "shop", project)
	assert.Empty(t, said)

	t.Chdir("src/deep")
	project, said = launch()
	assert.Equal(t, "shop", project)
	assert.Equal(t, "loadout: the project is shop, from "+path+"\n", said)

	t.Setenv("LOADOUT_PROJECT", "blog")
	project, _ = launch()
	assert.Equal(t, "blog", project)
	project, _ = launch("-p", "wiki")
	assert.Equal(t, "wiki", project)

	count := func(args ...string) int {
		return len(decode[model.Page[model.Task]](t, run(t, 0, append([]string{"tasks", "list", "--json"}, args...)...)).Items)
	}
	assert.Equal(t, 1, count())
	assert.Equal(t, 4, count("--all-projects"))

	t.Setenv("LOADOUT_PROJECT", "absent")
	assert.Contains(t, run(t, exitFailed, "check").stderr, "the project is absent, from LOADOUT_PROJECT")
}

func TestProjectFilesAsPeopleSaveThem(t *testing.T) {
	for content, want := range map[string]string{
		"project: shop": "shop",
		"\ufeff# Ours\r\n---\r\nproject: 'shop' # it\r\n":            "shop",
		"\xff\xfep\x00r\x00o\x00j\x00e\x00c\x00t\x00:\x00 \x00a\x00": "a",
		`{"project": "shop"}`: "shop",
		"project: shop\nservers:\n" + strings.Repeat("  - name: a\n", 300_000): "shop",
		strings.Repeat("# Ours\n", 10_000) + "project: shop":                   "shop",
		"project: 007": "007",
		"project: no":  "no",
		"servers:\n  - {name: a, project: other}\n  - &a [*a]\nproject: shop": "shop",
	} {
		project, err := (&projectFile{path: inCheckout(t, content)}).project()
		require.NoError(t, err, "%.100s", content)
		assert.Equal(t, want, project)
	}
}

func TestABadProjectFileIsNamedAndCanBeOverridden(t *testing.T) {
	startShop(t)
	for content, want := range map[string]string{
		"":                         "loadout export -p NAME -o loadout.yaml",
		"planted":                  `no line "project: NAME"`,
		"project:":                 "line 1: project must be a name",
		"project: ../planted":      "line 1: project must be a name",
		"project: [shop]":          "line 1: project must be a name",
		"project: a\nproject: b":   "line 2: project is given twice",
		"project: shop\n\tx: [":    "yaml",
		strings.Repeat("[", 1<<20): "yaml",
		strings.Repeat("#", model.MaxConfigurationBytes+1): "larger than the limit",
	} {
		path := inCheckout(t, content)
		said := run(t, exitFailed, "check").stderr
		assert.Contains(t, said, path)
		assert.Contains(t, said, want)
		assert.NotContains(t, said, "planted")
		run(t, 0, "check", "-p", "shop")
	}
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo(projectFileName, 0o600))
	assert.Contains(t, run(t, exitFailed, "check").stderr, "not a regular file")
}

func TestAFoundProjectGivesWayToThePlatformAndToATaskToken(t *testing.T) {
	server := startShop(t)
	task := decode[model.Task](t, run(t, 0, "launch", "-p", "shop", "--agent", "claude", "--json"))
	inCheckout(t, "project: [")
	assert.NotContains(t, run(t, exitFailed, "test", "absent", "--platform").stderr, projectFileName)
	run(t, 0, "connections")

	t.Setenv("LOADOUT_TASK_TOKEN", task.Token)
	run(t, 0, "exec", "--", "sh", "-c", `printf %s "$LOADOUT_TASK_ID" > id`)
	id, err := os.ReadFile("id")
	require.NoError(t, err)
	assert.Equal(t, task.ID, string(id))
	assert.Len(t, servertest.Get[model.Page[model.Task]](server.Admin, "/tasks").Items, 1)
}

func TestAFoundProjectAloneSavesNoImport(t *testing.T) {
	server := startShop(t)
	inCheckout(t, "project: shop")
	const file = `{"mcpServers": {"docs": {"url": "https://docs.example.com/mcp"}}}`
	assert.Contains(t, runReading(t, file, 0, "import", "-").stdout, "Pass --yes to save in the project shop")
	runReading(t, file, 0, "import", "-", "--platform")
	server.Admin.Must(http.StatusOK, "GET /mcp-servers/docs", nil)
	server.Admin.Must(http.StatusNotFound, "GET /projects/shop/mcp-servers/docs", nil)
	runReading(t, file, 0, "import", "-", "--yes")
	server.Admin.Must(http.StatusOK, "GET /projects/shop/mcp-servers/docs", nil)
}

func TestAnotherUsersProjectFileIsNotTakenInSilence(t *testing.T) {
	startShop(t)
	path := inCheckout(t, "project: shop")
	if userID == 0 {
		require.NoError(t, os.Chown(path, 4242, 4242))
	} else { // Only root can give a file away.
		userID++
		t.Cleanup(func() { userID-- })
	}
	assert.Contains(t, run(t, 0, "check").stderr, "from "+path)
	t.Chdir("src")
	assert.Contains(t, run(t, exitUsage, "check").stderr, "ignoring "+path)
}
