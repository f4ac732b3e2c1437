package worker

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func TestEachSessionHasAProcessThatEndsWithItOrItsTask(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		a, b := newClient(t, pool, "a"), newClient(t, pool, "b")
		first, second := a.inSession(), a.inSession()
		pids := []int{first.pid(), second.pid(), a.pid(), b.pid()}
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(pids))), 4)
		thief := b
		thief.session = first.session
		assert.Regexp(t, "^404 ", thief.ask("pid"))

		first.endSession()
		awaitEnd(t, pids[0])
		assert.Regexp(t, "^404 ", first.ask("pid"))
		require.NoError(t, pool.Refresh(t.Context()))
		assert.Equal(t, []string{"a", "b"}, pool.Dependencies().Tasks)
		require.NoError(t, pool.End(t.Context(), Dependencies{Tasks: []string{"a"}}))
		awaitEnd(t, pids[1])
		awaitEnd(t, pids[2])
		assert.Equal(t, pids[3], b.pid())
	})
}

func TestTheNextSessionGetsASpareThatHasHeardNothing(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		newClient(t, pool, "a").inSession().endSession()
		eventually(t, "a spare starts", func() bool { return slices.Contains(rolesIn(pool), model.SpareProcess) })
		spare := pool.Report(t.Context(), "project/db").Processes[0]

		stranger := newClient(t, pool, "c")
		other := stranger.command.connection()
		other.Env = nil
		stranger.command = NewCommand("db", "project/other", &other)
		stranger.pid()
		assert.Equal(t, []model.ProcessRole{model.SpareProcess}, rolesIn(pool), "other values get another process")

		assert.Equal(t, 2, strings.Count(newClient(t, pool, "b").inSession().ask("heard"), "method"))
		taken := pool.Report(t.Context(), "project/db").Processes
		assert.True(t, slices.ContainsFunc(taken, func(p model.Process) bool { return p.TaskID == "b" && p.StartedAt.Equal(spare.StartedAt) }))
	})
}

func TestASpareEndsWithASecretVersionThatItHolds(t *testing.T) {
	onEachPool(t, func(t *testing.T, pool *Pool) {
		for _, version := range []string{"old", "new"} {
			c := newClient(t, pool, version)
			conn := c.command.connection()
			conn.Versions = []string{"shared", version}
			c.command = NewCommand("db", "project/db", &conn)
			c.inSession().endSession()
		}
		sparesHold := func(versions ...string) func() bool {
			return func() bool {
				return pool.Refresh(t.Context()) == nil && slices.Equal(versions, pool.Dependencies().Versions)
			}
		}
		eventually(t, "both have a spare", sparesHold("new", "old", "shared"))
		require.NoError(t, pool.End(t.Context(), Dependencies{Versions: []string{"old"}}))
		eventually(t, "one is left", sparesHold("new", "shared"))
	})
}

func TestIdleProcessesEndUnlessAStreamIsOpen(t *testing.T) {
	t.Parallel()
	var dir string
	pool := builtIn(t, func(o *Options) { o.Idle, dir = time.Second, o.Dir })
	listening := newClient(t, pool, "a")
	var stream *http.Response
	// On a busy machine the session may have been idle for too long by the time that its stream is asked for.
	for stream == nil || stream.StatusCode == http.StatusNotFound {
		var err error
		listening = listening.inSession()
		stream, err = listening.send(t.Context(), http.MethodGet, "")
		require.NoError(t, err)
	}
	awaitEnd(t, newClient(t, pool, "b").pid())
	pid := listening.pid()
	require.NoError(t, stream.Body.Close())
	awaitEnd(t, pid)
	eventually(t, "no home is left", func() bool {
		homes, _ := filepath.Glob(dir + "/*/homes/*")
		return len(homes) == 0 && len(rolesIn(pool)) == 0
	})
	pool.Close()
	left, _ := os.ReadDir(dir)
	assert.Empty(t, left)
}

func reasonOf(_ client, err error) string {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Reason
	}
	return ""
}

func TestATaskAUserAndAWorkerEachHaveALimit(t *testing.T) {
	t.Parallel()
	light := NewCommand("db", "", &model.Connection{
		Command: "sh", Args: []string{"-c", `read line; echo '{"id":1,"result":{}}'; exec cat`}, Dir: anyWorkspace,
	})
	task := newClient(t, builtIn(t), "a")
	task.command = light
	for range model.MaxTaskProcesses {
		task = task.inSession()
	}
	assert.Equal(t, tooManyProcesses, reasonOf(task.initialize()))
	task.endSession()
	task.inSession()

	small := builtIn(t, func(o *Options) { o.Processes = 4 })
	var reasons []string
	for i, user := range []string{"a", "a", "a", "a", "b", "c"} {
		c := newClient(t, small, strconv.Itoa(i))
		c.command, c.task.User = light, user
		reasons = append(reasons, reasonOf(c.initialize()))
	}
	assert.Equal(t, []string{"", "", "", workerFull, "", workerFull}, reasons)
}

