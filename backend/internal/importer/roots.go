package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loadout/internal/model"
)

// findServers makes a draft of every server, wherever its format keeps them.
func (f *file) findServers(root value) error {
	if root.kind != object {
		return f.faultAt(root.offset, `the file must hold an object, such as {"mcpServers": {…}}`)
	}
	if isListing(root) {
		f.readListing(root)
		return nil
	}
	found, err := f.readSettings(root)
	switch {
	case err != nil || found:
	case isServer(root):
		f.add(cmp.Or(root.get("name").text, "server"), "").readEntry(root, f.dialect(root, root))
	default:
		f.readBareMap(root)
	}
	return err
}

// readSettings reads the lists of servers in a client's settings, and reports whether there are any.
func (f *file) readSettings(settings value) (found bool, err error) {
	first := len(f.drafts)
	for _, member := range settings.members() {
		nested := false
		switch spelling(member.key) {
		case "mcpservers", "servers", "mcp.servers", "contextservers":
			nested, err = true, f.readServers(member)
		case "mcp":
			// OpenCode's servers, VS Code's mcp.json inside its settings, or Gemini's settings.
			if nested = f.readBareMap(member); !nested {
				nested, err = f.readSettings(member)
			}
		case "customizations":
			nested, err = f.readSettings(member.get("vscode"))
		case "projects":
			nested, err = f.readProjects(member)
		}
		if err != nil {
			return false, err
		}
		found = found || nested
	}
	switchOff(f.drafts[first:], settings)
	return found, nil
}

// readProjects reads the servers that Claude Code keeps for each folder in the user's own file.
func (f *file) readProjects(projects value) (found bool, err error) {
	for _, project := range projects.members() {
		if !project.has("mcpServers") {
			continue
		}
		first := len(f.drafts)
		if err := f.readServers(project.get("mcpServers")); err != nil {
			return false, err
		}
		for _, d := range f.drafts[first:] {
			d.notef("", noteDropped, "The file uses this server only in the folder %.200q.", project.key)
		}
		switchOff(f.drafts[first:], project)
		found = true
	}
	return found, nil
}

func (f *file) readServers(servers value) error {
	if servers.kind == scalar {
		return f.faultAt(servers.offset, fmt.Sprintf("%.80s must map names to servers", servers.key))
	}
	for _, entry := range servers.children {
		switch {
		case len(f.drafts) > maxServers:
			return nil
		case isListing(entry):
			f.readListing(entry)
		case entry.kind == object || !isRemark(entry.key):
			f.add(cmp.Or(entry.key, entry.get("name").text), "").readEntry(entry, f.dialect(entry, servers))
		}
	}
	return nil
}

// readBareMap reads an object whose members are servers, if any of them is one.
func (f *file) readBareMap(servers value) bool {
	if !slices.ContainsFunc(servers.members(), isServer) {
		return false
	}
	for _, entry := range servers.members() {
		if entry.kind == object {
			f.add(entry.key, "").readEntry(entry, f.dialect(entry, servers))
		}
	}
	return true
}

// isServer tells a server from a setting such as Claude Code's statusLine, which also has a command.
func isServer(entry value) bool {
	word := transportWord(entry.get("type").text)
	if transports[word] != "" {
		return true
	}
	addressKeys := []string{"command", "url", "httpUrl", "serverUrl"}
	return word != "command" && slices.ContainsFunc(addressKeys, func(key string) bool {
		address := entry.get(key)
		return address.kind == scalar || address.kind == list
	})
}

// isRemark reports whether a key is one of those that stand in for comments in JSON.
func isRemark(key string) bool {
	return strings.HasPrefix(key, "//") || strings.HasPrefix(key, "$") || spelling(key) == "comment"
}

// switchOff disables the servers that the settings turn off by name, away from their entries.
func switchOff(drafts []*draft, settings value) {
	allowed := settings.get("mcp").get("allowed").names()
	excluded, disabled := settings.get("mcp").get("excluded").names(), settings.get("disabledMcpServers").names()
	for _, d := range drafts {
		if name := model.Fold(d.SourceName); excluded[name] || disabled[name] || len(allowed) > 0 && !allowed[name] {
			d.disable("The file's settings switch this server off, so it is disabled.")
		}
	}
}

// dialect tells the clients apart where they read the same text differently.
func (f *file) dialect(entry, servers value) dialect {
	name := strings.ToLower(f.name)
	switch {
	case f.isTOML:
		return codex
	case servers.key != "mcpServers" && servers.key != "":
		return braced
	case entry.has("httpUrl", "trust", "includeTools", "excludeTools") || strings.Contains(name, "gemini") ||
		strings.HasSuffix(name, "settings.json") && !strings.Contains(name, "mcp"):
		return gemini
	case strings.Contains(name, "mcp") || strings.Contains(name, "claude"):
		return braced
	default:
		return unknown
	}
}
