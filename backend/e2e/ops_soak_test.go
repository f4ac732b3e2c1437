//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

var (
	soakTime = flag.Duration("soak", 6*time.Second, "how long the soak lasts")
	soakSeed = flag.Uint64("soak-seed", 1, "the seed of the soak's choices")
)

// soak is three replicas that are killed and paused under load, and all that they have acknowledged.
type soak struct {
	t        *testing.T
	replicas []opsShop
	member   *servertest.Client

	mu sync.Mutex
	// open holds the tasks that were launched, until something that was acknowledged has finished them.
	open, finished []model.Task
	version        int
	edits          []string
	counts         map[string]int
}

func (s *soak) note(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *soak) count(what string) { s.note(func() { s.counts[what]++ }) }

// send asks any replica, and returns nil unless it answers with one of the statuses. Only an outage may keep it from that.
func (s *soak) send(random *rand.Rand, token, route string, body any, statuses []int, headers ...string) *servertest.Reply {
	reply, err := s.replicas[random.IntN(len(s.replicas))].With(token).Try(route, body, headers...)
	switch {
	case err != nil:
		s.count("unanswered")
	case reply.Status == http.StatusServiceUnavailable:
		s.count("503")
	case assert.Contains(s.t, statuses, reply.Status, "%s: %s", route, reply.Body):
		s.count("answered")
		return reply
	}
	return nil
}

func (s *soak) admin(random *rand.Rand, route string, body any, statuses ...int) *servertest.Reply {
	return s.send(random, s.replicas[0].Admin.Token, route, body, statuses)
}

// openNow returns the tasks that are open, for a request that is about to be sent.
func (s *soak) openNow(chosen func(model.Task) bool) (tasks []model.Task) {
	s.note(func() { tasks = slices.DeleteFunc(slices.Clone(s.open), func(t model.Task) bool { return !chosen(t) }) })
	return tasks
}

// finish notes that tasks are finished, which every replica must know at once.
func (s *soak) finish(random *rand.Rand, tasks ...model.Task) {
	s.note(func() {
		s.finished = append(s.finished, tasks...)
		s.open = slices.DeleteFunc(s.open, func(open model.Task) bool {
			return slices.ContainsFunc(tasks, func(task model.Task) bool { return task.ID == open.ID })
		})
	})
	for _, task := range tasks[:min(len(tasks), 3)] {
		s.send(random, task.Token, "GET /tasks/self/config", nil, []int{http.StatusUnauthorized})
	}
}

func (s *soak) launch(random *rand.Rand) {
	token := []string{s.replicas[0].Admin.Token, s.member.Token}[random.IntN(2)]
	reply := s.send(random, token, opsLaunch, opsRequest, []int{http.StatusCreated, http.StatusForbidden, http.StatusNotFound})
	if reply == nil || reply.Status != http.StatusCreated {
		return
	}
	task := servertest.As[model.Task](reply)
	task.Snapshot = &model.Snapshot{Secrets: task.Snapshot.Secrets}
	s.note(func() { s.open = append(s.open, task) })
	s.count("launches")

	unlessRevoked := []int{http.StatusOK, http.StatusUnauthorized}
	if reply := s.send(random, task.Token, "GET /tasks/self/config", nil, unlessRevoked); reply != nil && reply.Status == http.StatusOK {
		pinned := opsVersion(task.Snapshot.Secrets[0].Version)["value"]
		assert.Equal(s.t, pinned, servertest.As[model.TaskConfig](reply).Env["SHOP_TOKEN"])
	}
	if random.IntN(2) == 0 {
		if reply := s.send(random, task.Token, "POST /tasks/self/end", nil, unlessRevoked); reply != nil && reply.Status == http.StatusOK {
			s.finish(random, task)
		}
	}
}

// rotate stores the secret's next version, and revokes the tasks of earlier ones.
func (s *soak) rotate(random *rand.Rand) {
	const secret = opsEnv + "/secrets/token"
	current := s.admin(random, "GET "+secret, nil, http.StatusOK)
	if current == nil {
		return
	}
	version := servertest.As[model.Secret](current).Version + 1
	assert.Greater(s.t, version, s.version, "a rotation was lost")
	// An earlier request that got no answer may still arrive.
	reply := s.send(random, s.replicas[0].Admin.Token, "PUT "+secret, opsVersion(version),
		[]int{http.StatusOK, http.StatusPreconditionFailed}, "If-Match", current.Header.Get("ETag"))
	if reply == nil || reply.Status != http.StatusOK {
		return
	}
	s.version = version
	s.count("rotations")
	if s.admin(random, "POST /task-revocations?limit=1", model.Revocation{Project: "shop", Secret: "token", StaleOnly: true}, http.StatusOK) != nil {
		s.finish(random, s.openNow(func(task model.Task) bool { return task.Snapshot.Secrets[0].Version < version })...)
		s.count("revocations")
	}
}

// regrant takes the member's grant away and gives it back, which must bring none of their tasks back.
func (s *soak) regrant(random *rand.Rand) {
	grant := model.GrantSpec{User: s.member.Email, Role: "developer", Place: opsPlace}
	if list := s.admin(random, "GET /grants?user="+s.member.Email, nil, http.StatusOK); list != nil {
		for _, held := range servertest.As[model.Page[model.Grant]](list).Items {
			theirs := s.openNow(func(task model.Task) bool { return task.User == s.member.Email })
			s.admin(random, "DELETE /grants/"+held.ID, nil, http.StatusNoContent, http.StatusNotFound)
			// If it can be given, it had been taken, whether or not that was answered.
			if reply := s.admin(random, "POST /grants", grant, http.StatusCreated, http.StatusConflict); reply != nil && reply.Status == http.StatusCreated {
				s.finish(random, theirs...)
				s.count("regrants")
			}
		}
	}
	s.admin(random, "POST /grants", grant, http.StatusCreated, http.StatusConflict)
	time.Sleep(200 * time.Millisecond)
}

