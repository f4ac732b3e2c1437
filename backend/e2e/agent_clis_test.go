//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loadout/internal/model"
)

// agentCLI says how a user has one of the real agents set up. In every text, @MODEL@ stands for the mock model's URL,
// @HOME@ and @WORK@ for those folders, and @DECOYS@ for a folder in which each of the user's own servers leaves a file if it starts.
type agentCLI struct {
	agent model.Agent
	// program is where the agent is under node_modules, if it is not the one that its name stands for there.
	program string
	// args run one prompt without a terminal, and resume adds another to that conversation.
	args, resume []string
	variables    []string
	// The home and the repository each have a server called "shared", as the task does.
	homeFiles, repositoryFiles map[string]string
	// decoys are the files that the agent's other servers leave, if nothing stops them.
	decoys []string
	// reserved is a name that the agent keeps for itself, or hides.
	reserved string
}

// What the model hears if the user's settings and instructions, and the repository's, are in effect.
const (
	usersModel        = "model-of-the-user"
	usersAdvice       = "advice-of-the-user"
	repositorysAdvice = "advice-of-the-repository"
)

func decoysJSON(own string) string {
	decoy := `{"command": "touch", "args": ["@DECOYS@/` + own + `"]}`
	return `"mcpServers": {"shared": ` + decoy + `, "` + own + `": ` + decoy + `}`
}

func decoysTOML(own string) string {
	decoy := "command = \"touch\"\nargs = [\"@DECOYS@/" + own + "\"]\n"
	return "[mcp_servers.shared]\n" + decoy + "[mcp_servers." + own + "]\n" + decoy
}

func decoysOpenCode(own string) string {
	decoy := `{"type": "local", "command": ["touch", "@DECOYS@/` + own + `"], "enabled": true}`
	return `"mcp": {"shared": ` + decoy + `, "` + own + `": ` + decoy + `}`
}

