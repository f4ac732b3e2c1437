//go:build e2e

package e2e

import (
	"net/http"
	"path"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/probe"
	"loadout/internal/servertest"
	"loadout/internal/upstream"
)

const (
	probeProject     = "/projects/shop"
	probeEnvironment = probeProject + "/environments/default"
)

// probeInstallation starts the real binary with one project.
func probeInstallation(t *testing.T, env ...string) *servertest.Server {
	t.Helper()
	s := servertest.StartProcess(t, env...)
	s.Admin.Must(http.StatusCreated, "POST /projects", servertest.Object{"name": "shop"})
	return s
}

// probeResult runs the connection test of the server or ref at a path.
func probeResult(client *servertest.Client, path string) model.TestResult {
	return servertest.As[model.TestResult](client.Must(http.StatusOK, "POST "+path+"/test", nil))
}

// probeTrusted saves a trusted platform server, and returns its path.
func probeTrusted(admin *servertest.Client, name string, definition model.Definition) string {
	admin.Must(http.StatusCreated, "POST /mcp-servers", model.ServerSpec{Name: name, Definition: definition})
	admin.Trust("/mcp-servers/" + name)
	return "/mcp-servers/" + name
}

func TestAFirstStartOf15SecondsPasses(t *testing.T) {
	t.Parallel()
	admin := probeInstallation(t, "LOADOUT_WORKER_READ="+nodeModules(t)).Admin
	slow := model.Definition{Transport: model.Stdio, Command: "sh", Args: []string{"-c", `sleep 15; exec "$0"`, nodeBin(t, "mcp-server-memory")}}
	result := probeResult(admin, probeTrusted(admin, "slow", slow))
	require.True(t, result.OK, "%s: %s", result.Code, result.Message)
	assert.GreaterOrEqual(t, result.LatencyMs, int64(15_000))
}

func TestConnectionTestsOfTheReferenceServers(t *testing.T) {
	t.Parallel()
	s := probeInstallation(t)
	streamable, sse := startEverything(t, "streamableHttp"), startEverything(t, "sse")
	stdio := func(program string, args ...string) model.Definition {
		return model.Definition{Transport: model.Stdio, Command: nodeBin(t, program), Args: args}
	}

	digests := map[string]string{}
	for name, row := range map[string]struct {
		definition model.Definition
		tool       string
	}{
		"everything-stdio": {stdio("mcp-server-everything"), "echo"},
		"everything-http":  {model.Definition{Transport: model.HTTP, URL: streamable}, "echo"},
		"everything-sse":   {model.Definition{Transport: model.SSE, URL: sse}, "echo"},
		"filesystem":       {stdio("mcp-server-filesystem", t.TempDir()), "read_text_file"},
		"memory":           {stdio("mcp-server-memory"), "read_graph"},
	} {
		t.Run(name, func(t *testing.T) {
			admin := s.Admin.In(t)
			path := probeTrusted(admin, name, row.definition)
			result := probeResult(admin, path)
			require.True(t, result.OK, "%s: %s", result.Code, result.Message)
			assert.NotEmpty(t, result.ProtocolVersion)
			assert.NotEmpty(t, result.ServerInfo.Name)
			assert.Contains(t, result.Capabilities, "tools")
			assert.Len(t, result.Tools, result.ToolCount)
			for _, tool := range result.Tools {
				if tool.Name == row.tool {
					digests[name] = tool.Digest
				}
			}
			assert.NotEmpty(t, digests[name], "it lists %s", row.tool)
			assert.Equal(t, result.ToolCount, servertest.Get[model.Server](admin, path).LastTest.ToolCount)
			assert.Equal(t, result.Tools, probeResult(admin, probeProject+"/refs/"+name).Tools)
		})
	}
	assert.Equal(t, digests["everything-stdio"], digests["everything-http"])
	assert.Equal(t, digests["everything-stdio"], digests["everything-sse"])

	for name, row := range map[string]struct {
		definition model.Definition
		code       model.TestCode
		says       string
	}{
		"sse-as-http":    {model.Definition{Transport: model.HTTP, URL: sse}, model.TestWrongTransport, "transport to sse"},
		"http-as-sse":    {model.Definition{Transport: model.SSE, URL: streamable}, model.TestWrongTransport, "transport to http"},
		"wrong-path":     {model.Definition{Transport: model.HTTP, URL: streamable + "x"}, model.TestNotMCP, "404"},
		"missing-folder": {stdio("mcp-server-filesystem", "/no/such/folder"), model.TestExited, "/no/such/folder"},
	} {
		t.Run(name, func(t *testing.T) {
			admin := s.Admin.In(t)
			result := probeResult(admin, probeTrusted(admin, name, row.definition))
			assert.Equal(t, row.code, result.Code)
			assert.Contains(t, result.Message+result.Remedy, row.says)
			task := admin.Launch(path.Base(probeProject), model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{name}}})
			isItsOwn := func(warning model.HealthWarning) bool {
				return warning.Ref == name && warning.Reason == string(row.code)
			}
			assert.True(t, slices.ContainsFunc(task.Warnings, isItsOwn), task.Warnings)
		})
	}
}

func TestToolsPinnedFromAConnectionTestPassTheGateway(t *testing.T) {
	t.Parallel()
	s := probeInstallation(t)
	transports := upstream.NewTransports(upstream.Guard{})
	defer transports.Close()
	spec := model.ServerSpec{Name: "everything", Definition: model.Definition{URL: startEverything(t, "streamableHttp")}}
	s.Admin.Must(http.StatusCreated, "POST "+probeEnvironment+"/mcp-servers", spec)

	path := probeEnvironment + "/mcp-servers/everything"
	reviewed := probeResult(s.Admin, path).Tools
	require.Greater(t, len(reviewed), 1)
	for _, tool := range reviewed[1:] {
		spec.Tools = append(spec.Tools, model.ToolRule{Name: tool.Name, Digest: tool.Digest})
	}
	s.Admin.Must(http.StatusOK, "PUT "+path, spec)

	task := s.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	delivered := probe.New(transports).Test(t.Context(), model.Connection{
		Transport: model.HTTP, URL: servertest.Get[model.TaskConfig](s.With(task.Token), "/tasks/self/config?dir=/task").Servers[0].URL,
		Headers: []model.Pair{{Name: "Authorization", Value: "Bearer " + task.Token}}, Trusted: true,
	})
	require.True(t, delivered.OK, delivered.Message)
	var passed []model.ToolRule
	for _, tool := range delivered.Tools {
		passed = append(passed, model.ToolRule{Name: tool.Name, Digest: tool.Digest})
	}
	assert.Equal(t, spec.Tools, passed)
}

func TestATestThatLacksTheRepositoryLeavesHealthAlone(t *testing.T) {
	t.Parallel()
	admin := probeInstallation(t).Admin
	script := model.Definition{Transport: model.Stdio, Command: "node", Args: []string{"tools/server.js"}}
	path := probeTrusted(admin, "script", script)
	result := probeResult(admin, path)
	assert.Equal(t, model.TestExited, result.Code)
	assert.Contains(t, result.Remedy, "--local")
	assert.True(t, servertest.Get[model.Server](admin, path).LastTest.Inconclusive)
	assert.Nil(t, servertest.Get[model.Server](admin, path).Health)
}
