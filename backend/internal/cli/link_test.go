package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/editors"
)

// inRepository moves to the folder src of a repository that has the given files.
func inRepository(t *testing.T, files map[string]string) (top string) {
	t.Helper()
	signedOut(t)
	files[".git/HEAD"], files["src/main.go"] = "", ""
	top = writeFiles(t, files)
	t.Chdir(filepath.Join(top, "src"))
	return top
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	require.NoError(t, err)
	return info.Mode()
}

func TestWhatTheEntryNames(t *testing.T) {
	top := inRepository(t, map[string]string{projectFileName: "project: shop\n"})
	flagsOf := func(line string) string {
		result := decode[linkResult](t, run(t, 0, strings.Fields("link --json "+line)...))
		_, flags, _ := strings.Cut(strings.Join(result.Command, " "), " mcp ")
		return flags
	}
	assert.Equal(t, "--dir ${workspaceFolder}", flagsOf("cursor"))
	assert.Equal(t, "--project blog --dir ${workspaceFolder}", flagsOf("vscode -p blog"))
	assert.Equal(t, "--project shop", flagsOf("zed"))
	assert.Equal(t, "--strict-names --project shop --environment qa --require a --require b", flagsOf("kiro -e qa --require a,b"))
	assert.Equal(t, "--project shop --limit a.x=1,2 --limit a.y=*", flagsOf("zed --limit a.x=1,2 --limit a.y=*"))
	assert.Equal(t, "--project shop --dir "+top, flagsOf("claude-desktop"))
	assert.Equal(t, "--project shop --dir "+top, flagsOf("cursor --global"))
	t.Setenv(projectVariable, "blog")
	assert.Equal(t, "--project blog --dir ${workspaceFolder}", flagsOf("cursor"), "the editor will not have the variable")
}

