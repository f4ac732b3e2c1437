package gateway_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

var onlyShop = model.ToolRules{Tools: []model.ToolRule{{Name: "*", Arguments: map[string][]any{"repo": {"shop"}}}}}

// forge is a server with repositories, which remembers those that it was asked for.
type forge struct {
	*gatewaytest.Showcase
	mu      sync.Mutex
	reached []string
}

func newForge() *forge {
	f := &forge{Showcase: gatewaytest.NewShowcase()}
	for name, property := range map[string]string{
		"read": `"repo":{"type":"string"}`, "route": `"repo":{"type":"string","x-mcp-header":"Target"}`, "search": `"query":{"type":"string"}`,
	} {
		schema := json.RawMessage(`{"type":"object","properties":{` + property + `}}`)
		f.AddTool(&mcp.Tool{Name: name, InputSchema: schema}, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var arguments struct{ Repo, Query string }
			err := json.Unmarshal(call.Params.Arguments, &arguments)
			f.mu.Lock()
			defer f.mu.Unlock()
			f.reached = append(f.reached, arguments.Repo+arguments.Query)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "in " + arguments.Repo}}}, err
		})
	}
	return f
}

func (f *forge) assertReached(t *testing.T, want ...string) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	assert.Equal(t, want, f.reached)
}

func callWith(t *testing.T, session gatewaytest.Session, tool, arguments string) string {
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func TestALimitHoldsOneTaskToItsRepositoryOnEveryTransport(t *testing.T) {
	t.Parallel()
	for name, serve := range map[string]func(*gatewaytest.Showcase) http.Handler{
		"sessions":  (*gatewaytest.Showcase).Stateful,
		"sse":       (*gatewaytest.Showcase).Legacy,
		"stateless": func(s *gatewaytest.Showcase) http.Handler { return s.Stateless(true) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			forge, spec, passed := newForge(), model.ServerSpec{}, "ok"
			if name == "sse" {
				spec.Transport, passed = model.SSE, "sent"
			}
			sibling := through(t, serve(forge.Showcase), spec)
			limited := sibling.Loadout.LaunchLimited(onlyShop)
			session := limited.Connect(nil)

			// No list has passed yet, so the gateway asks for one itself.
			assert.Contains(t, callWith(t, session, "search", `{"repo":"shop","query":"repo:other"}`), `takes no argument "repo"`)
			assert.Equal(t, "in shop", callWith(t, session, "read", `{"repo":"shop"}`))
			assert.Contains(t, callWith(t, session, "unlisted", `{"repo":"shop"}`), "not among those that the server lists")
			for _, arguments := range []string{
				`{"repo":"other"}`, `{}`, `{"repo":["shop"]}`, `{"repo":"shop","Repo":"other"}`, `{"repo":"shop/../other"}`,
			} {
				assert.Contains(t, callWith(t, session, "read", arguments), `its argument "repo" must be "shop"`, arguments)
			}
			_, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: gatewaytest.WatchedURI})
			require.ErrorContains(t, err, "may use only the tools")

			assert.Equal(t, []string{"read", "route"}, session.ToolNames())
			for tool, err := range session.Tools(t.Context(), nil) {
				require.NoError(t, err)
				schema, err := json.Marshal(tool.InputSchema)
				require.NoError(t, err)
				assert.Contains(t, string(schema), `"enum":["shop"]`)
			}
			assert.Equal(t, "in shop", callWith(t, session, "route", `{"repo":"shop"}`))
			assert.Equal(t, "in other", callWith(t, sibling.Connect(nil), "read", `{"repo":"other"}`))
			forge.assertReached(t, "shop", "shop", "other")
			limited.AssertCalls(append(slices.Repeat([]string{"read refused"}, 5),
				"search refused", "unlisted refused", "read "+passed, "route "+passed)...)
		})
	}
}

func TestALimitIsNotEvadedByWhatNoClientWouldSend(t *testing.T) {
	t.Parallel()
	forge := newForge()
	upstream := &witness{Handler: forge.Stateless(true)}
	task := through(t, upstream, model.ServerSpec{}).Loadout.LaunchLimited(onlyShop)
	task.Connect(nil).ToolNames()
	upstream.take()

	request := func(params string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"route",%s}}`, params)
	}
	const shop, other = `"arguments":{"repo":"shop"}`, `"arguments":{"repo":"other"}`
	large := `"arguments":{"padding":"` + strings.Repeat("x", 2<<20) + `","repo":"other"}`
	for body, reason := range map[string]string{
		request(`"arguments":{"repo":"other","repo":"shop"}`):      "malformed",
		request(`"arguments":{"repo":"shop","r\u0065po":"other"}`): "malformed",
		request(shop + "," + other):                                "malformed",
		request(shop + `,"Arguments":{"repo":"other"}`):            "malformed",
		request(`"arguments":"{\"repo\":\"shop\"}"`):               "argument_not_allowed",
		request(large): "argument_not_allowed",
		"[" + request(shop) + "," + request(other) + "]":                                                                 "argument_not_allowed",
		`{"id":1,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":["repo://other"]}}}`: "only_tools_allowed",
		strings.Replace(request(other), `"id":1,`, "", 1):                                                                "argument_not_allowed",
		strings.Replace(request(other), "tools/call", "Tools/Call", 1):                                                   "only_tools_allowed",
	} {
		assert.Contains(t, send(t, task, http.MethodPost, body).text(), `"reason":"`+reason+`"`, "%.200s", body)
	}
	for _, header := range []string{"Mcp-Param-Target", "mcp-param-TARGET", "Mcp-Param-Tar_get", "Mcp-Param-Repo"} {
		for _, value := range []string{"other", "=?base64?b3RoZXI=?=", "shop, other", ""} {
			assert.Contains(t, send(t, task, http.MethodPost, request(shop), header, value).text(), "argument_not_allowed", header, value)
		}
	}
	assert.Empty(t, upstream.take())

	assert.Contains(t, send(t, task, http.MethodPost, request(shop), "Mcp-Param-Target", "=?base64?c2hvcA==?=").text(), "in shop")
	upstream.takeOne(t)

	unlisted := strings.Replace(request(shop), "route", "nope", 1)
	for _, asks := range []bool{true, false} {
		assert.Contains(t, send(t, task, http.MethodPost, unlisted).text(), "tool_not_allowed")
		assert.Equal(t, asks, len(upstream.take()) > 0)
	}
}

func TestALimitedToolIsNotCalledWhileItsSchemaIsUnknown(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answer(http.StatusInternalServerError, "text/plain", "no "+secret)}
	task := through(t, upstream, model.ServerSpec{}).Loadout.LaunchLimited(onlyShop)
	text := send(t, task, http.MethodPost, strings.Replace(call("read"), "{}", `{"repo":"shop"}`, 1)).text()
	assert.Contains(t, text, "tools_unlisted")
	assert.NotContains(t, text, secret)
	for _, seen := range upstream.take() {
		assert.NotContains(t, seen.body, "tools/call")
	}
}
