//go:build e2e

package e2e

import (
	"crypto/rand"
	mathrand "math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// opsLoad launches and edits at once, and remembers what the server acknowledged.
type opsLoad struct {
	opsShop
	mu             sync.Mutex
	acknowledged   int
	active         []model.Task
	ended, servers []string
	version        int
}

// try sends a request, and reports false once the server is gone.
func (l *opsLoad) try(route string, body any, note func(*servertest.Reply)) bool {
	reply, err := l.Admin.Try(route, body)
	if err != nil || !assert.Less(l.t, reply.Status, http.StatusBadRequest, reply.Body) {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.acknowledged++
	note(reply)
	return true
}

func (l *opsLoad) launch() bool {
	return l.try(opsLaunch, opsRequest, func(reply *servertest.Reply) { l.active = append(l.active, servertest.As[model.Task](reply)) })
}

func (l *opsLoad) launchAndEnd() bool {
	var id string
	return l.try(opsLaunch, opsRequest, func(reply *servertest.Reply) { id = servertest.As[model.Task](reply).ID }) &&
		l.try("POST /tasks/"+id+"/end", nil, func(*servertest.Reply) { l.ended = append(l.ended, id) })
}

func (l *opsLoad) addServer() bool {
	name := rand.Text()
	return l.try("POST /mcp-servers", jsonObject{"name": name, "url": unusedURL}, func(*servertest.Reply) { l.servers = append(l.servers, name) })
}

func (l *opsLoad) rotate() bool {
	return l.try("PUT "+opsEnv+"/secrets/token", opsVersion(l.version+1), func(*servertest.Reply) { l.version++ })
}

// killAfter runs the load until the server has acknowledged some more requests, and kills it in the midst of others.
func (l *opsLoad) killAfter(requests int, delay time.Duration) {
	goal := l.acknowledged + requests
	var workers sync.WaitGroup
	for _, work := range []func() bool{l.launch, l.launch, l.launchAndEnd, l.addServer, l.rotate} {
		workers.Go(func() {
			for alive := true; alive; {
				alive = work()
			}
		})
	}
	opsAwait(l.t, "the load to be acknowledged", func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.acknowledged >= goal
	})
	time.Sleep(delay)
	l.Kill()
	workers.Wait()
}

func TestKillNineLosesNothingAcknowledgedOrUnaudited(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, newDatabase func() string) {
		load := &opsLoad{opsShop: startOpsShop(t, newDatabase())}
		require.True(t, load.rotate())
		random := mathrand.New(mathrand.NewPCG(1, 2))
		for range 20 {
			load.killAfter(20+random.IntN(30), time.Duration(random.Int64N(int64(5*time.Millisecond))))
			require.NoError(t, load.Run())
			// A change that was in flight may have been kept. This one waits for the same lock, so that has been settled.
			load.Admin.Must(http.StatusOK, "PUT "+opsProject, jsonObject{"name": "shop", "description": rand.Text()})
			stored := servertest.Get[model.Secret](load.Admin, opsEnv+"/secrets/token").Version
			require.Contains(t, []int{load.version, load.version + 1}, stored)
			load.version = stored
		}

		for _, task := range load.active {
			requireOpens(t, load.Server, task)
		}
		var servers, ended []string
		for _, server := range opsList[model.Server](load.Admin, "/mcp-servers", "") {
			servers = append(servers, server.Name)
		}
		for _, task := range opsList[model.Task](load.Admin, "/tasks", "status=ended") {
			ended = append(ended, task.ID)
		}
		require.NotEmpty(t, load.servers)
		require.NotEmpty(t, load.ended)
		assert.Subset(t, servers, load.servers)
		assert.Subset(t, ended, load.ended)

		assert.Equal(t, slices.Sorted(slices.Values(servers)), opsAudited(load.Admin, "server.create"))
		assert.Equal(t, slices.Sorted(slices.Values(ended)), opsAudited(load.Admin, "task.end"))
		assert.Len(t, opsAudited(load.Admin, "secret"), load.version)
		assert.Len(t, opsAudited(load.Admin, model.LaunchAction), len(opsList[model.Task](load.Admin, "/tasks", "")))
		t.Logf("%d requests were acknowledged", load.acknowledged)
	})
}
