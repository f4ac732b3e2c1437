package probe

import (
	"context"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/upstream"
)

func TestNoiseIsPassedOver(t *testing.T) {
	t.Parallel()
	passes(t, shell(t, "plain", `echo 'Demo server 1.0'; echo; echo '{"level":"info"}'; echo '[1]'; exec "$0"`))
	passes(t, shell(t, "plain", `yes 'a line of log' | head -c 1000000 >&2; exec "$0"`))
}

func TestAnExitIsReportedWithStatusAndOutput(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`printf '\033[31mbad key %s\033[0m\r\n' "$TOKEN" >&2; exit 3`: "(exit status 3) before it had answered. Its stderr:\nbad key [redacted]",
		`echo 'usage: demo DIR'`: "(exit status 0) before it had answered. Its stdout:\nusage: demo DIR",
		`yes noise | head -c 3000000 >&2; echo the cause >&2; exit 1`: "noise\nthe cause",
		`kill -9 $$`:          "signal: killed",
		`sleep 3600 & exit 4`: "exit status 4",
		`exec "$0"`:           "(exit status 9) before it had answered. Its stderr:\nout of memory",
	} {
		// Waiting for this timeout would outlast the test.
		result := fails(t, model.TestExited, within(time.Hour, shell(t, "crashes", source)))
		assert.Contains(t, result.Message, want)
		assert.Less(t, len(result.Message), 4000)
	}
}

func TestASilentCommandTimesOutWithItsOutput(t *testing.T) {
	t.Parallel()
	result := fails(t, model.TestTimeout, within(2*time.Second, shell(t, "", `echo 'listening on port 3000' >&2; cat >/dev/null`)))
	assert.Contains(t, result.Message, "listening on port 3000")
}

func TestEndlessOutputIsStopped(t *testing.T) {
	t.Parallel()
	fails(t, model.TestTooLarge, shell(t, "", `exec cat /dev/zero`))
}

func TestACommandThatCannotStartIsExplained(t *testing.T) {
	t.Parallel()
	document := filepath.Join(t.TempDir(), "server.js")
	require.NoError(t, os.WriteFile(document, nil, 0o600))
	for command, remedy := range map[string]string{
		"no-such-program":     "Install it",
		"/no/such/program":    "Install it",
		"npx -y @demo/server": "each argument in args",
		document:              "may execute it",
	} {
		result := fails(t, model.TestCommandNotFound, model.Connection{Transport: model.Stdio, Command: command})
		assert.Contains(t, result.Message, command)
		assert.Contains(t, result.Remedy, remedy)
	}
}

func TestACommandRunsInDir(t *testing.T) {
	t.Parallel()
	prober := New(upstream.NewTransports(upstream.Guard{}))
	conn := shell(t, "plain", `touch here; exec "$0"`)
	conn.Dir = t.TempDir()
	assert.True(t, prober.Test(t.Context(), conn).OK)
	assert.FileExists(t, filepath.Join(conn.Dir, "here"))

	conn.Dir += "/missing"
	result := prober.Test(t.Context(), conn)
	assert.Contains(t, result.Message, "its cwd is not a folder")
	assert.Contains(t, result.Remedy, "Correct its cwd")
}

// family is a FIFO that a wrapper and all its descendants hold open, so it ends only when none of them is alive.
type family struct {
	path string
	fd   int
}

func newFamily(t *testing.T) family {
	path := filepath.Join(t.TempDir(), "family")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, syscall.Close(fd)) })
	return family{path, fd}
}

// wrapper starts a grandchild that ignores SIGTERM, announces it with one byte, and goes on with then.
func (f family) wrapper(t *testing.T, then string) model.Connection {
	return shell(t, "plain", `exec 9>'`+f.path+`'; trap '' TERM; sleep 120 >/dev/null 2>&1 & printf . >&9; `+then)
}

func (f family) await(t *testing.T, bytes int, what string) {
	assert.Eventually(t, func() bool {
		n, _ := syscall.Read(f.fd, make([]byte, 1))
		return n == bytes
	}, time.Minute, 10*time.Millisecond, what)
}

