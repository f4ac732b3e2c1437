package gateway_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
	"loadout/internal/store"
)

const (
	ada = oauthtest.DefaultAccount
	// untilDue leaves a token good for minutes, and due for renewal.
	untilDue = 56 * time.Minute
)

func protect(t testing.TB, options oauthtest.Options) *gatewaytest.Protected {
	t.Helper()
	return gatewaytest.Start(t).Protect(options)
}

// eventually polls in the test's own goroutine, so that the condition may fail the test.
func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(gatewaytest.Patience); !condition(); time.Sleep(gatewaytest.Tick) {
		require.True(t, time.Now().Before(deadline), "waited in vain for %s", what)
	}
}

func audited(p *gatewaytest.Protected, action string) []model.AuditEvent {
	return servertest.Get[model.Page[model.AuditEvent]](p.Admin, "/audit-events?action="+action).Items
}

func metricsOf(t *testing.T, p *gatewaytest.Protected) string {
	t.Helper()
	return send(t, &gatewaytest.Task{URL: p.URL + "/metrics", Token: p.Admin.Token}, http.MethodGet, "").text()
}

func TestAnExpiryCostsOneRefreshAndNoCall(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]oauthtest.Options{
		"refresh tokens rotate":       {Rotates: true},
		"no new refresh token":        {},
		"no expires_in":               {Rotates: true, NoExpiresIn: true},
		"no challenge":                {BareChallenge: true},
		"a registration has a secret": {Confidential: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := protect(t, options)
			task, id := p.LaunchSignedIn()
			tasks, data := []*gatewaytest.Task{task, task.On(p.Replica())}, p.Core().Store
			before := data.Revision()
			for range 3 {
				p.Provider.ExpireTokens()
				var calls sync.WaitGroup
				for i := range 20 {
					calls.Go(func() { assert.Equal(t, ada, tasks[i%2].WhoAmI()) })
				}
				calls.Wait()
			}
			assert.Equal(t, 3, p.Provider.Counts().Refreshes)
			assert.Zero(t, p.Provider.Counts().Reuses)

			require.NoError(t, data.Sync(t.Context()))
			assert.False(t, data.Unchanged(before, store.ConnectionTopic(id)))
			place := model.Place{Project: "shop", Environment: "default"}
			assert.True(t, data.Unchanged(before, store.PlanTopics(place, p.Admin.ID)...), "plans stay cached")
			assert.Len(t, audited(p, "connection"), 1, "a routine refresh is no event")
		})
	}
}

func TestATokenIsRenewedAheadAndNoCallWaitsForThat(t *testing.T) {
	t.Parallel()
	p := protect(t, oauthtest.Options{Rotates: true})
	task, id := p.LaunchSignedIn()
	p.Age(id, untilDue)
	challenges, hold := p.Provider.Counts().Challenges, p.Provider.HoldRefresh(oauthtest.BeforeEffect)

	assert.Equal(t, ada, task.WhoAmI())
	receive(t, hold.Reached)
	assert.Equal(t, ada, task.WhoAmI())
	assert.Equal(t, ada, task.On(p.Replica()).WhoAmI())
	hold.Release()
	eventually(t, "the refresh", func() bool {
		return strings.Contains(metricsOf(t, p), `loadout_oauth_refreshes_total{outcome="ok"} 1`)
	})

	p.Restart() // It waits for the new tokens to be stored.
	p.Age(id, time.Hour)
	assert.Equal(t, ada, task.WhoAmI())
	assert.Equal(t, 2, p.Provider.Counts().Refreshes)
	assert.Equal(t, challenges, p.Provider.Counts().Challenges, "a token that is known to have expired is not sent")
}

func TestNoCallFailsWhereARefreshEndsTheOldToken(t *testing.T) {
	t.Parallel()
	p := protect(t, oauthtest.Options{Rotates: true})
	task, id := p.LaunchSignedIn()
	p.Age(id, untilDue)
	elsewhere, hold := task.On(p.Replica()), p.Provider.HoldRefresh(oauthtest.BeforeEffect)
	assert.Equal(t, ada, task.WhoAmI())
	receive(t, hold.Reached)

	p.Provider.ExpireTokens()
	challenges := p.Provider.Counts().Challenges
	here, there := task.WhoAmILater(), elsewhere.WhoAmILater()
	eventually(t, "both refusals", func() bool { return p.Provider.Counts().Challenges == challenges+2 })
	hold.Release()
	assert.Equal(t, []string{ada, ada}, []string{receive(t, here), receive(t, there)})
	assert.Equal(t, 1, p.Provider.Counts().Refreshes)
}

func TestASlowRefreshKeepsItsClaimAndOutlastsItsCaller(t *testing.T) {
	t.Parallel()
	p := protect(t, oauthtest.Options{Rotates: true})
	task, id := p.LaunchSignedIn()
	elsewhere, data := task.On(p.Replica()), p.Core().Store
	claimedUntil := func() time.Time {
		generation, err := data.Generation(t.Context(), id)
		require.NoError(t, err)
		return generation.ClaimUntil
	}
	p.Provider.ExpireTokens()
	hold := p.Provider.HoldRefresh(oauthtest.AfterEffect)
	ctx, hangUp := context.WithCancel(t.Context())
	go task.Ask(ctx, oauthtest.WhoAmITool)
	receive(t, hold.Reached)
	hangUp()
	task.AssertCalls("whoami cancelled")

	waiting, first := elsewhere.WhoAmILater(), claimedUntil()
	eventually(t, "a longer claim", func() bool { return claimedUntil().After(first) })
	hold.Release()
	assert.Equal(t, ada, receive(t, waiting))
	assert.Equal(t, 1, p.Provider.Counts().Refreshes)
	assert.Zero(t, p.Provider.Counts().Reuses)
}

