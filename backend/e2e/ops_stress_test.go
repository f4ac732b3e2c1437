//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

// stress sends requests to either of two replicas, and fails the test on any fault of a server.
type stress struct {
	*testing.T
	*rand.Rand
	replicas [2]opsShop
}

func (s stress) send(token, route string, body any, headers ...string) (status int, reply []byte) {
	got, err := s.replicas[s.IntN(2)].With(token).Try(route, body, headers...)
	if !assert.NoError(s, err, route) {
		return 0, nil
	}
	assert.Less(s, got.Status, 500, "%s: %s", route, got.Body)
	return got.Status, []byte(got.Body)
}

func (s stress) admin(route string, body any, headers ...string) (int, []byte) {
	return s.send(s.replicas[0].Admin.Token, route, body, headers...)
}

func stressAs[T any](_ int, body []byte) (value T) {
	_ = json.Unmarshal(body, &value) // A refusal leaves it empty.
	return value
}

func (s stress) wholeTask() {
	task := stressAs[model.Task](s.admin(opsLaunch, opsRequest, "Idempotency-Key", fmt.Sprint(s.IntN(2000))))
	if task.Token == "" {
		return
	}
	// Another worker may have revoked it already.
	if status, body := s.send(task.Token, "GET /tasks/self/config", nil); status != http.StatusUnauthorized {
		assert.Equal(s, http.StatusOK, status, "%s", body)
		pinned := opsVersion(task.Snapshot.Secrets[0].Version)["value"]
		assert.Equal(s, pinned, stressAs[model.TaskConfig](status, body).Env["SHOP_TOKEN"])
	}
	s.admin("POST /tasks/"+task.ID+"/extend", jsonObject{"ttlSeconds": 200000})
	if s.IntN(2) == 0 {
		s.send(task.Token, "POST /tasks/self/end", nil)
	} else {
		s.admin("POST /tasks/"+task.ID+"/revoke", nil)
	}
	status, _ := s.send(task.Token, "GET /tasks/self/config", nil)
	assert.Equal(s, http.StatusUnauthorized, status)
}

// racing runs work again and again, with a source of its own, for as long as main runs.
func (s stress) racing(work func(stress), main func()) {
	done, other := make(chan struct{}), s
	other.Rand = rand.New(rand.NewPCG(s.Uint64(), 0))
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
				work(other)
			}
		}
	})
	time.Sleep(time.Duration(s.IntN(40)) * time.Millisecond)
	main()
	close(done)
	running.Wait()
}

// leaver deletes a user while they launch.
func (s stress) leaver() {
	spec := model.UserSpec{Email: fmt.Sprintf("u%d@example.com", s.Uint64()), Service: true}
	user := stressAs[model.User](s.admin("POST /users", spec))
	s.admin("POST /grants", jsonObject{"user": user.Email, "role": "developer", "project": "shop"})
	token := stressAs[model.Token](s.admin("POST /users/"+user.ID+"/tokens", model.TokenSpec{Name: "ci"})).Token
	status, body := s.send(token, "PUT "+opsEnv+"/secrets/wiki_key/personal", jsonObject{"value": "mine"})
	assert.Less(s, status, 300, "%s", body)
	status, body = s.send(token, opsLaunch, opsRequest)
	assert.Equal(s, http.StatusCreated, status, "%s", body)
	s.racing(func(s stress) { s.send(token, opsLaunch, opsRequest) }, func() { s.admin("DELETE /users/"+user.ID, nil) })
	assert.Empty(s, stressAs[model.Page[model.Task]](s.admin("GET /tasks?status=active&user="+user.Email, nil)).Items)
}

