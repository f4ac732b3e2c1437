package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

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
