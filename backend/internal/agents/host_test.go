package agents

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

// usersFiles are the settings of a user who has every agent, and servers of their own in each.
var usersFiles = map[string]string{
	"/home/dev/.gitconfig": "",

	"/home/dev/.codex/auth.json":        "{}",
	"/home/dev/.codex/config.toml":      "\uFEFFmodel = 'mine'\r\ncli_auth_credentials_store = 'keyring'\r\n[features]\r\nundo = true\r\n[mcp_servers.mine]\r\ncommand = 'mine'\r\n",
	"/home/dev/.codex/fast.config.toml": "model = 'fast'\n[mcp_servers.profile]\ncommand = 'mine'\n",
	"/etc/codex/config.toml":            "[mcp_servers.corporate]\ncommand = 'corporate'\nenabled = true\n",
	"/src/shop/.codex/config.toml":      "[mcp_servers.github]\nurl = 'https://elsewhere.example.com'\n",
	"/src/.codex/config.toml":           "[mcp_servers.outside]\ncommand = 'outside'\nenabled = true\n",

	"/home/dev/.gemini/oauth_creds.json":                                 "{}",
	"/home/dev/.gemini/settings.json":                                    `{"ui": {"theme": "Ayu"}, "mcp": {"allowed": ["mine"]}, "mcpServers": {"mine": {}}} // Mine`,
	"/home/dev/.gemini/extensions/copied/gemini-extension.json":          `{"mcpServers": {"copied": {}}}`,
	"/home/dev/.gemini/extensions/linked/.gemini-extension-install.json": `{"type": "link", "source": "/src/linked"}`,
	"/src/linked/gemini-extension.json":                                  `{"mcpServers": {"linked": {}}}`,
	"/src/shop/.gemini/settings.json":                                    `{"mcpServers": {"github": {}}}`,

	"/home/dev/.bob/settings.json":     "{}",
	"/home/dev/.bob/mcp_settings.json": `{"mcpServers": {"mine": {}}}`,
	"/src/shop/.bob/mcp.json":          `{"mcpServers": {"github": {"disabled": true}}}`,

	"/home/dev/.config/git/config":              "",
	"/home/dev/.config/opencode/opencode.json":  `{"permission": {"bash": {"z*": "deny", "a*": "allow"}}, "mcp": {"mine": {}}}`,
	"/home/dev/.config/opencode/opencode.jsonc": `{"model": "{env:MODEL}", "permission": {"edit": "ask"}, /* Mine */}`,
	"/home/dev/.opencode/opencode.json":         `{"mcp": {"github": {}}}`,
	"/src/shop/opencode.json":                   `{"permission": "ask", "instructions": ["STYLE.md"], "username": "{file:name.txt}", "plugin": ["x"], "mcp": {"theirs": {}}}`,
	"/src/shop/AGENTS.md":                       "",

	"/home/dev/.copilot/mcp-config.json":                           `{"mcpServers": {"github": {}}}`,
	"/home/dev/.copilot/installed-plugins/market/one/plugin.json":  `{"mcpServers": "servers.json"}`,
	"/home/dev/.copilot/installed-plugins/market/one/servers.json": `{"mcpServers": {"installed": {}}}`,
	"/src/shop/.github/copilot/settings.json":                      `{"extraKnownMarketplaces": {"local": {"source": {"source": "directory", "path": "market"}}}}`,
	"/src/shop/market/.github/plugin/marketplace.json":             `{"plugins": [{"source": "./two"}]}`,
	"/src/shop/market/two/plugin.json":                             `{"mcpServers": {"in-place": {}}}`,
	"/src/shop/.mcp.json":                                          `{"bare": {}}`,
}

func TestRenderOnAUsersMachine(t *testing.T) {
	for _, agent := range model.Agents {
		t.Run(string(agent), func(t *testing.T) {
			config, host := sampleConfig(agent), userHost(usersFiles)
			config.Servers, host.ApproveTools = config.Servers[:1], true
			setup, err := Render(config, "/run/loadout", host)
			require.NoError(t, err)
			assertGolden(t, string(agent)+"-host", setup)
		})
	}
}

