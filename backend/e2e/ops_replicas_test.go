//go:build e2e

package e2e

import (
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/keyring"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// startOpsReplicas starts two servers that share nothing but PostgreSQL and their settings.
func startOpsReplicas(t *testing.T, env ...string) (a, b opsShop) {
	t.Helper()
	a = startOpsShop(t, startOpsCluster(t, "postgres").newDatabase(), append(env, "LOADOUT_ENCRYPTION_KEYS="+keyring.Generate())...)
	return a, opsShop{a.Replica("LOADOUT_DATA_DIR=" + t.TempDir()), t}
}

func TestAChangeOnOneReplicaIsSeenAtOnceOnAnother(t *testing.T) {
	t.Parallel()
	a, b := startOpsReplicas(t)
	for version := 1; version <= 20; version++ {
		a.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(version))
		task := b.Admin.Launch("shop", opsRequest)
		require.Equal(t, version, task.Snapshot.Secrets[0].Version)
		requireOpens(t, a.Server, task)
		b.Admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/revoke", nil)
		a.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)

		name := "server" + strconv.Itoa(version)
		a.Admin.Must(http.StatusCreated, "POST "+opsEnv+"/mcp-servers", jsonObject{"name": name, "url": unusedURL})
		b.Admin.Must(http.StatusOK, "GET "+opsEnv+"/mcp-servers/"+name, nil)

		developer := a.Member("developer", model.Place{Project: "shop"}).On(b.Server)
		task = developer.Launch("shop", opsRequest)
		requireOpens(t, b.Server, task)
		grant := opsList[model.Grant](a.Admin, "/grants", "user="+developer.Email)[0]
		a.Admin.Must(http.StatusNoContent, "DELETE /grants/"+grant.ID, nil)
		developer.Must(http.StatusNotFound, opsLaunch, opsRequest)
		b.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)

		token := opsList[model.Token](a.Admin, "/users/"+developer.ID+"/tokens", "")[0]
		a.Admin.Must(http.StatusNoContent, "DELETE /tokens/"+token.ID, nil)
		developer.Must(http.StatusUnauthorized, "GET /me", nil)
		a, b = b, a
	}
}

// opsRace launches on every client without pause, until stop is called.
type opsRace struct {
	launched atomic.Int64
	done     atomic.Bool
	running  sync.WaitGroup
	mu       sync.Mutex
	tasks    []model.Task
}

func startOpsRace(t *testing.T, clients ...*servertest.Client) *opsRace {
	race := &opsRace{}
	t.Cleanup(func() { race.stop() })
	for _, client := range clients {
		race.running.Go(func() {
			for !race.done.Load() {
				reply, err := client.Try(opsLaunch, opsRequest)
				if !assert.NoError(t, err) || !assert.Less(t, reply.Status, http.StatusInternalServerError, reply.Body) {
					return
				}
				if reply.Status == http.StatusCreated {
					race.mu.Lock()
					race.tasks = append(race.tasks, servertest.As[model.Task](reply))
					race.mu.Unlock()
					race.launched.Add(1)
				}
			}
		})
	}
	return race
}

func (r *opsRace) awaitMore(t *testing.T) {
	seen := r.launched.Load()
	opsAwait(t, "more launches", func() bool { return r.launched.Load() > seen+2 })
}

func (r *opsRace) stop() []model.Task {
	r.done.Store(true)
	r.running.Wait()
	return r.tasks
}

func TestLaunchesThatRaceARotationOpenTheirPinnedVersion(t *testing.T) {
	t.Parallel()
	a, b := startOpsReplicas(t)
	a.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))
	race := startOpsRace(t, a.Admin, b.Admin, a.Admin, b.Admin)
	for version := 2; version <= 60; version++ {
		// Two rotations in a row leave a version that only a racing launch can have pinned.
		if version%2 == 0 {
			race.awaitMore(t)
		}
		a.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(version))
		a, b = b, a
	}
	for _, task := range race.stop() {
		requireOpens(t, a.Server, task)
		a, b = b, a
	}
}

