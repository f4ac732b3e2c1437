package agents

import (
	"strconv"
	"strings"

	"loadout/internal/model"
)

// claude needs nothing of the user's: one flag makes Claude Code ignore every other server.
func claude(r *rendering) error {
	// Headers are expanded twice. The default of an unset variable gets a '$' through the second pass.
	quoteHeader := r.dollarQuoting("MCP_HEADER_DOLLAR", "${LOADOUT_UNSET:-$}")
	builtIn := []string{"workspace", "computer-use", "claude-in-chrome", "ide"}
	servers := r.assignNames(naming{taken: builtIn, separator: "__"})
	entries, timeout := object{}, model.DefaultStartupTimeout
	for _, server := range servers {
		entries[server.name] = r.entry(server.TaskServer, r.dollarQuoting("MCP_DOLLAR", "$"), quoteHeader)
		timeout = max(timeout, startupTimeout(server.TaskServer))
	}
	file := r.write(r.path("mcp.json"), encode(object{"mcpServers": entries}))

	// Without '=', these flags would swallow the prompt.
	r.Args = append(r.Args, "--strict-mcp-config", "--mcp-config="+file)
	if r.host.ApproveTools && len(servers) > 0 {
		r.Args = append(r.Args, "--allowedTools=mcp__"+strings.Join(names(servers), ",mcp__"))
	}
	if timeout > model.DefaultStartupTimeout && r.host.Env["MCP_TIMEOUT"] == "" {
		r.Env["MCP_TIMEOUT"] = strconv.FormatInt(timeout.Milliseconds(), 10)
	}
	return nil
}
