package agents

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func sampleConfig(agent model.Agent) *model.TaskConfig {
	config := &model.TaskConfig{Agent: agent, Servers: []model.TaskServer{
		{
			Ref: "github", Required: true, Transport: model.HTTP, URL: "https://loadout.example.com/mcp/task/github",
			Headers: []model.TaskRow{{Name: "Authorization", Value: "Bearer task-token"}},
		},
		{
			Ref: "wiki", Transport: model.HTTP, URL: "http://wiki.internal/mcp?$top=5",
			Headers: []model.TaskRow{{Name: "X-Key", Value: `pa$$w0rd ${HOME} {env:HOME} "a\b"`}},
		},
		{
			Ref: "files", Transport: model.Stdio, Command: "mcp-files", Args: []string{"--dir", "/opt/My Tools", "", "$HOME"},
			Env: []model.TaskRow{{Name: "FILES_TOKEN", Value: "two\nlines"}}, StartupTimeoutSeconds: 90,
		},
	}}
	if agent.Speaks(model.SSE) {
		config.Servers = append(config.Servers, model.TaskServer{Ref: "legacy", Transport: model.SSE, URL: "http://legacy.internal/sse"})
	}
	return config
}

// userHost returns the machine of a user who works in the repository /src/shop.
func userHost(files map[string]string) Host {
	root := fstest.MapFS{"src/shop/.git/HEAD": {}}
	for name, content := range files {
		root[strings.TrimPrefix(name, "/")] = &fstest.MapFile{Data: []byte(content)}
	}
	return Host{Root: root, Env: map[string]string{"HOME": "/home/dev"}, WorkDir: "/src/shop", Launcher: "/opt/bin/loadout"}
}

func (s *Setup) String() string {
	var text strings.Builder
	for _, arg := range s.Args {
		fmt.Fprintf(&text, "arg %s\n", arg)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		fmt.Fprintf(&text, "env %s=%s\n", name, s.Env[name])
	}
	for _, link := range s.Links {
		fmt.Fprintf(&text, "link %s -> %s\n", link.Path, link.Target)
	}
	for _, note := range s.Notes {
		fmt.Fprintf(&text, "note %s\n", note)
	}
	for _, file := range s.Files {
		fmt.Fprintf(&text, "\n-- %s --\n%s", file.Path, file.Content)
	}
	return text.String()
}

func assertGolden(t *testing.T, name string, setup *Setup) {
	t.Helper()
	file := filepath.Join("testdata", name+".golden")
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(setup.String()), 0o600))
	}
	want, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, string(want), setup.String(), "if the change is meant, run the test with -update")
}

func TestConfigureForAContainer(t *testing.T) {
	for _, agent := range model.Agents {
		t.Run(string(agent), func(t *testing.T) {
			config := sampleConfig(agent)
			require.NoError(t, Configure(config, "/run/loadout/"))
			assertGolden(t, string(agent), &Setup{Files: config.Files, Env: config.Env, Args: config.Args})
			assert.NotNil(t, config.Args, "lists in replies are never null")
		})
	}
}

func TestConfigureLeavesOutWhatOnlyTheHostCanFill(t *testing.T) {
	config := sampleConfig(model.Claude)
	config.Servers[1].Headers[0] = model.TaskRow{Name: "X-Key", HostEnv: "WIKI_KEY"}
	config.Servers[2].Env[0] = model.TaskRow{Name: "FILES_TOKEN", HostEnv: "FILES_TOKEN"}
	require.NoError(t, Configure(config, "/run/loadout"))

	require.Len(t, config.Files, 1)
	assert.Contains(t, config.Files[0].Content, "github")
	assert.NotContains(t, config.Files[0].Content, "wiki")
	assert.NotContains(t, config.Files[0].Content, "files")
	assert.Len(t, config.Servers, 4, "loadout exec still needs them")
}

func TestConfigureRefusesARelativeFolder(t *testing.T) {
	for _, dir := range []string{"", "loadout", "~/loadout", "/a\x00b"} {
		assert.True(t, model.IsKind(Configure(sampleConfig(model.Claude), dir), model.KindInvalid), "%q", dir)
	}
}

func TestExpose(t *testing.T) {
	setup := Expose([]model.DeliveredSecret{
		{Name: "npm", ExposeAs: "NPM_TOKEN", Type: model.ValueSecret, Value: "ab$cd\n"},
		{Name: "kube", ExposeAs: "KUBECONFIG", Type: model.FileSecret, Value: "a: b\r\n"},
	}, "/run/loadout")
	assert.Equal(t, map[string]string{"NPM_TOKEN": "ab$cd\n", "KUBECONFIG": "/run/loadout/secrets/kube"}, setup.Env)
	assert.Equal(t, []model.TaskFile{{Path: "/run/loadout/secrets/kube", Content: "a: b\r\n"}}, setup.Files)
}

func TestServerValuesStayInFiles(t *testing.T) {
	for _, agent := range model.Agents {
		setup, err := Render(sampleConfig(agent), "/run/loadout", Host{ApproveTools: true})
		require.NoError(t, err)
		for _, value := range []string{"task-token", "w0rd", "lines"} {
			assert.NotContains(t, fmt.Sprint(setup.Args, setup.Env), value, agent)
		}
	}
}
