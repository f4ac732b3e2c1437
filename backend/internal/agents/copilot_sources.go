package agents

import "path"

// copilotServers lists the servers of the user, the repository and the plugins of both.
func copilotServers(host Host) ([]string, error) {
	home := host.dirFromEnv("COPILOT_HOME", ".copilot")
	repository := host.dirsFromRoot(host.workDir("-C"))
	files := []string{joinIfSet(home, "mcp-config.json")}
	plugins := copilotPlugins(host, home, repository)
	for _, dir := range append(repository, plugins...) {
		files = append(files, path.Join(dir, ".mcp.json"), path.Join(dir, ".github/mcp.json"))
	}
	var found []string
	for _, dir := range plugins {
		files = append(files, path.Join(dir, "mcp.json"))
		for _, manifest := range copilotManifests(host, dir, "plugin.json") {
			if file, ok := manifest["mcpServers"].(string); ok {
				files = append(files, absolute(dir, file))
			}
			found = append(found, sortedKeys(asObject(manifest["mcpServers"]))...)
		}
	}
	for _, file := range files {
		servers, err := host.readSettings(file)
		if err != nil {
			return nil, err
		}
		if wrapped, ok := servers["mcpServers"]; ok { // Otherwise the file is a bare map of servers.
			servers = asObject(wrapped)
		}
		found = append(found, sortedKeys(servers)...)
	}
	return found, nil
}

// copilotPlugins lists the folders of installed plugins, and of those that a local marketplace serves in place.
func copilotPlugins(host Host, home string, repository []string) []string {
	var dirs []string
	installed := joinIfSet(home, "installed-plugins")
	for _, marketplace := range host.listDir(installed) {
		for _, plugin := range host.listDir(path.Join(installed, marketplace)) {
			dirs = append(dirs, path.Join(installed, marketplace, plugin))
		}
	}
	dirs = append(dirs, copilotLocalPlugins(host, joinIfSet(home, "settings.json"), home)...)
	for _, dir := range repository {
		for _, file := range []string{
			".github/copilot/settings.json", ".github/copilot/settings.local.json",
			".claude/settings.json", ".claude/settings.local.json",
		} {
			dirs = append(dirs, copilotLocalPlugins(host, path.Join(dir, file), dir)...)
		}
	}
	return dirs
}

func copilotLocalPlugins(host Host, settingsFile, base string) []string {
	var dirs []string
	settings, _ := host.readSettings(settingsFile) // A file that cannot be read enables nothing.
	for _, marketplace := range asObject(settings["extraKnownMarketplaces"]) {
		root, ok := asObject(asObject(marketplace)["source"])["path"].(string)
		if !ok {
			continue
		}
		for _, manifest := range copilotManifests(host, absolute(base, root), "marketplace.json") {
			plugins, _ := manifest["plugins"].([]any)
			for _, plugin := range plugins {
				if source, ok := asObject(plugin)["source"].(string); ok {
					dirs = append(dirs, absolute(absolute(base, root), source))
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
		manifest, _ := host.readSettings(path.Join(dir, folder, name)) // Copilot cannot load a broken one either.
		manifests = append(manifests, manifest)
	}
	return manifests
}
