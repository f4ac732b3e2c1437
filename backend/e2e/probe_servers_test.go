//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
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
			refusal := admin.Must(http.StatusConflict, "POST "+probeProject+"/launch", servertest.Object{"agent": "claude", "required": []string{name}})
			assert.Contains(t, refusal.Body, model.TestFailed)
		})
	}
}
