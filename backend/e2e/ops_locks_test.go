//go:build e2e

package e2e

import (
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/access"
	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

var opsPlace = model.Place{Project: "shop", Environment: "default"}

// startOpsCore starts a server on PostgreSQL, and a replica in this process whose changes a test can leave open.
func startOpsCore(t *testing.T) (opsShop, *servertest.Core) {
	t.Helper()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))
	return s, s.Core()
}

// opsBlocked sends a request, and returns once the database shows that it waits for a lock. reply waits for its end.
func opsBlocked(s opsShop, client *servertest.Client, route string, body any) (reply func() *servertest.Reply) {
	s.t.Helper()
	db := s.DB()
	waiting := func() (count int) {
		assert.NoError(s.t, db.QueryRow("SELECT count(*) FROM pg_locks WHERE NOT granted").Scan(&count))
		return count
	}
	before, replies := waiting(), make(chan *servertest.Reply, 1)
	go func() {
		reply, err := client.Try(route, body)
		assert.NoError(s.t, err)
		replies <- reply
	}()
	opsAwait(s.t, route+" to wait", func() bool { return waiting() > before })
	return func() *servertest.Reply { return <-replies }
}

func (s opsShop) versionsStored() (count int) {
	require.NoError(s.t, s.DB().QueryRow("SELECT count(*) FROM ciphertexts WHERE id <> 'seed'").Scan(&count))
	return count
}

func TestRuntimeTrafficGoesOnWhileAChangeIsOpen(t *testing.T) {
	t.Parallel()
	s, core := startOpsCore(t)
	s.addWiki(startOpsWiki(t, func() {}), "key")
	const wiki = opsEnv + "/mcp-servers/wiki"
	stale := servertest.Get[model.Server](s.Admin, wiki)
	stale.Tools = []model.ToolRule{{Name: "whoami", Digest: model.DigestOf("an older description")}}
	s.Admin.Must(http.StatusOK, "PUT "+wiki, stale)

	var save func() *servertest.Reply
	require.NoError(t, core.Access.Change(t.Context(), core.Caller(s.Admin), func(change access.Change) error {
		_, err := core.Projects.PutSecret(t.Context(), change, opsPlace, "token", model.SecretInput{Value: new("later")})
		require.NoError(t, err)
		save = opsBlocked(s, s.Admin, "POST /projects", jsonObject{"name": "other"})

		// Were any of these to wait, the change could never end.
		launch := func() model.Task {
			return servertest.As[model.Task](s.Admin.Must(http.StatusCreated, opsLaunch, opsRequest, "Idempotency-Key", "job"))
		}
		task := launch()
		require.Equal(t, task.ID, launch().ID)
		_, err = opsConnect(t, http.DefaultTransport, s.URL, task, "wiki").ListTools(t.Context(), nil)
		require.NoError(t, err)
		require.Len(t, opsAudited(s.Admin, "tool.change"), 1)
		s.Admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/extend", jsonObject{"ttlSeconds": 365 * 24 * 3600})
		s.With(task.Token).Must(http.StatusOK, "POST /tasks/self/end", nil)
		s.Admin.Must(http.StatusOK, "POST /tasks/"+s.Admin.Launch("shop", opsRequest).ID+"/revoke", nil)
		s.Login(servertest.AdminEmail, servertest.AdminPassword).Must(http.StatusNoContent, "POST /auth/logout", nil)
		s.Admin.Must(http.StatusOK, "POST "+wiki+"/test", nil)
		s.Admin.Must(http.StatusOK, "POST "+opsEnv+"/build-secrets", nil)
		s.Admin.Must(http.StatusOK, "POST "+opsEnv+"/mcp-server-warnings", jsonObject{})
		s.Admin.Must(http.StatusOK, "POST /task-revocations?dryRun=true", model.Revocation{Secret: "token"})
		return nil
	}))
	assert.Equal(t, http.StatusCreated, save().Status)
}

func TestALaunchDuringARotationKeepsItsVersionUntilItEnds(t *testing.T) {
	t.Parallel()
	s, core := startOpsCore(t)
	var task model.Task
	require.NoError(t, core.Access.Change(t.Context(), core.Caller(s.Admin), func(change access.Change) error {
		_, err := core.Projects.PutSecret(t.Context(), change, opsPlace, "token", model.SecretInput{Value: new("later")})
		task = s.Admin.Launch("shop", opsRequest)
		return err
	}))
	require.Equal(t, 1, task.Snapshot.Secrets[0].Version)
	requireOpens(t, s.Server, task)
	s.Admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/end", nil)
	assert.Equal(t, 1, s.versionsStored())
}

