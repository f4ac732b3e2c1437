//go:build e2e

package e2e

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

const anAnswer = `{"jsonrpc":"2.0","id":1,"result":{}}`

// stdioAgent returns the arguments of an exec whose agent is a script for Node.js. There, start() starts the server
// local as agents do, sends it a request and prints how it ended.
func (p *execProject) stdioAgent(script string, flags ...string) []string {
	const prelude = `
		const { command, args } = require(process.env.LOADOUT_TASK_DIR + "/mcp.json").mcpServers.local;
		function start() {
			const server = require("child_process").spawn(command, args, { detached: true });
			server.stdin.on("error", () => {}).write('{"jsonrpc":"2.0","id":1,"method":"initialize"}\n');
			return server.on("exit", (status, signal) => console.log(signal ?? status));
		}
	`
	return append(append([]string{"exec", "-p", p.name, "--agent", "claude"}, flags...), "--", "node", "-e", prelude+script)
}

func TestARequiredStdioServerThatDiesFailsExec(t *testing.T) {
	const planted = "planted-90ab3f"
	server := servertest.StartProcess(t)
	for name, test := range map[string]struct {
		model.Definition
		ended, reason, said string
	}{
		"it fails":          {directCommand("sh", "-c", `read request; echo usage; echo "bad key $KEY" >&2; exit 3`), "3", "exited", "(exit status 3) before it had answered. Its stderr:\nloadout:   bad key [redacted]\n"},
		"it does nothing":   {directCommand("true"), "0", "exited", "(exit status 0) before it had answered"},
		"it is killed":      {directCommand("sh", "-c", "kill -KILL $$"), "SIGKILL", "exited", "(signal: killed)"},
		"it leaves a child": {directCommand("sh", "-c", "exec 3<&0; cat <&3 4>&1 >/dev/null & exit 4"), "4", "exited", "(exit status 4)"},
		"it refuses":        {directCommand("sh", "-c", `read request; echo '{"id":1,"error":{"code":1,"message":"no"}}'; exit 3`), "3", "exited", "answered only with errors"},
		"it is missing":     {directCommand("no-such-server"), "127", "command_not_found", "could not be started"},
	} {
		t.Run(name, func(t *testing.T) {
			project := newExecProject(t, server)
			project.secret("key", model.SecretInput{Value: new(planted)})
			test.Env = []model.Row{{Name: "KEY", Secret: "key"}}
			project.server("local", test.Definition)
			user := project.desk()

			result := user.loadout(1, project.stdioAgent("start()", "--require", "local")...)
			assert.Equal(t, test.ended+"\n", result.stdout)
			assert.Contains(t, result.stderr, "the required server local failed ("+test.reason+")")
			assert.Contains(t, result.stderr, test.said)
			assert.Contains(t, result.stderr, "Run: loadout test local --local -p "+project.name)
			assert.NotContains(t, result.stderr, planted)
			project.requireServerStates("local failed " + test.reason)
			user.requireNoTaskFolder()

			user.loadout(7, project.stdioAgent("start(); process.exitCode = 7", "--require", "local")...)
			assert.Contains(t, user.loadout(0, project.stdioAgent("start()", "--additional", "local")...).stderr, "the additional server local failed")
		})
	}
}

func TestAStdioServerThatFailsInOtherWaysShowsOnItsTask(t *testing.T) {
	server := servertest.StartProcess(t)
	for script, status := range map[string]int{
		"read request; echo '" + anAnswer + "'; sleep 0.2; exit 3": 0,
		"read request; exec >&-; sleep 0.5; exit 3":                1,
	} {
		project := newExecProject(t, server)
		project.server("local", directCommand("sh", "-c", script))
		const agent = `const server = start(); server.stdout.resume().on("end", () => server.stdin.end())`
		said := project.desk().loadout(status, project.stdioAgent(agent, "--require", "local")...).stderr
		assert.Contains(t, said, "the required server local failed (exited)", script)
		project.requireServerStates("local failed exited")
	}
}