func TestNoLaunchEscapesARevocation(t *testing.T) {
	t.Parallel()
	a, b := startOpsReplicas(t)
	for version := 1; version < 20; version += 2 {
		a.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(version))
		leaver := a.Member("developer", model.Place{Project: "shop"})
		race := startOpsRace(t, a.Admin, b.Admin, leaver, leaver.On(b.Server))
		race.awaitMore(t)
		a.Admin.Must(http.StatusOK, "PUT /users/"+leaver.ID, jsonObject{"email": leaver.Email, "disabled": true})
		a.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(version+1))
		b.Admin.Must(http.StatusOK, "POST /task-revocations", model.Revocation{Secret: "token", StaleOnly: true})
		race.awaitMore(t)

		for _, task := range race.stop() {
			if task.User == leaver.Email || task.Snapshot.Secrets[0].Version == version {
				require.Equal(t, model.Revoked, servertest.Get[model.Task](b.Admin, "/tasks/"+task.ID).Status)
			} else {
				requireOpens(t, b.Server, task)
			}
		}
		a, b = b, a
	}
}

func TestReplicasThatStartTogetherMigrateOnceAndMakeOneAdmin(t *testing.T) {
	t.Parallel()
	database, key := startOpsCluster(t, "postgres").newDatabase(), keyring.Generate()
	servertest.Binary(t)
	var (
		replicas []*servertest.Server
		starting sync.WaitGroup
	)
	for range 3 {
		replica := servertest.Prepare(t, true, "LOADOUT_DATABASE_URL="+database, "LOADOUT_ENCRYPTION_KEYS="+key)
		replica.DatabaseURL, replicas = unpooled(database), append(replicas, replica)
		starting.Go(func() { assert.NoError(t, replica.Run()) })
	}
	starting.Wait()
	for _, replica := range replicas {
		admin := replica.Login(servertest.AdminEmail, servertest.AdminPassword)
		assert.Len(t, opsAudited(admin, "user.create"), 1)
		assert.Len(t, opsList[model.Grant](admin, "/grants", ""), 1)
	}
	var applied int
	require.NoError(t, replicas[0].DB().QueryRow("SELECT count(*) FROM goose_db_version WHERE version_id = 1").Scan(&applied))
	assert.Equal(t, 1, applied)

	keyless := servertest.Prepare(t, true, "LOADOUT_DATABASE_URL="+database)
	assert.ErrorContains(t, keyless.Run(), "set LOADOUT_ENCRYPTION_KEYS")
}

func TestAStartWithNothingToMigrateWaitsForNoOther(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	stalled, err := s.DB().Begin()
	require.NoError(t, err)
	const migrationLock = 0x10ad0072
	_, err = stalled.Exec("SELECT pg_advisory_xact_lock($1)", migrationLock)
	require.NoError(t, err)
	s.Replica().Admin.Launch("shop", opsRequest)
	require.NoError(t, stalled.Rollback())
}

func TestAnOldBinaryRefusesANewerSchema(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, newDatabase func() string) {
		s := startOpsShop(t, newDatabase())
		s.Stop()
		_, err := s.DB().Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
		require.NoError(t, err)
		assert.ErrorContains(t, s.Run(), "run a newer Loadout")
	})
}

func TestReplicasAgreeOnNames(t *testing.T) {
	t.Parallel()
	a, b := startOpsReplicas(t)
	wiki := startOpsWiki(t, func() {})
	a.addWiki(wiki, "first")
	b.Admin.Must(http.StatusCreated, "POST "+opsEnv+"/mcp-servers", jsonObject{
		"name": "twin", "url": wiki, "headers": []jsonObject{{"name": "X-Api-Key", "value": "second"}},
	})
	task := a.Admin.Launch("shop", opsRequest)
	assert.Equal(t, "first", b.wikiKey(task))
	assert.Equal(t, "second", opsWhoami(t, opsConnect(t, http.DefaultTransport, a.URL, task, "twin")))

	for i := range 20 {
		var (
			statuses [2]int
			racing   sync.WaitGroup
		)
		for side, name := range []string{"docs", "DOCS"} {
			racing.Go(func() {
				reply, err := []opsShop{a, b}[side].Admin.Try("POST "+opsEnv+"/mcp-servers", jsonObject{"name": name + strconv.Itoa(i), "url": unusedURL})
				if assert.NoError(t, err) {
					statuses[side] = reply.Status
					assert.NotRegexp(t, "(?i)sql|constraint|insert|pkey", reply.Body)
				}
			})
		}
		racing.Wait()
		require.ElementsMatch(t, []int{http.StatusCreated, http.StatusConflict}, statuses)
	}
}
