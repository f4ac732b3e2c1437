package demo

import (
	"context"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/client"
	"loadout/internal/model"
)

// TestMain lets the test's binary be the hosted server, as the real one is.
func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != HostedCommand {
		m.Run()
	} else if err := ServeHosted(context.Background()); err != nil {
		log.Fatal(err)
	}
}

type announcements chan string

func (a announcements) Write(text []byte) (int, error) {
	a <- string(text)
	return len(text), nil
}

// start runs a demo, and returns its welcome and a function that stops it.
func start(t *testing.T, environ ...string) (welcome string, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	out, ended := make(announcements, 1), make(chan error, 1)
	go func() { ended <- Run(ctx, append(environ, "LOADOUT_LISTEN=127.0.0.1:0"), out, t.Output()) }()
	select {
	case welcome = <-out:
	case err := <-ended:
		t.Fatal("the demo ended:", err)
	}
	return welcome, func() {
		cancel()
		require.NoError(t, <-ended)
	}
}

func signIn(t *testing.T, welcome string, login model.Login) *client.Client {
	anonymous, err := client.New(regexp.MustCompile(`http://\S+`).FindString(welcome), "")
	require.NoError(t, err)
	tokens, err := anonymous.LoginByPassword(t.Context(), login, model.TerminalOn("test"))
	require.NoError(t, err)
	return anonymous.WithToken(tokens.Confirmation.Token)
}

func list[T any](t require.TestingT, api *client.Client, path string) []T {
	var page model.Page[T]
	require.NoError(t, api.Send(context.Background(), http.MethodGet, path, nil, &page))
	return page.Items
}

func distinct[T any, K comparable](items []T, key func(T) K) (keys []K) {
	seen := map[K]bool{}
	for _, item := range items {
		if !seen[key(item)] {
			seen[key(item)], keys = true, append(keys, key(item))
		}
	}
	return keys
}

func TestDemoHasSomethingRealOnEveryScreen(t *testing.T) {
	welcome, stop := start(t)
	defer stop()
	password := regexp.MustCompile(`Password +(\S+)`).FindStringSubmatch(welcome)[1]
	admin := signIn(t, welcome, model.Login{Email: "admin@example.com", Password: password})

	classes := distinct(list[model.LedgerEntry](t, admin, shop+"/ledger"), func(entry model.LedgerEntry) model.Class { return entry.Class })
	assert.ElementsMatch(t, []model.Class{model.Bound, model.Auto, model.Unbound, model.Misconfigured, model.NotReady}, classes)

	for _, ref := range []string{"github", "docs", "database", "tracker", "legacy-wiki", "warehouse"} {
		result, err := admin.Test(t.Context(), model.Place{Project: "shop"}, ref)
		require.NoError(t, err)
		assert.True(t, result.OK, "%s: %s", ref, result.Message)
	}

	servers := list[model.Server](t, admin, shop+"/mcp-servers")
	assert.Contains(t, servers[1].URL, "/database/{REGION}?key={KEY}")
	assert.Empty(t, servers[1].Warnings)
	refOf := func(entry model.LedgerEntry) string { return entry.Ref }
	offered := distinct(list[model.LedgerEntry](t, admin, "/projects/website/ref-choices"), refOf)
	assert.Contains(t, offered, "github-enterprise")
	assert.NotContains(t, offered, "legacy-wiki")

	processes := list[model.Process](t, admin, shop+"/mcp-servers/warehouse/processes")
	assert.Contains(t, distinct(processes, func(process model.Process) model.ProcessRole { return process.Role }), model.TaskProcess)

	drifts := list[model.ToolDrift](t, admin, "/mcp-servers/docs/tool-drifts")
	assert.Equal(t, []string{"search_docs"}, distinct(drifts, func(drift model.ToolDrift) string { return drift.Tool }))

	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		needs := list[model.AttentionItem](t, admin, "/attention")
		assert.Equal(t, model.AttentionKinds, distinct(needs, func(item model.AttentionItem) model.AttentionKind { return item.Kind }))
	}, 10*time.Second, 50*time.Millisecond)

	tasks := list[model.Task](t, admin, "/tasks")
	assert.NotEmpty(t, list[model.RefChange](t, admin, "/tasks/"+tasks[0].ID+"/changes"))
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		statuses := distinct(list[model.Task](t, admin, "/tasks"), func(task model.Task) model.TaskStatus { return task.Status })
		assert.ElementsMatch(t, []model.TaskStatus{model.Active, model.Lapsed, model.Ended, model.Revoked}, statuses)
		assert.Contains(t, distinct(list[model.Task](t, admin, "/tasks"), func(task model.Task) string { return strings.Join(task.FailedServers, ",") }), "analytics")
		assert.NotNil(t, list[model.LedgerEntry](t, admin, shop+"/ledger")[0].Health)
		outcomes := distinct(list[model.Call](t, admin, "/tasks/"+tasks[0].ID+"/calls"), func(call model.Call) model.Outcome { return call.Outcome })
		assert.ElementsMatch(t, []model.Outcome{model.CallOK, model.CallError, model.CallRefused}, outcomes)
	}, 10*time.Second, 50*time.Millisecond)

	own := list[model.Task](t, signIn(t, welcome, model.Login{Email: developer, Password: password}), "/tasks")
	assert.Equal(t, []string{developer}, distinct(own, func(task model.Task) string { return task.User }))
}

