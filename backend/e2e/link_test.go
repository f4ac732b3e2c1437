//go:build e2e

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// linkedEntry reads an editor's entry as the editor would, and returns its words.
func linkedEntry(t *testing.T, file, key string) []string {
	t.Helper()
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	var settings map[string]map[string]struct {
		Command string
		Args    []string
	}
	require.NoError(t, json.Unmarshal(text, &settings))
	require.Contains(t, settings[key], "loadout")
	return append([]string{settings[key]["loadout"].Command}, settings[key]["loadout"].Args...)
}

func TestEachEditorsEntryStartsFromADesktop(t *testing.T) {
	server := servertest.Start(t)
	server.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: "shop"})
	server.Admin.Must(http.StatusCreated, "POST /projects/shop/environments/default/mcp-servers", model.ServerSpec{
		Name: "tracker", Definition: model.Definition{Transport: model.HTTP, URL: startEverything(t, "streamableHttp")},
	})
	d := newDesk(t, "PATH=/usr/bin:/bin")
	d.work = filepath.Join(d.work, `my "shop's" $HOME`)
	writeUserFile(t, filepath.Join(d.work, "loadout.yaml"), "project: shop\n")
	d.loadoutReading(server.Admin.Token, 0, "login", server.URL, "--with-token")

	assert.Contains(t, d.loadout(0, "link", "cursor").stderr, "warning: Cursor may")
	assert.Contains(t, readManual(t, "docs/editors.md"), "```json\n"+filesIn(t, d.work)[".cursor/mcp.json"]+"```")
	require.NoError(t, os.MkdirAll(d.home+"/.local/bin", 0o700))
	require.NoError(t, os.Symlink(servertest.Binary(t), d.home+"/.local/bin/loadout"))

	for _, editor := range []struct {
		args, file, key string
		hasWorkspace    bool
	}{
		{"cursor", d.work + "/.cursor/mcp.json", "mcpServers", true},
		{"vscode", d.work + "/.vscode/mcp.json", "servers", true},
		{"zed", d.work + "/.zed/settings.json", "context_servers", false},
		{"kiro", d.work + "/.kiro/settings/mcp.json", "mcpServers", false},
		{"claude-desktop", d.home + "/.config/Claude/claude_desktop_config.json", "mcpServers", false},
		{"windsurf", d.home + "/.codeium/windsurf/mcp_config.json", "mcpServers", false},
		{"cursor --global", d.home + "/.cursor/mcp.json", "mcpServers", false},
		{"vscode --global", d.home + "/.config/Code/User/mcp.json", "servers", false},
		{"zed --global", d.home + "/.config/zed/settings.json", "context_servers", false},
		{"kiro --global", d.home + "/.kiro/settings/mcp.json", "mcpServers", false},
	} {
		assert.NotContains(t, d.loadout(0, strings.Fields("link "+editor.args)...).stderr, "warning")
		words := linkedEntry(t, editor.file, editor.key)
		for i, word := range words {
			if editor.hasWorkspace {
				words[i] = strings.ReplaceAll(word, "${workspaceFolder}", d.work)
			}
		}
		command := d.command(words[0], words[1:]...)
		command.Dir = "/"
		client := mcp.NewClient(&mcp.Implementation{Name: editor.args, Version: "1"}, nil)
		session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: command}, nil)
		require.NoError(t, err, editor.args)
		listed, err := session.ListTools(t.Context(), nil)
		require.NoError(t, err, editor.args)
		var names []string
		for _, tool := range listed.Tools {
			names = append(names, tool.Name)
		}
		assert.Contains(t, names, "tracker_echo", editor.args)
		require.NoError(t, session.Close(), editor.args)

		d.loadout(0, strings.Fields("unlink "+editor.args)...)
		assert.NoFileExists(t, editor.file)
	}
}
