//go:build e2e

package e2e

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// newestTask returns the task that was launched last on a server.
func newestTask(server *servertest.Server) model.Task {
	return servertest.Get[model.Page[model.Task]](server.Admin, "/tasks").Items[0]
}

func awaitStatus(t *testing.T, server *servertest.Server, want model.TaskStatus) {
	t.Helper()
	require.Eventually(t, func() bool { return newestTask(server).Status == want }, 20*time.Second, 20*time.Millisecond)
}

// suspendForAnHour stops the process that renews the newest task's lease, which lapses.
func suspendForAnHour(t *testing.T, server *servertest.Server, process *os.Process) (wake func()) {
	t.Helper()
	require.NoError(t, process.Signal(syscall.SIGSTOP))
	server.AgeLease(newestTask(server).ID, time.Hour)
	require.Equal(t, model.Lapsed, newestTask(server).Status)
	return func() { require.NoError(t, process.Signal(syscall.SIGCONT)) }
}

// runningAgent is an exec whose command waits for its input to close.
type runningAgent struct {
	*exec.Cmd
	// config is the agent's mcp.json, and stderr the path of exec's.
	config, stderr string
	exit           func() int
}

func startWaitingAgent(user *desk, project *execProject, flags ...string) *runningAgent {
	t, notes := user.t, user.t.TempDir()
	script := `cp "$LOADOUT_TASK_DIR/mcp.json" ` + notes + `; echo; read line; exit 0`
	agent := &runningAgent{Cmd: user.command(servertest.Binary(t), project.exec(script, flags...)...), stderr: filepath.Join(notes, "stderr")}
	stderr, err := os.Create(agent.stderr)
	require.NoError(t, err)
	defer stderr.Close()
	agent.Stderr = stderr
	stdin, err := agent.StdinPipe()
	require.NoError(t, err)
	stdout, err := agent.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, agent.Start())
	t.Cleanup(func() { _, _ = stdin.Close(), agent.Process.Kill() })
	_, err = stdout.Read(make([]byte, 1))
	require.NoError(t, err)
	agent.config = filesIn(t, notes)["mcp.json"]
	agent.exit = func() int {
		require.NoError(t, stdin.Close())
		return exitStatusOf(agent.Cmd)
	}
	return agent
}

func (a *runningAgent) find(pattern string) string {
	return regexp.MustCompile(pattern).FindString(a.config)
}

func (a *runningAgent) token() string { return a.find(`ldt_[^"]+`) }

func (a *runningAgent) said() string {
	text, _ := os.ReadFile(a.stderr)
	return string(text)
}

// RoundTrip sends a request as the agent would.
func (a *runningAgent) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+a.token())
	return http.DefaultTransport.RoundTrip(request)
}

func TestAKilledExecLeavesNoFolderAndSoonNoToken(t *testing.T) {
	server := servertest.StartProcess(t)
	project := newExecProject(t, server)
	project.server("docs", model.Definition{URL: workingURL(t)})
	project.secret("kube", model.SecretInput{Value: new("a: b"), Type: model.FileSecret, ExposeAs: new("KUBECONFIG")})
	for _, target := range []int{1, -1} { // The process, and then its whole group.
		user := project.desk()
		agent := startWaitingAgent(user, project, "--require", "docs")
		require.NotEmpty(t, filesIn(t, user.runtime))
		require.NoError(t, syscall.Kill(target*agent.Process.Pid, syscall.SIGKILL))
		agent.exit()
		assert.Eventually(t, func() bool {
			left, err := os.ReadDir(user.runtime)
			return err == nil && len(left) == 0
		}, 10*time.Second, 10*time.Millisecond)

		task := newestTask(server)
		assert.LessOrEqual(t, time.Until(*task.LeaseExpiresAt), 5*time.Minute)
		server.With(agent.token()).Must(http.StatusOK, "GET /tasks/self/config", nil)
		server.AgeLease(task.ID, 5*time.Minute)
		server.With(agent.token()).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	}
}

