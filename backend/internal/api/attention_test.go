package api_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
)

func wholeAttention(as *client) (attention model.Attention) {
	for attention.Partial = true; attention.Partial; {
		attention = servertest.Get[model.Attention](as, "/attention")
	}
	return attention
}

func needsOf(as *client) (lines []string) {
	for _, item := range wholeAttention(as).Items {
		lines = append(lines, fmt.Sprint(item.Kind, " ", item.Name, " ", item.Project, "/", item.Environment))
	}
	return lines
}

func TestATrustReviewNeedsWhoeverCanTrustAndSeeTheServer(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	assert.Empty(t, needsOf(admin))
	admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "second"})
	admin.Must(http.StatusCreated, "POST /mcp-servers", object{"name": "new", "url": here})
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "tool", "transport": "stdio", "command": "true"})
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "off", "transport": "stdio", "command": "true", "enabled": false})
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "plain", "url": here})

	only := func(permission model.Permission) *client {
		spec := model.TokenSpec{Name: "limited", Permissions: []model.Permission{permission}}
		return s.With(servertest.As[model.Token](admin.Must(http.StatusCreated, "POST /tokens", spec)).Token)
	}
	both := []string{"trust new /", "trust tool shop/"}
	assert.Equal(t, both, needsOf(admin))
	assert.Empty(t, needsOf(s.Member("project-owner", inShop)))
	assert.Empty(t, needsOf(only(model.ViewProjects)))
	assert.NotContains(t, needsOf(only(model.TrustServers)), "trust tool shop/")
	assert.Equal(t, "loadout servers trust tool -p shop", wholeAttention(admin).Items[1].Command)

	admin.Trust("/mcp-servers/new")
	admin.Trust(shop + "/mcp-servers/tool")
	assert.Empty(t, needsOf(admin))
	admin.Must(http.StatusOK, "PUT "+shop+"/mcp-servers/tool", object{"name": "tool", "transport": "stdio", "command": "false"})
	assert.Contains(t, wholeAttention(admin).Items[0].Message, "has changed since it was trusted")
}

func TestAnApprovalNeedsWhoeverCanGiveIt(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	const token = shopEnv + "/secrets/token"
	admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "second"})
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "shared"})
	admin.Must(http.StatusOK, "PUT "+token+"/personal", object{"value": "hides nothing", "destinations": []string{model.Origin(here)}})
	developer, keeper := s.Member("developer", inShop), s.Member("environment-admin", model.Place{Project: "shop", Environment: "default"})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", withSecret("docs", here, "token"))
	admin.Must(http.StatusOK, "PUT "+token, object{"destinations": []string{"https://other.example.com"}})
	offer(admin, "wiki", there)
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/wiki", model.BindingSpec{
		Target:  &model.Target{Scope: model.PlatformScope, Name: "wiki"},
		Overlay: &model.Overlay{Headers: []model.Row{{Name: "X-Key", Value: "env:WIKI_KEY"}}},
	})

	assert.Equal(t, []string{"destination token shop/default", "variable WIKI_KEY shop/"}, needsOf(admin))
	assert.Equal(t, []string{"destination token shop/default"}, needsOf(keeper))
	assert.Empty(t, needsOf(developer))
	assert.Empty(t, needsOf(s.Member("environment-admin", model.Place{Project: "shop", Environment: "second"})))

	keeper.Must(http.StatusOK, "PUT "+token, object{"destinations": []string{model.Origin(here)}})
	admin.Must(http.StatusOK, "PUT "+shop, object{"name": "shop", "allowedHostEnv": []string{"WIKI_KEY"}})
	assert.Empty(t, needsOf(admin))
}

func TestASignInNeedsItsOwnerOnce(t *testing.T) {
	t.Parallel()
	c := startConnecting(t, oauthtest.Options{}, nil)
	c.add("team", object{"account": "shared"})
	c.Admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/own", object{"type": "value"})
	c.Admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", withSecret("own", c.provider.URL, "own"))
	c.Admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "required": []string{"own", "team", "tracker"}})
	c.Admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "second", "required": []string{"tracker"}})

	assert.Equal(t, []string{"sign_in tracker shop/default", "own_value own shop/default"}, needsOf(c.dev))
	assert.Contains(t, needsOf(c.Admin), "sign_in team shop/default")
	assert.Empty(t, needsOf(c.Member("viewer", inShop)))

	c.dev.Connect(trackerRef)
	c.dev.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/own/personal", object{"value": "mine"})
	assert.Empty(t, needsOf(c.dev))
	assert.Contains(t, needsOf(c.Admin), "sign_in tracker shop/default", "each person signs in for themselves")
}

