package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/wire"
)

func statelessOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(wire.VersionHeader) == wire.StatelessRevision {
			next.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32022,"message":"Unsupported protocol version"}}`)
	})
}

//nolint:staticcheck // Sampling is deprecated, and servers still use it.
func TestEverythingPassesOnEveryTransport(t *testing.T) {
	t.Parallel()
	for name, serve := range map[string]func(*gatewaytest.Showcase) http.Handler{
		"sessions":       (*gatewaytest.Showcase).Stateful,
		"sse":            (*gatewaytest.Showcase).Legacy,
		"both revisions": func(s *gatewaytest.Showcase) http.Handler { return s.Stateless(false) },
		"stateless only": func(s *gatewaytest.Showcase) http.Handler { return statelessOnly(s.Stateless(false)) },
	} {
		for prefix, isSingle := range map[string]bool{"docs_": false, "": true} {
			t.Run(fmt.Sprint(name, " single=", isSingle), func(t *testing.T) {
				t.Parallel()
				showcase := gatewaytest.NewShowcase()
				docs := remoteServer(t, "docs", serve(showcase))
				if name == "sse" {
					docs.Connection.Transport = model.SSE
				}
				progress, changed, updated := make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{}, 1)
				e := connectEditor(t, &Bridge{Source: shelfOf(docs), IsSingle: isSingle}, &mcp.ClientOptions{
					ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
						return &mcp.ElicitResult{Action: "accept", Content: object{"name": "you"}}, nil
					},
					CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
						return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: "an idea"}}, nil
					},
					ProgressNotificationHandler: signalOn[*mcp.ProgressNotificationClientRequest](progress),
					ToolListChangedHandler:      signalOn[*mcp.ToolListChangedRequest](changed),
					ResourceUpdatedHandler:      signalOn[*mcp.ResourceUpdatedNotificationRequest](updated),
				})

				assert.Len(t, e.tools(), 8, "all pages")
				assert.JSONEq(t, `{"a":1}`, e.call(prefix+"echo"))
				assert.Equal(t, "hello you", e.call(prefix+"elicit"))
				assert.Equal(t, "an idea", e.call(prefix+"sample"))
				if name == "sessions" {
					assert.Equal(t, "resumed", e.call(prefix+"resume"))
				}

				ctx, cancel := context.WithCancel(t.Context())
				go func() {
					_, _ = e.CallTool(ctx, &mcp.CallToolParams{Name: prefix + "wait", Meta: mcp.Meta{"progressToken": "p"}})
				}()
				receive(t, progress)
				cancel()
				assert.Equal(t, "cancelled", e.call(prefix+"was_cancelled"))

				require.NoError(t, e.Subscribe(t.Context(), &mcp.SubscribeParams{URI: gatewaytest.WatchedURI}))
				require.Eventually(t, func() bool { // The streams that carry these open in their own time.
					showcase.DescribeEcho(time.Now().String())
					return e.call(prefix+"touch") == "touched" && len(updated) > 0 && len(changed) > 0
				}, gatewaytest.Patience, 50*time.Millisecond)
			})
		}
	}
}

func TestAStatelessServerGetsTheHeadersThatItsSchemaAsksFor(t *testing.T) {
	t.Parallel()
	showcase := gatewaytest.NewShowcase()
	schema := json.RawMessage(`{"type":"object","properties":{
		"region":{"type":"string","x-mcp-header":"Region"},
		"page":{"type":"object","properties":{"size":{"type":"integer","x-mcp-header":"Size"}}}}}`)
	showcase.AddTool(&mcp.Tool{Name: "locate", InputSchema: schema}, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		header := call.Extra.Header
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: header.Get("Mcp-Param-Region") + " " + header.Get("Mcp-Param-Size")}}}, nil
	})
	e := connectRaw(t, &Bridge{Source: shelfOf(remoteServer(t, "maps", showcase.Stateless(true)))})
	result := e.must(callMethod, `{"name":"maps_locate","arguments":{"region":"Zürich","page":{"size":1e3}}}`)
	assert.Contains(t, result, `=?base64?WsO8cmljaA==?= 1000`)
}

//nolint:testifylint // The order of members and the digits of numbers count.
func TestWhatTheBridgeDoesNotKnowPassesAsItIs(t *testing.T) {
	t.Parallel()
	const schema = `{"type":"object","properties":{"z":{"default":null},"a":{"maximum":18446744073709551615}}}`
	const result = `{"structuredContent":{"z":9007199254740993,"a":"\ud83d<&>"},"content":[{"type":"hologram"}],"got":$params}`
	docs := remoteServer(t, "docs", scripted(map[string]string{
		tools.method: `{"tools":[{"name":"read","inputSchema":` + schema + `,"execution":{"taskSupport":"optional"}}]}`,
		callMethod:   result,
	}))
	e := connectRaw(t, &Bridge{Source: shelfOf(docs)})
	assert.Equal(t, `{"tools":[{"name":"docs_read","inputSchema":`+schema+`,"execution":{"taskSupport":"optional"}}]}`, e.must(tools.method, `{}`))
	assert.Equal(t,
		strings.Replace(result, "$params", `{"name":"read","arguments":{"z":1.0,"a":12345678901234567890},"future":true}`, 1),
		e.must(callMethod, `{"name":"docs_read","arguments":{"z":1.0,"a":12345678901234567890},"future":true}`))

	_, err := e.call(t.Context(), "prompts/get", value(`{"name":"docs_none"}`))
	assert.Equal(t, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no"}, err, "so does an error")
}

func TestRepliesThatOnlyALenientClientAccepts(t *testing.T) {
	t.Parallel()
	const answer = `{"jsonrpc":"2.0","id":ID,"result":{"content":[]}}`
	for name, reply := range map[string][2]string{
		"a heartbeat":      {wire.StreamType, "data: {\"type\":\"heartbeat\"}\n\n: hi\n\nevent: other\ndata: x\n\ndata: " + answer + "\n\n"},
		"an ID as text":    {wire.JSONType, strings.Replace(answer, "ID", `"ID"`, 1)},
		"a mark and lines": {"Application/JSON; charset=utf-8", "\uFEFF" + strings.ReplaceAll(answer, ",", ",\r\n")},
		"a batch":          {wire.JSONType, "[" + answer + "]"},
		"no last blank":    {wire.StreamType, "data: " + answer + "\r"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			docs := remoteServer(t, "docs", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if r.Body = io.NopCloser(strings.NewReader(string(body))); (path{"method"}).text(body) != callMethod {
					scripted(nil)(w, r)
					return
				}
				w.Header().Set("Content-Type", reply[0])
				fmt.Fprint(w, strings.Replace(reply[1], "ID", string(path{"id"}.get(body)), 1))
			}))
			e := connectRaw(t, &Bridge{Source: shelfOf(docs)})
			for range 2 {
				assert.JSONEq(t, `{"content":[]}`, e.must(callMethod, `{"name":"docs_read"}`))
			}
		})
	}
}

func TestOneServersBadToolSpoilsNoList(t *testing.T) {
	t.Parallel()
	odd := remoteServer(t, "odd", scripted(map[string]string{tools.method: `{"nextCursor":"again","tools":[
		{"name":"nulls","description":null,"annotations":{"title":null},"inputSchema":{"type":"object","required":null}},
		{"name":"untyped","inputSchema":{}},
		{"name":"bare"},
		{"name":"list","inputSchema":{"type":"object"},"outputSchema":{"type":"array"}},
		{"name":"loose","inputSchema":{"type":["object","null"],"properties":{"v":true}}},
		{"name":"text","inputSchema":{"type":"string"}},
		{"name":"gaps","inputSchema":{"properties":{"v":null,"w":false}},"outputSchema":{"type":"object","properties":{"v":true}}},
		{"name":"word","inputSchema":"object"},
		{"name":"flag","inputSchema":{"type":"object","required":true}},
		{"name":"rows","inputSchema":{"type":"object","properties":[]}},
		{"name":"short","inputSchema":{"type":"object","properties":{"v":"string"}}},
		{"name":"number","description":7,"inputSchema":{"type":"object"}},
		{"inputSchema":{"type":"object"}}, 7, null]}`}))
	e := connectRaw(t, &Bridge{Source: shelfOf(odd)})
	listed := decode[[]value](path{"tools"}.get(value(e.must(tools.method, `{}`))))
	assert.Equal(t, statusName, namePath.text(listed[0]))
	assert.Regexp(t, `odd has \d+ tools that editors would refuse.*text.*its inputSchema is not that of an object`,
		e.must(callMethod, `{"name":"loadout_status"}`))
	assert.JSONEq(t, `{"tools":[
		{"name":"odd_nulls","annotations":{},"inputSchema":{"type":"object"}},
		{"name":"odd_untyped","inputSchema":{"type":"object"}},
		{"name":"odd_bare","inputSchema":{"type":"object"}},
		{"name":"odd_list","inputSchema":{"type":"object"}},
		{"name":"odd_loose","inputSchema":{"type":"object","properties":{"v":{}}}},
		{"name":"odd_gaps","inputSchema":{"type":"object","properties":{"w":{"not":{}}}},
			"outputSchema":{"type":"object","properties":{"v":{}}}}]}`,
		string(encode(object{"tools": listed[1:]})))
	assert.Contains(t, connectRaw(t, &Bridge{Source: shelfOf(odd), IsSingle: true}).must(tools.method, `{}`),
		`{"name":"text","inputSchema":{"type":"string"}}`, "alone, it is offered unchanged")
}

func TestTwinsKeepTheirResourcesAndJobsApart(t *testing.T) {
	t.Parallel()
	twin := func(ref string) *Server {
		return remoteServer(t, ref, scripted(map[string]string{
			resources.method: `{"resources":[{"uri":"notes://a","name":"a"}]}`,
			templates.method: `{"resourceTemplates":[{"uriTemplate":"notes://{id}","name":"any"}]}`,
			"resources/read": `{"contents":[{"uri":"notes://b","text":"` + ref + `"}],"got":$params}`,
			callMethod:       `{"task":{"taskId":"1"},"content":[{"uri":"notes://c"},{"uri":"https://example.com/"}]}`,
			"tasks/get":      `{"taskId":"1","statusMessage":"` + ref + `","got":$params}`,
		}))
	}
	e := connectRaw(t, &Bridge{Source: shelfOf(twin("Two"), twin("one"))})
	_, err := e.call(t.Context(), "resources/read", value(`{"uri":"notes://b"}`))
	require.ErrorContains(t, err, "notes://loadout.one/b")
	assert.JSONEq(t, `{"resources":[{"uri":"notes://loadout.one/a","name":"a"},{"uri":"notes://loadout.two/a","name":"a"}]}`, e.must(resources.method, `{}`))
	assert.Contains(t, e.must(templates.method, `{}`), `"notes://loadout.two/{id}"`)
	assert.JSONEq(t, `{"contents":[{"uri":"notes://loadout.two/b","text":"Two"}],"got":{"uri":"notes://b"}}`,
		e.must("resources/read", `{"uri":"notes://loadout.two/b"}`))

	e.must(callMethod, `{"name":"one_start"}`)
	assert.JSONEq(t, `{"task":{"taskId":"Two:1"},"content":[{"uri":"notes://loadout.two/c"},{"uri":"https://example.com/"}]}`,
		e.must(callMethod, `{"name":"Two_start"}`))
	assert.JSONEq(t, `{"taskId":"Two:1","statusMessage":"Two","got":{"taskId":"1"}}`, e.must("tasks/get", `{"taskId":"Two:1"}`))
}

func TestAServerSeesOnlyTheJobsThatTheEditorRunsForIt(t *testing.T) {
	t.Parallel()
	b := &Bridge{Source: shelfOf(remoteServer(t, "one", scripted(nil)), remoteServer(t, "two", scripted(nil)))}
	connectRaw(t, b).asked = func(string, value) value {
		return value(`{"task":{"taskId":"j"},"tasks":[{"taskId":"j"}]}`)
	}
	var sessions []*session
	b.locked(func() { sessions = b.openSessions() })
	owner, other := sessions[0], sessions[1]
	_, err := owner.handleRequest(t.Context(), "elicitation/create", value(`{"task":{}}`))
	require.NoError(t, err)

	_, err = owner.handleRequest(t.Context(), "tasks/result", value(`{"taskId":"j"}`))
	require.NoError(t, err)
	_, err = other.handleRequest(t.Context(), "tasks/result", value(`{"taskId":"j"}`))
	require.ErrorContains(t, err, "Unknown task")
	listed, err := other.handleRequest(t.Context(), jobs.method, emptyObject)
	require.NoError(t, err)
	assert.JSONEq(t, `[]`, string(path{"tasks"}.get(listed)))
}

func TestAScriptThatSendsAllAtOnceGetsEveryAnswer(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	b := &Bridge{
		Source: shelfOf(remoteServer(t, "docs", gatewaytest.NewShowcase().Stateful())),
		Stderr: io.Discard, Logf: func(string, ...any) {},
	}
	require.NoError(t, b.Serve(t.Context(), strings.NewReader(
		`{"jsonrpc":"2.0","id":"a","method":"initialize","params":{"protocolVersion":"1999","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}`+"\r\n\nnoise\n"+
			`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"docs_echo","arguments":{"b":2}}}`), &out))
	assert.Contains(t, out.String(), `"protocolVersion":"2025-11-25"`)
	assert.Contains(t, out.String(), `{\"b\":2}`)
}

