package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestRevocationChoosesTasksAndSaysWhoHeldTheSecret(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	developer := s.Member("developer", inShop)
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "leaked"})
	direct := withSecret("direct", "https://a.example.com", "token")
	direct["delivery"] = "direct"
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", direct)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", withSecret("proxied", "https://a.example.com", "token"))
	launch := func(c *client, label string, refs ...string) model.Task {
		return c.Launch("shop", model.LaunchRequest{Agent: model.Claude, Label: label, Refs: model.Refs{Required: refs}})
	}
	held := launch(admin, "held", "direct")
	launch(developer, "proxied", "proxied")
	launch(developer, "unrelated")
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "rotated"})
	fresh := launch(admin, "fresh", "proxied")

	revoke := func(query string, choice object) map[string][]string {
		chosen := map[string][]string{}
		for _, task := range servertest.As[model.Page[model.RevokedTask]](admin.Must(http.StatusOK, "POST /task-revocations"+query, choice)).Items {
			chosen[task.Label] = task.HeldSecrets
		}
		return chosen
	}
	const preview = "?dryRun=true"
	assert.Equal(t, map[string][]string{"held": {"token"}, "proxied": {}, "fresh": {}}, revoke(preview, object{"secret": "token"}))
	assert.Equal(t, []string{"fresh", "proxied"}, keys(revoke(preview, object{"project": "shop", "server": "Proxied"})))
	assert.Equal(t, []string{"proxied", "unrelated"}, keys(revoke(preview, object{"user": developer.Email})))
	assert.Len(t, items[model.Task](admin, "/tasks?status=active"), 4)
	assert.Len(t, items[model.Task](admin, "/tasks?server=proxied"), 2)

	assert.Equal(t, []string{"held", "proxied"}, keys(revoke("", object{"secret": "token", "staleOnly": true})))
	s.With(held.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	config(s, fresh)
	assert.Len(t, items[model.Task](admin, "/tasks?status=revoked"), 2)
	assert.Len(t, items[model.AuditEvent](admin, "/audit-events?action=task.revoke"), 2)
	assert.Equal(t, 1, countCiphertexts(t, s), "the leaked version is destroyed")

	assert.Len(t, items[model.Task](admin, "/tasks?secret=Token"), 3, "finished tasks had it too")
	assert.Len(t, items[model.Task](admin, "/tasks?secret=token&server=proxied&status=revoked"), 1)
	assert.Len(t, items[model.Task](developer, "/tasks?secret=token"), 1)
	assert.Empty(t, unknownIn(admin, "/tasks?secret=token&status=ended"))
	assert.Len(t, unknownIn(admin, "/tasks?secret=tokne"), 1)
}

func TestRevocationStaysWithinReachAndRefusesTypos(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "production"})
	admin.Launch("shop", asClaude)
	beyond := admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Environment: "production"})

	s.Member("environment-admin", inShopEnv).Must(http.StatusOK, "POST /task-revocations", object{"user": admin.Email})
	active := items[model.Task](admin, "/tasks?status=active")
	assert.True(t, len(active) == 1 && active[0].ID == beyond.ID)

	admin.Must(http.StatusNotFound, "POST /task-revocations", object{"project": "shpo", "server": "a"})
	admin.Must(http.StatusUnprocessableEntity, "POST /task-revocations", object{"user": "absent@example.com"})
	admin.Must(http.StatusUnprocessableEntity, "POST /task-revocations", object{"project": "shop"})
	admin.Must(http.StatusUnprocessableEntity, "POST /task-revocations", object{"project": "shop", "secret": "tokne"})
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "never used"})
	admin.Must(http.StatusOK, "POST /task-revocations", object{"project": "shop", "secret": "token"})
}

func TestARevocationWithoutAProjectMustNameSomething(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "never used"})
	admin.Must(http.StatusCreated, "POST /mcp-servers", object{"name": "Wiki", "url": "https://wiki.example.com"})
	admin.Must(http.StatusCreated, "POST /projects", object{"name": "blog"})
	blogger := s.Member("project-admin", model.Place{Project: "blog"})

	for _, route := range []string{"POST /task-revocations", "POST /task-revocations?dryRun=true"} {
		for _, field := range []string{"secret", "server"} {
			assert.Equal(t, []string{field}, badFields(admin.Must(http.StatusUnprocessableEntity, route, object{field: "tokk"})))
		}
		admin.Must(http.StatusOK, route, object{"secret": "token"})
		blogger.Must(http.StatusOK, route, object{"server": "wiki"})
		blogger.Must(http.StatusUnprocessableEntity, route, object{"secret": "token"})
	}
}

func TestATaskIsRevokedForGoodWhenItsUserMayNoLongerLaunch(t *testing.T) {
	t.Parallel()
	for _, loss := range []struct {
		route string
		body  object
	}{
		{"DELETE /grants/GRANT", nil},
		{"PUT /grants/GRANT", object{"team": "crew", "role": "viewer", "project": "shop"}},
		{"PUT /grants/GRANT", object{"team": "crew", "role": "runner", "project": "blog"}},
		{"PUT /teams/crew", object{"name": "crew"}},
		{"DELETE /teams/crew", nil},
		{"PUT /roles/runner", object{"name": "runner", "permissions": []string{"projects:view"}}},
	} {
		t.Run(loss.route, func(t *testing.T) {
			s, admin := startShop(t)
			admin.Must(http.StatusCreated, "POST /projects", object{"name": "blog"})
			user, covered := s.Member("developer", model.Place{Project: "blog"}), s.Member("developer", inShopEnv)
			admin.Must(http.StatusCreated, "POST /roles", object{"name": "runner", "permissions": []string{"tasks:create"}})
			admin.Must(http.StatusCreated, "POST /teams", object{"name": "crew", "members": []string{user.Email, covered.Email}})
			grant := servertest.As[model.Grant](admin.Must(http.StatusCreated, "POST /grants",
				object{"team": "crew", "role": "runner", "project": "shop"}))
			lost, kept := user.Launch("shop", asClaude), []model.Task{user.Launch("blog", asClaude), covered.Launch("shop", asClaude)}

			route := strings.Replace(loss.route, "GRANT", grant.ID, 1)
			require.Less(t, admin.Do(route+"?dryRun=true", loss.body).Status, 300)
			config(s, lost)
			require.Less(t, admin.Do(route, loss.body).Status, 300)
			admin.Must(http.StatusCreated, "POST /grants", object{"user": user.Email, "role": "developer", "project": "shop"})

			s.With(lost.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
			assert.Equal(t, model.Revoked, servertest.Get[model.Task](admin, "/tasks/"+lost.ID).Status)
			events := items[model.AuditEvent](admin, "/audit-events?action=task.revoke")
			require.Len(t, events, 1)
			assert.Equal(t, admin.Email, events[0].Actor)
			for _, task := range kept {
				config(s, task)
			}
		})
	}
}

func TestALaunchersTasksGoWithIt(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	launcher, developer := s.Member("launcher", inShop), s.Member("developer", inShop)
	own, forOther := developer.Launch("shop", asClaude), model.LaunchRequest{Agent: model.Claude, User: developer.Email}

	first := launcher.Launch("shop", forOther)
	admin.Must(http.StatusOK, "POST /task-revocations", object{"user": launcher.Email})
	second := launcher.Launch("shop", forOther)
	admin.Must(http.StatusOK, "PUT /users/"+launcher.ID, object{"email": launcher.Email, "disabled": true})
	for _, task := range []model.Task{first, second} {
		s.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	}
	config(s, own)
}
