//go:build e2e

package e2e

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/keyring"
	"loadout/internal/model"
	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
)

const opsAccount = oauthtest.DefaultAccount

// opsSignedIn is two real replicas, and a task whose server takes the tokens of a provider that rotates them.
type opsSignedIn struct {
	*gatewaytest.Protected
	a, b         opsShop
	task         *gatewaytest.Task
	connectionID string
}

func startOpsSignedIn(t *testing.T, database string, options oauthtest.Options, env ...string) opsSignedIn {
	t.Helper()
	first := servertest.StartProcess(t, append([]string{"LOADOUT_DATABASE_URL=" + database}, env...)...)
	first.DatabaseURL, options.Rotates = unpooled(database), true
	s := opsSignedIn{Protected: gatewaytest.Seed(t, first).Protect(options), a: opsShop{first, t}, b: opsShop{first.Replica(), t}}
	s.task, s.connectionID = s.LaunchSignedIn()
	return s
}

// holdRefresh returns once the first replica has the claim and waits for the provider.
func (s opsSignedIn) holdRefresh(at oauthtest.Moment) *oauthtest.Hold {
	s.Provider.ExpireTokens()
	hold, answer := s.Provider.HoldRefresh(at), s.task.WhoAmILater()
	select {
	case <-hold.Reached:
	case early := <-answer:
		require.FailNow(s.a.t, "the call needed no refresh", early)
	}
	return hold
}

// requireRenewable requires that the stored refresh token is the provider's latest, and that none was ever sent twice.
func (s opsSignedIn) requireRenewable() {
	s.a.t.Helper()
	s.Provider.ExpireTokens()
	require.Equal(s.a.t, opsAccount, s.task.On(s.b.Server).WhoAmI())
	require.Zero(s.a.t, s.Provider.Counts().Reuses)
}

