package api_test

import (
	"net/http"
	"net/url"
	"slices"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/authserver"
	"loadout/internal/model"
	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
)

// everyItem reads all the pages of a list. The path must end in a query.
func everyItem[T any](as *client, path string) (all []T) {
	for cursor := ""; ; {
		page := servertest.Get[model.Page[T]](as, path+"&cursor="+url.QueryEscape(cursor))
		if all, cursor = append(all, page.Items...), page.NextCursor; cursor == "" {
			return all
		}
	}
}

func limitedTo(c *connecting, as *client, permissions ...model.Permission) *client {
	reply := as.Must(http.StatusCreated, "POST /tokens", model.TokenSpec{Name: "limited", Permissions: permissions})
	return c.With(servertest.As[model.Token](reply).Token)
}

func TestConnectionsAgainstEveryRole(t *testing.T) {
	t.Parallel()
	f, provider := newFixture(t), oauthtest.Start(t, oauthtest.Options{})
	for _, home := range []string{"", shop, shopEnv} {
		for _, account := range []string{"personal", "shared"} {
			f.server.Admin.Must(http.StatusCreated, "POST "+home+"/mcp-servers", object{"name": account, "url": provider.URL, "oauth": object{"account": account}})
		}
	}
	f.server.Admin.Trust("/mcp-servers/personal")
	for path, allowed := range map[string][]string{
		shop + "/refs/personal": developers, shop + "/refs/shared": envAdmins,
		shopEnv + "/mcp-servers/personal": append([]string{mcpOnly}, developers...), shopEnv + "/mcp-servers/shared": envAdmins,
	} {
		f.check(t, "POST "+path+"/connect", rule{allowed: allowed, knowing: members})
	}
	f.check(t, "POST "+shop+"/mcp-servers/personal/connect", rule{allowed: developers, knowing: viewers})
	f.check(t, "POST "+shop+"/mcp-servers/shared/connect", rule{allowed: envAdmins, knowing: viewers})
	f.check(t, "POST /mcp-servers/personal/connect", rule{allowed: admins, knowing: granted})

	personal := f.callers["developer"].Connect(shop + "/refs/personal")
	f.check(t, "GET /connection-attempts/"+personal.ID, rule{allowed: []string{"developer"}, knowing: signedIn})
	for ref, want := range map[string]rule{
		"personal": {allowed: []string{"developer", "admin"}}, "shared": {allowed: envAdmins, knowing: members},
	} {
		connect := func() string {
			return "/connections/" + f.callers[want.allowed[0]].Connect(shop+"/refs/"+ref).ConnectionID
		}
		f.check(t, "GET "+connect(), want)
		for _, who := range everyone {
			f.checkAs(t, who, "DELETE "+connect(), want)
		}
	}
}

func TestALimitedTokenDoesNoMoreThanItsPermissions(t *testing.T) {
	t.Parallel()
	c := startConnecting(t, oauthtest.Options{}, nil)
	c.add("team", object{"account": "shared"})
	own := "/connections/" + c.Admin.Connect(trackerRef).ConnectionID

	manager := limitedTo(c, c.Admin, model.AdministerProject, model.ManageSecrets)
	refusedConnect(manager, http.StatusForbidden, trackerRef)
	refusedConnect(manager, http.StatusForbidden, shop+"/mcp-servers/tracker")
	manager.Must(http.StatusForbidden, "GET "+own, nil)
	assert.Empty(t, connectionsOf(manager))
	manager.Connect(shop + "/refs/team")

	viewer := limitedTo(c, c.Admin, model.ViewProjects)
	assert.Len(t, connectionsOf(viewer), 1)
	viewer.Must(http.StatusForbidden, "DELETE "+own, nil)

	launcher := limitedTo(c, c.Admin, model.CreateTasks)
	refusedConnect(launcher, http.StatusForbidden, shop+"/refs/team")
	attempt := c.Admin.BeginConnect(shop + "/refs/team")
	assert.Equal(t, c.URL+"/connected?error=forbidden", launcher.Open(attempt.URL))
	launcher.Open(c.Admin.Approve(c.Admin.Open(attempt.URL)))
	assert.Equal(t, "forbidden", outcomeOf(c.Admin, attempt).Code)
	assert.Equal(t, 2, c.provider.Counts().Exchanges)
	launcher.Must(http.StatusNoContent, "DELETE "+own, nil)
}

