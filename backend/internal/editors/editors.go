// Package editors knows where each editor keeps its MCP servers, and adds and removes the entry for "loadout mcp".
package editors

import (
	"path/filepath"
	"slices"
)

// Editor is what one editor's documentation says of its files.
type Editor struct {
	// Name is the editor's on the command line, and Title its maker's for it.
	Name, Title string
	// RepositoryFile is empty if the editor reads only the user's own.
	RepositoryFile string
	// Workspace is the variable that stands for the repository's folder in that file, if there is one.
	Workspace string
	// Flags are those that "loadout mcp" needs for this editor.
	Flags []string
	// Next is what to do in the editor once its file has the entry.
	Next string
	// UserFiles returns the places of the user's own file, with that of the editor's newest versions first.
	UserFiles func(Folders) []string

	// list is the key that holds the servers.
	list string
	// isTyped is set if an entry must name its transport.
	isTyped bool
}

// Folders are a user's, as os.UserHomeDir and os.UserConfigDir give them.
type Folders struct {
	Home, Config string
	IsMacOS      bool
}

// dotConfig is for the editors that use ~/.config on macOS too.
func (f Folders) dotConfig() string {
	if f.IsMacOS {
		return filepath.Join(f.Home, ".config")
	}
	return f.Config
}

// All lists the editors.
var All = []Editor{
	{
		Name: "cursor", Title: "Cursor", list: "mcpServers", isTyped: true,
		RepositoryFile: ".cursor/mcp.json", Workspace: "${workspaceFolder}",
		UserFiles: func(f Folders) []string { return []string{f.Home + "/.cursor/mcp.json"} },
		Next:      "In Cursor, switch loadout on in the MCP settings.",
	},
	{
		Name: "vscode", Title: "VS Code", list: "servers", isTyped: true,
		RepositoryFile: ".vscode/mcp.json", Workspace: "${workspaceFolder}",
		UserFiles: func(f Folders) []string { return []string{f.Config + "/Code/User/mcp.json"} },
		Next:      `In VS Code, run "MCP: List Servers", and start loadout.`,
	},
	{
		Name: "claude-desktop", Title: "Claude Desktop", list: "mcpServers",
		UserFiles: func(f Folders) []string { return []string{f.Config + "/Claude/claude_desktop_config.json"} },
		Next:      "Quit Claude Desktop, and start it again.",
	},
	{
		Name: "windsurf", Title: "Windsurf", list: "mcpServers",
		UserFiles: func(f Folders) []string { // Its file moved when it became Devin Desktop.
			return []string{f.dotConfig() + "/devin/mcp_config.json", f.Home + "/.codeium/windsurf/mcp_config.json"}
		},
		Next: "In Windsurf, refresh Cascade's MCP servers.",
	},
	{
		Name: "zed", Title: "Zed", list: "context_servers", RepositoryFile: ".zed/settings.json",
		UserFiles: func(f Folders) []string { return []string{f.dotConfig() + "/zed/settings.json"} },
		Next:      "In Zed, look for loadout in the Agent Panel's settings.",
	},
	{
		Name: "kiro", Title: "Kiro", list: "mcpServers", RepositoryFile: ".kiro/settings/mcp.json",
		Flags:     []string{"--strict-names"},
		UserFiles: func(f Folders) []string { return []string{f.Home + "/.kiro/settings/mcp.json"} },
		Next:      "In Kiro, look for loadout among the MCP servers of the Kiro panel.",
	},
}

// Names lists the editors' names.
func Names() (names []string) {
	for _, editor := range All {
		names = append(names, editor.Name)
	}
	return names
}

// RepositoryFiles lists the files that the editors read in a repository.
func RepositoryFiles() (files []string) {
	for _, editor := range All {
		if editor.RepositoryFile != "" {
			files = append(files, editor.RepositoryFile)
		}
	}
	return files
}

// Named returns the editor of one of Names.
func Named(name string) (Editor, bool) {
	if i := slices.Index(Names(), name); i >= 0 {
		return All[i], true
	}
	return Editor{}, false
}
