//go:build e2e

package e2e

import (
	"cmp"
	"fmt"
	"io/fs"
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

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func readManual(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(servertest.Root(t), page))
	require.NoError(t, err)
	return string(text)
}

// notRun begins a shell block of the manual that no test runs.
const notRun = "# Not run by the tests: "

// shellBlocks returns the blocks of a page that are to be run.
func shellBlocks(t *testing.T, page string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(readManual(t, "docs/"+page), -1) {
		if !strings.HasPrefix(match[1], notRun) {
			blocks = append(blocks, match[1])
		}
	}
	require.NotEmpty(t, blocks)
	return blocks
}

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

func TestTheGuidesWorkAsWritten(t *testing.T) {
	if !inLoopbackNamespace(t) {
		return
	}
	user, quickStart := newReader(t), shellBlocks(t, "quick-start.md")
	run, seen := user.follow, &user.seen
	assert.Contains(t, readManual(t, "README.md"), quickStart[1])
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

	run(five[0]) // The other guides manage, and exec has ended the confirmation for that.
	run("loadout launch --project shop --agent claude --label left-running")
	for _, page := range []string{"editors.md", "values.md", "sharing.md", "packages.md", "leaks.md"} {
		for _, block := range shellBlocks(t, page) {
			output += run(block)
		}
	}
	assert.Regexp(t, `"label": "left-running",\s+"user": "admin@example.com",\s+"heldSecrets": \[\]`, output, "the preview found the task by its secret")
	assert.Contains(t, run("loadout tasks list --status revoked"), "left-running")
	for _, credential := range []string{"Bearer k7f3q9z2", "Bearer token-of-web web", "Bearer token-of-mobile mobile"} {
		_, sent := seen.Load(credential)
		assert.True(t, sent, credential)
	}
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

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, err := fs.Glob(os.DirFS(servertest.Root(t)), "docs/*.md")
	require.NoError(t, err)
	readme := readManual(t, "README.md")
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, page := range append(pages, "README.md") {
		assert.True(t, page == "README.md" || strings.Contains(readme, "("+page+")"), "the README does not list %s", page)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(readManual(t, page), -1) {
			target := readManual(t, filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))))
			anchors := []string{""}
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(target, -1) {
				anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, link[2], "%s links to %s", page, link[0])
		}
	}
}

func TestTheManualNamesWhatExists(t *testing.T) {
	var tests []string
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "_test.go") {
			tests = append(tests, regexp.MustCompile(`func Test\w+`).FindAllString(readManual(t, filepath.Join("backend", "e2e", path)), -1)...)
		}
		return err
	}))
	for _, name := range regexp.MustCompile("`(Test\\w+)`").FindAllStringSubmatch(readManual(t, "docs/security.md"), -1) {
		assert.Contains(t, tests, "func "+name[1])
	}

	codes := regexp.MustCompile(`(?:ReasonCode|Warn\w+) += "(\w+)"`)
	for _, code := range codes.FindAllStringSubmatch(readManual(t, "backend/internal/model/resolution.go")+readManual(t, "backend/internal/model/errors.go"), -1) {
		assert.Contains(t, readManual(t, "docs/reasons.md"), "`"+code[1]+"`")
	}
	for _, permission := range model.Permissions {
		assert.Contains(t, readManual(t, "docs/access.md"), "`"+string(permission)+"`")
	}
}
