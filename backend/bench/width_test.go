package bench

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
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
		for at, path := range large {
			b.Run(path.name, func(b *testing.B) {
				base, measured := load(b, 1, *roundTime/4, small[at].exchanges...), load(b, 1, *roundTime/4, path.exchanges...)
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

// wideRequests prepares an installation with inputs of a given scale. The names are those of scale 10.
func wideRequests(i installation, scale int) []path {
	environment := i.addProject("shop", 20*scale, exampleURL)
	for n := range 100 * scale {
		i.Admin.Must(http.StatusCreated, "POST /mcp-servers", model.ServerSpec{Name: fmt.Sprint("shared-", n), Definition: model.Definition{URL: exampleURL}})
	}
	flow := widePackage(50 * scale)
	i.Admin.Must(http.StatusCreated, "POST /packages", flow)
	i.Admin.Must(http.StatusOK, "PUT /projects/shop/packages/wide", model.AttachmentSpec{Version: "1"})
	launch := model.LaunchRequest{Agent: model.Claude, Flow: "wide/long"}
	task := i.Admin.Launch("shop", launch)
	for range 100 * scale {
		i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	}

	tools := model.ServerSpec{Name: "tools", Definition: model.Definition{URL: wideUpstream(i.b, 500*scale)}}
	i.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: "tools"})
	const toolServer = "/projects/tools/environments/default/mcp-servers"
	i.Admin.Must(http.StatusCreated, "POST "+toolServer, tools)
	for _, tool := range servertest.As[model.TestResult](i.Admin.Must(http.StatusOK, "POST "+toolServer+"/tools/test", nil)).Tools {
		tools.Tools = append(tools.Tools, model.ToolRule{Name: tool.Name, Digest: tool.Digest})
	}
	i.Admin.Must(http.StatusOK, "PUT "+toolServer+"/tools", tools)
	pinned := i.Admin.Launch("tools", model.LaunchRequest{Agent: model.Claude})
	tools.Description = "edited"

	var paths []path
	add := func(name, route string, body any) {
		encoded, err := json.Marshal(body)
		require.NoError(i.b, err)
		status, token := http.StatusOK, i.Admin.Token
		if strings.HasSuffix(route, "/launch") {
			status = http.StatusCreated
		} else if strings.HasSuffix(route, "/config") {
			token = task.Token
		}
		paths = append(paths, path{name, 1, []exchange{i.exchange(route, token, string(encoded), status, "{")}})
	}
	add("launch-200-refs-500-nodes", "POST /projects/shop/launch", launch)
	add("task-200-refs", "GET /tasks/"+task.ID, nil)
	add("config-200-refs", "GET /tasks/self/config", nil)
	add("changes-200-refs", "GET /tasks/"+task.ID+"/changes", nil)
	add("ledger-200-refs", "GET /projects/shop/ledger?limit=1000", nil)
	add("choices-1200-refs", "GET /projects/shop/ref-choices?limit=1000", nil)
	add("secrets-200", "GET "+environment+"/secrets?limit=1000", nil)
	add("rotate-1-of-200-secrets", "PUT "+environment+"/secrets/token-1", model.SecretInput{Value: new("new")})
	add("edit-1-of-200-servers", "PUT "+environment+"/mcp-servers/server-1?dryRun=true", serverSpec(1, exampleURL+"/new"))
	add("impact-200-refs", "GET "+environment+"/mcp-servers/server-1/impact", nil)
	add("catalog-1000-servers", "GET /mcp-servers?limit=1000", nil)
	add("revoke-1000-tasks", "POST /task-revocations?dryRun=true", model.Revocation{Secret: "token-2"})
	add("publish-500-nodes", "POST /packages?dryRun=true", flow)
	add("edit-500-nodes", "POST /package-drafts", model.DraftRequest{Files: flow.Files, Edits: []model.PackageEdit{{Op: model.RemoveNode, Flow: "long", Node: "step-7"}}})
	add("import-1-MB", "POST /import-previews", model.ImportRequest{Filename: ".mcp.json", Content: wideClientFile(100_000 * scale)})
	add("test-5000-tools", "POST "+toolServer+"/tools/test", nil)
	add("save-5000-pins", "PUT "+toolServer+"/tools?dryRun=true", tools)
	add("launch-5000-pins", "POST /projects/tools/launch", model.LaunchRequest{Agent: model.Claude})
	list := newExchange(i.b, "POST "+i.URL+"/mcp/"+pinned.ID+"/tools", pinned.Token, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
		http.StatusOK, `"tool_499"`, "Accept", "application/json, text/event-stream")
	return append(paths, path{"gateway-list-5000-pins", 1, []exchange{list}})
}

func widePackage(nodes int) model.PackageFiles {
	var flow strings.Builder
	flow.WriteString("schemaVersion: 1\nname: long\nnodes:\n")
	for n := range nodes {
		fmt.Fprintf(&flow, "  - id: step-%d # one of many\n    type: ai_coding\n    settings:\n      mcps: {required: [server-%d]}\n    transitions: {success: step-%d}\n",
			n, n%20, (n+1)%nodes)
	}
	return model.PackageFiles{Files: map[string]string{
		"package.yaml": "schemaVersion: 1\nname: wide\nversion: '1'\nflows: [{id: long, path: long.yaml}]\n", "long.yaml": flow.String(),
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
