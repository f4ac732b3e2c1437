//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// startUntilReady starts loadout, and waits for its command's first line.
func (d *desk) startUntilReady(args ...string) *exec.Cmd {
	d.t.Helper()
	command := d.command(servertest.Binary(d.t), args...)
	stdout, err := command.StdoutPipe()
	require.NoError(d.t, err)
	require.NoError(d.t, command.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(d.t, err)
	return command
}

func exitStatusOf(command *exec.Cmd) int {
	_ = command.Wait() // The status says more than the error.
	return command.ProcessState.ExitCode()
}

func TestExecPassesOnSignalsAndCleansUp(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	user := project.desk()
	for _, sent := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGUSR1} {
		signal.Notify(make(chan os.Signal, 1), sent) // Otherwise it is inherited as ignored, if the tests run in the background.
		command := user.startUntilReady(project.exec("echo ready; exec sleep 60")...)
		signal.Reset(sent)
		require.NoError(t, command.Process.Signal(sent))
		assert.Equal(t, 128+int(sent), exitStatusOf(command), sent)
		assert.Equal(t, model.Ended, project.statuses()[0])
		user.requireNoTaskFolder()
	}

	// A command that handles the signal has its folder until it is done.
	command := user.startUntilReady(project.exec(`trap 'test -d "$LOADOUT_TASK_DIR" && exit 5' TERM; echo ready; while :; do sleep 0.05; done`)...)
	require.NoError(t, command.Process.Signal(syscall.SIGTERM))
	assert.Equal(t, 5, exitStatusOf(command))
}

func TestExecCanBeStoppedWhileTheServerHangs(t *testing.T) {
	asked := make(chan struct{})
	hung := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		close(asked)
		<-r.Context().Done()
	}))
	t.Cleanup(hung.Close)
	user := newDesk(t, "LOADOUT_URL="+hung.URL, "LOADOUT_TASK_TOKEN=token")
	command := user.command(servertest.Binary(t), "exec", "touch", "ran")
	require.NoError(t, command.Start())
	<-asked
	require.NoError(t, command.Process.Signal(syscall.SIGTERM))
	assert.Equal(t, 128+int(syscall.SIGTERM), exitStatusOf(command))
	assert.NoFileExists(t, filepath.Join(user.work, "ran"))
}

func TestExecCleansUpWhenNobodyReadsItsMessages(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	user := project.desk()
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	defer writer.Close()

	command := user.command(servertest.Binary(t), project.exec("true")...)
	command.Stderr = writer
	require.NoError(t, command.Run())
	assert.Equal(t, []model.TaskStatus{model.Ended}, project.statuses())
	user.requireNoTaskFolder()
}

// terminalSession is loadout on a pseudo-terminal.
type terminalSession struct {
	t        testing.TB
	command  *exec.Cmd
	keyboard *os.File
	screen   string
}

func (d *desk) onTerminal(args ...string) *terminalSession {
	d.t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(d.t, err)
	d.t.Cleanup(func() { keyboard.Close() })
	require.NoError(d.t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(d.t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(d.t, err)
	defer terminal.Close()

	command := d.command(servertest.Binary(d.t), args...)
	command.Stdin, command.Stdout, command.Stderr, command.SysProcAttr.Setctty = terminal, terminal, terminal, true
	require.NoError(d.t, command.Start())
	return &terminalSession{t: d.t, command: command, keyboard: keyboard}
}

// answer waits for text on the screen, and then types.
func (s *terminalSession) answer(text, keys string) {
	s.t.Helper()
	for buffer := make([]byte, 4096); !strings.Contains(s.screen, text); {
		n, err := s.keyboard.Read(buffer)
		require.NoError(s.t, err, "waiting for %q after %q", text, s.screen)
		s.screen += string(buffer[:n])
	}
	_, err := io.WriteString(s.keyboard, keys)
	require.NoError(s.t, err)
}

func TestExecPassesOnTheTerminalAndOneCtrlC(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	const script = `let count = 0;
process.on("SIGINT", () => console.log("interrupt", ++count));
process.on("SIGUSR2", () => setTimeout(() => process.exit(count), 100));
process.stdin.on("data", () => process.kill(process.ppid, "SIGUSR2"));
console.log("terminal", process.stdin.isTTY, process.stdout.isTTY);`

	session := project.desk("NO_COLOR=1").onTerminal("exec", "-p", project.name, "--agent", "claude", "node", "-e", script)
	session.answer("terminal true true", "\x03")
	session.answer("interrupt 1", "\n")
	assert.Equal(t, 1, exitStatusOf(session.command), "the status is the number of interrupts")
	assert.Equal(t, []model.TaskStatus{model.Ended}, project.statuses())
}
