package importer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
)

// offer says which tools a server gives: "off", or +allowed and -denied ones.
func offer(t *testing.T, server model.ImportedServer) string {
	t.Helper()
	assert.Empty(t, server.Server.Validate(model.ProjectScope))
	if !server.Server.IsEnabled() {
		assert.Contains(t, notesOf(server), "converted enabled")
		return "off"
	}
	var words []string
	for _, tool := range server.Server.Tools {
		words = append(words, "+"+tool.Name)
	}
	for _, pattern := range server.Server.DeniedTools {
		words = append(words, "-"+pattern)
	}
	return strings.Join(words, " ")
}

func TestAnEntrysToolFilterIsCarriedOver(t *testing.T) {
	const remote = `"url": "https://example.com/mcp", `
	for keys, want := range map[string]string{
		remote + `"includeTools": ["search(query)", "read"]`:                                                      "+read +search",
		remote + `"enabled_tools": ["a", "b"], "disabled_tools": ["b"]`:                                           "+a",
		remote + `"enabled_tools": ["a"], "tools": {"b": {"approval_mode": "approve"}}`:                           "+a",
		remote + `"tools": {"b": {"approval_mode": "approve"}}`:                                                   "",
		remote + `"tools": {"include": ["a"]}`:                                                                    "+a",
		remote + `"tools": "a, b"`:                                                                                "+a +b",
		remote + `"disabledTools": ["drop", "delete_*"]`:                                                          "-delete_* -drop",
		remote + `"available_tools": []`:                                                                          "",
		remote + `"allowedTools": ["a", "read_*"]`:                                                                "+a +read_*",
		remote + `"allowedTools": ["read_*"]`:                                                                     "+read_*",
		remote + `"includeTools": ["*_issue"]`:                                                                    "off",
		remote + `"allowedTools": ["read_*", "b"], "excludeTools": ["read_key*", "drop"]`:                         "+b +read_* -read_key*",
		remote + `"allowedTools": ["read_a*"], "excludeTools": ["read_*"]`:                                        "off",
		remote + `"allowedTools": ["read_*", "b"], "enabled_tools": ["read_a", "b", "c"]`:                         "+b +read_a",
		remote + `"enabled_tools": ["a", "read_*"]`:                                                               "+a",
		remote + `"includeTools": ["read_*"]`:                                                                     "off",
		remote + `"excludeTools": ["*_all"]`:                                                                      "off",
		remote + `"excludeTools": {"drop": true}`:                                                                 "off",
		remote + `"blockedTools": ["drop"]`:                                                                       "off",
		remote + `"excludeTools": ["drop"], "headers": {"A": "${workspaceFolder}"}`:                               "off",
		`"command": "run", "sandboxEnabled": true`:                                                                "off",
		`"command": "npx", "args": ["-y", "@acme/db@1.2"], "disabledTools": ["drop"]`:                             "-drop",
		`"command": "uvx", "args": ["db", "--url=https://example.com/a"], "includeTools": ["a"]`:                  "+a",
		`"command": "npx", "args": ["notes", "."], "disabledTools": ["drop"]`:                                     "off",
		`"command": "npx", "args": ["notes", "--root=/srv"], "disabledTools": ["drop"]`:                           "off",
		`"command": "npx", "args": ["notes", "${workspaceFolder}"], "disabledTools": ["drop"]`:                    "off",
		`"command": "npx", "args": ["notes", "${HOME}/notes"], "disabledTools": ["drop"]`:                         "off",
		`"command": "npx", "args": ["db"], "env": {"DB": "postgres://localhost/shop"}, "disabledTools": ["drop"]`: "off",
		`"command": "npx", "args": ["tsx", "src/server.ts"], "disabledTools": ["drop"]`:                           "off",
		`"command": "uvx", "args": ["db", "--path", "app.db"], "disabledTools": ["drop"]`:                         "off",
		`"command": "uvx", "args": ["mcp-server-git"], "disabledTools": ["drop"]`:                                 "off",
		`"command": "run", "sandboxEnabled": false`:                                                               "",
		`"command": "run", "disabledTools": ["drop"]`:                                                             "off",

		`"command": "npx", "args": ["mcp-remote", "https://example.com", "--ignore-tool", "drop*"]`: "-drop*",
	} {
		assert.Equal(t, want, offer(t, parseEntry(t, "{"+keys+"}")), keys)
	}
}

