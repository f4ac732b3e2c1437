package server_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// topicsOf returns the topics that something adds to the revision log, which are the caches that it empties.
func (d tables) topicsOf(write func()) (topics []string) {
	d.t.Helper()
	var before int64
	require.NoError(d.t, d.db.QueryRow("SELECT max(revision) FROM revisions").Scan(&before))
	write()
	for _, entry := range d.column("SELECT topics FROM revisions WHERE revision > $1", before) {
		var some []string
		require.NoError(d.t, json.Unmarshal([]byte(entry), &some))
		topics = append(topics, some...)
	}
	return topics
}

func (d tables) column(query string, args ...any) (values []string) {
	d.t.Helper()
	rows, err := d.db.Query(query, args...)
	require.NoError(d.t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		require.NoError(d.t, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(d.t, rows.Err())
	return values
}

func TestAWriteEmptiesOnlyTheCachesThatItAffects(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	d, admin := tables{t, s.DB()}, s.Admin
	empties := func(client *servertest.Client, route string, body any, want ...string) {
		t.Helper()
		assert.ElementsMatch(t, want, d.topicsOf(func() {
			reply := client.Do(route, body)
			require.Less(t, reply.Status, http.StatusBadRequest, reply.Body)
		}), route)
	}
	a, b := s.Member("", model.Installation).Email, s.Member("", model.Installation).Email
	admin.Must(http.StatusCreated, "POST /projects", object{"name": "other"})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "up", "url": startUpstream(t, "echo")})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "down", "url": s.URL + "/healthz"})

	var (
		browser *servertest.Client
		task    model.Task
	)
	assert.Empty(t, d.topicsOf(func() { browser = s.Login(servertest.AdminEmail, servertest.AdminPassword) }))
	assert.Empty(t, d.topicsOf(func() { task = admin.Launch("shop", asClaude) }))
	empties(browser, "POST /auth/logout", nil, "token/"+access.HashToken(browser.Cookie.Value))
	empties(admin, "POST /tasks/"+task.ID+"/end", nil, "task/"+task.ID)
	empties(admin, "POST "+shopEnv+"/build-secrets", nil)
	empties(admin, "POST "+shopEnv+"/mcp-servers/up/test", nil, "tests/shop")
	empties(admin, "POST "+shopEnv+"/mcp-servers/down/test", nil, "tests/shop", "health/shop")

	empties(admin, "POST /teams", object{"name": "devs", "members": []string{a}}, "user/"+a, "names")
	empties(admin, "POST /grants", object{"team": "devs", "role": "viewer", "project": "other"}, "user/"+a)
	empties(admin, "PUT /teams/devs", object{"name": "devs", "members": []string{a, b}}, "user/"+b, "names")
	empties(admin, "POST /roles", object{"name": "auditor", "permissions": []string{"audit:view"}}, "roles", "names")
	empties(admin, "DELETE /projects/other", nil, "project/other", "tests/other", "health/other", "user/"+a, "user/"+b)

	files := object{"package.yaml": "{schemaVersion: 1, name: kit, version: '1', mcps: [{id: docs, transport: http, url: 'https://docs.example.com'}]}"}
	empties(admin, "POST /packages", object{"files": files}, "package/kit")
	empties(admin, "PUT /projects/shop/packages/kit", object{"version": "1"}, "project/shop")
	const template = "/packages/kit/versions/1/mcp-servers/docs"
	empties(admin, "PUT "+template+"/trust", object{"digest": servertest.Get[model.Server](admin, template).Digest}, "package/kit", "project/shop")
}

func TestAReplicaThatMissedPartOfTheRevisionLogForgetsWhatItKnew(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	d, core := tables{t, s.DB()}, s.Core()
	description := func() string {
		project, err := core.Projects.Project(t.Context(), core.Caller(s.Admin), "shop")
		require.NoError(t, err)
		return project.Description
	}
	require.Empty(t, description())

	s.Admin.Must(http.StatusOK, "PUT /projects/shop", object{"name": "shop", "description": "missed"})
	end(s, s.Admin.Launch("shop", asClaude))
	d.exec("DELETE FROM revisions WHERE revision < (SELECT max(revision) FROM revisions)")
	assert.Equal(t, "missed", description())
}

func TestTheRevisionLogIsTrimmed(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	d := tables{t, s.DB()}
	s.Stop()
	d.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
		INSERT INTO revisions (revision, topics) SELECT i + (SELECT max(revision) FROM revisions), '[]' FROM n`)
	s.Restart()
	d.await(2000, "revisions")
	end(s, s.Admin.Launch("shop", asClaude))
}

func TestTheMigrationFindsTheSameMentionsAsSavingDoes(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	d, admin := tables{t, s.DB()}, s.Admin
	admin.Must(http.StatusCreated, "POST /mcp-servers", object{"name": "GitHub", "url": "https://mcp.example.com"})
	admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "required": []string{"Docs"}, "additional": []string{"docs", "wiki"}})
	admin.Must(http.StatusOK, "PUT /projects/shop/bindings/git", object{"target": object{"scope": "platform", "name": "GITHUB"}})
	admin.Must(http.StatusOK, "PUT /projects/shop/bindings/unwanted", object{"enabled": false})
	admin.Must(http.StatusCreated, "POST /agent-profiles", object{"name": "reviewer", "agent": "claude", "additional": []string{"jira"}})
	admin.Must(http.StatusCreated, "POST /packages", object{"files": object{
		"package.yaml": "{schemaVersion: 1, name: kit, version: '1', flows: [{id: pr, path: pr}], mcps: [{id: needed}]}",
		"pr/flow.yaml": "{schemaVersion: 1, name: pr, mcps: [files], nodes: [{id: read, settings: {mcps: {additional: [search]}}}]}",
	}})
	mentions := func() []string {
		return d.column("SELECT project || '/' || kind || '/' || name || '/' || version || ': ' || mentioned FROM mentions")
	}
	want := []string{
		"shop/environment/default/: docs", "shop/environment/default/: wiki", "shop/binding/git/: github", "/profile/reviewer/: jira",
		"/package/kit/1: needed", "/package/kit/1: files", "/package/kit/1: search",
	}
	assert.ElementsMatch(t, want, mentions())

	s.Stop()
	d.exec("DELETE FROM mentions")
	d.exec("DELETE FROM goose_db_version WHERE version_id = 3")
	s.Restart()
	assert.ElementsMatch(t, want, mentions())

	for _, thing := range []string{"/projects/shop", "/agent-profiles/reviewer", "/packages/kit"} {
		admin.Must(http.StatusNoContent, "DELETE "+thing, nil)
	}
	assert.Empty(t, mentions())
}
