//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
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

// unusedURL is that of servers that no test connects to.
const unusedURL = "https://mcp.example.com/mcp"

func TestExecLaunchesRunsAndEnds(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	project.server("docs", model.Definition{URL: workingURL(t)})
	user := project.desk("MINE=kept", "LOADOUT_ENCRYPTION_KEYS=the operator's")

	const script = `cat; env | grep -e ^LOADOUT_ -e ^MINE | cut -d= -f1 | sort; echo $LOADOUT_AGENT_ARGS; stat -c %a "$LOADOUT_TASK_DIR" "$LOADOUT_TASK_DIR"/*; exit 7`
	result := user.loadoutReading("input\n", 7, project.exec(script, "--require", "docs", "--additional", "absent")...)
	assert.Regexp(t, `^input\nLOADOUT_AGENT_ARGS\nLOADOUT_TASK_DIR\nLOADOUT_TASK_ID\nMINE\n--strict-mcp-config --mcp-config=/\S+/mcp.json\n700\n600\n$`, result.stdout)
	assert.Contains(t, result.stderr, "claude gets these servers only if sh passes it $LOADOUT_AGENT_ARGS")
	assert.Contains(t, result.stderr, "servers: docs (gateway)")
	assert.Contains(t, result.stderr, "withheld absent (no_candidate)")
	assert.Equal(t, []model.TaskStatus{model.Ended}, project.statuses())
	user.requireNoTaskFolder()
}

func TestExecTakesTheAgentFromTheCommand(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	user := project.desk()
	standIn := filepath.Join(t.TempDir(), "copilot")
	require.NoError(t, os.WriteFile(standIn, []byte("#!/bin/sh\necho \"$@\" ${LOADOUT_AGENT_ARGS-}\n"), 0o700))

	result := user.loadout(0, "exec", "-p", project.name, standIn, "-p", "hello", "--help")
	assert.Regexp(t, `^--disable-builtin-mcps --additional-mcp-config=\S+ -p hello --help\n$`, result.stdout)
	result = user.loadout(125, "exec", "-p", project.name, "--agent", "codex", standIn)
	assert.Contains(t, result.stderr, "the task is for codex, so copilot would not get its servers")
	assert.Equal(t, []model.TaskStatus{model.Ended, model.Ended}, project.statuses())
}

func TestExecStartsNothingWhenItCannotDeliver(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	user := project.desk()
	writeUserFile(t, filepath.Join(user.work, "notes.txt"), "")

	assert.Contains(t, user.loadout(125, project.exec("touch ran", "--require", "absent")...).stderr, "absent (no_candidate)")
	user.loadout(127, "exec", "-p", project.name, "--agent", "claude", "--", "no-such-command")
	user.loadout(126, "exec", "-p", project.name, "--agent", "claude", "--", "./notes.txt")
	assert.Empty(t, project.statuses())

	assert.Contains(t, user.loadout(125, project.exec("touch ran", "--node", "absent")...).stderr, `no enabled node "absent"`)
	writeUserFile(t, filepath.Join(user.work, ".codex", "config.toml"), "[mcp_servers.theirs]\ncommand = 'theirs'\nenabled = true\n")
	assert.Contains(t, user.loadout(125, project.exec("touch ran", "--agent", "codex")...).stderr, `would add the MCP server "theirs"`)
	assert.Equal(t, []model.TaskStatus{model.Ended, model.Ended}, project.statuses())
	assert.NoFileExists(t, filepath.Join(user.work, "ran"))
	user.requireNoTaskFolder()
}

