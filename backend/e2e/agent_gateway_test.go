//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestClaudeCallsEverythingThroughTheGateway(t *testing.T) {
	if !inLoopbackNamespace(t) {
		return
	}
	const secret = "planted-7d2e51"
	everything, err := url.Parse(startEverything(t, "streamableHttp"))
	require.NoError(t, err)
	var requests atomic.Int32
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: everything.Scheme, Host: everything.Host})
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		assert.Equal(t, "Bearer "+secret, r.Header.Get("Authorization"))
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(upstream.Close)

	project := newExecProject(t, servertest.StartProcess(t))
	project.secret("token", model.SecretInput{Value: new(secret)})
	project.admin.Must(http.StatusCreated, "POST "+project.path("/environments/default/mcp-servers"), model.ServerSpec{
		Name:       "everything",
		Definition: model.Definition{URL: upstream.URL + everything.Path, Headers: []model.Row{{Name: "Authorization", Secret: "token", Prefix: "Bearer "}}},
	})
	user := agentCLIs[0].setUp(t, project.desk(), startMockModel(t, "mcp__everything__echo", jsonObject{"message": "through the gateway"}))

	const script = `claude $LOADOUT_AGENT_ARGS -p Echo. && env > task.env && cp -R "$LOADOUT_TASK_DIR" task`
	result := user.loadout(0, project.exec(script, "--approve-tools")...)
	assert.Contains(t, user.model.heard(), "Echo: through the gateway", "the model got no result from the tool")
	assert.Positive(t, requests.Load())

	work := filesIn(t, user.work)
	assert.Contains(t, work["task/mcp.json"], project.url+"/mcp/")
	assert.Contains(t, work["task.env"], "LOADOUT_TASK_ID=")
	for _, seen := range []map[string]string{work, filesIn(t, user.home), {"output": result.stdout + result.stderr, "model": user.model.heard()}} {
		for name, content := range seen {
			assert.NotContains(t, content, secret, "the secret is in %s", name)
		}
	}
}

// The script is the one in the manual, so that the manual stays right.
func TestAgentsNeedOnlyAnHTTPClient(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(servertest.Root(t), "docs", "orchestrators.md"))
	require.NoError(t, err)
	script := regexp.MustCompile("(?s)```sh\n(umask .*?)exec claude").FindSubmatch(manual)
	require.NotNil(t, script)
	for _, program := range []string{"curl", "jq"} {
		_, err := exec.LookPath(program)
		require.NoError(t, err, "install %s", program)
	}

	eachAgent(t, func(t *testing.T, project *execProject, user *agentDesk) {
		remote := startRemoteReporter(t, false)
		project.server("remote", model.Definition{URL: remote.url, Headers: []model.Row{{Name: "X-Key", Value: awkward[1]}}})
		_, container := project.container(model.LaunchRequest{Agent: user.agent, Refs: model.Refs{Required: project.refs}})
		image := user.image()
		image.setUp(t, container, user.model)
		user.model.servers = 1

		result := container.run(container.command("bash", append([]string{"-c", string(script[1]) + `exec "$0" "$@"`, string(image.agent)}, image.args...)...))
		require.Zero(t, result.status, result.stderr)
		header, _ := remote.report(t)
		assert.Equal(t, awkward[1], header.Get("X-Key"))
	})
}

// image returns the agent as a fresh container has it: no files, and its model and approvals in flags and variables.
func (a *agentDesk) image() agentCLI {
	image := agentCLI{agent: a.agent, program: a.program, variables: slices.Clone(a.variables), args: slices.Clone(a.args)}
	switch a.agent {
	case model.Claude:
		image.args = append(image.args, "--allowedTools=mcp__remote")
	case model.Codex:
		image.args = append(image.args, "-m", usersModel, "-c", "model_provider=mock", "-c", "mcp_servers.remote.default_tools_approval_mode=approve",
			"-c", `model_providers.mock={name="mock", base_url="`+a.model.url+`/v1", wire_api="responses"}`)
	case model.Gemini:
		image.args = append(image.args, "-m", usersModel, "--approval-mode=yolo")
		image.variables = append(image.variables, "GEMINI_CLI_TRUST_WORKSPACE=true")
		image.repositoryFiles = map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}}`}
	case model.OpenCode:
		image.homeFiles = map[string]string{".config/opencode/opencode.json": `{"model": "mock/m", "provider": {"mock":
  {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "@MODEL@/v1"}, "models": {"m": {}}}}}`}
	default:
		image.args = append(image.args, "--allow-tool=remote")
	}
	return image
}
