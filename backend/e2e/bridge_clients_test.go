//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
)

// everyKind is a project with a server of each kind, and a developer who has signed in to the one that asks for it.
type everyKind struct {
	*execProject
	developer *servertest.Client
	provider  *oauthtest.Provider
	local     stdioReporter
	// remotes are sent the secret, by the gateway or by the bridge.
	remotes map[string]*remoteReporter
}

const everyKindsSecret = "planted-5b8c03-for-servers"

// everyKindsAnswers has each tool that the project offers, and its answer.
var everyKindsAnswers = map[string]string{
	"wiki_echo":                 "{}",
	"tracker_whoami":            "grace-at-the-provider",
	"hosted_get-resource-links": "Here are 3 resource links to resources available in this server:",
	"local_report":              "reported",
	"legacy_report":             "reported",
	"direct_report":             "reported",
	"direct-legacy_report":      "reported",
}

func newEveryKind(t *testing.T) *everyKind {
	t.Helper()
	project, h := newHostingProject(t)
	k := &everyKind{
		execProject: project, developer: h.Member("developer", model.Place{Project: project.name}),
		provider: oauthtest.Start(t, oauthtest.Options{}), local: newStdioReporter(t), remotes: map[string]*remoteReporter{},
	}
	k.secret("token", model.SecretInput{Value: new(everyKindsSecret)})
	k.secret("account", model.SecretInput{Value: new(accountFile), Type: model.FileSecret})
	allowing := func(tool, name string, definition model.Definition) {
		k.serverSpec(model.ServerSpec{Name: name, Definition: definition, Tools: []model.ToolRule{{Name: tool}}})
	}
	allowing("echo", "wiki", model.Definition{URL: gatewaytest.Serve(t, gatewaytest.NewShowcase().Stateful())})
	allowing("whoami", "tracker", model.Definition{URL: k.provider.URL, OAuth: &model.OAuth{}})
	allowing("get-resource-links", "hosted", h.reference("everything"))
	local := directCommand("node", k.local.args()...)
	local.Env = []model.Row{{Name: "CREDENTIALS", Secret: "account"}}
	k.server("local", local)
	for ref, definition := range map[string]model.Definition{
		"legacy":        {Transport: model.SSE},
		"direct":        {Transport: model.HTTP, Delivery: model.Direct},
		"direct-legacy": {Transport: model.SSE, Delivery: model.Direct},
	} {
		k.remotes[ref] = startRemoteReporter(t, definition.Transport == model.SSE)
		definition.URL, definition.Headers = k.remotes[ref].url, []model.Row{{Name: "X-Key", Secret: "token"}}
		k.server(ref, definition)
	}
	k.offer(model.Refs{Required: k.refs})
	k.provider.SignInAs(everyKindsAnswers["tracker_whoami"])
	k.developer.Connect(k.path("/refs/tracker"))
	return k
}

func (k *everyKind) desk(t *testing.T) *desk {
	return newDesk(t, "LOADOUT_URL="+k.url, "LOADOUT_TOKEN="+k.developer.Token)
}

// check looks at what the servers were given, and at the newest task's log, once a client has called every tool.
func (k *everyKind) check(t *testing.T, user *desk) {
	t.Helper()
	local := k.local.read(t)
	assert.Equal(t, "600 "+accountFile, local.Files[local.Env["CREDENTIALS"]])
	assert.Equal(t, user.work, local.Cwd)
	assert.NotContains(t, jsonText(local.Env), k.developer.Token)
	for ref, remote := range k.remotes {
		header, _ := remote.report(t)
		assert.Equal(t, everyKindsSecret, header.Get("X-Key"), ref)
		assert.Empty(t, header.Get("Authorization"), ref)
		remote.forget()
	}

	task := k.tasks()[0]
	assert.Equal(t, model.Editor, task.Agent)
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		logged := map[string]bool{}
		for _, call := range opsList[model.Call](k.admin, "/tasks/"+task.ID+"/calls", "") {
			if call.Outcome == model.CallOK || call.Outcome == model.CallSent {
				logged[call.Server+"_"+call.Tool] = true
			}
		}
		assert.ElementsMatch(t, []string{"wiki_echo", "tracker_whoami", "hosted_get-resource-links", "legacy_report"},
			slices.Collect(maps.Keys(logged)))
	}, gatewaytest.Patience, 10*gatewaytest.Tick)
}

func TestTheTypeScriptClientsUseEveryKindOfServerThroughTheBridge(t *testing.T) {
	t.Parallel()
	project := newEveryKind(t)
	offered, forbidden := slices.Collect(maps.Keys(everyKindsAnswers)), []string{"wiki_touch", "tracker_echo_token", "hosted_get-env"}
	plan := jsonText(jsonObject{"awaited": offered, "calls": slices.Concat(offered, forbidden)})

	for _, client := range [][]string{{"v1", "legacy"}, {"v2", "legacy"}, {"v2", "auto"}} {
		t.Run(strings.Join(client, " "), func(t *testing.T) {
			var seen struct {
				Tools   []string
				Results map[string]string
			}
			user := project.desk(t)
			user.runScript(&seen, "bridge-client.mjs", slices.Concat(client, []string{plan}, project.bridge())...)

			assert.ElementsMatch(t, offered, seen.Tools)
			assert.Subset(t, seen.Results, everyKindsAnswers)
			for _, tool := range forbidden {
				assert.Regexp(t, "^error: ", seen.Results[tool])
			}
			project.check(t, user)
			// In auto mode the client first probes another copy, which it kills if that has not stopped within a second.
			assert.Equal(t, model.Ended, project.statuses()[0])
			user.requireNoTaskFolder()
		})
	}
}