func TestConnectionsAreListedOwnFirst(t *testing.T) {
	t.Parallel()
	c := startConnecting(t, oauthtest.Options{}, nil)
	c.add("team", object{"account": "shared"})
	c.Admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "staging"})
	keeper := c.Member("environment-admin", model.Place{Project: "shop", Environment: "staging"})
	own, devs := c.Admin.Connect(trackerRef).ConnectionID, c.dev.Connect(trackerRef).ConnectionID
	inDefault := c.Admin.Connect(shop + "/mcp-servers/team").ConnectionID
	inStaging := keeper.Connect(shop + "/refs/team?environment=staging").ConnectionID
	shared := slices.Sorted(slices.Values([]string{inDefault, inStaging}))

	listed := func(as *client, filter string) (ids []string) {
		for _, connection := range everyItem[model.OAuthConnection](as, "/connections?limit=1"+filter) {
			ids = append(ids, connection.ID)
		}
		return ids
	}
	assert.Equal(t, append([]string{own}, shared...), listed(c.Admin, ""))
	assert.Equal(t, shared, listed(c.Admin, "&project=shop"))
	assert.Equal(t, shared, listed(c.Admin, "&q=TEAM"))
	assert.Equal(t, []string{inDefault}, listed(c.Admin, "&project=shop&environment=default"))
	assert.Equal(t, []string{devs}, listed(c.Admin, "&user="+c.dev.Email))
	assert.Equal(t, []string{inStaging}, listed(keeper, ""))
	assert.Equal(t, []string{inStaging}, listed(keeper, "&project=shop"))
	assert.Empty(t, listed(keeper, "&project=shop&environment=default"))
	assert.Equal(t, []string{devs}, listed(c.dev, ""))
	assert.Empty(t, listed(c.dev, "&project=shop"))
	c.dev.Must(http.StatusForbidden, "GET /connections?user="+c.Admin.Email, nil)
	assert.Equal(t, []string{"environment"}, badFields(c.dev.Do("GET /connections?environment=default", nil)))
}

func TestDisconnectingRemovesFirstAndThenRevokes(t *testing.T) {
	t.Parallel()
	c := startConnecting(t, oauthtest.Options{Confidential: true}, nil)
	path := "/connections/" + c.dev.Connect(trackerRef).ConnectionID
	c.Admin.Must(http.StatusNoContent, "DELETE "+shop, nil)
	elsewhere := c.dev.On(c.replica())

	await, release := c.hold(authserver.RevokePath, 1)
	var disconnect sync.WaitGroup
	disconnect.Go(func() {
		assert.Empty(t, c.dev.Must(http.StatusNoContent, "DELETE "+path, nil).Header.Get(model.NoticeHeader))
	})
	await()
	elsewhere.Must(http.StatusNotFound, "DELETE "+path, nil)
	assert.Zero(t, c.sealed("connection"))
	release()
	disconnect.Wait()
	assert.Zero(t, c.provider.Counts().LiveGrants)

	events := items[model.AuditEvent](c.Admin, "/audit-events?action=connection")
	require.Len(t, events, 2)
	for i, action := range []string{"connection.disconnect", "connection.connect"} {
		assert.Equal(t, []string{action, c.dev.Email, c.provider.URL}, []string{events[i].Action, events[i].Actor, events[i].Target})
	}
}

func TestDisconnectingSaysWhenTheProviderWasNotTold(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*connecting){
		"down":    func(c *connecting) { c.provider.SetDown(true) },
		"silent":  func(c *connecting) { c.hold(authserver.RevokePath, 1) },
		"no way":  func(*connecting) {},
		"damaged": func(c *connecting) { c.exec("DELETE FROM ciphertexts WHERE id LIKE 'connection/%'") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startConnecting(t, oauthtest.Options{EditMetadata: func(metadata *oauthex.AuthServerMeta) {
				if name == "no way" {
					metadata.RevocationEndpoint = ""
				}
			}}, nil)
			id := c.dev.Connect(trackerRef).ConnectionID
			spoil(c)
			reply := c.dev.Must(http.StatusNoContent, "DELETE /connections/"+id, nil)
			assert.Contains(t, reply.Header.Get(model.NoticeHeader), c.provider.Issuer+" did not revoke")
			assert.Empty(t, connectionsOf(c.dev))
		})
	}
}

func TestARepeatedDisconnectGetsTheFirstReply(t *testing.T) {
	t.Parallel()
	c := startConnecting(t, oauthtest.Options{EditMetadata: func(metadata *oauthex.AuthServerMeta) {
		metadata.RevocationEndpoint = ""
	}}, nil)
	disconnect := "DELETE /connections/" + c.dev.Connect(trackerRef).ConnectionID
	c.dev.Must(http.StatusNoContent, disconnect, nil, retryKey, "k")
	awaitKeptReplies(t, c.Server)
	again := c.dev.Must(http.StatusNoContent, disconnect, nil, retryKey, "k")
	assert.Contains(t, again.Header.Get(model.NoticeHeader), "did not revoke")
}

func TestAnAdminCanDisconnectSomeoneWhoHasLeft(t *testing.T) {
	t.Parallel()
	c := startConnecting(t, oauthtest.Options{}, nil)
	id := c.dev.Connect(trackerRef).ConnectionID
	withdrawals["disabled"](c.Admin, c.dev)
	c.Admin.Must(http.StatusNoContent, "DELETE /connections/"+id, nil)
	assert.Zero(t, c.provider.Counts().LiveGrants)
}
