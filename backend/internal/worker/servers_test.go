package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/wire"
)

const secret = "hunter2-hunter2-hunter2"

// The test's binary is also the hosted servers.
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "sdk":
		_ = sdkServer().Run(context.Background(), &mcp.StdioTransport{})
	case "plain", "mute":
		servePlainly(os.Args[len(os.Args)-1] == "mute")
	default:
		m.Run()
		return
	}
	syscall.Exit(0)
}

// servePlainly is a server of 2025 whose methods misbehave as they are named. A mute one hangs on server/discover.
func servePlainly(isMute bool) {
	var heard []string
	lines := bufio.NewReader(os.Stdin)
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		var m struct {
			ID     json.RawMessage
			Method string
			Params json.RawMessage
		}
		_ = json.Unmarshal([]byte(line), &m)
		heard = append(heard, strings.TrimSpace(line))
		var result any = os.Getpid()
		switch m.Method {
		case "server/discover":
			if isMute {
				time.Sleep(time.Hour)
			}
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}`+"\n", m.ID)
			continue
		case "hold", "notifications/cancelled", "notifications/initialized", "":
			continue
		case "heard":
			result = heard
		case "echo":
			result = m.Params
		case "quote":
			m.ID = json.RawMessage(`"` + string(m.ID) + `"`)
		case "say":
			var said struct{ Lines []string }
			_ = json.Unmarshal(m.Params, &said)
			fmt.Println(strings.Join(said.Lines, "\n"))
		case "crash":
			fmt.Fprintln(os.Stderr, strings.Repeat("earlier\n", 5000)+"cannot sign in with", os.Getenv("KEY"))
			syscall.Exit(7)
		case "deafen":
			defer time.Sleep(time.Hour)
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":0}`+"\n", m.ID)
			return
		case "flood":
			for line := strings.Repeat("noise\n", 1000); ; {
				fmt.Print(line)
				fmt.Fprint(os.Stderr, line)
			}
		case "endless":
			for part := strings.Repeat("x", 1<<16); ; {
				fmt.Print(part)
			}
		}
		encoded, _ := json.Marshal(result)
		fmt.Printf(`{"result":%s,"jsonrpc":"2.0","id":%s}`+"\r\n", encoded, m.ID)
	}
}

func sdkServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "1"}, nil)
	tool := func(name string, do func(context.Context, *mcp.CallToolRequest) string) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}},
			func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: do(ctx, r)}}}, nil
			})
	}
	cancelled := make(chan struct{})
	tool("wait", func(ctx context.Context, r *mcp.CallToolRequest) string {
		_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Message: "waiting"})
		<-ctx.Done()
		close(cancelled)
		return ""
	})
	tool("cancelled", func(context.Context, *mcp.CallToolRequest) string { <-cancelled; return "yes" })
	tool("grow", func(context.Context, *mcp.CallToolRequest) string {
		tool("grown", nil)
		return "done"
	})
	tool("sample", func(ctx context.Context, r *mcp.CallToolRequest) string {
		sampled, err := r.Session.CreateMessage(ctx, &mcp.CreateMessageParams{MaxTokens: 1}) //nolint:staticcheck // Clients of 2025 use it.
		if err != nil {
			return err.Error()
		}
		return sampled.Content.(*mcp.TextContent).Text
	})
	return server
}

func commandOf(t *testing.T, kind string) *Command {
	self, err := os.Executable()
	require.NoError(t, err)
	return NewCommand("db", "project/db", &model.Connection{
		Command: self, Args: []string{kind}, Dir: anyWorkspace, Timeout: time.Minute,
		Env: []model.Pair{{Name: "KEY", Value: secret}}, Sensitive: []string{secret},
	})
}

func optionsOf(t *testing.T, edits ...func(*Options)) Options {
	options := Options{Settings: Settings{Dir: t.TempDir(), Processes: 256, Idle: time.Hour}, MayBeUnconfined: true}
	for _, edit := range edits {
		edit(&options)
	}
	return options
}