func TestALaunchWaitsForARevocationAndThenGoesByIt(t *testing.T) {
	t.Parallel()
	s, core := startOpsCore(t)
	leaver := s.Member("developer", opsPlace)
	theirs, other := leaver.Launch("shop", opsRequest), s.Admin.Launch("shop", opsRequest)

	var launch func() *servertest.Reply
	require.NoError(t, core.Access.Change(t.Context(), core.Caller(s.Admin), func(change access.Change) error {
		_, err := core.Access.UpdateUser(t.Context(), change, leaver.ID, model.UserSpec{Email: leaver.Email, Disabled: new(true)})
		launch = opsBlocked(s, leaver, opsLaunch, opsRequest)
		s.Admin.Must(http.StatusOK, "POST /tasks/"+other.ID+"/end", nil)
		return err
	}))
	assert.Equal(t, http.StatusUnauthorized, launch().Status)
	assert.Equal(t, []string{theirs.ID}, opsAudited(s.Admin, "task.revoke"))
	assert.Empty(t, opsList[model.Task](s.Admin, "/tasks", "status=active"))
}

func TestALockedTaskHoldsUpOnlyItsOwnEnd(t *testing.T) {
	t.Parallel()
	s, core := startOpsCore(t)
	task := s.Admin.Launch("shop", opsRequest)
	var end func() *servertest.Reply
	require.NoError(t, core.Access.TaskChange(t.Context(), core.Caller(s.Admin), func(change access.Change) error {
		_, err := core.Tasks.FinishIn(t.Context(), change, task.ID, model.Revoked)
		end = opsBlocked(s, s.Admin, "POST /tasks/"+task.ID+"/end", nil)
		s.Admin.Must(http.StatusOK, "POST /tasks/"+s.Admin.Launch("shop", opsRequest).ID+"/end", nil)
		s.Admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": "other"})
		return err
	}))
	assert.Equal(t, model.Revoked, servertest.As[model.Task](end()).Status)
	assert.NotContains(t, opsAudited(s.Admin, "task.end"), task.ID)
}

func TestThoseWhoWaitForARevocationAreCheckedAgainAndHoldUpNoSignIn(t *testing.T) {
	t.Parallel()
	s, core := startOpsCore(t)
	leaver, task := s.Member(model.OwnerRole, model.Place{Project: "shop"}), s.Admin.Launch("shop", opsRequest)
	var build, extend func() *servertest.Reply
	require.NoError(t, core.Access.Change(t.Context(), core.Caller(s.Admin), func(change access.Change) error {
		_, err := core.Access.UpdateUser(t.Context(), change, leaver.ID, model.UserSpec{Email: leaver.Email, Disabled: new(true)})
		// These take every connection that their kind has.
		build = opsBlocked(s, leaver, "POST "+opsEnv+"/build-secrets", nil)
		extend = opsBlocked(s, leaver, "POST /tasks/"+task.ID+"/extend", nil)
		s.Login(servertest.AdminEmail, servertest.AdminPassword)
		return err
	}))
	assert.Equal(t, []int{http.StatusUnauthorized, http.StatusUnauthorized}, []int{build().Status, extend().Status})
}

func TestListsThatRaceTheExpiryOfTasksShowThemAllExpired(t *testing.T) {
	t.Parallel()
	a, b := startOpsReplicas(t)
	const tasks = 30
	var last model.Task
	for range tasks {
		last = a.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, TTLSeconds: 1})
	}
	time.Sleep(time.Until(last.ExpiresAt))
	var lists sync.WaitGroup
	for _, s := range []opsShop{a, b, a, b} {
		lists.Go(func() { assert.Empty(t, opsList[model.Task](s.Admin, "/tasks", "status=active")) })
		lists.Go(func() { assert.Len(t, opsList[model.Task](s.Admin, "/tasks", "status=expired"), tasks) })
	}
	lists.Wait()
	assert.Len(t, opsAudited(a.Admin, "task.expire"), tasks)
}

func TestASignInCannotOutrunAPasswordReset(t *testing.T) {
	t.Parallel()
	s, core := startOpsCore(t)
	login := model.Login{Email: "dev@example.com", Password: "the old password"}
	user := servertest.As[model.User](s.Admin.Must(http.StatusCreated, "POST /users", login))
	var signIn func() *servertest.Reply
	require.NoError(t, core.Access.Change(t.Context(), core.Caller(s.Admin), func(change access.Change) error {
		_, err := core.Access.UpdateUser(t.Context(), change, user.ID, model.UserSpec{Email: user.Email, Password: "the new password"})
		signIn = opsBlocked(s, s.With(""), "POST /auth/login", login)
		return err
	}))
	assert.Equal(t, http.StatusUnauthorized, signIn().Status)
}

