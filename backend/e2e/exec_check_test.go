//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

var deliveries = []model.Delivery{model.ViaGateway, model.Direct}

// workingURL starts a server that takes any credential.
func workingURL(t testing.TB) string {
	return gatewaytest.Serve(t, gatewaytest.NewShowcase().Stateless(true))
}

// refusing answers 401, and repeats the credential, to each request that has some text in its body.
func refusing(text string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(text)) {
			http.Error(w, "bad token "+r.Header.Get("Authorization"), http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// requireServerStates waits until the newest task's servers are as wanted, each given as "ref state reason".
func (p *execProject) requireServerStates(want ...string) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		var states []string
		for _, status := range servertest.Get[model.Task](p.admin, "/tasks/"+p.tasks()[0].ID).ServerStatus {
			states = append(states, strings.TrimSpace(fmt.Sprint(status.Ref, " ", status.State, " ", status.Reason)))
		}
		assert.ElementsMatch(t, want, states)
	}, gatewaytest.Patience, gatewaytest.Tick)
}

func TestARequiredServerThatRefusesItsCredentialStopsExec(t *testing.T) {
	const planted = "planted-7c1e44"
	server, showcase := servertest.StartProcess(t), gatewaytest.NewShowcase()
	for name, upstream := range map[string]struct {
		model.Transport
		http.Handler
	}{
		"at once":             {model.HTTP, refusing("", showcase.Stateful())},
		"at its tools":        {model.HTTP, refusing("tools/list", showcase.Stateful())},
		"without a session":   {model.HTTP, refusing("tools/list", showcase.Stateless(false))},
		"at its stream":       {model.SSE, refusing("", showcase.Legacy())},
		"at its tools by sse": {model.SSE, refusing("tools/list", showcase.Legacy())},
	} {
		for _, delivery := range deliveries {
			t.Run(name+"/"+string(delivery), func(t *testing.T) {
				project := newExecProject(t, server)
				project.secret("token", model.SecretInput{Value: new(planted)})
				project.server("docs", model.Definition{
					URL: gatewaytest.Serve(t, upstream.Handler), Transport: upstream.Transport, Delivery: delivery,
					Headers: []model.Row{{Name: "Authorization", Prefix: "Bearer ", Secret: "token"}},
				})
				user := project.desk()

				said := user.loadout(125, project.exec("touch ran", "--require", "docs")...).stderr
				assert.Regexp(t, `docs \(unauthorized\): .*bad token`, said)
				assert.Contains(t, said, "Run: loadout secrets set token -p "+project.name+"\n")
				assert.NotContains(t, said, planted)
				assert.NoFileExists(t, filepath.Join(user.work, "ran"))
				assert.Equal(t, []model.TaskStatus{model.Ended}, project.statuses())
				user.requireNoTaskFolder()

				user.loadout(0, project.exec("true", "--require", "docs", "--no-check")...)
				user.loadout(0, project.exec("true", "--additional", "docs")...)
			})
		}
	}
}

func TestExecNamesEachRequiredServerThatIsOutOfReach(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	gone := httptest.NewServer(nil)
	gone.Close()
	silent := gatewaytest.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	for _, delivery := range deliveries {
		project.server("gone-"+string(delivery), model.Definition{URL: gone.URL, Delivery: delivery})
		project.serverSpec(model.ServerSpec{
			Name: "silent-" + string(delivery), StartupTimeoutSeconds: 1, Definition: model.Definition{URL: silent, Delivery: delivery},
		})
	}
	_, container := project.container(model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: project.refs}})

	said := container.loadout(125, "exec", "--", "true").stderr
	for _, want := range []string{
		"gone-gateway (refused)", "gone-direct (refused)", "silent-gateway (timeout)", "silent-direct (timeout)",
		"loadout test gone-gateway -p " + project.name, "loadout test gone-direct --local -p " + project.name,
	} {
		assert.Contains(t, said, want)
	}
	assert.Equal(t, []model.TaskStatus{model.Active}, project.statuses(), "a container's task is left for a restart")
	project.requireServerStates("gone-gateway failed unreachable", "gone-direct failed refused",
		"silent-gateway failed timeout", "silent-direct failed timeout")
}