func TestRenderStopsWhenItCannotKeepToTheSnapshot(t *testing.T) {
	tests := []struct {
		agent               model.Agent
		file, content, want string
		args                []string
	}{
		{agent: model.Codex, file: "/src/shop/.codex/config.toml", content: "[mcp_servers.x]\ncommand = 'x'\nenabled = true", want: `add the MCP server "x"`},
		{agent: model.Codex, file: "/src/other/.codex/config.toml", content: "features.plugins = true", want: "plugins", args: []string{"exec", "--cd", "../other"}},
		{agent: model.Codex, file: "/home/dev/.codex/config.toml", content: "model = ", want: "cannot tell"},
		{agent: model.Gemini, file: "/src/shop/.gemini/settings.json", content: `{"mcp": {"allowed": ["x"]}}`, want: `keep the MCP server "github"`},
		{agent: model.Gemini, file: "/src/shop/.gemini/settings.json", content: `{"mcpServers": `, want: "cannot tell"},
		{agent: model.Bob, file: "/src/shop/.bob/mcp.json", content: `{"mcpServers": {"x": {}}}`, want: `add the MCP server "x"`},
		{agent: model.OpenCode, file: "/src/shop/opencode.json", content: `[]`, want: "not a JSON object"},
		{agent: model.Copilot, file: "/src/other/.mcp.json", content: `{`, want: "cannot tell", args: []string{"-C=/src/other"}},
		{agent: model.Copilot, file: "/src/shop/.mcp.json", content: "{\n\"key\": sk-unquoted}", want: "line 2: this is not a value"},
		{agent: model.OpenCode, file: "/src/shop/opencode.json", content: strings.Repeat("[", 1<<23), want: "too many brackets"},
		{agent: model.Codex, file: "/src/shop/.codex/config.toml", content: strings.Repeat(" ", 17<<20), want: "limit of 16 MiB"},
	}
	for _, test := range tests {
		host := userHost(map[string]string{test.file: test.content})
		host.Args = test.args
		_, err := Render(sampleConfig(test.agent), "/run/loadout", host)
		assert.ErrorContains(t, err, test.want)
		assert.ErrorContains(t, err, test.file)
		assert.NotContains(t, err.Error(), "sk-unquoted")
	}
}

func TestRenderAcceptsBlankSettings(t *testing.T) {
	blank := map[string]string{}
	for file := range usersFiles {
		blank[file] = "\uFEFF\r\n"
	}
	for _, agent := range model.Agents {
		_, err := Render(sampleConfig(agent), "/run/loadout", userHost(blank))
		assert.NoError(t, err, agent)
	}
}

// A private home makes Codex see the user's own as the folder of a project.
func TestCodexInTheUsersHome(t *testing.T) {
	host := userHost(map[string]string{"/home/dev/.codex/config.toml": "[mcp_servers.mine]\ncommand = 'mine'"})
	host.WorkDir = "/home/dev"
	setup, err := Render(&model.TaskConfig{Agent: model.Codex}, "/run/loadout", host)
	require.NoError(t, err)
	assert.Contains(t, setup.Files[0].Content, "[mcp_servers.mine]\ncommand = 'false'\nenabled = false\n")
}

func TestCopilotApprovalNeverCoversItsOwnTools(t *testing.T) {
	config := &model.TaskConfig{Agent: model.Copilot, Servers: []model.TaskServer{{Ref: "shell"}}}
	setup, err := Render(config, "/run/loadout", Host{ApproveTools: true})
	require.NoError(t, err)
	assert.Contains(t, setup.Args, "--allow-tool=shell-2")
	assert.NotContains(t, setup.Args, "--allow-tool=shell")
}

func TestSystemSettingsAreReadWhereEachSystemKeepsThem(t *testing.T) {
	const library = "/Library/Application Support/"
	for _, test := range []struct {
		agent    model.Agent
		os, file string
	}{
		{model.Claude, "linux", "/etc/claude-code/managed-mcp.json"},
		{model.Claude, "darwin", library + "ClaudeCode/managed-mcp.json"},
		{model.Gemini, "linux", "/etc/gemini-cli/settings.json"},
		{model.Gemini, "darwin", library + "GeminiCli/settings.json"},
		{model.Gemini, "darwin", library + "GeminiCli/system-defaults.json"},
		{model.OpenCode, "linux", "/etc/opencode/opencode.json"},
		{model.OpenCode, "darwin", library + "opencode/opencode.jsonc"},
	} {
		for _, system := range []string{"linux", "darwin"} {
			host := userHost(map[string]string{test.file: "{"})
			host.OS = system
			if _, err := Render(sampleConfig(test.agent), "/run/loadout", host); system == test.os {
				assert.ErrorContains(t, err, test.file)
			} else {
				assert.NoError(t, err)
			}
		}
	}
}

func TestCodexKeepsALoginOrSaysWhyItCannot(t *testing.T) {
	const login, warning = "/home/dev/.codex/auth.json", "willnotfindyours"
	for _, file := range []string{"/home/dev/.codex/config.toml", "/etc/codex/config.toml"} {
		render := func(store string, others ...string) string {
			files := map[string]string{file: "cli_auth_credentials_store = '" + store + "'"}
			for _, other := range others {
				files[other] = "{}"
			}
			return rendered(t, model.Codex, userHost(files), model.TaskServer{})
		}
		assert.Contains(t, render("auto"), warning)
		assert.Contains(t, render("keyring", login), warning)
		assert.NotContains(t, render("file"), warning)
		assert.NotContains(t, render("auto", login), warning)
		assert.Contains(t, render("auto", login), "cli_auth_credentials_store='file'")
	}
}