func TestASuspendedExecCarriesOnInTheSameSession(t *testing.T) {
	docs := mcp.NewServer(&mcp.Implementation{Name: "docs", Version: "1"}, nil)
	mcp.AddTool(docs, &mcp.Tool{Name: "session"}, func(_ context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: call.Session.ID()}}}, nil, nil
	})
	streamEnded := make(chan struct{}, 1)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return docs }, nil)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler.ServeHTTP(w, r); r.Method == http.MethodGet {
			streamEnded <- struct{}{}
		}
	}))
	t.Cleanup(upstream.Close)
	server := servertest.StartProcess(t)
	project := newExecProject(t, server)
	project.server("docs", model.Definition{URL: upstream.URL})
	agent := startWaitingAgent(project.desk(), project, "--require", "docs")

	type reply struct {
		status  int
		session string
		body    io.Reader
	}
	send := func(method, session, body string) reply {
		request, err := http.NewRequestWithContext(t.Context(), method, agent.find(`http://[^"]+`), strings.NewReader(body))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		if session != "" {
			request.Header.Set("Mcp-Session-Id", session)
		}
		response, err := agent.RoundTrip(request)
		require.NoError(t, err)
		t.Cleanup(func() { _ = response.Body.Close() })
		return reply{response.StatusCode, response.Header.Get("Mcp-Session-Id"), response.Body}
	}
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"agent","version":"1"}}}`
	session := send(http.MethodPost, "", initialize).session
	require.NotEmpty(t, session)
	send(http.MethodPost, session, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	call := func() (int, string) {
		response := send(http.MethodPost, session, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"session"}}`)
		body, err := io.ReadAll(response.body)
		require.NoError(t, err)
		return response.status, regexp.MustCompile(`"text":"\w+"`).FindString(string(body))
	}
	_, before := call()
	require.NotEmpty(t, before)
	require.Equal(t, http.StatusOK, send(http.MethodGet, session, "").status)

	wake := suspendForAnHour(t, server, agent.Process)
	select {
	case <-streamEnded:
	case <-time.After(10 * time.Second):
		t.Fatal("the open stream was not cut")
	}
	status, _ := call()
	assert.Equal(t, http.StatusUnauthorized, status)

	wake()
	status, after := call()
	assert.Equal(t, http.StatusOK, status)
	assert.Equal(t, before, after)

	// It also ends a task whose lapse it has not noticed.
	server.AgeLease(newestTask(server).ID, time.Hour)
	assert.Zero(t, agent.exit())
	assert.Equal(t, []model.TaskStatus{model.Ended}, project.statuses())
	assert.NotContains(t, agent.said(), "lease")
}

func TestExecRenewsThroughAnOutageAndSaysWhenItsTaskIsRevoked(t *testing.T) {
	server := servertest.StartProcess(t)
	project := newExecProject(t, server)
	agent := startWaitingAgent(project.desk(), project)
	wake := suspendForAnHour(t, server, agent.Process)
	server.Kill()
	wake()
	server.Restart()
	awaitStatus(t, server, model.Active)

	wake = suspendForAnHour(t, server, agent.Process)
	project.admin.Must(http.StatusOK, "POST /tasks/"+newestTask(server).ID+"/revoke", nil)
	wake()
	assert.Eventually(t, func() bool { return strings.Contains(agent.said(), "the task is revoked") }, 10*time.Second, 20*time.Millisecond)
	assert.Zero(t, agent.exit())
	assert.Equal(t, []model.TaskStatus{model.Revoked}, project.statuses())
}

func TestExecRenewsWithANewLogin(t *testing.T) {
	server := servertest.StartProcess(t)
	project, user := newExecProject(t, server), newDesk(t, "LOADOUT_URL="+server.URL)
	developer := server.Member("developer", model.Place{Project: project.name})
	logIn := func() { user.loadoutReading(developer.Token, 0, "login", "--with-token", server.URL) }
	logIn()
	agent := startWaitingAgent(user, project)

	user.loadout(0, "logout")
	suspendForAnHour(t, server, agent.Process)()
	assert.Eventually(t, func() bool { return strings.Contains(agent.said(), `run "loadout login"`) }, 10*time.Second, 20*time.Millisecond)
	logIn()
	awaitStatus(t, server, model.Active)
	assert.Zero(t, agent.exit())
	assert.Equal(t, 1, strings.Count(agent.said(), "cannot renew"))
}

func TestAKeylessJobKeepsItsLeaseAfterItsTokensHaveEnded(t *testing.T) {
	p := newCIProject(t)
	server, idToken := p.installation, p.issuer.Token(p.url, nil)
	exchange := server.With("").Must(http.StatusOK, "POST /auth/exchange", model.Exchange{Token: idToken})
	otherJob := server.With(servertest.As[model.ExchangeResult](exchange).Token)
	agent := startWaitingAgent(p.runner("LOADOUT_ID_TOKEN="+idToken), p.execProject)

	// Without its identity, the job can neither use its exchanged token nor get another.
	p.admin.Must(http.StatusOK, "PUT /users/"+p.user.ID, map[string]any{"email": p.user.Email, "service": true, "identities": []any{}})
	otherJob.Must(http.StatusUnauthorized, "POST /tasks/"+newestTask(server).ID+"/lease", nil)
	suspendForAnHour(t, server, agent.Process)()
	awaitStatus(t, server, model.Active)
	assert.Zero(t, agent.exit())
	assert.Equal(t, []model.TaskStatus{model.Ended}, p.statuses())
}