func TestOnlyAURIThatCollidesIsMarked(t *testing.T) {
	t.Parallel()
	server := func(ref string) *Server {
		return remoteServer(t, ref, scripted(map[string]string{
			resources.method: `{"resources":[{"uri":"file:///` + ref + `","name":"own"},{"uri":"https://example.com/","name":"same"}]}`,
			"resources/read": `{"contents":[],"from":"` + ref + `"}`,
			callMethod:       `{"content":[{"uri":"https://example.com/` + ref + `?sig=1"}],"got":$params}`,
		}))
	}
	e := connectRaw(t, &Bridge{Source: shelfOf(server("aa"), server("bb"))})
	const marked = "loadout+https://loadout.bb/example.com/"
	assert.Contains(t, e.must(resources.method, `{}`), `{"uri":"file:///bb","name":"own"},{"uri":"`+marked+`","name":"same"}`)
	assert.Contains(t, e.must(callMethod, `{"name":"bb_get","arguments":{"one":"`+marked+`","all":["`+marked+`"]}}`),
		`{"one":"https://example.com/","all":["https://example.com/"]}`)
	for _, uri := range []string{"file:///bb", "https://example.com/bb?sig=1", marked} {
		assert.Contains(t, e.must("resources/read", `{"uri":"`+uri+`"}`), `"from":"bb"`, uri)
	}
}

