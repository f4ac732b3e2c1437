package server_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
	"loadout/internal/store"
)

// tables reads and ages an installation's rows directly.
type tables struct {
	t  *testing.T
	db *sql.DB
}

func (d tables) exec(statement string, args ...any) {
	d.t.Helper()
	_, err := d.db.Exec(statement, args...)
	require.NoError(d.t, err)
}

func (d tables) count(from string, args ...any) (rows int) {
	d.t.Helper()
	require.NoError(d.t, d.db.QueryRow("SELECT count(*) FROM "+from, args...).Scan(&rows))
	return rows
}

func (d tables) await(rows int, from string) {
	d.t.Helper()
	require.Eventually(d.t, func() bool { return d.count(from) == rows }, time.Minute, 10*time.Millisecond, from)
}

// addEvent stores an audit event with the ID that it would have had at that time.
func (d tables) addEvent(action string, at time.Time) {
	d.t.Helper()
	id := fmt.Sprintf("%08x-%04x-7000-8000-000000000000", at.UnixMilli()>>16, at.UnixMilli()&0xffff)
	d.exec("INSERT INTO audit_events VALUES ($1, $2, 'system', $3, '', '', '', NULL, '', '')", id, at, action)
}

func daysAgo(days int) time.Time { return model.Now().AddDate(0, 0, -days) }

func end(s *servertest.Server, task model.Task) model.Task {
	s.Admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/end", nil)
	return task
}

func TestPruningRemovesOldTasksAndKeepsTheirLaunches(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	d := tables{t, s.DB()}
	shared, active := end(s, s.Admin.Launch("shop", asClaude)), s.Admin.Launch("shop", asClaude)
	recent := end(s, s.Admin.Launch("shop", model.LaunchRequest{Agent: model.Gemini}))
	var alone model.Task
	for range 2 {
		alone = servertest.As[model.Task](s.Admin.Must(http.StatusCreated, "POST /projects/shop/launch", object{"agent": "codex"}, "Idempotency-Key", "job"))
	}
	end(s, alone)
	launches := events(s, model.LaunchAction)

	d.exec("UPDATE tasks SET finished_at = $1 WHERE id IN ($2, $3)", daysAgo(91), shared.ID, alone.ID)
	d.exec("UPDATE tasks SET finished_at = $1 WHERE id = $2", daysAgo(89), recent.ID)
	var calls []store.LoggedCall
	for i := range 1200 {
		at := daysAgo(92).Add(time.Duration(i) * time.Minute)
		calls = append(calls,
			store.LoggedCall{Call: model.Call{TaskID: alone.ID, Time: at.Add(-5 * time.Hour), Server: "gone", Tool: fmt.Sprint(i), Outcome: model.CallError}},
			store.LoggedCall{Call: model.Call{TaskID: active.ID, Time: at, Server: "kept", Tool: "echo", Outcome: model.CallOK}})
	}
	require.NoError(t, s.Core().Store.LogCalls(t.Context(), store.NewCallRows(calls)))
	s.Replica() // A server prunes when it starts.
	d.await(2, "tasks")

	s.Admin.Must(http.StatusNotFound, "GET /tasks/"+alone.ID, nil)
	s.Admin.Must(http.StatusOK, "GET /tasks/"+recent.ID, nil)
	for _, launch := range launches {
		launch.Task.Visible = launch.Target == active.ID || launch.Target == recent.ID
	}
	assert.Equal(t, launches, events(s, model.LaunchAction))
	assert.Equal(t, []int{1200, 2}, []int{d.count("call_runs"), d.count("call_names")})
	assert.Zero(t, d.count("call_sums WHERE width = $1 AND start < $2", time.Hour.Microseconds(), daysAgo(92).Add(-2*time.Hour).UnixMicro()))
	chart := servertest.Get[model.Activity](s.Admin, "/activity?since="+daysAgo(100).Format(time.RFC3339))
	assert.Equal(t, []int{1200, 0, 1}, []int{chart.Total.Calls, chart.Total.Errors, len(chart.Series)})
	assert.Equal(t, 1200, d.count("call_runs WHERE task_id = $1", active.ID))
	assert.Zero(t, d.count("task_tokens"))
	assert.Equal(t, 2, d.count("snapshots"))
	assert.Len(t, events(s, "retention.prune"), 3, "a long call log takes several transactions")

	// The first server must not go on believing that the snapshot is stored.
	again := s.Admin.Launch("shop", model.LaunchRequest{Agent: model.Codex})
	require.Equal(t, alone.SnapshotDigest, again.SnapshotDigest)
	s.Restart()
	for _, task := range []model.Task{active, again} {
		s.With(task.Token).Must(http.StatusOK, "GET /tasks/self/config", nil)
	}
}

