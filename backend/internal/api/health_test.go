package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const reportStatus = "POST /tasks/self/server-status"

func requiring(refs ...string) model.LaunchRequest {
	return model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: refs}}
}

func report(items ...model.ServerStatus) model.ServerStatusReport {
	return model.ServerStatusReport{Items: items}
}

// awaitState returns the status of a task's first server, once that has a state.
func awaitState(t *testing.T, c *client, task model.Task, state model.ServerState) (status model.ServerStatus) {
	t.Helper()
	require.Eventually(t, func() bool {
		status = servertest.Get[model.Task](c, "/tasks/"+task.ID).ServerStatus[0]
		return status.State == state
	}, time.Minute, 10*time.Millisecond)
	return status
}

func TestAFailedTestWarnsAndRefusesNothing(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	u := startUpstream(t)
	admin.Must(http.StatusCreated, "POST /mcp-servers?trust=true", object{"name": "a", "url": u.URL + "/locked", "enabled": true})
	before := admin.Launch("shop", requiring("a"))
	assert.Empty(t, before.Warnings)

	result := servertest.As[model.TestResult](admin.Must(http.StatusOK, "POST /mcp-servers/a/test", nil))
	require.False(t, result.OK)
	health := servertest.Get[model.Server](admin, "/mcp-servers/a").Health
	require.NotNil(t, health)
	assert.Equal(t, result.Health(health.FailedAt), health)

	task := admin.Launch("shop", requiring("a"))
	assert.Equal(t, []model.HealthWarning{{Ref: "a", Required: true, Health: *health}}, task.Warnings)
	assert.Equal(t, before.SnapshotDigest, task.SnapshotDigest)
	preview := servertest.As[model.Preview](admin.Must(http.StatusOK, "POST "+shop+"/launch-preview", object{"agent": "claude", "additional": []string{"a"}}))
	assert.Empty(t, preview.Snapshot.Withheld)
	assert.Equal(t, []model.HealthWarning{{Ref: "a", Health: *health}}, preview.Warnings)

	admin.Must(http.StatusOK, "PUT /mcp-servers/a?trust=true", object{"name": "a", "url": u.URL, "enabled": true})
	assert.Empty(t, admin.Launch("shop", requiring("a")).Warnings)
}

func TestASnapshotThatWithheldAServerForAFailedTestStillOpens(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	task := admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Additional: []string{"a"}}})
	_, err := s.DB().ExecContext(t.Context(), "UPDATE snapshots SET document = replace(document, 'no_candidate', 'test_failed')")
	require.NoError(t, err)
	s.Restart()
	stored := servertest.Get[model.Task](admin, "/tasks/"+task.ID)
	assert.Equal(t, []model.ReasonCode{model.TestFailed}, codes(stored.Snapshot.Withheld[0].Reasons))
	assert.Len(t, config(s, task).Withheld, 1)
}

func TestAHostedServerThatCrashesHasFailedUntilATestPasses(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	addHostedDB(t, admin)
	task := admin.Launch("shop", needingDB)
	_, err := callDB(t, s, task, "crash")
	require.ErrorContains(t, err, "cannot sign in")

	status := awaitState(t, admin, task, model.ServerFailed)
	assert.Equal(t, "exited", status.Reason)
	assert.NotContains(t, status.Message, "cannot sign in", "its output could repeat an argument")
	assert.Equal(t, []string{"db"}, items[model.Task](admin, "/tasks")[0].FailedServers)
	assert.Equal(t, "exited", entry(t, admin, "db").Health.Reason)

	admin.Must(http.StatusOK, "POST "+hostedDB+"/test", nil)
	assert.Nil(t, entry(t, admin, "db").Health)
	awaitState(t, admin, task, model.ServerFailed)
}

func addDirect(admin *client) {
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "direct-s3cret"})
	admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "additional": []string{"local", "remote"}})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "remote", "url": "https://a.example.com"})
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers?trust=true", object{
		"name": "local", "transport": "stdio", "command": "server", "env": []object{{"name": "KEY", "secret": "token"}},
	})
}

func TestADirectServerThatFailsOnOneHostWarnsOnlyItsUser(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	addDirect(admin)
	developer := s.Member("developer", inShop)
	task, other := developer.Launch("shop", asClaude), admin.Launch("shop", asClaude)
	failed := model.ServerStatus{Ref: "LOCAL", State: model.ServerFailed, Reason: "exited", Message: "\x1b[2Jbad direct-s3cret in " + task.Token}
	s.With(task.Token).Must(http.StatusNoContent, reportStatus, report(failed))

	want := model.ServerStatus{Ref: "local", State: model.ServerFailed, Reason: "exited", Message: "\uFFFD[2Jbad [redacted] in [redacted]"}
	assert.Equal(t, want, awaitState(t, developer, task, model.ServerFailed))
	assert.Empty(t, items[model.Task](developer, "/tasks")[0].FailedServers, "it is not required")
	assert.Nil(t, entry(t, admin, "local").Health)

	connected := report(model.ServerStatus{Ref: "local", State: model.ServerConnected})
	s.With(other.Token).Must(http.StatusNoContent, reportStatus, connected)
	awaitState(t, admin, other, model.ServerConnected)
	assert.Len(t, developer.Launch("shop", asClaude).Warnings, 1, "another host's success clears nothing")

	s.With(task.Token).Must(http.StatusNoContent, reportStatus, connected)
	awaitState(t, developer, task, model.ServerConnected)
	assert.Nil(t, entry(t, developer, "local").Health)
}

func TestAReportIsBoundedAndOnlyForTheTasksDirectServers(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	addDirect(admin)
	task, other := admin.Launch("shop", asClaude), admin.Launch("shop", asClaude)
	self, up := s.With(task.Token), model.ServerStatus{Ref: "local", State: model.ServerConnected}
	for _, c := range []struct {
		field string
		body  model.ServerStatusReport
	}{
		{"items[1].ref", report(up, model.ServerStatus{Ref: "remote", State: model.ServerConnected})},
		{"items[1].ref", report(up, up)},
		{"items[0].ref", report(model.ServerStatus{Ref: "absent", State: model.ServerConnected})},
		{"items[0].state", report(model.ServerStatus{Ref: "local", State: model.ServerUnused})},
		{"items[0].reason", report(model.ServerStatus{Ref: "local", State: model.ServerFailed})},
		{"items[0].message", report(model.ServerStatus{Ref: "local", State: model.ServerFailed, Reason: "exited", Message: strings.Repeat("x", model.MaxStatusMessageBytes+1)})},
		{"items", report(make([]model.ServerStatus, model.MaxRefs+1)...)},
	} {
		assert.Equal(t, []string{c.field}, badFields(self.Must(http.StatusUnprocessableEntity, reportStatus, c.body)))
	}
	self.Must(http.StatusForbidden, "POST /tasks/"+other.ID+"/server-status", report(up))
	self.Must(http.StatusOK, "POST /tasks/self/end", nil)
	self.Must(http.StatusUnauthorized, reportStatus, report(up))

	s.With(other.Token).Must(http.StatusNoContent, reportStatus, report(up))
	s.Restart()
	awaitState(t, admin, other, model.ServerConnected)
	awaitState(t, admin, task, model.ServerUnused)
}
