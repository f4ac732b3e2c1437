package api_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestLaunchGivesGatewayServersWithoutTheirCredentials(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token", object{"value": "planted-value"})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", withSecret("github", "https://mcp.example.com/mcp", "token"))

	reply := admin.Must(http.StatusCreated, "POST "+shop+"/launch", object{"agent": "claude", "label": "job-1"})
	task := servertest.As[model.Task](reply)
	assert.Equal(t, "/api/v1/tasks/"+task.ID, reply.Header.Get("Location"))
	require.Len(t, task.Snapshot.Servers, 1)
	server := task.Snapshot.Servers[0]
	assert.Equal(t, []model.Row{{Name: "Authorization", Secret: "token", Prefix: "Bearer "}}, server.Headers)
	assert.Equal(t, 1, server.Secrets[0].Version)

	delivered := s.With(task.Token).Must(http.StatusOK, "GET /tasks/self/config?dir=/src/task", nil)
	assert.NotContains(t, delivered.Body, "planted-value")
	got := servertest.As[model.TaskConfig](delivered)
	assert.Equal(t, s.URL+"/mcp/"+task.ID+"/github", got.Servers[0].URL)
	assert.Equal(t, []model.TaskRow{{Name: "Authorization", Value: "Bearer " + task.Token}}, got.Servers[0].Headers)
	assert.True(t, strings.HasPrefix(got.Files[0].Path, "/src/task/"))

	stored := servertest.Get[model.Task](admin, "/tasks/"+task.ID)
	assert.Empty(t, stored.Token)
	assert.Equal(t, task.Snapshot, stored.Snapshot)
	assert.Equal(t, task.SnapshotDigest, admin.Launch("shop", asClaude).SnapshotDigest, "identical launches share a snapshot")
}

func TestARepeatedLaunchReturnsTheSameTask(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	other := s.Replica()
	tasks := make([]model.Task, 8)
	var launches sync.WaitGroup
	for i := range tasks {
		caller := []*client{admin, other.Admin}[i%2]
		launches.Go(func() {
			tasks[i] = servertest.As[model.Task](caller.Must(http.StatusCreated, "POST "+shop+"/launch", asClaude, "Idempotency-Key", "job-7"))
		})
	}
	launches.Wait()
	for _, task := range tasks {
		assert.Equal(t, tasks[0].ID, task.ID)
		assert.Equal(t, task.ID, config(s, task).TaskID, "every token works")
	}
	assert.Len(t, items[model.Task](admin, "/tasks"), 1)

	conflict := admin.Must(http.StatusConflict, "POST "+shop+"/launch", object{"agent": "codex"}, "Idempotency-Key", "job-7")
	assert.Equal(t, "idempotency_conflict", problem(conflict).Code)
	someoneElse := s.Member("developer", inShop).Must(http.StatusCreated, "POST "+shop+"/launch", asClaude, "Idempotency-Key", "job-7")
	assert.NotEqual(t, tasks[0].ID, servertest.As[model.Task](someoneElse).ID)
}

func TestARequiredRefRefusesAndAnAdditionalOneIsWithheld(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "wiki", "transport": "sse", "url": "https://wiki.example.com/sse"})
	required := object{"agent": "codex", "required": []string{"wiki", "nowhere"}}

	refused := problem(admin.Must(http.StatusConflict, "POST "+shop+"/launch", required))
	assert.Equal(t, "launch_refused", refused.Code)
	require.Len(t, refused.Unresolved, 2)
	assert.Equal(t, []model.ReasonCode{model.NoCandidate}, codes(refused.Unresolved[0].Reasons))
	assert.Equal(t, []model.ReasonCode{model.TransportUnsupported}, codes(refused.Unresolved[1].Reasons))
	assert.Empty(t, items[model.Task](admin, "/tasks"))
	preview := servertest.As[model.Preview](admin.Must(http.StatusOK, "POST "+shop+"/launch-preview", required))
	assert.False(t, preview.OK)
	assert.Equal(t, refused.Unresolved, preview.Unresolved)

	task := admin.Launch("shop", model.LaunchRequest{Agent: model.Codex, Refs: model.Refs{Additional: []string{"wiki"}}})
	assert.Empty(t, task.Snapshot.Servers)
	assert.Equal(t, refused.Unresolved[1:], task.Snapshot.Withheld)
}