func TestExecAsAnEntrypointSurvivesRestartsAndEdits(t *testing.T) {
	server := servertest.StartProcess(t)
	project := newExecProject(t, server)
	project.secret("npm", model.SecretInput{Value: new("first$HOME\n"), ExposeAs: new("NPM_TOKEN")})
	project.secret("kube", model.SecretInput{Value: new("a: b\r\n"), Type: model.FileSecret, ExposeAs: new("KUBECONFIG")})
	project.server("wiki", model.Definition{URL: workingURL(t), Delivery: model.Direct, Headers: []model.Row{{Name: "X-Key", Secret: "npm"}}})
	task, container := project.container(model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: project.refs}})
	entrypoint := []string{"exec", "--", "sh", "-c", `printf %s "$LOADOUT_TASK_ID|${LOADOUT_TASK_TOKEN-}|$NPM_TOKEN|"; cat "$KUBECONFIG" "$LOADOUT_TASK_DIR/mcp.json"`}

	first := container.loadout(0, entrypoint...).stdout
	assert.Regexp(t, "^"+regexp.QuoteMeta(task.ID+"||first$HOME\n|a: b\r\n")+`(?s).*"X-Key": "first`, first)

	project.secret("npm", model.SecretInput{Value: new("second")})
	project.admin.Must(http.StatusNoContent, "DELETE "+project.path("/mcp-servers/wiki"), nil)
	server.Kill()
	assert.Contains(t, container.loadout(125, entrypoint...).stderr, "cannot reach Loadout")
	server.Restart()
	assert.Equal(t, first, container.loadout(0, entrypoint...).stdout)
	assert.Equal(t, []model.TaskStatus{model.Active}, project.statuses())

	project.admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/end", nil)
	assert.Contains(t, container.loadout(125, entrypoint...).stderr, "the task has finished")
	container.requireNoTaskFolder()
}

func TestExecReadsHostReferencesOnItsOwnHost(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t, "WIKI_TOKEN=the-server's"))
	project.server("wiki", model.Definition{URL: workingURL(t), Delivery: model.Direct, BearerTokenEnv: "env:WIKI_TOKEN"})
	const show = `cat "$LOADOUT_TASK_DIR/mcp.json"`

	// A launch is judged by the names that exec sends.
	assert.Contains(t, project.desk("WIKI_TOKEN=mine\n").loadout(0, project.exec(show, "--require", "wiki")...).stdout, `"Bearer mine"`)
	assert.Contains(t, project.desk("WIKI_TOKEN=").loadout(125, project.exec(show, "--require", "wiki")...).stderr, "wiki (env_missing)")

	// A container finds out when it starts.
	_, container := project.container(model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: project.refs}})
	assert.Contains(t, container.loadout(125, "exec", "sh", "-c", show).stderr, "wiki is required, but on this host the variable WIKI_TOKEN is unset")
	_, container = project.container(model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Additional: project.refs}})
	result := container.loadout(0, "exec", "sh", "-c", show)
	assert.Contains(t, result.stderr, "withheld wiki (env_missing)")
	assert.JSONEq(t, `{"mcpServers": {}}`, result.stdout)
}

func TestExecForOneNode(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	project.server("github", model.Definition{URL: workingURL(t)})
	project.server("docs", model.Definition{URL: workingURL(t)})
	project.admin.Must(http.StatusCreated, "POST /packages", model.PackageFiles{Files: map[string]string{
		"package.yaml": "schemaVersion: 1\nname: review\nversion: 1.0.0\nflows: [{id: pr, path: pr.yaml}]",
		"pr.yaml":      "schemaVersion: 1\nname: pr\nnodes: [{id: analyse, settings: {mcps: [github]}}, {id: report, settings: {mcps: [docs]}}]",
	}})
	require.Less(t, project.admin.Do("PUT "+project.path("/packages/review"), model.AttachmentSpec{Version: "1.0.0"}).Status, http.StatusMultipleChoices)

	result := project.desk().loadout(0, project.exec(`cat "$LOADOUT_TASK_DIR/mcp.json"`, "--flow", "review/pr", "--node", "report")...)
	assert.Contains(t, result.stdout, `"docs"`)
	assert.NotContains(t, result.stdout, "github")

	task := project.admin.Launch(project.name, model.LaunchRequest{Agent: model.Claude, Flow: "review/pr"})
	with := func(token string) *desk {
		return newDesk(t, "LOADOUT_URL="+project.url, "LOADOUT_TASK_TOKEN="+token)
	}
	nodeToken := strings.TrimSpace(with(task.Token).loadout(0, "tasks", "node-token", "report").stdout)
	everything := []string{"--", "sh", "-c", `env; find "$LOADOUT_TASK_DIR" -type f -exec cat {} +`}
	for _, seen := range []string{
		with(task.Token).loadout(0, append([]string{"exec", "--node", "report"}, everything...)...).stdout,
		with(nodeToken).loadout(0, append([]string{"exec"}, everything...)...).stdout,
	} {
		assert.Contains(t, seen, "Bearer "+nodeToken)
		assert.NotContains(t, seen, task.Token)
		assert.NotContains(t, seen, "/"+task.ID+"/github")
	}
	assert.Contains(t, with(nodeToken).loadout(125, "exec", "--node", "analyse", "--", "true").stderr, `opens only the node "report"`)
}