// opsPlainServer answers at once, so that the load is on Loadout.
var opsPlainServer = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"`+opsAccount+`"}]}}`)
})

// opsStorm is callers who each send a call as soon as their last one has ended.
type opsStorm struct {
	opsSignedIn
	// ended counts each caller's calls.
	ended []atomic.Int64
	stop  func()
}

func (s opsSignedIn) startStorm(tasks, callers int) *opsStorm {
	t, launched := s.a.t, []*gatewaytest.Task{s.task}
	for len(launched) < tasks {
		launched = append(launched, s.task.Sibling())
	}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	storm := &opsStorm{s, make([]atomic.Int64, callers), func() { stop(); running.Wait() }}
	t.Cleanup(storm.stop)
	for i := range callers {
		task := launched[i%tasks].On([]opsShop{s.a, s.b}[i/tasks%2].Server)
		running.Go(func() {
			for ctx.Err() == nil && assert.Equal(t, opsAccount, task.WhoAmI()) {
				storm.ended[i].Add(1)
			}
		})
	}
	return storm
}

// expire ends the access token under the calls in flight, and waits until every caller has got on with a later call.
func (s *opsStorm) expire() {
	s.Provider.ExpireTokens()
	before := make([]int64, len(s.ended))
	for i := range before {
		before[i] = s.ended[i].Load()
	}
	for i := range before {
		opsAwait(s.a.t, "a call", func() bool { return s.a.t.Failed() || s.ended[i].Load() >= before[i]+2 })
	}
	require.False(s.a.t, s.a.t.Failed())
}

func TestNoCallFailsAndNoRefreshTokenIsReusedOverFiftyExpiries(t *testing.T) {
	t.Parallel()
	const tasks, callers, expiries = 20, 200, 50
	s := startOpsSignedIn(t, startOpsCluster(t, "postgres").newDatabase(), oauthtest.Options{MCP: opsPlainServer},
		"LOADOUT_ENCRYPTION_KEYS="+keyring.Generate())
	storm := s.startStorm(tasks, callers)
	for range expiries {
		storm.expire()
	}
	storm.stop()

	counts, calls := s.Provider.Counts(), int64(0)
	for i := range storm.ended {
		calls += storm.ended[i].Load()
	}
	t.Logf("%d calls, of which the server refused %d at first", calls, counts.Challenges)
	assert.Equal(t, expiries, counts.Refreshes)
	s.requireRenewable()
}

func TestTokensThatAreRenewedAheadFailNoCall(t *testing.T) {
	t.Parallel()
	s := startOpsSignedIn(t, startOpsCluster(t, "postgres").newDatabase(), oauthtest.Options{MCP: opsPlainServer, Lifetime: 2 * time.Second})
	storm := s.startStorm(2, 4)
	opsAwait(t, "three refreshes", func() bool { return s.Provider.Counts().Refreshes >= 3 })
	storm.stop()
	assert.Zero(t, s.Provider.Counts().Reuses)
}

func TestAReplicaThatIsKilledWithTheClaimIsTakenOver(t *testing.T) {
	t.Parallel()
	s := startOpsSignedIn(t, startOpsCluster(t, "postgres").newDatabase(), oauthtest.Options{})
	s.holdRefresh(oauthtest.BeforeEffect)
	s.a.Kill()
	killed := time.Now()
	assert.Equal(t, opsAccount, s.task.On(s.b.Server).WhoAmI(), "a call waits for less than a minute")
	t.Logf("the other replica's call was delayed by %s", time.Since(killed))
	s.requireRenewable()
}

func TestAReplicaThatIsKilledWithTheNewTokensCostsASignIn(t *testing.T) {
	t.Parallel()
	s := startOpsSignedIn(t, startOpsCluster(t, "postgres").newDatabase(), oauthtest.Options{})
	s.holdRefresh(oauthtest.AfterEffect)
	s.a.Kill()
	assert.Regexp(t, "^sign_in_required: .*Loadout was interrupted", s.task.On(s.b.Server).WhoAmI())
	assert.Equal(t, 1, s.Provider.Counts().Reuses, "nothing tells this from a death before the provider acted")

	s.a.Restart()
	s.SignIn(s.Admin, opsAccount)
	assert.Equal(t, opsAccount, s.task.On(s.b.Server).WhoAmI())
}

func TestAReplicaThatWasTakenForDeadBringsTheConnectionBack(t *testing.T) {
	t.Parallel()
	// This provider refuses a refresh token that comes again, but lets the grant live.
	var spent sync.Map
	s := startOpsSignedIn(t, startOpsCluster(t, "postgres").newDatabase(), oauthtest.Options{Serve: gatewaytest.AroundRefreshes(
		func(w http.ResponseWriter, r *http.Request, passOn func()) {
			if _, again := spent.LoadOrStore(r.PostFormValue("refresh_token"), true); again {
				http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			} else {
				passOn()
			}
		})})
	hold := s.holdRefresh(oauthtest.AfterEffect)
	resume := s.a.pause()
	hold.Release()
	assert.Regexp(t, "^sign_in_required: ", s.task.On(s.b.Server).WhoAmI())

	resume()
	opsAwait(t, "the connection", func() bool { return s.Connection(s.connectionID).Status == model.Connected })
	assert.Len(t, opsAudited(s.Admin, "connection.restore"), 1)
	s.requireRenewable()
}

func TestNewTokensOutlastAnOutageOfTheDatabase(t *testing.T) {
	t.Parallel()
	cluster := startOpsCluster(t, "postgres")
	s := startOpsSignedIn(t, cluster.newDatabase(), oauthtest.Options{})
	require.Equal(t, opsAccount, s.task.On(s.b.Server).WhoAmI())
	hold := s.holdRefresh(oauthtest.AfterEffect)
	cluster.crash()
	hold.Release()
	// By the time that a replica gives up on its tasks, the claim has lapsed too.
	opsAwait(t, "a long outage", func() bool {
		return opsSend(t, http.DefaultClient, "DELETE "+s.task.On(s.b.Server).URL, "", "Authorization", "Bearer "+s.task.Token).Status == http.StatusServiceUnavailable
	})

	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.a.Stop()
	}()
	opsAwait(t, "the stop to begin", func() bool { _, err := s.Admin.Try("GET /me", nil); return err != nil })
	cluster.start()
	opsAwait(t, "a call", func() bool { return s.task.On(s.b.Server).WhoAmI() == opsAccount })
	<-stopped
	assert.Equal(t, 1, s.Provider.Counts().Refreshes)
	s.requireRenewable()
}

func TestAReplicaThatIsStoppingFinishesItsRefresh(t *testing.T) {
	t.Parallel()
	s := startOpsSignedIn(t, startOpsCluster(t, "postgres").newDatabase(), oauthtest.Options{})
	s.Age(s.connectionID, 56*time.Minute)
	hold := s.Provider.HoldRefresh(oauthtest.AfterEffect)
	assert.Equal(t, opsAccount, s.task.WhoAmI())
	<-hold.Reached

	var stopping sync.WaitGroup
	stopping.Go(s.a.Stop)
	db := s.DB()
	opsAwait(t, "the replica's last job", func() bool {
		var replicas int
		require.NoError(t, db.QueryRow("SELECT count(*) FROM replicas").Scan(&replicas))
		return replicas == 1
	})
	hold.Release()
	stopping.Wait()
	s.requireRenewable()
}

func TestKeyRotationCoversTokensThatAreBeingRefreshed(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, newDatabase func() string) {
		old, fresh := keyring.Generate(), keyring.Generate()
		s := startOpsSignedIn(t, newDatabase(), oauthtest.Options{MCP: opsPlainServer}, "LOADOUT_ENCRYPTION_KEYS="+old)
		idle := s.Developer()
		s.SignIn(idle, "grace")
		useKeys := func(keys ...string) {
			s.a.restartWithKeys(keys...)
			s.b.restartWithKeys(keys...)
		}
		useKeys(fresh, old)

		// A refresh that is about to commit has its tokens' row, and needs the lock that rotation takes first.
		writer, err := s.DB().Begin()
		require.NoError(t, err)
		if s.DatabaseURL != "" {
			_, err = writer.Exec("SELECT 1 FROM ciphertexts WHERE id LIKE 'connection/%' AND id <> $1 FOR UPDATE", "connection/"+s.connectionID)
			require.NoError(t, err)
		}
		rotation, storm := newDesk(t, s.Env...).command(servertest.Binary(t), "admin", "rotate-key"), s.startStorm(2, 4)
		require.NoError(t, rotation.Start())
		for rounds := 0; rounds < 5 || len(opsAudited(s.Admin, "key.rotate")) == 0; rounds++ {
			storm.expire()
		}
		require.NoError(t, writer.Rollback())
		require.NoError(t, rotation.Wait())
		storm.stop()

		useKeys(fresh)
		s.requireRenewable()
		assert.Equal(t, opsAccount, s.LaunchAs(idle).WhoAmI(), "this server calls everyone that")
	})
}
