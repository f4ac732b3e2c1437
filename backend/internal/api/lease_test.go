package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

var leased = model.LaunchRequest{Agent: model.Claude, LeaseSeconds: model.MaxLeaseSeconds}

func renew(c *client, task model.Task) model.Task {
	return servertest.As[model.Task](c.Must(http.StatusOK, "POST /tasks/"+task.ID+"/lease", nil))
}

func statusOf(c *client, task model.Task) model.TaskStatus {
	return servertest.Get[model.Task](c, "/tasks/"+task.ID).Status
}

func TestALeaseIsAskedForAndBounded(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	for _, seconds := range []int{-1, 301} {
		reply := admin.Must(http.StatusUnprocessableEntity, "POST "+shop+"/launch", object{"agent": "claude", "leaseSeconds": seconds})
		assert.Equal(t, []string{"leaseSeconds"}, badFields(reply))
	}
	task := admin.Launch("shop", leased)
	assert.Equal(t, task.CreatedAt.Add(5*time.Minute), *task.LeaseExpiresAt)

	plain := admin.Launch("shop", asClaude)
	assert.Nil(t, plain.LeaseExpiresAt)
	assert.Equal(t, "no_lease", problem(admin.Must(http.StatusConflict, "POST /tasks/"+plain.ID+"/lease", nil)).Code)
}

func TestRoutineRenewalsLeaveNoTraceAndReachEveryReplica(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	other, db := s.Replica(), s.DB()
	traces := func() (count int) {
		require.NoError(t, db.QueryRow("SELECT (SELECT count(*) FROM revisions) + (SELECT count(*) FROM audit_events)").Scan(&count))
		return count
	}
	task := admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, LeaseSeconds: 3})
	before := traces()
	for time.Since(*task.LeaseExpiresAt) < time.Second {
		config(s, task)
		config(other, task)
		assert.True(t, renew(admin, task).LeaseExpiresAt.After(*task.LeaseExpiresAt))
		time.Sleep(200 * time.Millisecond)
	}
	assert.Equal(t, before, traces())

	for _, replica := range []*servertest.Server{s, other} {
		assert.Eventually(t, func() bool {
			return replica.With(task.Token).Do("GET /tasks/self/config", nil).Status == http.StatusUnauthorized
		}, 10*time.Second, 50*time.Millisecond)
	}
}

func TestALapsedTokenOpensNothingUntilItsLeaseIsTakenUp(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	other, developer := s.Replica(), s.Member("developer", inShop)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "docs", "url": startUpstream(t).URL})
	admin.Trust(shop + "/mcp-servers/docs")
	request := leased
	request.Required = []string{"docs"}
	task, plain := developer.Launch("shop", request), developer.Launch("shop", asClaude)
	servers := config(other, task).Servers

	s.AgeLease(task.ID, time.Hour)
	for _, replica := range []*servertest.Server{s, other} {
		refusal := problem(replica.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil))
		assert.Equal(t, model.LeaseLapsed, refusal.Code)
	}
	status, body := callThrough(t, servers, "docs", "ping")
	assert.Equal(t, http.StatusUnauthorized, status)
	assert.Contains(t, body, "lease has lapsed")
	for status, want := range map[model.TaskStatus]string{model.Lapsed: task.ID, model.Active: plain.ID} {
		for _, narrower := range []string{"", "&project=shop", "&q=" + want} {
			listed := items[model.Task](developer, "/tasks?status="+string(status)+narrower)
			require.Len(t, listed, 1)
			assert.Equal(t, want, listed[0].ID)
			assert.Equal(t, status, listed[0].Status)
		}
	}

	s.With(task.Token).Must(http.StatusUnauthorized, "POST /tasks/"+task.ID+"/lease", nil)
	admin.Must(http.StatusForbidden, "POST /tasks/"+task.ID+"/lease", nil)
	assert.Equal(t, model.Active, renew(developer, task).Status)
	status, _ = callThrough(t, servers, "docs", "ping")
	assert.Equal(t, http.StatusOK, status, "the call waits for its replica to hear of the renewal")
	renew(developer, task)
	events := items[model.AuditEvent](admin, "/audit-events?action=task.resume")
	require.Len(t, events, 1)
	assert.Equal(t, developer.Email, events[0].Actor)
}

