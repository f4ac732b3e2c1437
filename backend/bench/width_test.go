package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// BenchmarkWidth times requests with large inputs, and with a tenth of those. Growth past 10 is faster than the input's.
func BenchmarkWidth(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		narrow, wide := start(), start()
		small, large := wideRequests(narrow, 1), wideRequests(wide, 10)
		for at, request := range large {
			b.Run(request.name, func(b *testing.B) {
				base := load(b, 1, *roundTime/4, anyOf(small[at].exchange))
				measured := load(b, 1, *roundTime/4, anyOf(request.exchange))
				report(b, map[string]float64{"ms": ms(measured.median), "growth": measured.median.Seconds() / base.median.Seconds()})
			})
		}
		smallCommands := wideCommands(narrow, 1)
		for at, command := range wideCommands(wide, 10) {
			b.Run(command.name, func(b *testing.B) {
				base, measured := smallCommands[at].time(b), command.time(b)
				report(b, map[string]float64{"ms": ms(measured), "growth": measured.Seconds() / base.Seconds()})
			})
		}
	})
}

type namedExchange struct {
	name string
	exchange
}

// wideRequests prepares an installation with inputs of a given scale. The names are those of scale 10.
// A request that stores nothing is a read, or has "preview" in its name.
func wideRequests(i installation, scale int) []namedExchange {
	return slices.Concat(wideProjectRequests(i, scale), widePackageRequests(i, scale), wideToolRequests(i, scale))
}

// asAdmin prepares a request with a JSON body.
func (i installation) asAdmin(route string, body any) exchange {
	encoded, err := json.Marshal(body)
	require.NoError(i.b, err)
	return i.exchange(route, i.Admin.Token, string(encoded))
}

func wideProjectRequests(i installation, scale int) []namedExchange {
	refs, nodes, shared, tasks := 20*scale, 50*scale, 100*scale, 100*scale
	environment := i.addProject("shop", refs, exampleURL)
	for n := range shared {
		spec := model.ServerSpec{Name: fmt.Sprint("shared-", n), Definition: model.Definition{URL: exampleURL}}
		i.Admin.Must(http.StatusCreated, "POST /mcp-servers", spec)
	}
	i.Admin.Must(http.StatusCreated, "POST /packages", widePackage(nodes, "1"))
	i.Admin.Must(http.StatusOK, "PUT /projects/shop/packages/wide", model.AttachmentSpec{Version: "1"})
	task := i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Flow: "wide/long"})
	for range tasks - 1 {
		i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	}
	// Every ref has then changed since the launch.
	for n := range refs {
		i.Admin.Must(http.StatusOK, fmt.Sprintf("PUT %s/secrets/token-%d", environment, n), model.SecretInput{Value: new("rotated")})
	}

	get := func(path string) exchange { return i.exchange("GET "+path, i.Admin.Token, "") }
	server := environment + "/mcp-servers/server-1"
	rotation, revocation := model.SecretInput{Value: new("secret-" + serial)}, model.Revocation{Secret: "token-2"}
	return []namedExchange{
		{"task-200-refs", get("/tasks/"+task.ID).holdsTimes(refs, eachServer)},
		{"config-200-refs", i.exchange("GET /tasks/self/config", task.Token, "").holdsTimes(refs, eachServer)},
		{"changes-200-refs", get("/tasks/"+task.ID+"/changes").holdsTimes(refs, `"kind":"changed"`)},
		{"ledger-200-refs", get("/projects/shop/ledger?limit=1000").holdsTimes(refs, eachResolved)},
		{"choices-1000-refs", get(fmt.Sprint("/projects/shop/ref-choices?limit=", shared)).holdsTimes(shared, `"class":`)},
		{"secrets-200", get(environment+"/secrets?limit=1000").holdsTimes(refs, `"name":"token-`)},
		{"impact-1-of-200-servers", get(server+"/impact").holdsTimes(1, `"ref":"server-1"`)},
		{"catalog-1000-servers", get("/mcp-servers?limit=1000").holdsTimes(shared, eachServer)},
		{"preview-revoking-1000-tasks", i.asAdmin("POST /task-revocations?dryRun=true", revocation).holdsTimes(tasks, `"status":"active"`)},
		{"rotate-1-of-200-secrets", i.asAdmin("PUT "+environment+"/secrets/token-1", rotation).holds(`"name":"token-1"`)},
		{"edit-1-of-200-servers", i.asAdmin("PUT "+server, serverSpec(1, exampleURL+"/"+serial)).holds(serial)},
		// This comes last, since it adds to the tasks that others count.
		{"repeated-launch-200-refs-500-nodes", i.launch("shop", i.Admin.Token, `{"agent":"claude","flow":"wide/long"}`, refs)},
	}
}