func TestAStdioServerThatTheAgentStopsHasNotDied(t *testing.T) {
	server := servertest.StartProcess(t)
	const slow = `trap 'exit 9' TERM; read request; echo $$ > pid; echo starting >&2; `
	const onceStarted = `const s = start(); s.stderr.once("data", () => `
	for name, test := range map[string]struct{ server, agent, ended, state string }{
		"never started":   {"exit 1", "", "", "unused"},
		"input closed":    {slow + "cat; exit 1", onceStarted + "s.stdin.end())", "1\n", "unused"},
		"asked to end":    {slow + "while :; do sleep 0.02; done", onceStarted + "s.kill())", "9\n", "unused"},
		"ended by that":   {"echo >&2; exec sleep 60", onceStarted + "s.kill())", "SIGTERM\n", "unused"},
		"its group ended": {slow + "while :; do sleep 0.02; done", onceStarted + "process.kill(-s.pid))", "9\n", "unused"},
		"killed":          {slow + "exec sleep 60", onceStarted + "s.kill(9))", "SIGKILL\n", "unused"},
		"after an answer": {"echo '" + anAnswer + "'; exit 0", "start()", "0\n", "connected"},
		"at a second try": {"test -e tried || { touch tried; exit 1; }; echo '" + anAnswer + "'", `start().on("exit", start)`, "1\n0\n", "connected"},
	} {
		t.Run(name, func(t *testing.T) {
			project := newExecProject(t, server)
			project.server("local", directCommand("sh", "-c", test.server))
			user := project.desk()

			result := user.loadout(0, project.stdioAgent(test.agent, "--require", "local")...)
			assert.Equal(t, test.ended, result.stdout)
			assert.NotContains(t, result.stderr, "failed")
			project.requireServerStates("local " + test.state)
			if pid, err := os.ReadFile(filepath.Join(user.work, "pid")); err == nil {
				assert.Eventually(t, func() bool {
					running, _ := os.ReadFile("/proc/" + strings.TrimSpace(string(pid)) + "/cmdline")
					return len(running) == 0
				}, gatewaytest.Patience, gatewaytest.Tick, "the server is left running")
			}
		})
	}
}

func TestAWatchedStdioServersStreamsArriveWhole(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	project.server("local", directCommand("sh", "-c", "cat; cat sent >&2"))
	user := project.desk()
	noise := make([]byte, 1<<20)
	_, _ = rand.Read(noise)
	sent := string(noise) + "\r\n" + anAnswer + "\n" + string(noise)
	writeUserFile(t, filepath.Join(user.work, "sent"), sent)

	// The reader is slow, so the server exits with its last output still on the way.
	script := servertest.Binary(t) + ` stdio "$LOADOUT_TASK_DIR/stdio/local.json" < sent 2> errors |
		{ head -c 2000000; sleep 0.5; cat; } > output`
	user.loadout(0, project.exec(script, "--require", "local")...)
	files := filesIn(t, user.work)
	require.True(t, files["output"] == sent && files["errors"] == sent, "%d and %d of %d bytes", len(files["output"]), len(files["errors"]), len(sent))
	project.requireServerStates("local connected")
}

func TestExecReportsAStdioServerWhileTheAgentRuns(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	project.server("local", directCommand("false"))
	agent := project.desk().startUntilReady(project.stdioAgent(`start(); setTimeout(() => {}, 60000)`, "--require", "local")...)
	project.requireServerStates("local failed exited")
	require.NoError(t, agent.Cancel())
	exitStatusOf(agent)
}

func TestABridgeReportsItsDirectServers(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	project.server("shell", shellServer())
	project.server("dead", directCommand("false"))
	project.server("missing", directCommand("no-such-server"))
	project.server("docs", model.Definition{URL: workingURL(t), Delivery: model.Direct})
	project.server("locked", model.Definition{URL: gatewaytest.Serve(t, refusing("", nil)), Delivery: model.Direct})
	project.offer(model.Refs{Additional: project.refs})

	openEditor(t, project.desk(), project.bridge()).tools()
	project.requireServerStates("shell connected", "docs connected", "dead failed exited", "missing failed command_not_found", "locked failed unauthorized")
}
