package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestALaunchsLimitsAreCheckedAndFrozen(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "GitHub", "url": "https://github.example.com/mcp"})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "near", "url": "https://near.example.com/mcp", "delivery": "direct"})
	launch := func(status int, limits object) *servertest.Reply {
		return admin.Must(status, "POST "+shop+"/launch", object{"agent": "claude", "additional": []string{"absent"}, "limits": limits})
	}
	repo := func(values ...any) object {
		return object{"tools": []object{{"name": "*", "arguments": object{"repo": values}}}}
	}
	for field, limits := range map[string]object{
		"limits.gihub":                             {"gihub": repo("shop")},
		"limits.near.tools":                        {"near": repo("shop")},
		"limits.near.deniedTools":                  {"near": object{"deniedTools": []string{"a"}}},
		"limits.github":                            {"github": object{"tools": []any{}}},
		"limits.gitHub":                            {"GITHUB": repo("shop"), "gitHub": repo("blog")},
		"limits.github.tools[0].arguments.repo":    {"github": repo()},
		"limits.github.tools[0].arguments.repo[0]": {"github": repo(1.5)},
		"limits.github.tools[0].arguments.repo[1]": {"github": repo("shop", []string{"blog"})},
	} {
		assert.Equal(t, []string{field}, badFields(launch(http.StatusUnprocessableEntity, limits)))
	}

	task := servertest.As[model.Task](launch(http.StatusCreated, object{"github": repo("shop", 7, true), "absent": repo("shop")}))
	stored := servertest.Get[model.Task](admin, "/tasks/"+task.ID)
	assert.Equal(t, []any{"shop", 7.0, true}, stored.Snapshot.Server("github").Limits.Tools[0].Arguments["repo"])
	assert.Empty(t, servertest.Get[model.TaskChanges](admin, "/tasks/"+task.ID+"/changes").Items)
	assert.Nil(t, admin.Launch("shop", model.LaunchRequest{Agent: model.Claude}).Snapshot.Server("github").Limits)
}

func TestABindingsRulesJoinItsServers(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{
		"name": "github", "url": "https://github.example.com/mcp", "tools": []object{{"name": "get_*"}}, "deniedTools": []string{"get_key"},
	})
	const binding = "PUT " + shop + "/bindings/github"
	target := object{"scope": "project", "name": "github"}
	refused := admin.Must(http.StatusUnprocessableEntity, binding, object{"target": target, "tools": []object{{"name": "set_*"}}})
	assert.Equal(t, []string{"tools"}, badFields(refused))
	admin.Must(http.StatusOK, binding, object{"target": target, "tools": []object{{"name": "get_is*"}}, "deniedTools": []string{"get_issues"}})
	optedOut := servertest.As[model.Binding](admin.Must(http.StatusOK, binding, object{"enabled": false}))
	require.Equal(t, []string{"get_issues"}, optedOut.DeniedTools)
	optedOut.Enabled = nil
	admin.Must(http.StatusOK, binding, optedOut.BindingSpec)

	task := admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"github"}}})
	trial := model.RulesTrial{Layers: task.Snapshot.Server("github").RuleLayers()}
	for _, name := range []string{"get_issue", "get_issues", "get_key", "get_me", "set_issue"} {
		trial.Tools = append(trial.Tools, model.TriedTool{Name: name})
	}
	verdicts := servertest.As[model.Page[model.ToolVerdict]](admin.Must(http.StatusOK, "POST /tool-rules/preview", trial)).Items
	require.Len(t, verdicts, len(trial.Tools))
	for _, verdict := range verdicts {
		assert.Equal(t, verdict.Name == "get_issue", verdict.Allowed, verdict)
	}
}

func TestNoPinHoldsForAToolThatATestCouldNotDigest(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	pin := model.PinOf([]byte("reviewed"))
	trial := object{
		"layers": []object{{"tools": []object{{"name": "read", "digest": pin}, {"name": "unpinned"}}}},
		"tools": []object{
			{"name": "read", "digest": pin}, {"name": "read"}, {"name": "read", "digest": ""}, {"name": "unpinned", "digest": ""},
		},
	}
	var allowed []bool
	for _, verdict := range servertest.As[model.Page[model.ToolVerdict]](admin.Must(http.StatusOK, "POST /tool-rules/preview", trial)).Items {
		allowed = append(allowed, verdict.Allowed)
	}
	assert.Equal(t, []bool{true, true, false, true}, allowed)
}

func TestAnImportedCommandKeepsItsDenyListAndItsSecret(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	const file = `{"mcpServers": {"db": {"command": "npx", "args": ["-y", "example-db@1.2.3"],
		"env": {"API_KEY": "Zq81xT4nVb7LwP2c"}, "excludeTools": ["drop_*"]}}}`
	admin.Must(http.StatusOK, "POST /imports", object{"project": "shop", "content": file})
	admin.Trust(shop + "/mcp-servers/db")
	task := admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"db"}}})
	assert.Equal(t, []string{"drop_*"}, task.Snapshot.Server("db").DeniedTools)
	assert.Len(t, task.Snapshot.Server("db").Secrets, 1)
	assert.Equal(t, model.HTTP, config(s, task).Servers[0].Transport)
}
