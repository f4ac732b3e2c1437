//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/servertest"
)

// reader follows the manual with Claude Code, on an empty installation with default settings.
// Only the example server's URL and token are replaced.
type reader struct {
	*agentDesk
	own *strings.Replacer
	// seen holds the credentials that the example server was sent.
	seen sync.Map
}

const readersToken = "k7f3q9z2"

func newReader(t *testing.T) *reader {
	everything, err := url.Parse(startEverything(t, "streamableHttp"))
	require.NoError(t, err)
	r := &reader{}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: everything.Scheme, Host: everything.Host})
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		sent := strings.TrimSpace(request.Header.Get("Authorization") + " " + request.Header.Get("X-Org"))
		if r.seen.Store(sent, true); sent == "" && request.URL.Path == "/mcp" && !request.URL.Query().Has("key") {
			http.Error(w, "no token", http.StatusUnauthorized)
			return
		}
		forward.ServeHTTP(w, request)
	}))
	t.Cleanup(upstream.Close)
	r.own = strings.NewReplacer("https://mcp.example.com", upstream.URL, "YOUR_TOKEN", readersToken)

	mock := startMockModel(t, "mcp__tracker__echo", jsonObject{"message": "from the quick start"})
	mock.tools = append(mock.tools, "mcp__memory__read_graph")
	r.agentDesk = agentCLIs[0].setUp(t, newDesk(t), mock)
	programs := filepath.Dir(nodeBin(t, "claude"))
	r.env = append(r.env, "PATH="+filepath.Dir(servertest.Binary(t))+":"+programs+":"+os.Getenv("PATH"))
	// npx finds the pinned package here, as there is no registry. The user has approved the tools, as they would at Claude's prompt.
	require.NoError(t, os.Symlink(filepath.Dir(programs), filepath.Join(r.work, "node_modules")))
	writeUserFile(t, filepath.Join(r.home, ".claude", "settings.json"), `{"permissions": {"allow": ["mcp__tracker", "mcp__memory"]}}`)
	serveAndSetUp(t, r.desk, shellBlocks(t, "quick-start.md")[0])
	return r
}

func (r *reader) follow(block string) string {
	command := r.command("bash", "-euo", "pipefail", "-c", r.own.Replace(block))
	command.Stdin = strings.NewReader(servertest.AdminEmail + "\n" + servertest.AdminPassword + "\n") // For login; to Claude it is a prompt.
	result := r.run(command)
	require.Zero(r.t, result.status, "%s\n%s\n%s", block, result.stdout, result.stderr)
	return result.stdout
}

func (r *reader) typeIn(line string) *terminalSession {
	return r.onTerminal(strings.Fields(r.own.Replace(line))[1:]...)
}

func (r *reader) requireBothServersAnswered() {
	require.Contains(r.t, r.model.heard(), "Echo: from the quick start")
	require.Regexp(r.t, `"tool_result".{0,200}entities\\":\s*\[`, r.model.heard())
}

func TestTheQuickStartCanBeDoneThroughTheAPI(t *testing.T) {
	if !inLoopbackNamespace(t) {
		return
	}
	user, output := newReader(t), ""
	for block := range strings.SplitSeq(readManual(t, "backend/e2e/testdata/quick-start-by-api.sh"), "\n\n") {
		output = user.follow(block)
	}
	assert.Contains(t, output, "tracker")
	user.requireBothServersAnswered()
}

func TestTheQuickStartWorksAsWritten(t *testing.T) {
	if !inLoopbackNamespace(t) {
		return
	}
	user, quickStart := newReader(t), shellBlocks(t, "quick-start.md")
	run := user.follow
	// TestAFreshCloneInstallsAndPackages runs the first command.
	assert.Equal(t, []string{"make install\n" + quickStart[0], quickStart[1]}, shellBlocks(t, "../README.md"))
	five := strings.Split(strings.TrimSpace(quickStart[1]), "\n")
	require.Len(t, five, 5)

	run(five[0])
	session := user.typeIn(five[1])
	session.answer("Save 2 servers", "n\n") // Those of the repository's .mcp.json.
	session.ends(0, "Add a server")
	session = user.typeIn(five[2])
	session.answer("Token for tracker:", readersToken+"\r")
	session.ends(0, "Tasks in shop/default get it")
	assert.NotContains(t, session.screen, readersToken)
	session = user.typeIn(five[3])
	session.answer("Trust it?", "\n")
	session.ends(0, "Tasks in shop/default get it")
	run(five[4])
	user.requireBothServersAnswered()
	assert.NotContains(t, user.model.heard(), readersToken)
	requireEmptyFolder(t, user.started, "a server that was declined has run")
	output := run(quickStart[2])
	assert.Regexp(t, `tracker .* ready`, output)

	_, sent := user.seen.Load("Bearer " + readersToken)
	assert.True(t, sent, "the server got its token")

	assert.Contains(t, run(shellBlocks(t, "gateway.md")[0]), `"serverInfo"`)
}

// serveAndSetUp starts the server, and does what the page of its one-time link does.
func serveAndSetUp(t *testing.T, d *desk, block string) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log")
	server := d.command("bash", "-c", `exec 2>"$0"; `+block, log)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The test's context has ended it.

	var link []string
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(log)
		link = regexp.MustCompile(`(http://\S+)/setup#([\w-]+)`).FindStringSubmatch(string(text))
		return link != nil
	}, time.Minute, 20*time.Millisecond)
	body := fmt.Sprintf(`{"token": %q, "email": %q, "password": %q}`, link[2], servertest.AdminEmail, servertest.AdminPassword)
	reply, err := http.Post(link[1]+"/api/v1/auth/setup", "application/json", strings.NewReader(body))
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	require.Equal(t, http.StatusOK, reply.StatusCode)
}
