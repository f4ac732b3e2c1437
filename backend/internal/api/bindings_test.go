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

func TestTwoProjectsShareOnePlatformServer(t *testing.T) {
	t.Setenv("PLATFORM_TOKEN", "platform-value")
	t.Setenv("BLOG_TOKEN", "blog-value")
	s, admin := startShop(t)
	u := startUpstream(t)
	var said strings.Builder
	do := func(status int, route string, body any) { said.WriteString(admin.Must(status, route, body).Body) }

	do(http.StatusCreated, "POST /mcp-servers", object{
		"name": "github-enterprise", "url": u.URL, "bearerTokenEnv": "env:PLATFORM_TOKEN", "headers": []object{{"name": "X-Host", "value": "default"}},
	})
	admin.Trust("/mcp-servers/github-enterprise")
	target := object{"scope": "platform", "name": "github-enterprise"}
	do(http.StatusOK, "PUT "+token, object{"value": "shop-value"})
	do(http.StatusOK, "PUT "+shop+"/bindings/github", object{"target": target, "overlay": object{"headers": []object{
		{"name": "authorization", "secret": "token", "prefix": "Bearer "}, {"name": "x-host", "value": "shop"},
	}}})
	do(http.StatusCreated, "POST /projects", object{"name": "blog"})
	do(http.StatusOK, "PUT /projects/blog/bindings/github", object{"target": target, "overlay": object{"bearerTokenEnv": "env:BLOG_TOKEN"}})
	assert.Equal(t, []model.ReasonCode{model.EnvNotAllowed}, codes(items[model.LedgerEntry](admin, "/projects/blog/ledger")[0].Reasons))
	do(http.StatusOK, "PUT /projects/blog", object{"name": "blog", "allowedHostEnv": []string{"BLOG_*"}})

	for project, want := range map[string]string{"shop": "Bearer shop-value at shop", "blog": "Bearer blog-value at default"} {
		sent := func(request *http.Request) string {
			return request.Header.Get("Authorization") + " at " + request.Header.Get("X-Host")
		}
		do(http.StatusOK, "POST /projects/"+project+"/refs/github/test", nil)
		assert.Equal(t, want, sent(u.last.Load()))
		task := admin.Launch(project, model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"github"}}})
		assert.Equal(t, want, sent(u.call(t, s, task, "github")))

		do(http.StatusOK, "GET /projects/"+project+"/ledger", nil)
		do(http.StatusOK, "PUT /projects/"+project+"/bindings/github", object{"target": target})
		assert.Equal(t, want, sent(u.call(t, s, task, "github")), "a later binding changes no task")
		do(http.StatusOK, "GET /tasks/"+task.ID, nil)
		said.WriteString(s.With(task.Token).Must(http.StatusOK, "GET /tasks/self/config", nil).Body)
	}
	assert.NotRegexp(t, `(platform|shop|blog)-value`, said.String())
	assert.Len(t, items[model.Server](admin, "/mcp-servers"), 1)
}

func TestHostReferences(t *testing.T) {
	t.Setenv("ON_SERVER", "server-value")
	t.Setenv("BLANK", " ")
	s, admin := startShop(t)
	for name, spec := range map[string]object{
		"unset": {"url": "https://a.example.com", "bearerTokenEnv": "env:NOT_SET_ANYWHERE"},
		"blank": {"url": "https://a.example.com", "bearerTokenEnv": "env:BLANK"},
		"local": {"transport": "stdio", "command": "tool", "env": []object{{"name": "KEY", "value": "env:ON_SERVER", "prefix": "p"}}},
	} {
		spec["name"] = name
		admin.Must(http.StatusCreated, "POST /mcp-servers", spec)
		admin.Trust("/mcp-servers/" + name)
	}
	admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "defaultAgent": "claude", "additional": []string{"unset", "blank", "local"}})
	assert.Contains(t, entry(t, admin, "unset").Reasons[0].Message, "NOT_SET_ANYWHERE")
	assert.Equal(t, []model.ReasonCode{model.EnvMissing}, codes(entry(t, admin, "blank").Reasons))

	assert.Empty(t, admin.Launch("shop", model.LaunchRequest{HostEnv: []string{}}).Snapshot.Servers)
	assert.Equal(t, model.NotReady, items[model.LedgerEntry](admin, shop+"/ledger?q=local&hostEnv=")[0].Class)
	task := admin.Launch("shop", model.LaunchRequest{HostEnv: []string{"ON_SERVER", "NOT_SET_ANYWHERE"}})
	servers := config(s, task).Servers
	require.Len(t, servers, 1, "the task's variables do not count for the gateway")
	assert.Equal(t, []model.TaskRow{{Name: "KEY", HostEnv: "ON_SERVER", Prefix: "p"}}, servers[0].Env, "the server never hands over its own value")
}

func TestOverlaysOnlyReplaceDeclaredSlots(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	spec := object{"name": "tool", "transport": "stdio", "command": "tool", "env": []object{{"name": "GH_HOST", "value": "a"}, {"name": "PATH", "value": "/bin"}}}
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", spec)
	admin.Trust(shop + "/mcp-servers/tool")
	const binding = shop + "/bindings/scm"
	target := object{"scope": "project", "name": "tool"}

	reply := admin.Must(http.StatusUnprocessableEntity, "PUT "+binding, object{"target": target, "tools": []object{{"name": "a"}}, "overlay": object{
		"env": []object{{"name": "NEW", "value": "x"}, {"name": "PATH", "value": "/tmp"}, {"name": "GH_HOST", "value": "env:LOADOUT_DATABASE_URL"}}, "bearerTokenEnv": "env:A",
	}})
	assert.ElementsMatch(t, []string{"overlay.env[0].name", "overlay.env[1].name", "overlay.env[2].value", "overlay.bearerTokenEnv", "tools"}, badFields(reply))
	assert.Equal(t, []string{"target.name"}, badFields(admin.Must(http.StatusUnprocessableEntity, "PUT "+binding, object{"target": object{"scope": "platform", "name": "tool"}})))

	admin.Must(http.StatusOK, "PUT "+binding, object{"target": target, "overlay": object{"env": []object{{"name": "GH_HOST", "value": "b"}}}})
	row := entry(t, admin, "scm")
	assert.Equal(t, model.Bound, row.Class)
	assert.Equal(t, []string{"GH_HOST"}, row.Server.Overlaid)

	optOut := servertest.As[model.Binding](admin.Must(http.StatusOK, "PUT "+binding, object{"enabled": false}))
	assert.Equal(t, "b", optOut.Overlay.Env[0].Value, "an opt-out keeps its overlay")
	assert.Equal(t, model.Unbound, entry(t, admin, "scm").Class)
	optOut.Enabled = new(true)
	admin.Must(http.StatusOK, "PUT "+binding, optOut)

	delete(spec, "env")
	admin.Must(http.StatusOK, "PUT "+shop+"/mcp-servers/tool", spec)
	row = entry(t, admin, "scm")
	assert.Equal(t, model.Misconfigured, row.Class)
	assert.Equal(t, []model.ReasonCode{model.OverlayInvalid, model.Untrusted}, codes(row.Reasons))
}