func TestClaudeCodeUsesEveryKindOfServerThroughTheBridge(t *testing.T) {
	if !inLoopbackNamespace(t) {
		return
	}
	project := newEveryKind(t)
	mock := startMockModel(t, "_echo", jsonObject{})
	mock.tools = append(mock.tools, "_whoami", "_get-resource-links", "_report")
	// On a busy machine, a server may arrive after the first turn.
	mock.again = func(request string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(everyKindsAnswers)), func(tool string) bool {
			return strings.Count(request, `"mcp__loadout__`+tool+`"`) < 2 // Once as declared, and once as called.
		})
	}
	claude := agentCLIs[0]
	entry := jsonObject{"command": "loadout", "args": project.bridge()[1:]}
	claude.homeFiles = map[string]string{".claude/settings.json": claude.homeFiles[".claude/settings.json"]}
	claude.repositoryFiles = map[string]string{".mcp.json": jsonText(jsonObject{"mcpServers": jsonObject{"loadout": entry}})}
	user := claude.setUp(t, project.desk(t), mock)
	user.env = append(user.env, "PATH="+filepath.Dir(servertest.Binary(t))+":"+os.Getenv("PATH"))

	result := user.run(user.command(user.path(t), "-p", "Report.", "--allowedTools=mcp__loadout"))
	require.Zero(t, result.status, result.stderr)
	heard := mock.heard()
	for _, tool := range []string{"tracker_whoami", "hosted_get-resource-links"} {
		assert.Contains(t, heard, everyKindsAnswers[tool])
	}
	assert.NotRegexp(t, "wiki_touch|tracker_echo_token|hosted_get-env", heard)
	for _, secret := range append(project.provider.Secrets(), everyKindsSecret, "planted-file") {
		assert.NotContains(t, heard+result.stdout+result.stderr+jsonText(filesIn(t, user.home)), secret)
	}
	project.check(t, user.desk)
	assert.Eventually(t, func() bool { return !slices.Contains(project.statuses(), model.Active) },
		gatewaytest.Patience, 10*gatewaytest.Tick, "the task outlives Claude Code")
}

// Unlike server-everything, the showcase lists its tools in pages, and says whether a cancellation reached it.
func TestTheBridgeSpeaksEachGenerationToItsServers(t *testing.T) {
	t.Parallel()
	server := servertest.StartProcess(t)
	remote := func(transport model.Transport, serve func(*gatewaytest.Showcase) http.Handler) model.Definition {
		return model.Definition{Transport: transport, URL: gatewaytest.Serve(t, serve(gatewaytest.NewShowcase()))}
	}
	script := filepath.Join(servertest.Root(t), "e2e", "sdk2-stdio-server.mjs")
	for name, definition := range map[string]model.Definition{
		"2025":            remote(model.HTTP, (*gatewaytest.Showcase).Stateful),
		"legacy":          remote(model.SSE, (*gatewaytest.Showcase).Legacy),
		"2026 only":       remote(model.HTTP, only2026),
		"stdio":           directCommand("node", script),
		"stdio 2026 only": directCommand("node", script, "reject"),
	} {
		t.Run(name, func(t *testing.T) {
			project := newExecProject(t, server)
			project.server("showcase", definition)
			project.offer(model.Refs{Required: project.refs})
			for prefix, command := range map[string][]string{"showcase_": project.bridge(), "": project.bridge("showcase")} {
				var seen map[string]string
				project.desk("TOOL_PREFIX="+prefix).runScript(&seen, "gateway-client.mjs", "v2", "stdio", jsonText(command), "legacy")
				assert.Subset(t, strings.Fields(seen["tools"]), []string{prefix + "elicit", prefix + "was_cancelled"})
				assert.Subset(t, seen, map[string]string{
					"elicit": "hello tester", "sample": "an idea", "progress": "waiting",
					"cancel": "cancelled", "updated": gatewaytest.WatchedURI,
				}, "with the prefix %q", prefix)
			}
		})
	}
}

// only2026 refuses the earlier revisions, as the specification tells a server that knows none of them to.
func only2026(showcase *gatewaytest.Showcase) http.Handler {
	const revision = "2026-07-28"
	handler := showcase.Stateless(false)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") == revision {
			handler.ServeHTTP(w, r)
			return
		}
		var request struct{ ID any }
		_ = json.NewDecoder(r.Body).Decode(&request) // Anything else is refused without an ID.
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(jsonObject{"jsonrpc": "2.0", "id": request.ID, "error": jsonObject{
			"code": mcp.CodeUnsupportedProtocolVersion, "message": "Unsupported protocol version",
			"data": jsonObject{"supported": []string{revision}},
		}})
	})
}