// It is not parallel, because it counts goroutines and the files in the temporary folder.
func TestNothingIsLeftAfterManyTests(t *testing.T) {
	homes := t.TempDir()
	t.Setenv("TMPDIR", homes)
	goroutines := runtime.NumGoroutine()

	var tests sync.WaitGroup
	test := func(then string, timeout time.Duration, cancel bool, code model.TestCode) {
		family := newFamily(t)
		ctx, stop := context.WithCancel(t.Context())
		if cancel {
			tests.Go(func() { family.await(t, 1, "the wrapper starts"); stop() })
		}
		conn := within(timeout, family.wrapper(t, then))
		tests.Go(func() {
			defer stop()
			result := run(ctx, conn)
			assert.Equal(t, code, result.Code, result.Message)
			family.await(t, 0, "every process has ended")
		})
	}
	for range 34 {
		test(`exit 1`, 0, false, model.TestExited)
		test(`wait`, time.Second, false, model.TestTimeout)
		test(`wait`, time.Hour, true, model.TestTimeout)
	}
	test(`"$0"; wait`, 0, false, "")
	test(`exec "$0"`, 0, false, "")
	tests.Wait()

	left, err := filepath.Glob(filepath.Join(homes, "loadout-*"))
	require.NoError(t, err)
	assert.Empty(t, left)
	// Eventually runs the condition in a goroutine of its own.
	assert.Eventually(t, func() bool { return runtime.NumGoroutine() <= goroutines+1 }, time.Minute, 10*time.Millisecond)
}

func TestOneCopyOfACommandRunsAtATime(t *testing.T) {
	t.Parallel()
	for server, starts := range map[string]int{"ignores": 1, "exits": 2, "wedges": 2} {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			// A copy that finds the last one alive fails, as one that needs its lock would.
			conn := shell(t, server, `echo $$ >>starts; [ -f pid ] && kill -0 $(cat pid) && exit 1; echo $$ >pid; exec "$0"`)
			conn.Dir = t.TempDir()
			if server == "wedges" {
				passesInTheEnd(t, conn)
				return
			}
			passesImpatiently(t, conn)
			started, err := os.ReadFile(filepath.Join(conn.Dir, "starts"))
			require.NoError(t, err)
			assert.Len(t, strings.Fields(string(started)), starts)
		})
	}
}

func TestAFailureOnLoadoutsHostPointsToTheTasks(t *testing.T) {
	t.Parallel()
	closed := httptest.NewServer(plain)
	closed.Close()
	for name, conn := range map[string]model.Connection{
		"script":  {Transport: model.Stdio, Command: "sh", Args: []string{"tools/server.sh"}},
		"program": {Transport: model.Stdio, Command: "./tools/server"},
		"port":    {Transport: model.HTTP, URL: closed.URL, Trusted: true},
	} {
		t.Run(name, func(t *testing.T) {
			prober := New(upstream.NewTransports(upstream.Guard{}))
			assert.NotContains(t, prober.Test(t.Context(), conn).Remedy, "--local", "the gateway reaches it from here")
			conn.Direct = true
			assert.Contains(t, prober.Test(t.Context(), conn).Remedy, "task's host, run `loadout test --local` there")
			prober.OnTaskHost = true
			assert.NotContains(t, prober.Test(t.Context(), conn).Remedy, "Loadout")
		})
	}
}

func TestOddAnswersAreReadOverStdioToo(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]string{
		"ID as a string": `s/"id":\([0-9]*\)/"id":"\1"/`,
		"CRLF":           `s/$/\r/`,
		"repeated key":   `s/"result":/"result":{},&/`,
		"batch":          `s/.*/[&]/`,
	} {
		t.Run(name, func(t *testing.T) {
			source := `"$0" | while read -r line; do printf '%s\n' "$line" | sed '` + edit + `'; done`
			assert.Equal(t, 1, passes(t, shell(t, "plain", source)).ToolCount)
		})
	}
}

func TestACommandThatMissesTheTasksFilesIsNotHeldAgainstIt(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	saying := func(text string) []string { return []string{"sh", "-c", `echo "$0" >&2; exit 1`, text} }
	for name, row := range map[string]struct {
		command []string
		counts  bool
	}{
		"script":           {[]string{"sh", "tools/server.sh"}, false},
		"script under PWD": {[]string{"sh", folder + "/server.sh"}, false},
		"program":          {[]string{"./tools/server"}, false},
		"module":           {saying("python3: No module named server"), false},
		"absolute script":  {[]string{"sh", "/no/such/server.sh"}, true},
		"absent program":   {[]string{"no-such-program"}, true},
		"bad key":          {saying("401: invalid key"), true},
	} {
		conn := model.Connection{Transport: model.Stdio, Direct: true, Dir: folder, Command: row.command[0], Args: row.command[1:]}
		prober := New(upstream.NewTransports(upstream.Guard{}))
		result := prober.Test(t.Context(), conn)
		assert.False(t, result.OK, name)
		assert.Equal(t, row.counts, result.Health(result.TestedAt) != nil, "%s: %s", name, result.Message)
		prober.OnTaskHost = true
		assert.False(t, prober.Test(t.Context(), conn).Inconclusive, name)
	}
}