func TestLinkAndUnlinkLeaveNothingBehind(t *testing.T) {
	top := inRepository(t, map[string]string{})
	file := filepath.Join(top, ".kiro/settings/mcp.json")
	assert.Contains(t, run(t, 0, "unlink", "kiro").stdout, "There is no entry")
	assert.NoDirExists(t, filepath.Join(top, ".kiro"))
	said := run(t, 0, "link", "kiro", "-p", "shop")
	assert.Contains(t, said.stdout, "Wrote the entry loadout in "+file)
	assert.Contains(t, said.stdout, "loadout login")
	assert.Contains(t, said.stderr, "warning: Kiro may")
	assert.Contains(t, run(t, 0, "link", "kiro", "-p", "shop").stdout, "already has")
	assert.True(t, decode[linkResult](t, run(t, 0, "unlink", "kiro", "--json")).Changed)
	assert.NoDirExists(t, filepath.Join(top, ".kiro"))

	run(t, 0, "link", "kiro", "-p", "shop")
	require.NoError(t, os.Mkdir(filepath.Join(top, ".kiro/steering"), 0o700))
	run(t, 0, "unlink", "kiro")
	assert.NoDirExists(t, filepath.Dir(file))
	assert.DirExists(t, filepath.Join(top, ".kiro/steering"))

	run(t, 0, "link", "windsurf", "-p", "shop")
	run(t, 0, "unlink", "windsurf")
	left, err := os.ReadDir(os.Getenv("HOME"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAFileKeepsItsHardLinks(t *testing.T) {
	top := inRepository(t, map[string]string{".cursor/mcp.json": editors.NoFile})
	file, twin := filepath.Join(top, ".cursor/mcp.json"), filepath.Join(top, "twin.json")
	require.NoError(t, os.Link(file, twin))
	run(t, 0, "link", "cursor", "-p", "shop")
	assert.Contains(t, contentOf(t, twin), "loadout")
	run(t, 0, "unlink", "cursor")
	assert.Equal(t, editors.NoFile, contentOf(t, twin))
	assert.True(t, isSameFile(file, twin))
}

func TestLinkRefuses(t *testing.T) {
	const foreign, broken = `{"mcpServers": {"loadout": {"command": "npx"}}}`, "{\n\"servers\": {]}"
	files := map[string]string{".cursor/mcp.json": foreign, ".vscode/mcp.json": broken, ".zed/settings.json": "{}"}
	top := inRepository(t, files)
	assert.Contains(t, run(t, exitUsage, "link", "emacs").stderr, "claude-desktop")
	assert.Contains(t, run(t, exitUsage, "link", "cursor").stderr, "name the project")
	t.Setenv(projectVariable, "shop")
	for _, flag := range []string{"--environment=a b", "--require=a b", "--ttl=-5s", "--user=dev@example.com"} {
		run(t, exitUsage, "link", "kiro", flag)
	}
	run(t, exitUsage, "link", "kiro", "--label", "${env:TOKEN}")
	require.NoError(t, os.Chmod(top+"/.zed/settings.json", 0o444))
	assert.Contains(t, run(t, 1, "link", "zed").stderr, "read-only")
	for _, verb := range []string{"link", "unlink"} {
		assert.Contains(t, run(t, 1, verb, "cursor").stderr, "--force")
		assert.Contains(t, run(t, 1, verb, "vscode", "--force").stderr, "mcp.json was not changed: line 2: ")
	}
	for name, content := range files {
		assert.Equal(t, content, contentOf(t, filepath.Join(top, name)))
	}
	run(t, 0, "link", "cursor", "--force")
	assert.NotContains(t, contentOf(t, top+"/.cursor/mcp.json"), "npx")

	t.Chdir(os.Getenv("HOME"))
	assert.Contains(t, run(t, exitUsage, "link", "cursor").stderr, "--global")
}

func TestARepositorysLinksStayInsideIt(t *testing.T) {
	top := inRepository(t, map[string]string{".mcp.json": "{}", ".cursor/rules": "", ".zed/tasks.json": "", ".vscode/x": ""})
	outside := writeFiles(t, map[string]string{"settings.json": "{}"})
	for link, target := range map[string]string{
		".cursor/mcp.json": "../.mcp.json", ".zed/settings.json": outside + "/settings.json",
		".kiro": outside, ".vscode/mcp.json": outside + "/new.json",
	} {
		require.NoError(t, os.Symlink(target, filepath.Join(top, link)))
	}
	t.Setenv(projectVariable, "shop")
	run(t, 0, "link", "cursor")
	assert.Contains(t, contentOf(t, top+"/.mcp.json"), "loadout")
	assert.Contains(t, run(t, 1, "link", "zed").stderr, "out of the repository")
	assert.Contains(t, run(t, 1, "link", "kiro").stderr, "out of the repository")
	assert.Contains(t, run(t, 1, "link", "vscode").stderr, "a link to nothing")
	left, err := os.ReadDir(outside)
	require.NoError(t, err)
	assert.Len(t, left, 1)
	assert.Equal(t, "{}", contentOf(t, outside+"/settings.json"))
}

func TestAUsersOwnFiles(t *testing.T) {
	inRepository(t, map[string]string{projectFileName: "project: shop\n"})
	home, dotfile := os.Getenv("HOME"), writeFiles(t, map[string]string{"mcp.json": "{}\n"})+"/mcp.json"
	require.NoError(t, os.Chmod(dotfile, 0o664))
	require.NoError(t, os.Mkdir(home+"/.cursor", 0o700))
	require.NoError(t, os.Symlink(dotfile, home+"/.cursor/mcp.json"))
	run(t, 0, "link", "cursor", "-g")
	assert.Contains(t, contentOf(t, dotfile), "loadout")
	assert.Equal(t, fs.FileMode(0o664), modeOf(t, dotfile))
	run(t, 0, "unlink", "cursor", "-g")
	assert.Equal(t, "{}\n", contentOf(t, dotfile))
	assert.Equal(t, fs.ModeSymlink, modeOf(t, home+"/.cursor/mcp.json").Type())

	run(t, 0, "link", "windsurf")
	assert.Equal(t, fs.FileMode(0o600), modeOf(t, home+"/.codeium/windsurf/mcp_config.json"))
	run(t, 0, "unlink", "windsurf")
	require.NoError(t, os.MkdirAll(home+"/.config/devin", 0o700))
	assert.Equal(t, home+"/.config/devin/mcp_config.json", decode[linkResult](t, run(t, 0, "link", "windsurf", "--json")).File)
}

func TestOurOwnEntryIsNotImported(t *testing.T) {
	startShop(t)
	t.Chdir(writeFiles(t, map[string]string{
		projectFileName: "project: shop\n",
		".mcp.json":     `{"mcpServers": {"docs": {"command": "/bin/loadout", "args": ["mcp", "docs"]}, "memory": {"command": "cat"}}}`,
	}))
	for _, name := range editors.Names() {
		run(t, 0, "link", name)
	}
	imports := decode[initResult](t, run(t, 0, "init", "--yes", "--json")).Imports
	require.Len(t, imports, 1)
	assert.Equal(t, []string{"memory"}, namesOf(imports[".mcp.json"]))
	assert.NotContains(t, run(t, 0, "import", ".cursor/mcp.json", "--yes").stdout, "loadout")
}
