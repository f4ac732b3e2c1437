package store_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// listed returns all the items of a list, which it reads in small pages.
func listed[T any](c *servertest.Client, path string, query url.Values) []T {
	return slices.Concat(searchPages[T](c, path+"?limit=7&"+query.Encode())...)
}

func keeping[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func TestASearchByNameFindsWhatReadingEveryRowWould(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	check := func(searches ...string) {
		users, grants := listed[model.User](s.Admin, "/users", nil), listed[model.Grant](s.Admin, "/grants", nil)
		projects := listed[model.Project](s.Admin, "/projects", nil)
		for _, search := range searches {
			q, matches := url.Values{"q": {search}}, model.PageQuery{Q: search}.Matcher()
			assert.Equal(t, keeping(users, func(u model.User) bool { return matches(u.Email + " " + u.Name) }),
				listed[model.User](s.Admin, "/users", q), search)
			assert.Equal(t, keeping(projects, func(p model.Project) bool { return matches(p.Name) }),
				listed[model.Project](s.Admin, "/projects", q), search)
			assert.Equal(t, keeping(grants, func(g model.Grant) bool { return matches(g.User + g.Team + " " + g.Role + " " + g.Project) }),
				listed[model.Grant](s.Admin, "/grants", q), search)
		}
	}
	searches := []string{"ANN", "ann lee", "lee", "com viewer sh", "ops", "review", "WEB", "admin", "a", " ", "m v", "none"}
	check(searches...)

	// Each new name can be found at once.
	for _, step := range []struct {
		route string
		body  object
	}{
		{"POST /users", object{"email": "ann@example.com", "name": "Ann Lee"}},
		{"POST /grants", object{"user": "ann@example.com", "role": "viewer", "project": "shop"}},
		{"POST /teams", object{"name": "Ops"}},
		{"POST /grants", object{"team": "Ops", "role": "viewer", "project": "shop"}},
		{"POST /roles", object{"name": "Reviewer", "permissions": []model.Permission{model.ViewAudit}}},
		{"POST /grants", object{"user": "ann@example.com", "role": "Reviewer", "project": "shop"}},
		{"POST /projects", object{"name": "Web"}},
		{"POST /grants", object{"user": "ann@example.com", "role": "developer", "project": "Web"}},
	} {
		s.Admin.Must(http.StatusCreated, step.route, step.body)
		check(searches[0], "ops", "review", "web")
	}
	// This many matches are not looked up one by one.
	for n := range 5 {
		s.Admin.Must(http.StatusCreated, "POST /users", object{"email": fmt.Sprint(n, "@example.com"), "name": strings.Repeat("a", 120)})
	}
	check(searches...)
}

func TestFiltersFindWhatReadingEveryRowWould(t *testing.T) {
	t.Parallel()
	s, random := startShop(t), rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	s.Admin.Must(http.StatusCreated, "POST /projects", object{"name": "web"})
	for _, project := range []string{"shop", "web"} {
		s.Admin.Must(http.StatusCreated, "POST /projects/"+project+"/environments", object{"name": "prod"})
		s.Admin.Must(http.StatusCreated, "POST /projects/"+project+"/environments/prod/mcp-servers", object{"name": "wiki", "url": "https://wiki.example.com"})
	}
	developer, shopAdmin := s.Member("developer", model.Installation), s.Member("project-admin", model.Place{Project: "shop"})
	for range 40 {
		user := []*servertest.Client{s.Admin, developer}[random.IntN(2)]
		task := user.Launch(pick("shop", "web"), model.LaunchRequest{Agent: model.Claude, Environment: pick("default", "prod")})
		if verb := pick("", "end", "revoke"); verb != "" {
			s.Admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/"+verb, nil)
		}
	}

	for _, viewer := range []*servertest.Client{s.Admin, shopAdmin} {
		tasks, events := listed[model.Task](viewer, "/tasks", nil), listed[model.AuditEvent](viewer, "/audit-events", nil)
		for range 60 {
			project, environment := pick("", "", "shop"), pick("", "", "default", "prod")
			user, status, server := pick("", "", developer.Email), pick("", "", "active", "revoked", "lapsed"), pick("", "wiki")
			action := pick("", "", "task", "task.end", "task.revoke", "task.launch", "server", "environment.create")
			is := func(wanted string, values ...string) bool { return wanted == "" || slices.Contains(values, wanted) }

			query := url.Values{"project": {project}, "environment": {environment}, "user": {user}, "status": {status}, "server": {server}}
			assert.Equal(t, keeping(tasks, func(task model.Task) bool {
				return is(project, task.Project) && is(environment, task.Environment) && is(user, task.User) &&
					is(status, string(task.Status)) && (server == "" || task.Environment == "prod")
			}), listed[model.Task](viewer, "/tasks", query), query)

			query = url.Values{"project": {project}, "environment": {environment}, "actor": {user}, "action": {action}}
			assert.Equal(t, keeping(events, func(event model.AuditEvent) bool {
				noun, _, _ := strings.Cut(event.Action, ".")
				return is(project, event.Project) && is(environment, event.Environment) && is(user, event.Actor) &&
					is(action, noun, event.Action)
			}), listed[model.AuditEvent](viewer, "/audit-events", query), query)
		}
	}
}