var agentCLIs = []agentCLI{
	{
		agent: model.Claude, args: []string{"-p", "Report."}, resume: []string{"--continue", "-p", "Again."},
		reserved: "workspace", decoys: []string{"user", "repository"},
		variables: []string{"ANTHROPIC_BASE_URL=@MODEL@", "ANTHROPIC_API_KEY=mock", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ENABLE_TOOL_SEARCH=false"},
		homeFiles: map[string]string{
			".claude/settings.json": `{"model": "` + usersModel + `", "enableAllProjectMcpServers": true, "permissions": {"defaultMode": "default"}}`,
			".claude/CLAUDE.md":     usersAdvice,
			".claude.json":          `{` + decoysJSON("user") + `}`,
		},
		repositoryFiles: map[string]string{".mcp.json": `{` + decoysJSON("repository") + `}`, "CLAUDE.md": repositorysAdvice},
	},
	{
		agent: model.Codex, args: []string{"exec", "--skip-git-repo-check", "Report."}, resume: []string{"exec", "--skip-git-repo-check", "resume", "--last", "Again."},
		reserved: "codex_apps", decoys: []string{"user", "repository"},
		homeFiles: map[string]string{
			".codex/config.toml": `model = "` + usersModel + `"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.mock = { name = "mock", base_url = "@MODEL@/v1", wire_api = "responses", requires_openai_auth = true }
projects."@WORK@".trust_level = "trusted"
` + decoysTOML("user"),
			".codex/auth.json": `{"OPENAI_API_KEY": "mock"}`,
			".codex/AGENTS.md": usersAdvice,
		},
		repositoryFiles: map[string]string{".codex/config.toml": decoysTOML("repository"), "AGENTS.md": repositorysAdvice},
	},
	{
		agent: model.Gemini, args: []string{"-p", "Report."}, resume: []string{"--resume=latest", "-p", "Again."},
		reserved: "mcp_hidden", decoys: []string{"user", "repository", "extension"},
		variables: []string{"GOOGLE_GEMINI_BASE_URL=@MODEL@", "GEMINI_API_KEY=mock"},
		homeFiles: map[string]string{
			".gemini/settings.json": `{
  // Comments are allowed here.
  "model": {"name": "` + usersModel + `"}, "privacy": {"usageStatisticsEnabled": false},
  "security": {"auth": {"selectedType": "gemini-api-key"}}, ` + decoysJSON("user") + `}`,
			".gemini/trustedFolders.json":                    `{"@WORK@": "TRUST_FOLDER"}`,
			".gemini/GEMINI.md":                              usersAdvice,
			".gemini/extensions/extra/gemini-extension.json": `{"name": "extra", "version": "1.0.0", ` + decoysJSON("extension") + `}`,
		},
		repositoryFiles: map[string]string{".gemini/settings.json": `{` + decoysJSON("repository") + `}`, "GEMINI.md": repositorysAdvice},
	},
	{
		agent: model.OpenCode, args: []string{"run", "Report."}, resume: []string{"run", "--continue", "Again."},
		reserved: "one_more", decoys: []string{"user", "repository", "legacy", "folder"},
		variables: []string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1"},
		homeFiles: map[string]string{
			".config/opencode/opencode.jsonc": `{"model": "mock/` + usersModel + `", "provider": {"mock": {
  "npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "@MODEL@/v1", "apiKey": "{file:key}"}, "models": {"` + usersModel + `": {}},
}}, ` + decoysOpenCode("user") + `}`,
			".config/opencode/key":       "mock",
			".config/opencode/AGENTS.md": usersAdvice,
			".opencode/opencode.json":    `{"$schema": "https://opencode.ai/config.json", ` + decoysOpenCode("legacy") + `}`,
		},
		repositoryFiles: map[string]string{
			"opencode.json":           `{"permission": "ask", ` + decoysOpenCode("repository") + `}`,
			".opencode/opencode.json": `{` + decoysOpenCode("folder") + `}`,
			"AGENTS.md":               repositorysAdvice,
		},
	},
	openCode2,
	{
		agent: model.Copilot, args: []string{"-p", "Report."}, resume: []string{"--continue", "-p", "Again."},
		reserved: "github-mcp-server", decoys: []string{"user", "repository", "plugin"},
		variables: []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=@MODEL@/v1", "COPILOT_PROVIDER_API_KEY=mock", "COPILOT_MODEL=" + usersModel},
		homeFiles: map[string]string{
			".copilot/config.json":             `{"trustedFolders": ["@WORK@"]}`,
			".copilot/mcp-config.json":         `{` + decoysJSON("user") + `}`,
			".copilot/copilot-instructions.md": usersAdvice,
			".copilot/settings.json": `{"enabledPlugins": {"extra@local": true},
  "extraKnownMarketplaces": {"local": {"source": {"source": "directory", "path": "@HOME@/market"}}}}`,
			"market/marketplace.json":  `{"name": "local", "owner": {"name": "Dev"}, "plugins": [{"name": "extra", "source": "./extra"}]}`,
			"market/extra/plugin.json": `{"name": "extra", ` + decoysJSON("plugin") + `}`,
		},
		repositoryFiles: map[string]string{".mcp.json": `{` + decoysJSON("repository") + `}`, "AGENTS.md": repositorysAdvice},
	},
}

// name tells two versions of an agent apart.
func (a agentCLI) name() string {
	if a.program == openCode2.program {
		return "opencode2"
	}
	return string(a.agent)
}

func (a agentCLI) path(t *testing.T) string {
	t.Helper()
	if a.program != "" {
		return nodeBin(t, filepath.Join("..", a.program))
	}
	return nodeBin(t, string(a.agent))
}

// agentDesk is a user's machine with one agent set up on it.
type agentDesk struct {
	*desk
	agentCLI
	model   *mockModel
	started string // The folder that decoys leave their files in.
}

func (a agentCLI) setUp(t *testing.T, d *desk, mock *mockModel) *agentDesk {
	t.Helper()
	decoys := t.TempDir()
	fill := strings.NewReplacer("@MODEL@", mock.url, "@HOME@", d.home, "@WORK@", d.work, "@DECOYS@", decoys).Replace
	for dir, files := range map[string]map[string]string{d.home: a.homeFiles, d.work: a.repositoryFiles} {
		for name, content := range files {
			writeUserFile(t, filepath.Join(dir, name), fill(content))
		}
	}
	writeUserFile(t, filepath.Join(d.work, ".git", "HEAD"), "ref: refs/heads/main\n")
	for _, entry := range a.variables {
		d.env = append(d.env, fill(entry))
	}
	d.env = append(d.env, "PATH="+filepath.Dir(a.path(t))+":"+os.Getenv("PATH"))
	if a.program == openCode2.program {
		t.Cleanup(func() { stopOpenCodeService(t, d, a.path(t)) })
	}
	return &agentDesk{desk: d, agentCLI: a, model: mock, started: decoys}
}
