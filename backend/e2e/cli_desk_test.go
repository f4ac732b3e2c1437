//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/servertest"
)

// desk is a user's machine: a scratch home, a working folder and a clean environment.
type desk struct {
	t                   testing.TB
	home, work, runtime string
	env                 []string
}

// newDesk returns a desk with the given variables, such as a server's URL and a token.
func newDesk(t testing.TB, env ...string) *desk {
	t.Helper()
	d := &desk{t: t, home: t.TempDir(), work: t.TempDir(), runtime: t.TempDir()}
	d.env = append([]string{"HOME=" + d.home, "XDG_RUNTIME_DIR=" + d.runtime, "TMPDIR=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}, env...)
	return d
}

func (d *desk) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(d.t.Context(), 2*time.Minute)
	d.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.WaitDelay = d.work, d.env, 5*time.Second
	// With a session of its own, it has no terminal unless a test gives it one, and a hung one can be ended whole.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command
}

// ran is how a command ended.
type ran struct {
	status         int
	stdout, stderr string
}

func (d *desk) run(command *exec.Cmd) ran {
	d.t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	require.NotNil(d.t, command.ProcessState, "%v", err)
	return ran{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// loadout runs the binary, and requires an exit status.
func (d *desk) loadout(status int, args ...string) ran {
	d.t.Helper()
	return d.loadoutReading("", status, args...)
}

func (d *desk) loadoutReading(input string, status int, args ...string) ran {
	d.t.Helper()
	command := d.command(servertest.Binary(d.t), args...)
	command.Stdin = strings.NewReader(input)
	result := d.run(command)
	require.Equal(d.t, status, result.status, "loadout %q\nstdout: %s\nstderr: %s", args, result.stdout, result.stderr)
	return result
}

func writeUserFile(t testing.TB, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

// filesIn returns the content of each regular file under dir, by relative path.
func filesIn(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(content)
		return err
	}))
	return files
}

func requireEmptyFolder(t testing.TB, dir, why string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, entries, why)
}

func (d *desk) requireNoTaskFolder() {
	d.t.Helper()
	folders, err := filepath.Glob(filepath.Join(d.runtime, "loadout*"))
	require.NoError(d.t, err)
	require.Empty(d.t, folders, "the task's folder is left")
}
