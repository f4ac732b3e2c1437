package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func unknownIn(c *client, path string) []model.FieldError {
	return servertest.Get[struct{ Unknown []model.FieldError }](c, path).Unknown
}

func TestAFilterThatNamesNothingSaysSo(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "unused", "url": "https://example.com"})
	admin.Must(http.StatusCreated, "POST /teams", object{"name": "idle"})
	idle := servertest.Get[model.Me](s.Member("viewer", inShop), "/me").Email
	const never = "&since=2999-01-01T00:00:00Z"
	for path, want := range map[string][]string{
		"/calls?project=shpo": {"project"},
		"/calls?project=shop&environment=prod&user=x@example.com":  {"environment", "user"},
		"/calls?server=unsued&task=1":                              {"server", "task"},
		"/calls?project=shop&server=unused&tool=any&user=" + idle:  nil,
		"/calls?project=old+(deleted)":                             nil,
		"/activity?project=shpo":                                   {"project"},
		"/tasks?project=shpo&involving=x@example.com&server=other": {"project", "involving", "server"},
		"/tasks?project=shop&environment=default":                  nil,
		"/audit-events?project=shpo&actor=x@example.com":           {"project", "actor"},
		"/audit-events?target=unsued":                              {"target"},
		"/audit-events?server=unused":                              {"server"},
		"/audit-events?project=shop&server=unused" + never:         nil,
		"/audit-events?actor=system&target=unused":                 nil,
		"/grants?project=shpo&holder=x@example.com&team=idel":      {"project", "holder", "team"},
		"/grants?team=IDLE":                                        nil,
	} {
		var fields []string
		for _, name := range unknownIn(admin, path) {
			fields = append(fields, name.Field)
		}
		assert.Equal(t, want, fields, path)
	}
}

func TestAFilterSaysTheSameOfWhatIsHiddenAndOfWhatIsNot(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	reader := s.Member("viewer", model.Place{Project: "shop", Environment: "default"})
	paths := []string{
		"/calls?project=bank", "/activity?project=shop&environment=prod", "/tasks?user=eve@example.com",
		"/tasks?server=vault", "/calls?server=vault",
	}
	before := map[string][]model.FieldError{}
	for _, path := range paths {
		before[path] = unknownIn(reader, path)
		assert.Len(t, before[path], 1, path)
	}
	server := object{"name": "vault", "url": "https://example.com"}
	admin.Must(http.StatusCreated, "POST /projects", object{"name": "bank"})
	admin.Must(http.StatusCreated, "POST /users", object{"email": "eve@example.com"})
	admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "prod"})
	admin.Must(http.StatusCreated, "POST "+shop+"/environments/prod/mcp-servers", server)
	admin.Must(http.StatusCreated, "POST /projects/bank/environments/default/mcp-servers", server)
	task := admin.Launch("bank", model.LaunchRequest{Agent: model.Claude})
	for _, path := range paths {
		assert.Equal(t, before[path], unknownIn(reader, path), path)
		assert.Empty(t, unknownIn(admin, path), path)
	}
	assert.Len(t, unknownIn(reader, "/calls?task="+task.ID), 1)
}

func TestAUsersAccessIsAllThatDisablingThemEnds(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	launcher, developer := s.Member("launcher", inShop), s.Member("developer", inShop)
	bot, person := servertest.Get[model.Me](launcher, "/me"), servertest.Get[model.Me](developer, "/me")
	admin.Must(http.StatusCreated, "POST /teams", object{"name": "bots", "members": []string{bot.Email}})
	admin.Must(http.StatusCreated, "POST /grants", object{"team": "bots", "role": "developer", "project": "shop"})
	var ids []string
	for _, user := range []string{person.Email, "", person.Email, ""} {
		ids = append([]string{launcher.Launch("shop", model.LaunchRequest{Agent: model.Claude, User: user}).ID}, ids...)
	}
	launcher.Must(http.StatusOK, "POST /tasks/"+ids[0]+"/end", nil)
	developer.Launch("shop", model.LaunchRequest{Agent: model.Claude})

	var listed []string
	for page := (model.Page[model.Task]{}); len(listed) == 0 || page.NextCursor != ""; {
		page = servertest.Get[model.Page[model.Task]](admin, "/tasks?limit=1&involving="+bot.Email+"&cursor="+page.NextCursor)
		listed = append(listed, page.Items[0].ID)
	}
	assert.Equal(t, ids, listed)
	assert.Len(t, items[model.Task](admin, "/tasks?user="+bot.Email), 2)
	assert.Len(t, items[model.Task](developer, "/tasks?involving="+bot.Email), 2, "only those that they may see")

	var holders []string
	for _, grant := range items[model.Grant](admin, "/grants?holder="+bot.Email) {
		holders = append(holders, grant.User+grant.Team)
	}
	assert.Equal(t, []string{"bots", bot.Email}, holders)
	s.Member(model.OwnerRole, inShop).Must(http.StatusForbidden, "GET /grants?holder="+bot.Email, nil)

	access := func() model.UserAccess { return servertest.Get[model.UserAccess](admin, "/users/"+bot.ID+"/access") }
	teams := []model.Membership{{Team: "bots"}}
	assert.Equal(t, model.UserAccess{Teams: teams, Ends: model.Holdings{Tokens: 1, Tasks: 1, TasksForOthers: 2}}, access())
	admin.Must(http.StatusOK, "PUT /users/"+bot.ID, object{"email": bot.Email, "disabled": true})
	assert.Equal(t, model.UserAccess{Teams: teams}, access())
	assert.Len(t, items[model.Task](admin, "/tasks?status=revoked"), 3)
}