func TestALapsedTaskIsNotFinished(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "first", "exposeAs": "TOKEN"})
	launch := func() *servertest.Reply {
		return admin.Must(http.StatusCreated, "POST "+shop+"/launch", leased, "Idempotency-Key", "job")
	}
	task := servertest.As[model.Task](launch())
	s.AgeLease(task.ID, time.Hour)

	admin.Must(http.StatusOK, "PUT "+token, object{"value": "second", "exposeAs": "TOKEN"})
	admin.Must(http.StatusConflict, "DELETE "+shop, nil)
	extended := servertest.As[model.Task](admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/extend", object{"ttlSeconds": 1e7}))
	assert.Equal(t, model.Lapsed, extended.Status)
	repeat := servertest.As[model.Task](launch())
	assert.Equal(t, model.Lapsed, repeat.Status)

	renew(admin, task)
	assert.Equal(t, "first", config(s, repeat).Env["TOKEN"])
}

func TestALapsedTaskThatIsFinishedNeverComesBack(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	for how, want := range map[string]model.TaskStatus{
		"end": model.Ended, "revoke": model.Revoked, "revocation": model.Revoked, "lost grant": model.Revoked,
	} {
		developer := s.Member("developer", inShop)
		task := developer.Launch("shop", leased)
		s.AgeLease(task.ID, time.Hour)
		switch how {
		case "revocation":
			admin.Must(http.StatusOK, "POST /task-revocations", object{"user": developer.Email})
		case "lost grant":
			admin.Must(http.StatusNoContent, "DELETE /grants/"+items[model.Grant](admin, "/grants?user="+developer.Email)[0].ID, nil)
		default:
			developer.Must(http.StatusOK, "POST /tasks/"+task.ID+"/"+how, nil)
		}
		assert.Equal(t, want, renew(developer, task).Status, how)
		assert.Equal(t, "unauthenticated", problem(s.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)).Code)
	}
}

func TestALeaseThatIsNotTakenUpWithinADayEndsItsTask(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	late, abandoned, inTime := admin.Launch("shop", leased), admin.Launch("shop", leased), admin.Launch("shop", leased)
	s.AgeLease(inTime.ID, 23*time.Hour)
	s.AgeLease(late.ID, 25*time.Hour)
	assert.Equal(t, model.Ended, renew(admin, late).Status)
	s.AgeLease(abandoned.ID, 25*time.Hour)
	assert.Eventually(t, func() bool { return statusOf(admin, abandoned) == model.Ended }, 30*time.Second, 100*time.Millisecond)
	assert.Len(t, items[model.AuditEvent](admin, "/audit-events?action=task.end"), 2)
	assert.Equal(t, model.Active, renew(admin, inTime).Status)
}

func TestALoginRenewsWhatItsUserLaunchedForAnother(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	launcher, developer := s.Member("launcher", inShop), s.Member("developer", inShop)
	request := leased
	request.User = developer.Email
	task := launcher.Launch("shop", request)
	login, _ := logIn(s, launcher)
	renew(login, task)
	renew(developer, task)

	viewing := developer.Must(http.StatusCreated, "POST /tokens", object{"name": "view", "permissions": []string{"projects:view"}})
	s.With(servertest.As[model.Token](viewing).Token).Must(http.StatusForbidden, "POST /tasks/"+task.ID+"/lease", nil)
	admin.Must(http.StatusNoContent, "DELETE /grants/"+items[model.Grant](admin, "/grants?user="+launcher.Email)[0].ID, nil)
	login.Must(http.StatusForbidden, "POST /tasks/"+task.ID+"/lease", nil)
}