func (s *soak) edit(random *rand.Rand) {
	name := fmt.Sprint("s", random.Uint64())
	if s.admin(random, "POST "+opsEnv+"/mcp-servers", jsonObject{"name": name, "url": unusedURL}, http.StatusCreated) != nil {
		s.note(func() { s.edits = append(s.edits, name) })
		s.count("edits")
		s.admin(random, "GET "+opsEnv+"/mcp-servers/"+name, nil, http.StatusOK)
	}
	if list := s.admin(random, "GET "+opsEnv+"/mcp-servers", nil, http.StatusOK); list != nil {
		for _, server := range servertest.As[model.Page[model.Server]](list).Items {
			s.admin(random, "DELETE "+opsEnv+"/mcp-servers/"+server.Name, nil, http.StatusNoContent, http.StatusNotFound)
		}
	}
}

// upset kills or pauses a replica. In a long soak, some pauses outlast its locks.
func (s *soak) upset(random *rand.Rand, round int) {
	replica := s.replicas[random.IntN(len(s.replicas))]
	if round%2 == 0 {
		replica.Kill()
		replica.Restart()
		s.count("kills")
		return
	}
	pause := time.Duration(100+random.IntN(600)) * time.Millisecond
	if round%20 == 19 {
		pause = 12 * time.Second
		s.count("long pauses")
	}
	resume := replica.pause()
	time.Sleep(pause)
	resume()
	s.count("pauses")
}

func (s *soak) run() {
	var working sync.WaitGroup
	end := time.Now().Add(*soakTime)
	goesOn := func() bool { return time.Now().Before(end) && !s.t.Failed() }
	for i, work := range []func(*rand.Rand){s.launch, s.launch, s.launch, s.launch, s.launch, s.launch, s.rotate, s.regrant, s.edit} {
		working.Go(func() {
			for random := rand.New(rand.NewPCG(*soakSeed, uint64(i))); goesOn(); time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond) {
				work(random)
			}
		})
	}
	random := rand.New(rand.NewPCG(*soakSeed, 100))
	for round := 0; goesOn() || round < 2; round++ {
		time.Sleep(time.Duration(200+random.IntN(600)) * time.Millisecond)
		s.upset(random, round)
	}
	working.Wait()
}

func (s *soak) checkPromises() {
	t, first := s.t, s.replicas[0]
	for _, replica := range s.replicas {
		replica.awaitReady()
		assert.Empty(t, regexp.MustCompile(`.*(status=500|panic|value-\d).*`).FindAllString(replica.Logs(), 10))
	}
	first.Admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": "last"}) // Whatever was in flight comes before this.

	stored := map[string]model.TaskStatus{}
	var over []string
	for _, task := range opsList[model.Task](first.Admin, "/tasks", "") {
		if stored[task.ID] = task.Status; task.Status != model.Active {
			over = append(over, task.ID)
		}
	}
	for _, task := range s.finished {
		require.Contains(t, []model.TaskStatus{model.Ended, model.Revoked}, stored[task.ID], "an end was lost")
	}
	for i, task := range s.open {
		if require.NotEmpty(t, stored[task.ID], "a launch was lost"); stored[task.ID] == model.Active {
			requireOpens(t, s.replicas[i%len(s.replicas)].Server, task)
		}
	}
	assert.Equal(t, slices.Sorted(slices.Values(over)),
		slices.Sorted(slices.Values(append(opsAudited(first.Admin, "task.end"), opsAudited(first.Admin, "task.revoke")...))))
	assert.Subset(t, opsAudited(first.Admin, "server.create"), s.edits)
	version := servertest.Get[model.Secret](first.Admin, opsEnv+"/secrets/token").Version
	assert.GreaterOrEqual(t, version, s.version)
	assert.Len(t, opsAudited(first.Admin, "secret"), version)

	ledger := first.Admin.Must(http.StatusOK, "GET "+opsProject+"/ledger", nil).Body
	for _, replica := range s.replicas[1:] {
		assert.JSONEq(t, ledger, replica.Admin.Must(http.StatusOK, "GET "+opsProject+"/ledger", nil).Body)
	}
	first.Admin.Must(http.StatusOK, "POST /task-revocations", model.Revocation{Project: "shop", Secret: "token"})
	assert.Zero(t, first.count("tasks WHERE status = 'active'"))
	assert.Zero(t, first.count("ciphertexts WHERE retired"), "old versions outlived their tasks")
	assert.NotZero(t, s.counts["launches"])
}

func TestASoakWithKillsAndPausesKeepsThePromises(t *testing.T) {
	for name, start := range map[string]func(*testing.T) *opsCluster{
		"postgres":    func(t *testing.T) *opsCluster { return startOpsCluster(t, "postgres") },
		"pool of two": startSmallPool,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first := startOpsShop(t, start(t).newDatabase(), "LOADOUT_LOG_LEVEL=info")
			first.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))
			s := &soak{
				t: t, replicas: []opsShop{first, {first.Replica(), t}, {first.Replica(), t}},
				member: first.Member("developer", opsPlace), counts: map[string]int{},
			}
			s.run()
			t.Logf("seed %d, %s: %v", *soakSeed, *soakTime, s.counts)
			s.checkPromises()
		})
	}
}