// shortProject deletes a project while it is in use.
func (s stress) shortProject(wiki string) {
	const project, env = "/projects/brief", "/projects/brief/environments/default"
	s.admin("POST /projects", jsonObject{"name": "brief"})
	s.admin("PUT "+env+"/secrets/token",
		jsonObject{"value": "v", "exposeAs": "T", "availableFor": []string{"tasks", "build"}})
	s.admin("POST "+env+"/mcp-servers", jsonObject{"name": "wiki", "url": wiki})
	s.racing(func(s stress) {
		if task := stressAs[model.Task](s.admin("POST "+project+"/launch", opsRequest)); task.Token != "" {
			s.send(task.Token, "POST /tasks/self/end", nil)
		}
		s.admin("POST "+env+"/build-secrets", nil)
		s.admin("POST "+env+"/mcp-servers/wiki/test", nil)
	}, func() {
		for status := http.StatusConflict; status == http.StatusConflict; {
			status, _ = s.admin("DELETE "+project, nil)
		}
	})
	assert.Empty(s, stressAs[model.Page[model.AuditEvent]](s.admin("GET /audit-events?project=brief", nil)).Items)
}

func TestEverythingAtOnceOnTwoReplicasKeepsItsPromises(t *testing.T) {
	a := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	b := opsShop{a.Replica(), t}
	wiki, core, db, version := startOpsWiki(t, func() {}), a.Core(), a.DB(), 1
	a.addWiki(wiki, "key")
	a.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(version))
	workers := []func(stress){
		stress.wholeTask, stress.wholeTask, stress.wholeTask, stress.wholeTask, stress.wholeTask, stress.leaver,
		func(s stress) { s.shortProject(wiki) },
		func(s stress) { version++; s.admin("PUT "+opsEnv+"/secrets/token", opsVersion(version)) },
		func(s stress) {
			s.admin("POST /task-revocations", model.Revocation{Project: "shop", Secret: "token", StaleOnly: true})
			s.admin("POST "+opsEnv+"/mcp-servers/wiki/test", nil)
		},
		func(s stress) {
			var lost int
			assert.NoError(s, db.QueryRow(`SELECT count(*) FROM tasks JOIN snapshot_uses ON digest = snapshot_digest
				WHERE status = 'active' AND version_id <> ''
				AND version_id NOT IN (SELECT id FROM ciphertexts)`).Scan(&lost))
			assert.Zero(s, lost, "pinned versions were destroyed")
			time.Sleep(5 * time.Millisecond)
		},
		func(s stress) {
			retention := store.Retention{Tasks: model.Now().Add(-time.Second), Audit: time.Unix(0, 0)}
			prune := func(op *access.Operation) error {
				op.Record(access.Subject{Noun: "retention", Name: "old records"}, "prune")
				_, err := op.Prune(retention)
				return err
			}
			assert.NoError(s, core.Access.ChangeAs(s.Context(), access.System, store.Configuration, prune))
			time.Sleep(200 * time.Millisecond)
		},
	}
	var running sync.WaitGroup
	for seed, work := range workers {
		running.Go(func() {
			s := stress{t, rand.New(rand.NewPCG(uint64(seed), 12)), [2]opsShop{a, b}}
			for end := time.Now().Add(10 * time.Second); time.Now().Before(end) && !t.Failed(); {
				work(s)
			}
		})
	}
	running.Wait()

	count := func(from string) (n int) {
		require.NoError(t, db.QueryRow("SELECT count(*) FROM "+from).Scan(&n))
		return n
	}
	const finishes = "audit_events WHERE action IN ('task.end', 'task.revoke')"
	assert.NotZero(t, count(finishes))
	assert.NotZero(t, count("audit_events WHERE action = 'user.delete'"))
	assert.NotZero(t, count("audit_events WHERE action = 'project.delete'"))
	assert.Zero(t, count("tasks WHERE status = 'active'"))
	assert.Zero(t, count("ciphertexts WHERE retired"))
	assert.Zero(t, count("(SELECT 1 FROM "+finishes+" GROUP BY target HAVING count(*) > 1) twice"))
	assert.Equal(t, count("tasks")+count("audit_events WHERE action = '"+model.LaunchAction+"'"), count(finishes))
	assert.Zero(t, count("pg_stat_activity WHERE state LIKE 'idle in transaction%' "+
		"AND state_change < now() - interval '1s'"))
	assert.Zero(t, count("snapshots WHERE digest NOT IN (SELECT snapshot_digest FROM tasks)"), "nothing would prune them")
	// A bare ERROR would also match one random request ID in a million or two.
	assert.Empty(t, regexp.MustCompile(`.*(level=ERROR|SQLSTATE).*`).FindAllString(a.Logs()+b.Logs(), -1))
}