func builtIn(t *testing.T, edits ...func(*Options)) *Pool {
	pool := BuiltIn(optionsOf(t, edits...))
	t.Cleanup(pool.Close)
	return pool
}

// separate is a worker behind HTTP.
type separate struct {
	*Worker
	*httptest.Server
}

func startSeparate(t *testing.T, edits ...func(*Options)) separate {
	w := New(optionsOf(t, edits...))
	s := separate{w, httptest.NewServer(w.Handler("token"))}
	t.Cleanup(s.stop)
	return s
}

func (s separate) stop() {
	s.Worker.Close()
	s.Server.Close()
}

func poolOf(t *testing.T, workers ...separate) *Pool {
	var urls []*url.URL
	for _, w := range workers {
		address, _ := url.Parse(w.URL)
		urls = append(urls, address)
	}
	pool := NewPool(urls, "token")
	t.Cleanup(pool.Close)
	require.NoError(t, pool.Refresh(t.Context()))
	return pool
}

func onEachPool(t *testing.T, test func(*testing.T, *Pool)) {
	t.Parallel()
	t.Run("built in", func(t *testing.T) { test(t, builtIn(t)) })
	t.Run("separate", func(t *testing.T) { test(t, poolOf(t, startSeparate(t))) })
}

// client is one of a task's, with a session or with none.
type client struct {
	t       *testing.T
	pool    *Pool
	command *Command
	task    model.Task
	session string
}

func newClient(t *testing.T, pool *Pool, task string) client {
	return client{t: t, pool: pool, command: commandOf(t, "plain"), task: model.Task{ID: task, User: task + "@example.com"}}
}

func (c client) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for _, header := range HeadersFor(&c.task) {
		r.Header.Set(header.Name, header.Value)
	}
	if c.session != "" {
		r.Header.Set(wire.SessionHeader, c.session)
	}
	return c.pool.To(c.command).RoundTrip(r)
}

func (c client) send(ctx context.Context, method, body string) (*http.Response, error) {
	r, _ := http.NewRequestWithContext(ctx, method, "hosted://db", strings.NewReader(body))
	r.Header.Set("Accept", "application/json, text/event-stream")
	return c.RoundTrip(r)
}

// post returns the status and the body, or a failure's reason and message.
func (c client) post(body string) string {
	response, err := c.send(c.t.Context(), http.MethodPost, body)
	if failure, ok := err.(*Error); ok { //nolint:errorlint // It must not be wrapped.
		return failure.Reason + ": " + failure.Message
	} else if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", strings.TrimSpace(string(text)))
}

func request(method string) string { return `{"jsonrpc":"2.0","id":"mine","method":"` + method + `"}` }

func (c client) ask(method string) string { return c.post(request(method)) }

func (c client) pid() (pid int) {
	c.t.Helper()
	answer := c.ask("pid")
	_, err := fmt.Sscanf(answer, `200 {"result":%d,"jsonrpc":"2.0","id":"mine"}`, &pid)
	require.NoError(c.t, err, answer)
	return pid
}

func (c client) initialize() (client, error) {
	c.session = ""
	response, err := c.send(c.t.Context(), http.MethodPost, request("initialize"))
	if err == nil {
		defer response.Body.Close()
		c.session = response.Header.Get(wire.SessionHeader)
	}
	return c, err
}

func (c client) inSession() client {
	c.t.Helper()
	c, err := c.initialize()
	require.NoError(c.t, err)
	require.NotEmpty(c.t, c.session)
	return c
}

func (c client) endSession() {
	response, err := c.send(c.t.Context(), http.MethodDelete, "")
	require.NoError(c.t, err)
	require.NoError(c.t, response.Body.Close())
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, time.Minute, 5*time.Millisecond, what)
}

func awaitEnd(t *testing.T, pid int) {
	t.Helper()
	eventually(t, "the process ends", func() bool { return syscall.Kill(pid, 0) != nil })
}

func rolesIn(pool *Pool) (roles []model.ProcessRole) {
	for _, p := range pool.Report(context.Background(), "project/db").Processes {
		roles = append(roles, p.Role)
	}
	return model.SortedSet(roles)
}