func TestATestResultDoesNotOutliveItsProject(t *testing.T) {
	t.Parallel()
	s, core := startOpsCore(t)
	s.addWiki(startOpsWiki(t, func() {}), "key")
	var test func() *servertest.Reply
	require.NoError(t, core.Access.Change(t.Context(), core.Caller(s.Admin), func(change access.Change) error {
		err := core.Projects.DeleteProject(t.Context(), change, "shop")
		test = opsBlocked(s, s.Admin, "POST "+opsEnv+"/mcp-servers/wiki/test", nil)
		return err
	}))
	assert.Equal(t, http.StatusNotFound, test().Status)
	assert.Empty(t, opsAudited(s.Admin, "server.test"))
}

func TestEndsThatRaceEachOtherFinishATaskOnceAndReleaseItsVersion(t *testing.T) {
	t.Parallel()
	a, b := startOpsReplicas(t)
	const rounds, tasksPerRound = 25, 4
	for version := 1; version <= rounds; version++ {
		a.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(version))
		routes := map[string]any{"PUT " + opsEnv + "/secrets/token": jsonObject{"value": "between " + strconv.Itoa(version)}}
		if version%2 == 0 {
			routes["POST /task-revocations"] = model.Revocation{Secret: "token"}
		}
		for range tasksPerRound {
			routes["POST /tasks/"+a.Admin.Launch("shop", opsRequest).ID+"/end"] = nil
		}
		var racing sync.WaitGroup
		for route, body := range routes {
			for _, replica := range []opsShop{a, b} {
				racing.Go(func() {
					if reply, err := replica.Admin.Try(route, body); assert.NoError(t, err) {
						assert.Equal(t, http.StatusOK, reply.Status, reply.Body)
					}
				})
			}
		}
		racing.Wait()
		require.Equal(t, 1, a.versionsStored())
	}
	finished := append(opsAudited(a.Admin, "task.end"), opsAudited(a.Admin, "task.revoke")...)
	assert.Len(t, finished, rounds*tasksPerRound)
	assert.Len(t, model.SortedSet(finished), rounds*tasksPerRound)
}

func TestRacingRepeatsOfALaunchMakeOneTask(t *testing.T) {
	t.Parallel()
	a, b := startOpsReplicas(t)
	a.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))
	const keys = 20
	for key := range keys {
		var racing sync.WaitGroup
		for _, replica := range []opsShop{a, b, a, b} {
			racing.Go(func() {
				reply, err := replica.Admin.Try(opsLaunch, opsRequest, "Idempotency-Key", strconv.Itoa(key))
				if assert.NoError(t, err) && assert.Equal(t, http.StatusCreated, reply.Status, reply.Body) {
					requireOpens(t, a.Server, servertest.As[model.Task](reply))
				}
			})
		}
		racing.Wait()
	}
	assert.Len(t, opsList[model.Task](a.Admin, "/tasks", ""), keys)
}

func TestATestsResultWarnsAtOnceOnAnotherReplicaAndWithholdsNothing(t *testing.T) {
	t.Parallel()
	a, b := startOpsReplicas(t)
	var down atomic.Bool
	wiki := opsWiki(func() {})
	a.addWiki(gatewaytest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			http.Error(w, "down", http.StatusInternalServerError)
			return
		}
		wiki.ServeHTTP(w, r)
	})), "key")
	for round := range 10 {
		down.Store(round%2 == 0)
		a.Admin.Must(http.StatusOK, "POST "+opsEnv+"/mcp-servers/wiki/test", nil)
		preview := servertest.As[model.Preview](b.Admin.Must(http.StatusOK, "POST /projects/shop/launch-preview", opsRequest))
		require.Len(t, preview.Warnings, 1-round%2)
		require.Len(t, b.Admin.Launch("shop", opsRequest).Snapshot.Servers, 1)
	}
}

func TestListsThatTakeLongHoldUpNothingElse(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	s.addWiki(startOpsWiki(t, func() {}), "key")
	task := s.Admin.Launch("shop", opsRequest)
	other := opsShop{s.Replica(), t}

	// Lists of events take as long as this lock lasts.
	holder, err := s.DB().Begin()
	require.NoError(t, err)
	_, err = holder.Exec("LOCK TABLE audit_events")
	require.NoError(t, err)
	var lists sync.WaitGroup
	for _, route := range []string{"GET /audit-events?q=nomatch", "GET /audit-events"} {
		first := opsBlocked(other, other.Admin, route, nil)
		lists.Go(func() { first() })
		for range 15 {
			lists.Go(func() { assert.Equal(t, http.StatusOK, other.Admin.Do(route, nil).Status) })
		}
	}
	for range 5 {
		other.Admin.Must(http.StatusOK, "GET /tasks/"+task.ID, nil)
		assert.Equal(t, http.StatusOK, other.probe("/readyz").Status)
	}
	assert.Equal(t, "key", other.wikiKey(task))
	require.NoError(t, holder.Rollback())
	lists.Wait()
}