func TestExecBuild(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	build := []model.Purpose{model.ForBuild}
	project.secret("registry", model.SecretInput{Value: new("for-builds"), ExposeAs: new("REGISTRY"), AvailableFor: build})
	project.secret("npmrc", model.SecretInput{Value: new("file"), Type: model.FileSecret, ExposeAs: new("NPMRC"), AvailableFor: build})
	project.secret("runtime", model.SecretInput{Value: new("for-tasks"), ExposeAs: new("RUNTIME")})
	const show = `printf %s "${REGISTRY-}|${RUNTIME-}|${LOADOUT_TOKEN-}|"; cat "${NPMRC-/dev/null}"`
	args := []string{"exec", "--build", "-p", project.name, "--", "sh", "-c", show}

	builder := newDesk(t, "LOADOUT_URL="+project.url, "LOADOUT_TOKEN="+project.admin.Token)
	assert.Equal(t, "for-builds|||file", builder.loadout(0, args...).stdout)
	assert.Empty(t, project.statuses())
	builder.requireNoTaskFolder()

	developer := project.desk()
	assert.Contains(t, developer.loadout(125, args...).stderr, "environments:build")
	assert.Equal(t, "|for-tasks||", developer.loadout(0, project.exec(show)...).stdout)
}

func TestExecPutsNoSecretInACommandLine(t *testing.T) {
	const planted = "planted-4f1c9e"
	project := newExecProject(t, servertest.StartProcess(t))
	project.secret("key", model.SecretInput{Value: new(planted), ExposeAs: new("KEY")})
	rows := []model.Row{{Name: "KEY", Secret: "key"}}
	project.server("local", model.Definition{Transport: model.Stdio, Command: "cat", Args: []string{"/proc/self/cmdline"}, Env: rows})
	project.server("direct", model.Definition{URL: workingURL(t), Delivery: model.Direct, Headers: rows})
	project.server("gateway", model.Definition{URL: workingURL(t), Headers: rows})

	for _, agent := range model.Agents {
		if agent == model.Editor {
			continue // It has no command.
		}
		task, container := project.container(model.LaunchRequest{Agent: agent, Refs: model.Refs{Required: project.refs}})
		// The stand-in shows its own command line, that of exec, and that of the stdio server.
		standIn := filepath.Join(t.TempDir(), string(agent))
		script := "#!/bin/sh\ncat /proc/$$/cmdline /proc/$PPID/cmdline\n" + servertest.Binary(t) + ` stdio "$LOADOUT_TASK_DIR/stdio/local.json"`
		require.NoError(t, os.WriteFile(standIn, []byte(script), 0o700))

		result := container.loadout(0, "exec", "--approve-tools", "--", standIn)
		assert.True(t, strings.HasSuffix(result.stdout, "cat\x00/proc/self/cmdline\x00"), result.stdout)
		assert.NotContains(t, result.stdout+result.stderr, planted, agent)
		assert.NotContains(t, result.stdout+result.stderr, task.Token, agent)
	}
}

func TestACommandCannotReadTheTokenOfExec(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	// Root can open the file, and anyone else is refused.
	result := project.desk("MINE=kept").loadout(0, project.exec(`cat /proc/$PPID/environ 2>&1; true`)...)
	assert.Regexp(t, "MINE=kept|Permission denied", result.stdout)
	assert.NotContains(t, result.stdout, "ldo_")
	assert.NotContains(t, result.stderr, "may be able to read")
}

func TestStdioBecomesTheServer(t *testing.T) {
	user := newDesk(t, "OTHER_SERVERS_TOKEN=hidden", "HTTPS_PROXY=kept")
	file := filepath.Join(user.work, "server.json")
	writeUserFile(t, file, `{"command": "sh", "args": ["-c", "echo $PPID $OWN $HTTPS_PROXY $OTHER_SERVERS_TOKEN; exit 9"], "env": {"OWN": "$own"}}`)
	assert.Equal(t, fmt.Sprintln(os.Getpid(), "$own kept"), user.loadout(9, "stdio", file).stdout)

	writeUserFile(t, file, `{"command": "no-such-server"}`)
	result := user.loadout(127, "stdio", file)
	assert.Contains(t, result.stderr, "no-such-server")
	assert.Empty(t, result.stdout, "standard output belongs to the protocol")
}
