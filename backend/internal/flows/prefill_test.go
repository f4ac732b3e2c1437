package flows_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/flows"
	"loadout/internal/model"
)

func TestPrefillTurnsEveryLiteralIntoAReference(t *testing.T) {
	server := model.ServerSpec{Name: "docs", Enabled: new(false), Definition: model.Definition{
		URL: "https://docs.example.com/mcp", BearerTokenEnv: "env:X_TEAM",
		Headers: []model.Row{
			{Name: "X-Api-Key", Value: "hunter2"},
			{Name: "X_Api.Key", Value: "hunter2"},
			{Name: "X-Team", Value: "core"},
			{Name: "Path", Value: "/"},
			{Name: "2fa", Value: "off"},
			{Name: "Loadout-Id", Value: "7"},
			{Name: "X-User", Value: "env:ME", Prefix: "user "},
		},
	}}
	template, err := flows.Prefill(server)
	require.NoError(t, err)
	assert.Equal(t, []model.Row{
		{Name: "X-Api-Key", Value: "env:X_API_KEY"},
		{Name: "X_Api.Key", Value: "env:X_API_KEY_2"},
		{Name: "X-Team", Value: "env:X_TEAM_2"},
		{Name: "Path", Value: "env:MCP_PATH"},
		{Name: "2fa", Value: "env:MCP_2FA"},
		{Name: "Loadout-Id", Value: "env:MCP_LOADOUT_ID"},
		{Name: "X-User", Value: "env:ME", Prefix: "user "},
	}, template.Headers)
	assert.True(t, template.IsEnabled())
	assert.Empty(t, template.Validate(model.PackageScope))
	assert.Equal(t, "hunter2", server.Headers[0].Value, "the platform server is left as it was")

	template, err = flows.Prefill(model.ServerSpec{Definition: model.Definition{Env: []model.Row{{Name: "log_level", Value: "warn"}, {Name: "EMPTY"}}}})
	require.NoError(t, err)
	assert.Equal(t, []model.Row{{Name: "log_level", Value: "env:log_level"}, {Name: "EMPTY"}}, template.Env)
}

func TestPrefillRefusesACredentialThatCannotBeAReference(t *testing.T) {
	for field, definition := range map[string]model.Definition{
		"url":     {URL: "https://example.com/mcp?api_key=hunter2"},
		"args[1]": {Transport: model.Stdio, Command: "run", Args: []string{"--token", "hunter2"}},
	} {
		_, err := flows.Prefill(model.ServerSpec{Name: "docs", Definition: definition})
		require.ErrorContains(t, err, field+": ")
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