func TestExecKnowsARefusedCredentialWithoutA401(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	for name, handler := range map[string]http.HandlerFunc{
		"status": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "Authorization header is badly formatted", http.StatusBadRequest)
		},
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "http://127.0.0.1:1/login", http.StatusFound)
		},
		"error": func(w http.ResponseWriter, r *http.Request) {
			var request struct{ ID json.RawMessage }
			_ = json.NewDecoder(r.Body).Decode(&request)
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32001,"message":"Invalid API key"}}`, request.ID)
		},
	} {
		for _, delivery := range deliveries {
			ref := name + "-" + string(delivery)
			project.server(ref, model.Definition{URL: gatewaytest.Serve(t, handler), Delivery: delivery})
			assert.Contains(t, project.desk().loadout(125, project.exec("true", "--require", ref)...).stderr, ref+" (")
		}
	}
}

func TestARequiredHostedServerThatDiesFailsExec(t *testing.T) {
	project, _ := newHostingProject(t)
	hosted := directCommand("sh", "-c", "echo Bad credentials >&2; exit 3")
	hosted.Delivery = model.ViaGateway
	project.server("local", hosted)
	const agent = `const { url, headers } = require(process.env.LOADOUT_TASK_DIR + "/mcp.json").mcpServers.local;
		fetch(url, {
			method: "POST", headers: { ...headers, "Content-Type": "application/json", Accept: "application/json, text/event-stream" },
			body: '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}',
		}).then((reply) => reply.text())`
	said := project.desk().loadout(1, "exec", "-p", project.name, "--agent", "claude", "--require", "local", "--", "node", "-e", agent).stderr
	assert.Contains(t, said, "the required server local failed (exited)")
}

func TestExecOnlyWarnsOfAnOddServer(t *testing.T) {
	project := newExecProject(t, servertest.StartProcess(t))
	project.server("page", model.Definition{URL: gatewaytest.Serve(t, http.NotFoundHandler())})
	project.server("oauth", model.Definition{Delivery: model.Direct, URL: gatewaytest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="http://`+r.Host+`/metadata"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))})

	result := project.desk().loadout(0, project.exec("echo ran", "--require", "page,oauth")...)
	assert.Equal(t, "ran\n", result.stdout)
	assert.Contains(t, result.stderr, "warning: page (not_mcp)")
	assert.Contains(t, result.stderr, "oauth asks for a sign-in, which is left to the agent")

	project.server("bare", model.Definition{Delivery: model.Direct, URL: gatewaytest.Serve(t, refusing("", nil))})
	assert.Contains(t, project.desk().loadout(0, project.exec("true", "--require", "bare")...).stderr, "bare asks for a sign-in")
}

func TestExecChecksInParallelAndLeavesNothingBehind(t *testing.T) {
	project, showcase := newExecProject(t, servertest.StartProcess(t)), gatewaytest.NewShowcase()
	var arrivals sync.WaitGroup
	arrivals.Add(2 * len(deliveries))
	for _, delivery := range deliveries {
		for transport, handler := range map[model.Transport]http.Handler{model.HTTP: showcase.Stateful(), model.SSE: showcase.Legacy()} {
			arrive := sync.OnceFunc(arrivals.Done)
			url := gatewaytest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				arrive()
				arrivals.Wait() // One check after another would never get past this.
				handler.ServeHTTP(w, r)
			}))
			project.server(fmt.Sprint(delivery, "-", transport), model.Definition{URL: url, Transport: transport, Delivery: delivery})
		}
	}

	said := project.desk().loadout(0, project.exec("true", "--require", strings.Join(project.refs, ","))...).stderr
	assert.NotContains(t, said, "warning")
	project.requireServerStates("direct-http connected", "direct-sse connected", "gateway-http connected", "gateway-sse connected")
	assert.Empty(t, slices.Collect(showcase.Sessions()))
	assert.Empty(t, opsList[model.Call](project.admin, "/tasks/"+project.tasks()[0].ID+"/calls", ""))
}

func TestExecLeavesAHostedServersSpareToTheAgent(t *testing.T) {
	project, _ := newHostingProject(t)
	hosted := shellServer()
	hosted.Delivery = model.ViaGateway
	project.server("shell", hosted)

	project.desk().loadout(0, project.exec("true", "--require", "shell")...)
	project.requireServerStates("shell unused")
	assert.Empty(t, servertest.Get[model.ServerProcesses](project.admin, project.path("/mcp-servers/shell/processes")).Items)
}

func TestExecNamesAGatewayServerThatFailedJustBeforeTheEnd(t *testing.T) {
	project, showcase := newExecProject(t, servertest.StartProcess(t)), gatewaytest.NewShowcase().Stateless(true)
	project.server("docs", model.Definition{URL: gatewaytest.Serve(t, refusing("tools/call", showcase))})
	const call = `node -e '
		const { url, headers } = require(process.env.LOADOUT_TASK_DIR + "/mcp.json").mcpServers.docs;
		const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "echo" } });
		fetch(url, { method: "POST", body, headers: { ...headers, "Content-Type": "application/json" } }).then(() => process.exit());'`

	said := project.desk().loadout(0, project.exec(call, "--require", "docs")...).stderr
	assert.Contains(t, said, "the required server docs failed (upstream_unauthorized)")
	assert.Contains(t, said, "Run: loadout test docs -p "+project.name)
}