func TestPruningFollowsTheRetentionSettings(t *testing.T) {
	t.Parallel()
	s := startShop(t, "LOADOUT_TASK_RETENTION_DAYS=0", "LOADOUT_AUDIT_RETENTION_DAYS=0")
	d := tables{t, s.DB()}
	end(s, s.Admin.Launch("shop", asClaude))
	s.Admin.Must(http.StatusCreated, "POST /tokens", object{"name": "lapsed"})
	d.exec("UPDATE tasks SET finished_at = $1", daysAgo(400))
	d.exec("UPDATE tokens SET expires_at = $1 WHERE session OR name = 'lapsed'", daysAgo(8))
	d.exec("INSERT INTO call_totals VALUES ('old', $1, 1, 0, 1), ('new', $2, 1, 0, 1)", daysAgo(8).Unix()/60, daysAgo(6).Unix()/60)
	d.addEvent("test.ancient", daysAgo(366))
	d.addEvent("test.old", daysAgo(364))

	s.Restart()
	d.await(0, "tokens WHERE session")
	assert.Equal(t, []int{1, 2, 2, 2}, []int{d.count("tasks"), d.count("tokens"), d.count("call_totals"), len(events(s, "test"))})

	s.Env = append(s.Env, "LOADOUT_TASK_RETENTION_DAYS=7", "LOADOUT_AUDIT_RETENTION_DAYS=")
	s.Restart()
	d.await(0, "tasks")
	assert.Equal(t, []int{1, 1, 1}, []int{d.count("tokens"), d.count("call_totals"), len(events(s, "test"))})
	assert.Equal(t, 1, d.count("call_totals WHERE server_key = 'new'"))
	assert.Len(t, events(s, "test.old"), 1)
}

func TestPruningKeepsWhatAPinNeeds(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	d := tables{t, s.DB()}
	const wiki = shopEnv + "/mcp-servers/wiki"
	spec := object{"name": "wiki", "url": startUpstream(t, "a", "b", "c")}
	s.Admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", spec)
	tools := servertest.As[model.TestResult](s.Admin.Must(http.StatusOK, "POST "+wiki+"/test", nil)).Tools
	pin := func(tool model.Tool) {
		spec["tools"] = []object{{"name": tool.Name, "digest": tool.Digest}}
		s.Admin.Must(http.StatusOK, "PUT "+wiki, spec)
	}
	pin(tools[0])
	s.Admin.Launch("shop", asClaude)
	pin(tools[1])
	require.NotNil(t, servertest.Get[model.Server](s.Admin, wiki).LastTest)

	for _, tool := range tools {
		changed := "sha256:" + strings.Repeat(tool.Name, 64)
		d.exec("INSERT INTO tool_definitions VALUES ($1, '{}', $2)", changed, model.Now())
		d.exec("INSERT INTO tool_drifts VALUES ('', $1, $2, '', $3, $4)", tool.Name, tool.Digest, changed, daysAgo(91))
	}
	d.exec("UPDATE tool_definitions SET met_at = $1", daysAgo(91))
	d.exec("UPDATE test_results SET tested_at = $1", daysAgo(91))
	s.Replica()
	d.await(0, "test_results")

	assert.Nil(t, servertest.Get[model.Server](s.Admin, wiki).LastTest)
	assert.Equal(t, 2, d.count("tool_drifts"))
	assert.Equal(t, 2, d.count("tool_drifts WHERE tool IN ('a', 'b')"), "an active task pins a, and the server b")
	assert.Equal(t, 4, d.count("tool_definitions"))
	assert.Equal(t, 4, d.count("tool_definitions, tool_drifts WHERE digest IN (pinned_digest, seen_digest)"))
}

func TestARepeatedLaunchLeavesNoSnapshotThatNoTaskHas(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	for _, value := range []string{"first", "second"} {
		s.Admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token", object{"value": value, "exposeAs": "SHOP_TOKEN"})
		s.Admin.Must(http.StatusCreated, "POST /projects/shop/launch", asClaude, "Idempotency-Key", "job")
	}
	assert.Equal(t, 1, tables{t, s.DB()}.count("snapshots"))
	assert.Equal(t, "second", secretOf(s, s.Admin.Launch("shop", asClaude)))
}

func TestPruningTakesOldFailuresAndTheStatusOfOldTasks(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	d := tables{t, s.DB()}
	const wiki = shopEnv + "/mcp-servers/wiki"
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	t.Cleanup(locked.Close)
	s.Admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "wiki", "url": locked.URL})
	old, recent := s.Admin.Launch("shop", asClaude), s.Admin.Launch("shop", asClaude)
	for _, task := range []model.Task{old, recent} {
		callTool(t, s, task, "wiki", "lookup")
		s.Admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/end", nil)
	}
	d.await(2, "server_statuses")
	require.NotNil(t, servertest.Get[model.Server](s.Admin, wiki).Health)

	d.exec("UPDATE server_failures SET failed_at = $1", daysAgo(91))
	d.exec("UPDATE tasks SET finished_at = $1 WHERE id = $2", daysAgo(91), old.ID)
	s.Replica()
	d.await(1, "tasks")
	assert.Equal(t, 1, d.count("server_statuses"))
	assert.Equal(t, model.ServerFailed, servertest.Get[model.Task](s.Admin, "/tasks/"+recent.ID).ServerStatus[0].State)
	assert.Nil(t, servertest.Get[model.Server](s.Admin, wiki).Health)
}