func TestDemoHasAMonthOfCallsWithinTheirTasks(t *testing.T) {
	login := model.Login{Email: "owner@example.com", Password: "a chosen password"}
	welcome, stop := start(t, "LOADOUT_ADMIN_EMAIL="+login.Email, "LOADOUT_ADMIN_PASSWORD="+login.Password)
	defer stop()
	admin := signIn(t, welcome, login)
	past := model.Period{Until: time.Now().Add(-10 * time.Minute)}

	tasks, err := admin.Tasks(t.Context(), model.TaskFilter{Period: past}, 0)
	require.NoError(t, err)
	assert.True(t, slices.IsSortedFunc(tasks, func(a, b model.Task) int { return b.CreatedAt.Compare(a.CreatedAt) }))
	assert.Less(t, tasks[len(tasks)-1].CreatedAt, time.Now().Add(-27*day))
	byID := map[string]model.Task{}
	for _, task := range tasks {
		byID[task.ID] = task
	}

	var calls []model.Call
	_, err = admin.EachCallPage(t.Context(), model.CallFilter{Period: past}, 0, func(page []model.Call) error {
		calls = append(calls, page...)
		return nil
	})
	require.NoError(t, err)
	for _, call := range calls {
		require.WithinRange(t, call.Time, byID[call.TaskID].CreatedAt, *byID[call.TaskID].FinishedAt)
	}
	assert.Len(t, distinct(calls, func(call model.Call) string { return call.User }), 4)
	assert.Len(t, distinct(calls, func(call model.Call) string { return call.Server }), 4)
	assert.ElementsMatch(t, []string{"", "tool_not_allowed", "unreachable"}, distinct(calls, func(call model.Call) string { return call.Reason }))
}

func TestDemoLeavesNoDataAndTouchesNone(t *testing.T) {
	dataDir, temp := filepath.Join(t.TempDir(), "real"), t.TempDir()
	t.Setenv("TMPDIR", temp)
	login := model.Login{Email: "owner@example.com", Password: "a chosen password"}
	welcome, stop := start(t, "LOADOUT_DATA_DIR="+dataDir, "LOADOUT_DATABASE_URL=not even a URL", "LOADOUT_DATABASE_URL_FILE="+dataDir,
		"LOADOUT_ADMIN_EMAIL="+login.Email, "LOADOUT_ADMIN_PASSWORD="+login.Password)
	signIn(t, welcome, login)
	assert.NotContains(t, welcome, login.Password)
	assert.NotEmpty(t, entries(t, temp))

	stop()
	assert.Empty(t, entries(t, temp))
	assert.NoDirExists(t, dataDir)
}

func TestDemoStartsWhereNoCommandMay(t *testing.T) {
	welcome, stop := start(t, "LOADOUT_STDIO_TESTS=false")
	defer stop()
	assert.Contains(t, welcome, "The demo is ready")
}

func entries(t *testing.T, dir string) []os.DirEntry {
	found, err := os.ReadDir(dir)
	require.NoError(t, err)
	return found
}

func TestDemoListensOnlyOnLoopback(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:80": true, "[::1]:80": true, "localhost:80": true,
		":80": false, "0.0.0.0:80": false, "[::]:80": false, "192.0.2.1:80": false, "example.com:80": false,
	} {
		_, err := loadSettings([]string{"LOADOUT_LISTEN=" + address}, t.TempDir())
		if allowed {
			assert.NoError(t, err, address)
		} else {
			assert.ErrorContains(t, err, "loopback", address)
		}
	}
}