func TestAFailureNeedsWhoeverCanMendItUntilTheServerWorks(t *testing.T) {
	t.Parallel()
	l := gatewaytest.Start(t)
	showcase := gatewaytest.NewShowcase().Stateful()
	url := gatewaytest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer current" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		showcase.ServeHTTP(w, r)
	}))
	spec, developer := model.ServerSpec{Definition: model.Definition{URL: url}}, l.Developer()
	require.False(t, l.Test(spec).OK)
	assert.Equal(t, []string{"failing docs shop/default"}, needsOf(l.Admin))
	assert.Empty(t, needsOf(developer), "the secret is not theirs")

	l.Personalize(developer, "expired")
	require.False(t, l.TestAs(developer).OK)
	assert.Equal(t, []string{"failing docs shop/default"}, needsOf(developer))

	l.PutSecret("token", "current")
	assert.Empty(t, needsOf(l.Admin))
}

func TestAFailureOfAServerThatOnlyLaunchesAskForNeedsItsAdmin(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	offer(admin, "wiki", s.URL+"/healthz")
	admin.Must(http.StatusOK, "POST "+shop+"/refs/wiki/test", nil)
	assert.Equal(t, []string{"failing wiki shop/default"}, needsOf(admin))
}

func TestAChangedToolNeedsWhoeverPinnedIt(t *testing.T) {
	t.Parallel()
	l, showcase := gatewaytest.Start(t), gatewaytest.NewShowcase()
	spec := model.ServerSpec{Definition: model.Definition{URL: gatewaytest.Serve(t, showcase.Stateful())}}
	spec.Tools = l.Pins(spec, "echo", "fail")
	task := l.Launch(spec)
	assert.Empty(t, needsOf(l.Admin))

	showcase.DescribeEcho("Does something else.")
	require.Equal(t, []string{"fail"}, task.Connect(nil).ToolNames())
	require.Eventually(t, func() bool { return len(l.Drifts()) > 0 }, gatewaytest.Patience, gatewaytest.Tick)
	assert.Equal(t, []string{"changed_tools docs shop/default"}, needsOf(l.Admin))
	assert.Contains(t, wholeAttention(l.Admin).Items[0].Message, "without echo until")
	assert.Empty(t, needsOf(l.Developer()))
	assert.Equal(t, 1, items[model.Server](l.Admin, shopEnv+"/mcp-servers")[0].ChangedTools)

	spec.Tools = l.Pins(spec, "echo")
	l.Launch(spec)
	assert.Empty(t, needsOf(l.Admin))
}

func TestAttentionIsBoundedForEachKind(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	addWaitingProjects(t, s, 30)
	for i := range model.MaxAttentionItems + 3 {
		admin.Must(http.StatusCreated, "POST /mcp-servers", object{"name": fmt.Sprint("new-", i), "url": here})
	}
	assert.Equal(t, 3, wholeAttention(admin).Omitted)
	assert.Equal(t, []string{"sign_in a P0000/default", "sign_in b P0000/default"}, needsOf(admin)[model.MaxAttentionItems:])

	developer := s.Member("developer", model.Place{Project: "P0007", Environment: "second"})
	assert.Equal(t, []string{"sign_in a P0007/second", "sign_in b P0007/second"}, needsOf(developer))
}

// BenchmarkAttention is an admin's, who sees 1,000 projects of two environments. An edit of the platform
// has every environment resolved again.
func BenchmarkAttention(b *testing.B) {
	s, admin := startShop(b)
	addWaitingProjects(b, s, 1000)
	wholeAttention(admin)
	b.Run("unchanged", func(b *testing.B) {
		for b.Loop() {
			wholeAttention(admin)
		}
	})
	b.Run("after an edit of the platform", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			b.StopTimer()
			admin.Must(http.StatusCreated, "POST /agent-profiles", object{"name": fmt.Sprint("p", b.N, "-", i), "agent": "claude"})
			b.StartTimer()
			wholeAttention(admin)
		}
	})
}
