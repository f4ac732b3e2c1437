package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/agents"
	"loadout/internal/model"
)

func TestFillServers(t *testing.T) {
	t.Setenv("TEST_TOKEN", "demo-abc\n")
	t.Setenv("TEST_EMPTY", "")
	t.Setenv("TEST_BROKEN", "demo\u200babc")
	t.Setenv("LOADOUT_TOKEN", "the user's")
	remote := func(ref, variable string, required bool) model.TaskServer {
		return model.TaskServer{Ref: ref, Required: required, Headers: []model.TaskRow{{Name: "Authorization", HostEnv: variable, Prefix: "Bearer "}}}
	}
	config := &model.TaskConfig{Servers: []model.TaskServer{
		remote("ready", "TEST_TOKEN", true),
		{Ref: "local", Transport: model.Stdio, Env: []model.TaskRow{{Name: "TOKEN", HostEnv: "TEST_TOKEN"}, {Name: "PATH", Value: "/own"}}},
		remote("empty", "TEST_EMPTY", false), remote("broken", "TEST_BROKEN", false), remote("ours", "LOADOUT_TOKEN", false),
	}}
	host, err := newTaskHost(t.TempDir())
	require.NoError(t, err)
	_, err = host.fillServers(config)
	require.NoError(t, err)

	require.Len(t, config.Servers, 2)
	assert.Equal(t, []model.TaskRow{{Name: "Authorization", Value: "Bearer demo-abc"}}, config.Servers[0].Headers)
	assert.Equal(t, []model.TaskRow{{Name: "TOKEN", Value: "demo-abc\n"}, {Name: "PATH", Value: "/own"}}, config.Servers[1].Env[:2])
	for _, row := range config.Servers[1].Env[2:] {
		assert.NotContains(t, []string{"PATH", "TEST_TOKEN", "LOADOUT_TOKEN"}, row.Name)
	}
	require.Len(t, config.Withheld, 3)
	assert.Contains(t, config.Withheld[0].Reasons[0].Message, "TEST_EMPTY is unset or empty")
	assert.NotContains(t, config.Withheld[1].Reasons[0].Message, "abc")

	_, err = host.fillServers(&model.TaskConfig{Servers: []model.TaskServer{remote("github", "TEST_EMPTY", true)}})
	assert.EqualError(t, err, "github is required, but on this host the variable TEST_EMPTY is unset or empty")

	assert.Contains(t, HostVariables(), "TEST_TOKEN")
	assert.NotContains(t, HostVariables(), "TEST_EMPTY")
	assert.NotContains(t, HostVariables(), "LOADOUT_TOKEN")
}

func TestShellWordsSurviveAShell(t *testing.T) {
	words := []string{"--mcp-config=/run/a.json", "/My Tools/it's", "$HOME", "`id`;*", ""}
	output, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+shellWords(words)).Output()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, "\n")+"\n", string(output))
	assert.Equal(t, words[0], shellWords(words[:1]))
}

func newJob(t *testing.T) *job {
	t.Helper()
	job := &job{args: []string{"agent", "prompt"}, env: map[string]string{}}
	require.NoError(t, job.makeFolder(model.Claude))
	return job
}

func TestFolderIsDeletedWithoutWhatItLinksTo(t *testing.T) {
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	job, history := newJob(t), filepath.Join(t.TempDir(), "history")
	require.NoError(t, job.apply(&agents.Setup{Links: []agents.Link{{Path: job.dir + "/home/history", Target: history, Create: true}}, Args: []string{"--flag"}}))
	assert.Equal(t, []string{"agent", "--flag", "prompt"}, job.args)
	require.NoError(t, os.WriteFile(job.dir+"/home/history/today", nil, 0o600))

	require.NoError(t, job.cleanups[0]())
	assert.NoDirExists(t, job.dir)
	assert.FileExists(t, filepath.Join(history, "today"))
}

func TestNothingIsWrittenOutsideTheFolder(t *testing.T) {
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	job := newJob(t)
	err := job.apply(agents.Expose([]model.DeliveredSecret{{Name: "../../escaped", Type: model.FileSecret}}, job.dir))
	assert.ErrorContains(t, err, "outside the task's folder")
	require.NoError(t, job.cleanups[0]())
}

func TestOnlyAbandonedFoldersAreSwept(t *testing.T) {
	parent := t.TempDir()
	t.Setenv("XDG_RUNTIME_DIR", parent)
	running, abandoned, young, unrelated := newJob(t), filepath.Join(parent, folderPrefix+"1"), filepath.Join(parent, folderPrefix+"2"), filepath.Join(parent, "other")
	for _, dir := range []string{abandoned, young, unrelated} {
		require.NoError(t, os.Mkdir(dir, 0o700))
	}
	for _, dir := range []string{running.dir, abandoned, unrelated} {
		require.NoError(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Hour)))
	}

	require.NoError(t, newJob(t).cleanups[0]())
	assert.NoDirExists(t, abandoned)
	for _, dir := range []string{running.dir, young, unrelated} {
		assert.DirExists(t, dir)
	}
	require.NoError(t, running.cleanups[0]())
}

func TestCodexAvoidsTheTemporaryFolder(t *testing.T) {
	t.Setenv("XDG_RUNTIME_DIR", "")
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("HOME", t.TempDir())
	assert.Equal(t, os.TempDir(), folderParent(model.Claude))
	assert.True(t, strings.HasPrefix(folderParent(model.Codex), os.Getenv("HOME")))
}

func TestStdioDoesNotQuoteABadFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "server.json")
	require.NoError(t, os.WriteFile(file, []byte(`{"command": "true", "env": {"PIN": 12345678}}`), 0o600))
	_, err := Stdio(file)
	assert.EqualError(t, err, file+" is not a stdio server's file from a task's configuration")
}
