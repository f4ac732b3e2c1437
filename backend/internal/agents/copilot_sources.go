package agents

import "path"

// copilotServers lists the servers of the user, the repository and the plugins of both.
func copilotServers(host Host) ([]string, error) {
	home := host.folder("COPILOT_HOME", ".copilot")
	repository := host.repository(host.workDir("-C"))
	files := []string{within(home, "mcp-config.json")}
	plugins := copilotPlugins(host, home, repository)
	for _, dir := range append(repository, plugins...) {
		files = append(files, path.Join(dir, ".mcp.json"), path.Join(dir, ".github/mcp.json"))
	}
	var found []string
	for _, dir := range plugins {
		files = append(files, path.Join(dir, "mcp.json"))
		for _, manifest := range copilotManifests(host, dir, "plugin.json") {
			if file, ok := manifest["mcpServers"].(string); ok {
				files = append(files, resolve(dir, file))
			}
			found = append(found, keys(table(manifest["mcpServers"]))...)
		}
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

// copilotPlugins lists the folders of installed plugins, and of those that a local marketplace serves in place.
func copilotPlugins(host Host, home string, repository []string) []string {
	var dirs []string
	installed := within(home, "installed-plugins")
	for _, marketplace := range host.list(installed) {
		for _, plugin := range host.list(path.Join(installed, marketplace)) {
			dirs = append(dirs, path.Join(installed, marketplace, plugin))
		}
	}
	dirs = append(dirs, copilotLocalPlugins(host, within(home, "settings.json"), home)...)
	for _, dir := range repository {
		for _, file := range []string{".github/copilot/settings.json", ".github/copilot/settings.local.json", ".claude/settings.json", ".claude/settings.local.json"} {
			dirs = append(dirs, copilotLocalPlugins(host, path.Join(dir, file), dir)...)
		}
	}
	return dirs
}

func copilotLocalPlugins(host Host, settingsFile, base string) []string {
	var dirs []string
	settings, _ := host.settings(settingsFile) // A file that cannot be read enables nothing.
	for _, marketplace := range table(settings["extraKnownMarketplaces"]) {
		root, ok := table(table(marketplace)["source"])["path"].(string)
		if !ok {
			continue
		}
		for _, manifest := range copilotManifests(host, resolve(base, root), "marketplace.json") {
			plugins, _ := manifest["plugins"].([]any)
			for _, plugin := range plugins {
				if source, ok := table(plugin)["source"].(string); ok {
					dirs = append(dirs, resolve(resolve(base, root), source))
				}
			}
		}
	}
	return dirs
}

// copilotManifests reads a manifest in each of the places where one may be.
func copilotManifests(host Host, dir, name string) []object {
	var manifests []object
	for _, folder := range []string{".", ".plugin", ".github/plugin", ".claude-plugin"} {
		manifest, _ := host.settings(path.Join(dir, folder, name)) // Copilot cannot load a broken one either.
		manifests = append(manifests, manifest)
	}
	return manifests
}