func TestReplicasAgreeOnWorkersAndLoseOnlyTheSessionsOfOne(t *testing.T) {
	t.Parallel()
	workers := []separate{startSeparate(t), startSeparate(t)}
	one, other := poolOf(t, workers...), poolOf(t, workers[1], workers[0])
	byWorker := map[bool]client{}
	for task := 0; len(byWorker) < 2; task++ {
		c := newClient(t, one, strconv.Itoa(task))
		assert.Equal(t, c.pid(), newClient(t, other, c.task.ID).pid())
		c = c.inSession()
		c.pool = other
		assert.Positive(t, c.pid())
		byWorker[strings.HasPrefix(c.session, workers[0].id)] = c
	}
	lost, kept := byWorker[true], byWorker[false]
	pid := kept.pid()
	workers[0].stop()
	eventually(t, "the session is unknown", func() bool { return strings.HasPrefix(lost.ask("pid"), "404 ") })
	assert.Positive(t, lost.inSession().pid())
	assert.Equal(t, pid, kept.pid())
	assert.ErrorContains(t, other.Refresh(t.Context()), workers[0].URL)
	assert.Nil(t, other.Obstacle())
}

func TestAFullWorkerPassesATaskOn(t *testing.T) {
	t.Parallel()
	single := func(o *Options) { o.Processes = 1 }
	c := newClient(t, poolOf(t, startSeparate(t, single), startSeparate(t, single)), "a")
	first, second := c.inSession(), c.inSession()
	assert.NotEqual(t, first.pid(), second.pid())
	assert.Equal(t, workerFull, reasonOf(c.initialize()))
}

func TestANameMayStandForSeveralWorkersThatComeAndGo(t *testing.T) {
	t.Parallel()
	first := startSeparate(t)
	address, _ := url.Parse(strings.Replace(first.URL, "127.0.0.1", "workers.invalid", 1))
	second := New(optionsOf(t))
	defer second.Close()
	listener, err := net.Listen("tcp", "[::1]:"+address.Port())
	require.NoError(t, err)
	server := &http.Server{Handler: second.Handler("token")}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	var (
		addresses []string
		failure   error
	)
	replica := func() *Pool {
		pool := NewPool([]*url.URL{address}, "token")
		pool.lookUp = func(context.Context, string) ([]string, error) { return addresses, failure }
		t.Cleanup(pool.Close)
		return pool
	}
	early, late := replica(), replica()
	assert.Equal(t, model.NoWorker, early.Obstacle().Code)
	addresses = []string{"127.0.0.1"}
	onFirst := newClient(t, early, "a").inSession()
	addresses = []string{"::1"}
	onSecond := newClient(t, late, "b").inSession()

	addresses, onSecond.pool = []string{"127.0.0.1", "::1"}, early
	assert.Positive(t, onSecond.pid(), "a session leads to a worker that the replica had not met")
	addresses, failure = nil, &net.DNSError{IsTimeout: true}
	require.Error(t, early.Refresh(t.Context()))
	assert.NotEqual(t, onFirst.pid(), onSecond.pid(), "DNS may fail")
}

func TestAWorkerRefusesACallerWithoutItsToken(t *testing.T) {
	t.Parallel()
	w := startSeparate(t)
	for path, want := range map[string]int{"/healthz": 200, "/status": 401, "/test": 401, "/end": 401, "/report": 401, "/mcp/x": 401, "/": 401} {
		response, err := http.Post(w.URL+path, "application/json", strings.NewReader("{}"))
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, want, response.StatusCode, path)
	}
	address, _ := url.Parse(w.URL)
	pool := NewPool([]*url.URL{address}, "wrong")
	defer pool.Close()
	assert.ErrorContains(t, pool.Refresh(t.Context()), "LOADOUT_WORKER_TOKEN")
	assert.Regexp(t, "^no_worker: ", newClient(t, pool, "a").ask("initialize"))
}

func TestWithNoSandboxNothingRunsUnlessThatIsAllowed(t *testing.T) {
	t.Parallel()
	without := func(allowed bool) func(*Options) {
		return func(o *Options) {
			o.MayBeUnconfined, o.Sandbox = allowed, func() error { return errors.New("no Landlock") }
		}
	}
	for _, pool := range []*Pool{builtIn(t, without(false)), poolOf(t, startSeparate(t, without(false)))} {
		assert.Equal(t, model.NoSandbox, pool.Obstacle().Code)
		assert.Regexp(t, "^no_sandbox: .*no Landlock", newClient(t, pool, "a").ask("initialize"))
		_, err := pool.Test(t.Context(), commandOf(t, "sdk"))
		assert.ErrorContains(t, err, "no Landlock")
	}
	mixed := poolOf(t, startSeparate(t, without(false)), startSeparate(t, without(true)))
	assert.Nil(t, mixed.Obstacle())
	result, err := mixed.Test(t.Context(), commandOf(t, "sdk"))
	require.NoError(t, err)
	assert.Equal(t, 4, result.ToolCount, result.Message)
}

func TestABuiltInWorkerWithPeersKeepsItsSessionsAndExplainsTheRest(t *testing.T) {
	t.Parallel()
	own, peer := builtIn(t), builtIn(t)
	c := newClient(t, own, "a").inSession()
	own.SetPeers(true)
	peer.SetPeers(true)
	assert.Positive(t, c.pid())
	assert.Equal(t, string(model.WorkerNotShared), reasonOf(c.initialize()))
	c.pool = peer
	assert.Regexp(t, "^worker_not_shared: ", c.ask("pid"))
}