func TestOnlyALostSessionHasARequestSentAgain(t *testing.T) {
	t.Parallel()
	for body, isGone := range map[string]bool{
		`{"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}`: true,
		`{"error":{"code":-32000,"message":"Bad Request: Server not initialized"}}`:       true,
		"Invalid or missing session ID":                                  true,
		"Invalid session\n":                                              true,
		`{"error":{"code":-32602,"message":"Invalid session id"}}`:       false,
		`{"error":{"code":-32000,"message":"session_name is required"}}`: false,
	} {
		request := &http.Request{Header: http.Header{wire.SessionHeader: {"one"}}}
		refused := refusalOf(request, &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(strings.NewReader(body))})
		assert.Equal(t, isGone, errors.Is(refused, errSessionGone), body)
	}
}

func TestAnAnswerHasExactlyTheIDOfItsRequest(t *testing.T) {
	t.Parallel()
	for _, id := range []string{`7`, `"7"`, `""`, `9007199254740993`, `-9007199254740993`, `18446744073709551615`, `1.5`} {
		var out strings.Builder
		b := &Bridge{Source: shelfOf(), Stderr: io.Discard, Logf: func(string, ...any) {}}
		require.NoError(t, b.Serve(t.Context(), strings.NewReader(`{"jsonrpc":"2.0","id":`+id+`,"method":"ping"}`), &out))
		assert.Equal(t, `{"jsonrpc":"2.0","id":`+id+`,"result":{}}`+"\n", out.String())
	}
}

func TestACancellationEndsOnlyTheRequestWithItsID(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	b := &Bridge{Source: shelfOf(), Stderr: io.Discard, Logf: func(string, ...any) {}}
	// Without initialize, both wait for a moment. As a float64, their IDs are the same.
	require.NoError(t, b.Serve(t.Context(), strings.NewReader(`{"jsonrpc":"2.0","id":9007199254740992,"method":"tools/list"}
		{"jsonrpc":"2.0","id":9007199254740993,"method":"tools/list"}
		{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":9007199254740992}}`), &out))
	assert.Contains(t, out.String(), "9007199254740993")
	assert.NotContains(t, out.String(), "9007199254740992")
}
