//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const maxResidentBytes = 512_000_000

var (
	crowdTime  = flag.Duration("crowd", 10*time.Second, "how long the test of memory keeps up its load")
	crowdUsers = flag.Int("crowd-users", 3, "how many users make that load")
)

// peakResident returns the most memory that a process has had, or 0 if it is gone.
func peakResident(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kilobytes, _ := strconv.Atoi(string(match[1])) // They are digits.
	return kilobytes << 10
}

// crowd sends many requests at once, again and again, until its context ends.
type crowd struct {
	ctx     context.Context
	t       *testing.T
	origin  string
	running sync.WaitGroup
	serial  atomic.Int64

	mu sync.Mutex
	// statuses counts the replies to each kind of request.
	statuses map[string]map[int]int
}

// heavyRequest is one kind of request. Any {n} in its route or its body is different each time.
type heavyRequest struct {
	name, token, route string
	body               any
	// unread leaves the reply unread.
	unread bool
	// early starts it in the first wave. Later, smaller requests would seldom leave room for it.
	early bool
}

func (c *crowd) send(clients int, request heavyRequest) {
	text, ok := request.body.(string)
	body := []byte(text)
	if !ok && request.body != nil {
		var err error
		body, err = json.Marshal(request.body)
		require.NoError(c.t, err)
	}
	before, after, varies := bytes.Cut(body, []byte("{n}"))
	c.repeat(clients, func(conn net.Conn) {
		n := strconv.FormatInt(c.serial.Add(1), 10)
		parts, length := net.Buffers{nil, body}, len(body)
		if varies {
			parts, length = net.Buffers{nil, before, []byte(n), after}, len(before)+len(n)+len(after)
		}
		parts[0] = fmt.Appendf(nil, "%s HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\nConnection: close\r\n"+
			"Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n\r\n",
			strings.ReplaceAll(request.route, "{n}", n), request.token, length)
		go func() { _, _ = parts.WriteTo(conn) }() // A refusal may come first.
		start := make([]byte, len("HTTP/1.1 200"))
		if _, err := io.ReadFull(conn, start); err != nil {
			return
		}
		c.count(request.name, string(start[len("HTTP/1.1 "):]))
		if request.unread {
			<-c.ctx.Done()
		}
		_, _ = io.Copy(io.Discard, conn)
	})
}

// linger opens connections that send some text, and then nothing.
func (c *crowd) linger(clients int, text string) {
	c.repeat(clients, func(conn net.Conn) {
		_, _ = io.WriteString(conn, text) // The server may hang up at any time.
		<-c.ctx.Done()
	})
}

func (c *crowd) repeat(clients int, use func(net.Conn)) {
	for range clients {
		c.running.Go(func() {
			for ; c.ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
				if conn, err := new(net.Dialer).DialContext(c.ctx, "tcp", strings.TrimPrefix(c.origin, "http://")); err == nil {
					_ = conn.(*net.TCPConn).SetReadBuffer(64 << 10) // So that the kernel does not take a reply off the server's hands.
					stop := context.AfterFunc(c.ctx, func() { _ = conn.Close() })
					use(conn)
					stop()
					_ = conn.Close()
				}
			}
		})
	}
}

func (c *crowd) count(name, status string) {
	code, _ := strconv.Atoi(status)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.statuses[name] == nil {
		c.statuses[name] = map[int]int{}
	}
	c.statuses[name][code]++
}

// TestNoMixOfRequestsTakesTheServerPast512MB has several users and strangers send the costliest requests that the limits
// allow, all at once, while another user runs ordinary tasks.
func TestNoMixOfRequestsTakesTheServerPast512MB(t *testing.T) {
	s := opsShop{servertest.StartProcess(t, "LOADOUT_LOG_LEVEL=info"), t}
	s.Admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": "shop"})
	s.addWiki(startOpsWiki(t, func() {}), "wiki-key")
	bystander := s.Member("developer", model.Place{Project: "shop"})
	heavy := prepareHeavyProject(s, 40)
	var requests []heavyRequest
	for range *crowdUsers {
		requests = append(requests, heavy.requestsOf(s.Member("admin", model.Installation))...)
	}

	heavy.fillCaches()

	ctx, stop := context.WithCancel(t.Context())
	c := &crowd{ctx: ctx, t: t, origin: s.URL, statuses: map[string]map[int]int{}}
	defer c.running.Wait()
	defer stop()
	c.running.Go(func() { // A server with no budget would take the machine's memory.
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			if peak := peakResident(s.PID()); peak > 2*maxResidentBytes {
				t.Errorf("the server has taken %d MB", peak/1e6)
				stop()
				_ = syscall.Kill(s.PID(), syscall.SIGKILL) // It may have ended.
			}
		}
	})

	heavy.fillWithStreams(c, s.Admin, 20)
	time.Sleep(2 * time.Second)
	// This uses up the idle connection, which the server is about to close.
	bystander.Must(http.StatusOK, "GET /me", nil, "Connection", "close")
	c.linger(1500, "")
	c.linger(200, "GET / HTTP/1.1\r\n"+numberedText("h%d:\r\n", 8000))
	c.send(40, heavyRequest{name: "login", route: "POST /api/v1/auth/login", body: "{" + numberedText(`"f%d":1,`, 90_000) + `"a":1}`})
	c.send(10, heavyRequest{name: "password", route: "POST /api/v1/auth/login", body: model.Login{Email: "u{n}@example.com", Password: "wrong password"}})
	tasks, slowest := 0, time.Duration(0)
	for _, early := range []bool{true, false} {
		for _, request := range requests {
			if request.early == early {
				c.send(6, request)
			}
		}
		for end := time.Now().Add(*crowdTime / 2); time.Now().Before(end) && !t.Failed(); tasks++ {
			began := time.Now()
			runSmallTask(s, bystander)
			slowest = max(slowest, time.Since(began))
		}
	}
	peak := peakResident(s.PID())
	stop()
	c.running.Wait()
	t.Logf("the server took %d MB; the slowest of the bystander's %d tasks took %s", peak/1e6, tasks, slowest)
	assert.Less(t, peak, maxResidentBytes)
	for name, statuses := range c.statuses {
		t.Log(name, statuses)
		assert.Zero(t, statuses[http.StatusInternalServerError], name)
	}

	// Nothing stays held once its client has gone.
	s.Admin.Must(http.StatusOK, "POST /package-drafts", costliestDraft)
	s.Admin.Must(http.StatusOK, "POST "+heavyEnv+"/mcp-servers/huge/test", nil)
}

// runSmallTask uses a new connection for each request, since the server may close an idle one to make room.
func runSmallTask(s opsShop, user *servertest.Client) {
	// On a slow machine the crowd can keep a write from the processor for longer than the database is waited for.
	send := func(as *servertest.Client, route string, body any) *servertest.Reply {
		for tries := 1; ; tries++ {
			reply := as.Do(route, body, "Connection", "close")
			if reply.Status != http.StatusServiceUnavailable || tries == 5 {
				require.Less(s.t, reply.Status, http.StatusBadRequest, "%s: %s", route, reply.Body)
				return reply
			}
		}
	}
	task := servertest.As[model.Task](send(user, opsLaunch, opsRequest))
	send(s.With(task.Token), "GET /tasks/self/config", nil)
	send(user, "GET "+opsEnv+"/mcp-servers", nil)
	session := opsConnect(s.t, &http.Transport{DisableKeepAlives: true}, s.URL, task, "wiki")
	assert.Equal(s.t, "wiki-key", opsWhoami(s.t, session))
	send(user, "POST /tasks/"+task.ID+"/end", nil)
}
