package agents

import (
	"path"

	"loadout/internal/model"
)

// copilot leaves Copilot CLI its own home, and turns off by name every server that it would find.
func copilot(r *rendering) error {
	foreign, err := copilotServers(r.host)
	if err != nil {
		return err
	}
	quote := r.dollar("MCP_DOLLAR", "$")
	taken := append([]string{"github-mcp-server", "githubiq"}, foreign...)
	if r.host.ApproveTools {
		taken = append(taken, "shell", "read", "write", "url", "memory") // --allow-tool=shell approves every command.
	}
	servers := r.name(naming{taken: taken, short: true})
	entries := object{}
	for _, server := range servers {
		entry := r.entry(server.TaskServer, quote, quote)
		entry["tools"] = []string{"*"}
		entries[server.name] = entry
	}
	file := r.write(r.path("mcp.json"), encode(object{"mcpServers": entries}))

	r.Args = append(r.Args, "--disable-builtin-mcps", "--additional-mcp-config=@"+file)
	for _, name := range model.SortedSet(foreign) {
		r.Args = append(r.Args, "--disable-mcp-server="+name)
	}
	if r.host.ApproveTools {
		for _, server := range servers {
			r.Args = append(r.Args, "--allow-tool="+server.name)
		}
	}
	return nil
}

// copilotServers lists the servers of the user, their plugins and the repository.
func copilotServers(host Host) ([]string, error) {
	home := host.folder("COPILOT_HOME", ".copilot")
	files, manifests := []string{within(home, "mcp-config.json")}, []string{}
	dirs := host.repository(host.workDir("-C"))
	plugins := within(home, "installed-plugins")
	for _, marketplace := range host.list(plugins) {
		for _, plugin := range host.list(path.Join(plugins, marketplace)) {
			dir := path.Join(plugins, marketplace, plugin)
			dirs, files = append(dirs, dir), append(files, path.Join(dir, "mcp.json"))
			for _, folder := range []string{".", ".plugin", ".github/plugin", ".claude-plugin"} {
				manifests = append(manifests, path.Join(dir, folder, "plugin.json"))
			}
		}
	}
	for _, dir := range dirs {
		files = append(files, path.Join(dir, ".mcp.json"), path.Join(dir, ".github/mcp.json"))
	}

	found, err := host.serverNames("mcpServers", manifests...)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		servers, err := host.settings(file)
		if err != nil {
			return nil, err
		}
		if wrapped, ok := servers["mcpServers"]; ok { // Otherwise the file is a bare map of servers.
			servers = table(wrapped)
		}
		found = append(found, keys(servers)...)
	}
	return found, nil
}