func widePackageRequests(i installation, scale int) []namedExchange {
	nodes := 50 * scale
	const eachNode = `"id":"step-`
	draft := model.DraftRequest{
		Files: widePackage(nodes, "1").Files,
		Edits: []model.PackageEdit{{Op: model.RemoveNode, Flow: "long", Node: "step-7"}},
	}
	file := model.ImportRequest{Filename: ".mcp.json", Content: wideClientFile(100_000 * scale)}
	publish := i.asAdmin("POST /packages", widePackage(nodes, "v"+serial)).answers(http.StatusCreated)
	return []namedExchange{
		{"publish-500-nodes", publish.holds(serial).holdsTimes(nodes, eachNode)},
		{"preview-edit-500-nodes", i.asAdmin("POST /package-drafts", draft).holdsTimes(nodes-1, eachNode)},
		{"preview-import-1-MB", i.asAdmin("POST /import-previews", file).holdsTimes(strings.Count(file.Content, "npx"), `"sourceName":`)},
	}
}

func wideToolRequests(i installation, scale int) []namedExchange {
	tools := 500 * scale
	const servers, eachTool = "/projects/tools/environments/default/mcp-servers", `"name":"tool_`
	spec := model.ServerSpec{Name: "tools", Definition: model.Definition{URL: wideUpstream(i.b, tools)}}
	i.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: "tools"})
	i.Admin.Must(http.StatusCreated, "POST "+servers, spec)
	for _, tool := range servertest.As[model.TestResult](i.Admin.Must(http.StatusOK, "POST "+servers+"/tools/test", nil)).Tools {
		spec.Tools = append(spec.Tools, model.ToolRule{Name: tool.Name, Digest: tool.Digest})
	}
	i.Admin.Must(http.StatusOK, "PUT "+servers+"/tools", spec)
	task := i.Admin.Launch("tools", model.LaunchRequest{Agent: model.Claude})
	list := mcpExchange(i.b, i.URL+"/mcp/"+task.ID+"/tools", task.Token, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)

	// Each save renames one pin, so that it stores a list that is new.
	spec.Tools[0].Name = "tool_" + serial
	return []namedExchange{
		{"test-5000-tools", i.exchange("POST "+servers+"/tools/test", i.Admin.Token, "").holdsTimes(tools, `"definition":`)},
		{"save-5000-pins", i.asAdmin("PUT "+servers+"/tools", spec).holds(serial).holdsTimes(tools, eachTool)},
		{"repeated-launch-5000-pins", i.launch("tools", i.Admin.Token, launchBody, 1).holdsTimes(tools, eachTool)},
		{"gateway-list-5000-pins", list.holdsTimes(tools, eachTool)},
	}
}

func widePackage(nodes int, version string) model.PackageFiles {
	var flow strings.Builder
	flow.WriteString("schemaVersion: 1\nname: long\nnodes:\n")
	for n := range nodes {
		fmt.Fprintf(&flow, "  - id: step-%d # one of many\n    type: ai_coding\n    settings:\n      mcps: {required: [server-%d]}\n    transitions: {success: step-%d}\n",
			n, n%20, (n+1)%nodes)
	}
	return model.PackageFiles{Files: map[string]string{
		"package.yaml": "schemaVersion: 1\nname: wide\nversion: '" + version + "'\nflows: [{id: long, path: long.yaml}]\n",
		"long.yaml":    flow.String(),
	}}
}

// wideClientFile returns a client's configuration that takes about so many bytes of a request.
func wideClientFile(size int) string {
	const entry = `"server-%d": {"command": "npx", "args": ["-y", "@example/server", "--dir", "/srv/data/%[1]d"], "env": {"API_KEY": "${API_KEY}", "LOG_LEVEL": "error", "REGION": "eu-west-1", "MODE": "read-only"}}`
	entries := make([]string, size/(len(entry)+40))
	for n := range entries {
		entries[n] = fmt.Sprintf(entry, n)
	}
	return `{"mcpServers": {` + strings.Join(entries, ",") + "}}"
}

func wideUpstream(b *testing.B, tools int) (url string) {
	server := mcp.NewServer(&mcp.Implementation{Name: "wide", Version: "1"}, &mcp.ServerOptions{PageSize: tools})
	for n := range tools {
		schema := json.RawMessage(`{"type": "object", "properties": {"query": {"type": "string", "description": "What to look for"}}}`)
		server.AddTool(&mcp.Tool{Name: fmt.Sprint("tool_", n), Description: "Looks something up and returns what it finds.", InputSchema: schema}, nil)
	}
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}
	upstream := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
	b.Cleanup(upstream.Close)
	return upstream.URL
}
