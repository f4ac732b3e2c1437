//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// busyEditor has a gateway server, and a direct one with a file secret that outlives its input and has a child.
type busyEditor struct {
	*editor
	project *execProject
	user    *desk
	// pids are those of the direct server and its child, and file is its secret's.
	pids []string
	file string
}

func openBusyEditor(t *testing.T, server *servertest.Server) *busyEditor {
	t.Helper()
	project := newExecProject(t, server)
	project.secret("account", model.SecretInput{Value: new(accountFile), Type: model.FileSecret})
	stubborn := directCommand("node", "-e", nodeShell+"setTimeout(() => {}, 120_000);")
	stubborn.Env = []model.Row{{Name: "CREDENTIALS", Secret: "account"}}
	project.server("steady", stubborn)
	project.server("wiki", model.Definition{URL: startRemoteReporter(t, false).url})
	project.offer(model.Refs{Required: project.refs})

	e := &busyEditor{project: project, user: project.desk()}
	e.editor = openEditor(t, e.user, project.bridge())
	e.pids = []string{e.steadyPID(), e.shell("steady", "sleep 120 >/dev/null 2>&1 & echo $!")}
	e.file = e.shell("steady", "echo $CREDENTIALS")
	require.FileExists(t, e.file)
	e.awaitTools("wiki_report")
	return e
}

// awaitNothingLeft returns once the direct server's processes and its secret have gone.
func (e *busyEditor) awaitNothingLeft() {
	e.t.Helper()
	require.EventuallyWithT(e.t, func(t *assert.CollectT) {
		for _, text := range e.pids {
			pid, err := strconv.Atoi(text)
			require.NoError(t, err)
			assert.Empty(t, programOf(pid), "process %d", pid)
		}
		assert.NoFileExists(t, e.file)
	}, gatewaytest.Patience, gatewaytest.Tick)
}

func TestTheBridgeCleansUpWhenItsEditorEndsIt(t *testing.T) {
	t.Parallel()
	server := servertest.StartProcess(t)
	for name, end := range map[string]func(*editor) error{
		"end of input": func(e *editor) error { return e.input.Close() },
		"SIGTERM":      func(e *editor) error { return e.process.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			e := openBusyEditor(t, server)
			require.NoError(t, end(e.editor))
			assert.Contains(t, []int{0, 128 + int(syscall.SIGTERM)}, exitStatusOf(e.process))
			assert.Equal(t, []model.TaskStatus{model.Ended}, e.project.statuses())
			e.user.requireNoTaskFolder()
			e.awaitNothingLeft()
		})
	}
}

func TestARevokedTaskStopsItsServersAndIsNotLaunchedAgain(t *testing.T) {
	t.Parallel()
	e := openBusyEditor(t, servertest.StartProcess(t))
	e.project.admin.Must(http.StatusOK, "POST /tasks/"+e.project.tasks()[0].ID+"/revoke", nil)
	e.awaitAnswer("wiki_report", "revoked")
	e.awaitTools(statusTool)
	assert.Contains(t, e.call(statusTool), "revoked")
	e.awaitNothingLeft()
	assert.NotEqual(t, "ran", e.shell("steady", "echo ran"))
	e.quit()
	assert.Equal(t, []model.TaskStatus{model.Revoked}, e.project.statuses())
}

func TestFromADesktopTheBridgeFindsCommandsAndItsFolder(t *testing.T) {
	t.Parallel()
	project := newExecProject(t, servertest.StartProcess(t))
	project.server("steady", directCommand("shell-server"))
	project.server("absent", directCommand("no-such-server"))
	project.server("wrapped", directCommand("/bin/sh", "-c", "exec shell-server"))
	user, tools, repository := project.desk("PATH=/usr/bin:/bin", "SHELL=/bin/sh"), t.TempDir(), t.TempDir()
	fixed := directCommand("shell-server")
	fixed.Env = []model.Row{{Name: "PATH", Value: tools + ":/bin"}}
	project.server("fixed", fixed)
	project.offer(model.Refs{Required: project.refs})
	node, err := exec.LookPath("node")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(node, filepath.Join(tools, "node")))
	require.NoError(t, os.WriteFile(filepath.Join(tools, "shell-server"), []byte(nodeShell), 0o700))
	writeUserFile(t, filepath.Join(user.home, ".profile"), "echo Welcome back\nexport PATH="+tools+":$PATH\n")

	e := openEditor(t, user, project.bridge("--dir", repository))
	e.awaitTools("fixed_sh", "steady_sh", "wrapped_sh", statusTool)
	assert.Equal(t, filepath.Join(tools, "node"), e.shell("wrapped", "command -v node"), "the terminal's comes first")
	assert.Equal(t, tools+":/bin", e.shell("fixed", "echo $PATH"))
	assert.Equal(t, repository, e.shell("steady", "pwd"))
	assert.Equal(t, filepath.Join(tools, "shell-server"), e.shell("steady", "command -v shell-server"), "its children look there too")
	assert.Contains(t, e.call(statusTool), "no-such-server")
}

func TestTheBridgeEndsASavedConfirmationAndLetsNoneBeSaved(t *testing.T) {
	t.Parallel()
	d := newLoginDesk(t)
	d.logIn()
	before := d.savedTokens()
	require.Len(t, before, 2)

	e := openEditor(t, d.desk, []string{servertest.Binary(t), "mcp", "--project", "shop", "--environment", "absent"})
	e.awaitTools(statusTool)
	for _, token := range before {
		assert.GreaterOrEqual(t, d.server.With(token).Do("GET /users", nil).Status, http.StatusUnauthorized)
	}
	assert.Contains(t, d.logIn().stderr, "An agent is running here")
	assert.Len(t, d.savedTokens(), 1)

	e.quit()
	d.logIn()
	d.loadout(0, "api", "GET", "/users")
}

func TestADirectServerGetsItsCallsInOrderAndLogsNoSecret(t *testing.T) {
	t.Parallel()
	project := newExecProject(t, servertest.StartProcess(t))
	const secret, calls = "correct-horse-battery-staple", 200
	project.secret("token", model.SecretInput{Value: new(secret)})
	logger := directCommand("node", "-e", `console.error("bad token", process.env.TOKEN);
		require("readline").createInterface({input: process.stdin}).on("line", (line) => {
			const {id, method, params} = JSON.parse(line);
			if (method === "tools/call") console.error("call", params.arguments.n);
			if (id) console.log(JSON.stringify({jsonrpc: "2.0", id, result: {protocolVersion: "2025-06-18", capabilities: {}}}));
		});`)
	logger.Env = []model.Row{{Name: "TOKEN", Secret: "token"}}
	project.server("logger", logger)
	project.offer(model.Refs{Required: project.refs})

	var input, want, log strings.Builder
	input.WriteString(`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"capabilities":{}}}` + "\n")
	want.WriteString("bad token [redacted]\n")
	for n := range calls {
		fmt.Fprintf(&input, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"logger_log","arguments":{"n":%[1]d}}}`+"\n", n)
		fmt.Fprintln(&want, "call", n)
	}
	words := project.bridge()
	command := project.desk().command(words[0], words[1:]...)
	command.Stderr = &log
	stdin, err := command.StdinPipe()
	require.NoError(t, err)
	stdout, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	_, err = io.WriteString(stdin, input.String())
	require.NoError(t, err)
	for answers, n := bufio.NewScanner(stdout), 0; n <= calls; n++ {
		require.True(t, answers.Scan())
	}
	require.NoError(t, stdin.Close())
	require.NoError(t, command.Wait())
	assert.Contains(t, log.String(), want.String())
}