func TestLaunchNamesEveryBadField(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	reply := admin.Must(http.StatusUnprocessableEntity, "POST "+shop+"/launch", object{"agent": "hal", "required": []string{"a b"}, "ttlSeconds": -1, "lable": "x"})
	assert.ElementsMatch(t, []string{"agent", "required[0]", "ttlSeconds", "lable"}, badFields(reply))
	reply = admin.Must(http.StatusUnprocessableEntity, "POST "+shop+"/launch", object{"flow": "no/such", "profile": "nobody"})
	assert.ElementsMatch(t, []string{"agent", "flow", "profile"}, badFields(reply))
	admin.Must(http.StatusUnprocessableEntity, "POST "+shop+"/launch?dryRun=true", asClaude)
	admin.Must(http.StatusNotFound, "POST "+shop+"/launch", object{"agent": "claude", "environment": "nowhere"})
	assert.Empty(t, items[model.Task](admin, "/tasks"))
}

func TestATaskTokenOpensOnlyItsOwnTask(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	task, other := admin.Launch("shop", asClaude), admin.Launch("shop", asClaude)
	self := s.With(task.Token)

	self.Must(http.StatusOK, "GET /tasks/"+task.ID+"/config", nil)
	self.Must(http.StatusForbidden, "GET /tasks/"+other.ID+"/config", nil)
	self.Must(http.StatusForbidden, "POST /tasks/"+other.ID+"/end", nil)
	s.With(strings.Replace(task.Token, task.ID, other.ID, 1)).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	admin.Must(http.StatusForbidden, "GET /tasks/"+task.ID+"/config", nil)

	assert.Equal(t, model.Ended, servertest.As[model.Task](self.Must(http.StatusOK, "POST /tasks/self/end", nil)).Status)
	self.Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	assert.Equal(t, model.Ended, servertest.As[model.Task](admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/revoke", nil)).Status)
	admin.Must(http.StatusConflict, "POST /tasks/"+task.ID+"/extend", nil)
}

func TestATaskWorksOnlyWhileItsUserMayLaunch(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	developer := s.Member("developer", inShop)
	task := developer.Launch("shop", asClaude)
	config(s, task)

	grant := items[model.Grant](admin, "/grants?user="+developer.Email)[0]
	admin.Must(http.StatusNoContent, "DELETE /grants/"+grant.ID, nil)
	s.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
}

func TestTasksExpireUnlessExtended(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	brief := model.LaunchRequest{Agent: model.Claude, TTLSeconds: 3}
	extended := admin.Launch("shop", brief)
	config(s, extended)
	later := servertest.As[model.Task](admin.Must(http.StatusOK, "POST /tasks/"+extended.ID+"/extend", object{"ttlSeconds": 3600}))
	assert.WithinDuration(t, time.Now().Add(time.Hour), later.ExpiresAt, time.Minute)
	expiring := admin.Launch("shop", brief)
	config(s, expiring)

	time.Sleep(time.Until(expiring.ExpiresAt))
	s.With(expiring.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	config(s, extended)
	expired := items[model.Task](admin, "/tasks?status=expired")
	require.Len(t, expired, 1)
	assert.Equal(t, expiring.ID, expired[0].ID)
	assert.Len(t, items[model.Task](admin, "/tasks?status=active"), 1)
	assert.Eventually(t, func() bool { return len(items[model.AuditEvent](admin, "/audit-events?action=task.expire")) == 1 }, time.Minute, 200*time.Millisecond)
}

func TestALauncherActsForOthersWhoMayLaunch(t *testing.T) {
	t.Parallel()
	s, _ := startShop(t)
	launcher, developer, viewer := s.Member("launcher", inShop), s.Member("developer", inShop), s.Member("viewer", inShop)
	own := developer.Launch("shop", asClaude)

	task := launcher.Launch("shop", model.LaunchRequest{Agent: model.Claude, User: developer.Email})
	assert.Equal(t, developer.Email, task.User)
	assert.Equal(t, launcher.Email, task.LaunchedBy)
	launcher.Must(http.StatusForbidden, "POST "+shop+"/launch", object{"agent": "claude", "user": viewer.Email})
	developer.Must(http.StatusForbidden, "POST "+shop+"/launch", object{"agent": "claude", "user": launcher.Email})

	assert.Len(t, items[model.Task](launcher, "/tasks"), 1)
	assert.Len(t, items[model.Task](developer, "/tasks"), 2)
	assert.Empty(t, items[model.Task](viewer, "/tasks"))
	launcher.Must(http.StatusNotFound, "POST /tasks/"+own.ID+"/end", nil)
	launcher.Must(http.StatusOK, "POST /tasks/"+task.ID+"/end", nil)
}
