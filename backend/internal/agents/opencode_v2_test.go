package agents

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func TestOpenCode2KeepsEveryRuleAndShutsOutTheSystemsServers(t *testing.T) {
	host := userHost(map[string]string{
		"/etc/opencode/opencode.json":       `{"mcp": {"servers": {"wiki": {"type": "local", "command": ["theirs"]}}}}`,
		"/src/shop/opencode.json":           `{"plugins": ["x"], "permissions": [{"action": "shell", "resource": "*", "effect": "deny"}]}`,
		"/src/shop/.opencode/opencode.json": `{"permissions": [{"action": "edit", "resource": "*", "effect": "ask"}]}`,
	})
	host.Version, host.ApproveTools = "2.2.5", true
	config := &model.TaskConfig{Agent: model.OpenCode, Servers: []model.TaskServer{{Ref: "wiki", Transport: model.HTTP}}}
	setup, err := Render(config, "/run/loadout", host)
	require.NoError(t, err)

	type rule struct{ Action, Resource, Effect string }
	var settings struct {
		Plugins               []string
		Permissions, Policies []rule
	}
	require.NoError(t, json.Unmarshal([]byte(setup.Files[len(setup.Files)-1].Content), &settings))
	assert.Empty(t, settings.Plugins)
	assert.Equal(t, []rule{{"shell", "*", "deny"}, {"edit", "*", "ask"}, {"wiki-2_*", "*", "allow"}}, settings.Permissions)
	assert.Equal(t, []rule{{"mcp.use", "*", "deny"}, {"mcp.use", "wiki-2", "allow"}}, settings.Policies)
}

func TestOpenCode2IsNotLeftWithoutAnSSEServerInSilence(t *testing.T) {
	config := &model.TaskConfig{Agent: model.OpenCode, Servers: []model.TaskServer{{Ref: "old", Transport: model.SSE}}}
	setup, err := Render(config, "/run/loadout", Host{Version: "2.2.5"})
	require.NoError(t, err)
	assert.Equal(t, []string{"old uses the legacy sse transport, which OpenCode 2 does not speak"}, setup.Notes)

	config.Servers[0].Required = true
	_, err = Render(config, "/run/loadout", Host{Version: "2.2.5"})
	assert.ErrorContains(t, err, "old is required")
	_, err = Render(config, "/run/loadout", Host{Version: "1.19.5"})
	assert.NoError(t, err)
}
