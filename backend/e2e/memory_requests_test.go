//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

const (
	heavyProject = "/projects/heavy"
	heavyEnv     = heavyProject + "/environments/default"
)

func numberedText(format string, count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

// costliestDraft is all in braces, so that the parser queues every token and the file is written anew.
var costliestDraft = model.DraftRequest{
	Files: map[string]string{"package.yaml": "{name: p, a: [" + strings.Repeat("{"+numberedText("k%d,", 900)+"},", 65) + "]}"},
	Edits: []model.PackageEdit{{Op: model.SetVersion, Version: "2"}},
}

// heavyShop has a project with servers and secrets as large as they come.
type heavyShop struct {
	opsShop
	// wide are the refs that make a snapshot of nearly the limit.
	wide []string
}

func prepareHeavyProject(s opsShop, servers int) heavyShop {
	heavy := heavyShop{opsShop: s}
	s.Admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": "heavy"})
	for n := range servers {
		s.Admin.Must(http.StatusCreated, "POST "+heavyProject+"/mcp-servers", wideServer(fmt.Sprint("wide", n), ""))
	}
	for n := range 7 {
		heavy.wide = append(heavy.wide, fmt.Sprint("wide", n))
		s.Admin.Must(http.StatusOK, fmt.Sprint("PUT ", heavyEnv, "/secrets/file", n), jsonObject{
			"type": "file", "value": strings.Repeat("s", model.MaxFileSecretBytes), "exposeAs": fmt.Sprint("FILE", n),
			"availableFor": []string{"tasks", "build"},
		})
	}
	for name, address := range map[string]string{"huge": startHugeServer(s.t), "quiet": startQuietServer(s.t)} {
		s.Admin.Must(http.StatusCreated, "POST "+heavyEnv+"/mcp-servers", jsonObject{"name": name, "url": address})
		s.Admin.Trust(heavyEnv + "/mcp-servers/" + name)
	}
	return heavy
}

func wideServer(name, description string) model.ServerSpec {
	spec := model.ServerSpec{Name: name, Description: description}
	spec.URL, spec.Delivery = "https://a.example.com", model.Direct
	for n := range model.MaxRows {
		spec.Headers = append(spec.Headers, model.Row{Name: fmt.Sprint("X-", n), Value: strings.Repeat("v", model.MaxLiteralBytes)})
	}
	return spec
}

// startHugeServer starts an MCP server whose list of tools, and each result, are 15 MB long.
func startHugeServer(t *testing.T) string {
	tools := numberedText(`{"name":"t%d","inputSchema":{"type":"object"},"description":"`+strings.Repeat("d", 2900)+`"},`, model.MaxTools)
	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"huge","version":"1"}}`,
		"tools/list": `{"tools":[` + strings.TrimSuffix(tools, ",") + `]}`,
		"tools/call": `{"content":[{"type":"text","text":"` + strings.Repeat("r", 15_000_000) + `"}]}`,
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct {
			ID     json.RawMessage
			Method string
		}
		if json.NewDecoder(r.Body).Decode(&message) != nil || message.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		member, value := "result", results[message.Method]
		if value == "" {
			member, value = "error", `{"code":-32601,"message":"unknown method"}`
		}
		for _, part := range []string{fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%q:`, message.ID, member), value, "}"} {
			_, _ = io.WriteString(w, part) // Loadout may hang up.
		}
	}))
	t.Cleanup(func() {
		upstream.CloseClientConnections()
		upstream.Close()
	})
	return upstream.URL
}

// startQuietServer starts an MCP server whose streams stay open, and say nothing.
func startQuietServer(t *testing.T) string {
	return gatewaytest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
}

// requestsOf lists the costliest requests of each kind.
func (s heavyShop) requestsOf(user *servertest.Client) []heavyRequest {
	const api = "/api/v1"
	// A ref that nothing answers makes each snapshot a new one.
	launch := model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: s.wide, Additional: []string{"other{n}"}}}
	task := user.Launch("heavy", model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: s.wide}})
	gateway := "POST /mcp/" + task.ID + "/huge"
	call := `{"jsonrpc":"2.0","id":{n},"method":"tools/call","params":{"name":"t1","arguments":{"a":"%s"}}}`
	requests := []heavyRequest{
		{name: "mistyped draft", early: true, route: "POST " + api + "/package-drafts", body: `{"edits":[` + strings.Repeat("1,", 2_000_000) + "1]}"},
		{name: "empty edits", route: "POST " + api + "/package-drafts", body: `{"edits":[` + strings.Repeat("{},", 49_000) + "{}]}"},
		{name: "draft", early: true, route: "POST " + api + "/package-drafts", body: costliestDraft},
		{name: "import", early: true, route: "POST " + api + "/import-previews", body: model.ImportRequest{Content: `{"x":[` + strings.Repeat("1,", 290_000) + "1]}"}},
		{name: "save", route: "PUT " + api + heavyProject + "/mcp-servers/wide39", body: wideServer("wide39", "{n}")},
		{name: "launch", route: "POST " + api + heavyProject + "/launch", body: launch},
		{name: "unread launch", route: "POST " + api + heavyProject + "/launch", body: launch, unread: true},
		{name: "changes", early: true, route: "GET " + api + "/tasks/" + task.ID + "/changes"},
		{name: "list", route: "GET " + api + heavyProject + "/mcp-servers", unread: true},
		{name: "audit", route: "GET " + api + "/audit-events?limit=1000&action=server.create", unread: true},
		{name: "build", route: "POST " + api + heavyEnv + "/build-secrets", unread: true},
		{name: "test", early: true, route: "POST " + api + heavyEnv + "/mcp-servers/huge/test"},
	}
	for i := range requests {
		requests[i].token = user.Token
	}
	return append(requests,
		heavyRequest{name: "config", early: true, token: task.Token, route: "GET " + api + "/tasks/self/config?dir=/{n}", unread: true},
		heavyRequest{name: "large call", early: true, token: task.Token, route: gateway, body: fmt.Sprintf(call, strings.Repeat("a", 15_000_000))},
		heavyRequest{name: "unread result", early: true, token: task.Token, route: gateway, body: fmt.Sprintf(call, ""), unread: true},
		heavyRequest{name: "tools", token: task.Token, route: gateway, body: `{"jsonrpc":"2.0","id":{n},"method":"tools/list"}`},
	)
}

// fillCaches leaves the server with more large snapshots and configurations than it may keep.
func (s heavyShop) fillCaches() {
	for n := range 8 {
		refs := model.Refs{Required: s.wide, Additional: []string{fmt.Sprint("cached", n)}}
		task := s.Admin.Launch("heavy", model.LaunchRequest{Agent: model.Claude, Refs: refs})
		reply := opsSend(s.t, http.DefaultClient, "GET "+s.URL+"/api/v1/tasks/self/config", "", "Authorization", "Bearer "+task.Token)
		require.Equal(s.t, http.StatusOK, reply.Status)
	}
}

// fillWithStreams opens 250 quiet streams for each of some tasks.
func (s heavyShop) fillWithStreams(c *crowd, user *servertest.Client, tasks int) {
	for range tasks {
		task := user.Launch("heavy", model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"quiet"}}})
		c.send(250, heavyRequest{name: "stream", token: task.Token, route: "GET /mcp/" + task.ID + "/quiet", unread: true})
	}
}
