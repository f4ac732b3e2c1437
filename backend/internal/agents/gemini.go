package agents

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// gemini gives Gemini CLI a private home with the servers replaced, and an allow-list that keeps out those of
// workspaces and extensions.
func gemini(r *rendering) error {
	from, home := r.host.folder("GEMINI_CLI_HOME", ""), r.path("gemini")
	userDir, dir := within(from, ".gemini"), path.Join(home, ".gemini")
	settings, err := r.host.settings(within(userDir, "settings.json"))
	if err != nil {
		return err
	}
	// A server in one of these files would replace ours of the same name, and so pass the allow-list.
	foreign, err := r.host.serverNames("mcpServers", within(r.host.WorkDir, ".gemini/settings.json"),
		cmp.Or(r.host.Env["GEMINI_CLI_SYSTEM_SETTINGS_PATH"], "/etc/gemini-cli/settings.json"))
	if err != nil {
		return err
	}

	quoteHeader := r.byVariable(strings.NewReplacer("$", `\$`).Replace) // Headers are expanded twice.
	// The setting mcp.serverCommand makes a server called "mcp".
	servers := r.name(naming{taken: append(foreign, "mcp"), separator: "_", hiddenPrefix: "mcp_", short: true})
	entries := object{}
	for _, server := range servers {
		entry := r.entry(server.TaskServer, r.byVariable(verbatim), quoteHeader)
		if r.host.ApproveTools {
			entry["trust"] = true
		}
		entries[server.name] = entry
	}
	allowed := names(servers)
	if len(allowed) == 0 {
		// An empty list would allow everything, so it holds a name that no server has.
		allowed = []string{naming{}.substitute("no-server", func(name string) bool { return !slices.Contains(foreign, name) })}
	}
	settings["mcpServers"], settings["mcp"] = entries, object{"allowed": allowed}
	r.write(path.Join(dir, "settings.json"), encode(settings))

	r.mirror(from, home, ".gemini")
	r.mirror(userDir, dir, "settings.json", "mcp-server-enablement.json", "tmp")
	r.keep(userDir, dir, "tmp")
	r.Env["GEMINI_CLI_HOME"] = home
	r.Args = append(r.Args, "--allowed-mcp-server-names="+strings.Join(allowed, ","))
	return nil
}