func TestARefreshThatLosesARaceChangesNothing(t *testing.T) {
	t.Parallel()
	p := protect(t, oauthtest.Options{Rotates: true})
	race := func(at oauthtest.Moment, winner func(id string)) string {
		task, id := p.LaunchSignedIn()
		p.Provider.ExpireTokens()
		hold := p.Provider.HoldRefresh(at)
		answer := task.WhoAmILater()
		receive(t, hold.Reached)
		winner(id)
		hold.Release()
		return receive(t, answer)
	}

	assert.Equal(t, "grace", race(oauthtest.AfterEffect, func(string) { p.SignIn(p.Admin, "grace") }))
	assert.Equal(t, "hedy", race(oauthtest.BeforeEffect, func(string) {
		p.Provider.RevokeGrants(ada)
		p.SignIn(p.Admin, "hedy")
	}), "the old grant's invalid_grant does not end the new one")
	assert.Empty(t, audited(p, "connection.expire"))

	assert.Contains(t, race(oauthtest.AfterEffect, func(id string) {
		p.Admin.Must(http.StatusNoContent, "DELETE /connections/"+id, nil)
	}), "sign_in_required: ")
	eventually(t, "the late tokens to be revoked too", func() bool { return p.Provider.Counts().Revocations >= 2 })
	var left int
	require.NoError(t, p.DB().QueryRow("SELECT count(*) FROM ciphertexts WHERE id LIKE 'connection/%'").Scan(&left))
	assert.Zero(t, left)
}

func TestAProvidersOutageLosesNoConnection(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	var refused atomic.Int64
	p := protect(t, oauthtest.Options{Rotates: true, Serve: gatewaytest.AroundRefreshes(
		func(w http.ResponseWriter, _ *http.Request, passOn func()) {
			if !down.Load() {
				passOn()
				return
			}
			refused.Add(1)
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadGateway)
		})})
	task, id := p.LaunchSignedIn()
	p.Age(id, untilDue)
	down.Store(true)

	for calls := 0; calls < 100 || refused.Load() < 2; calls++ {
		require.Equal(t, ada, task.WhoAmI(), "the old token is still good")
	}
	assert.Less(t, refused.Load(), int64(10), "it backs off")

	p.Provider.ExpireTokens()
	assert.Regexp(t, "^token_unavailable: .* Try again shortly.$", task.WhoAmI())
	assert.Equal(t, model.Connected, p.Connection(id).Status)
	assert.NotContains(t, metricsOf(t, p), `loadout_oauth_refreshes_total{outcome="failed"} 0`)
	down.Store(false)
	eventually(t, "a call to succeed", func() bool { return task.WhoAmI() == ada })
}

func TestAServerThatRefusesEveryTokenGetsOneRefreshFromEachReplica(t *testing.T) {
	t.Parallel()
	server := &witness{Handler: answer(http.StatusUnauthorized, "text/plain", "wrong audience", "WWW-Authenticate", "Bearer")}
	p := protect(t, oauthtest.Options{Rotates: true, MCP: server})
	task, id := p.LaunchSignedIn()
	assert.Regexp(t, "^upstream_unauthorized: .*wrong audience.*resource and scopes", task.WhoAmI())
	assert.Len(t, server.take(), 2)

	elsewhere := task.On(p.Replica())
	for range 10 {
		assert.Regexp(t, "^upstream_unauthorized: ", elsewhere.WhoAmI())
		assert.Regexp(t, "^upstream_unauthorized: ", task.WhoAmI())
	}
	assert.Equal(t, 2, p.Provider.Counts().Refreshes)
	assert.Equal(t, model.Connected, p.Connection(id).Status)
}

func TestALargeRequestIsSentAgainWhole(t *testing.T) {
	t.Parallel()
	server := &witness{Handler: answerJSON(pong)}
	p := protect(t, oauthtest.Options{MCP: server})
	task, _ := p.LaunchSignedIn()
	for _, size := range []int{100, 100 << 10, 8 << 20} {
		p.Provider.ExpireTokens()
		body := strings.Replace(call("upload"), "{}", `{"file":"`+strings.Repeat("x", size)+`"}`, 1)
		assert.JSONEq(t, pong, post(t, task, body).text())
		assert.Equal(t, model.DigestOf(body), model.DigestOf(server.takeOne(t).body))
	}
}

func TestALegacySessionGoesOnAcrossExpiries(t *testing.T) {
	t.Parallel()
	p := protect(t, oauthtest.Options{Rotates: true, MCP: gatewaytest.NewShowcase().Legacy()})
	p.Save(model.SSE, model.OAuth{})
	task, _ := p.LaunchSignedIn()
	p.Provider.ExpireTokens()
	session := task.Connect(nil)
	p.Provider.ExpireTokens()
	assert.Equal(t, "touched", session.Call("touch"))
	assert.Equal(t, 2, p.Provider.Counts().Refreshes)
}

func TestASessionIsClosedWithTheLatestToken(t *testing.T) {
	t.Parallel()
	closed := make(chan string, 1)
	p := protect(t, oauthtest.Options{MCP: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			closed <- r.Header.Get("Mcp-Session-Id")
		}
		_, _ = io.Copy(io.Discard, r.Body)
		answerJSON(pong, "Mcp-Session-Id", "kept")(w, r)
	})})
	task, _ := p.LaunchSignedIn()
	session := post(t, task, ping).header.Get("Mcp-Session-Id")
	p.Provider.ExpireTokens()
	assert.JSONEq(t, pong, post(t, task, ping, "Mcp-Session-Id", session).text())
	task.Revoke()
	assert.Equal(t, "kept", receive(t, closed))
}