func TestRulesAwayFromTheEntriesAreCarriedOver(t *testing.T) {
	for settings, want := range map[string][2]string{
		`"tools": {"db_drop": false, "bash": false}`:                                {"-drop", ""},
		`"tools": {"db*": false, "db_read": true, "ci_run": false}`:                 {"+read", "off"},
		`"tools": {"db_*": true, "db_drop": false}, "permission": {"db_*": "ask"}`:  {"-drop", ""},
		`"permission": {"db_delete_*": "deny", "bash": {"*": "deny"}}`:              {"-delete_*", ""},
		`"permission": {"*": "deny", "ci_*": "allow"}`:                              {"off", ""},
		`"permission": {"*_drop": {"*": "deny"}}`:                                   {"off", "off"},
		`"permission": "deny"`:                                                      {"off", "off"},
		`"permissions": [{"action": "db_drop", "resource": "*", "effect": "deny"}]`: {"-drop", ""},
		`"permissions": {"deny": ["Bash(rm:*)", "mcp__db__drop", "mcp__ci"]}`:       {"-drop", "off"},
		`"amp.tools.disable": ["builtin:edit_file", "mcp__db__drop"]`:               {"-drop", ""},
		`"tools": {"exclude": ["run_shell_command(rm)", "db__drop"]}`:               {"-drop", ""},
		`"excludeTools": ["drop"]`:                                                  {"-drop", "off"},
		`"tools": ["fs_read", "@db/read", "@ci"]`:                                   {"+read", ""},
		`"tools": ["*"]`:                   {"", ""},
		`"disabledMcpjsonServers": ["db"]`: {"off", ""},

		`"deniedMcpServers": [{"serverName": "db"}]`:                                                              {"off", ""},
		`"amp.mcpPermissions": [{"matches": {"command": "run"}, "action": "reject"}]`:                             {"off", "off"},
		`"amp.permissions": [{"tool": "mcp__db__drop", "action": "reject"}, {"tool": "*", "action": "allow"}]`:    {"-drop", ""},
		`"amp.permissions": [{"tool": "mcp__db__read", "action": "ask"}, {"tool": "*", "action": "reject"}]`:      {"+read", "off"},
		`"agent": {"build": {"tools": {"db_drop": false}}, "plan": {"tools": {"ci*": false}}}`:                    {"-drop", ""},
		`"default_agent": "own", "agent": {"own": {"permission": {"ci_*": "deny"}}}`:                              {"", "off"},
		`"agent": {"profiles": {"write": {"context_servers": {"db": {"tools": {"drop": false, "read": true}}}}}}`: {"-drop", ""},
		`"agent": {"default_profile": "p", "profiles": {"p": {"enable_all_context_servers": false}}}`:             {"off", "off"},
	} {
		servers := parse(t, "", `{"mcp": {"db": {"url": "https://example.com"}, "ci": {"command": ["run"]}}, `+settings+`}`)
		assert.Equal(t, want, [2]string{offer(t, servers[0]), offer(t, servers[1])}, settings)
	}
}

func TestNoServerIsPassedOverAndNoneThatWasParkedIsEnabled(t *testing.T) {
	const a, b = `"a": {"command": "run", "args": ["x"]}`, `"b": {"url": "https://example.com/mcp"}`
	for content, want := range map[string]string{
		`{"amp.mcpServers": {` + a + `}}`:                                                                         "a",
		`{"settings": {"mcp": {"servers": {` + a + `}}}}`:                                                         "a",
		`{"my-editor": {"connections": {` + a + `, ` + b + `}}}`:                                                  "a b",
		`{"mcp": {` + a + `, "servers": {` + b + `}}}`:                                                            "a b",
		`{"mcpServers": {` + a + `, "mcpServers": {` + b + `}}}`:                                                  "a b",
		`{"mcpServers": {` + a + `}, ` + b + `}`:                                                                  "a (b)",
		`{"mcpServers": {` + a + `}, "later": {` + b + `}}`:                                                       "a (b)",
		`{"_disabled_mcpServers": {` + a + `}}`:                                                                   "(a)",
		`{"mcpServers": {` + a + `, ` + a + `}}`:                                                                  "(a) a-2",
		`{"backup": {"mcpServers": {` + a + `}}}`:                                                                 "(a)",
		`{"example": {"command": "run"}, "terminal": {"command": "run"}}`:                                         "example terminal",
		`{"lsp": {` + a + `}, "agent_servers": {` + a + `}, "speech": {"tts": {"url": "https://example.com"}}}`:   "",
		`{"experimental": {"modelContextProtocolServers": [{"transport": {"type": "stdio", "command": "run"}}]}}`: "server",

		"interface:\n  mcpServers: {use: true}\nmcpServers:\n  a: {command: run}":                                                  "a",
		"x: &off {enabled: false}\nextensions:\n  a: {<<: *off, cmd: run}\n---\nc: {cmd: run}":                                     "(a) c",
		"---\nmcpServers:\n  - a: {command: run}\n---\nYou review code.":                                                           "a",
		"# Demo\n```sh\nrun --url=x\n```\n1. Add:\n   ```jsonc\n   {" + a + "}\n   ```\n~~~toml\n[mcp_servers.c]\ncommand = 'run'": "a c",
		"prompt = '''\n```json\n{" + a + "}\n```\n'''":                                                                             "",
	} {
		var found []string
		for _, server := range parse(t, "", content) {
			assert.Empty(t, server.Server.Validate(model.ProjectScope), content)
			if name := server.Server.Name; server.Server.IsEnabled() {
				found = append(found, name)
			} else {
				found = append(found, "("+name+")")
			}
		}
		assert.Equal(t, want, strings.Join(found, " "), content)
	}
}
