package probe

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/upstream"
)

const (
	modernRevision = "2026-07-28"
	legacyRevision = "2025-11-25"
	// serverVariable makes the test binary act as a stdio server.
	serverVariable = "PROBE_TEST_SERVER"
	token          = "demo-token-0123456789"
	// brief is the timeout for a server that will never answer.
	brief = 300 * time.Millisecond
)

func TestMain(m *testing.M) {
	switch name := os.Getenv(serverVariable); {
	case name == "":
		os.Exit(m.Run())
	case scripts[name] != nil:
		scripts[name].serve(os.Stdin, os.Stdout)
	default:
		_ = sdkServer(strings.Fields(name)...).Run(context.Background(), &mcp.StdioTransport{})
	}
}

// sdkServer is a real server that speaks the given revisions.
func sdkServer(revisions ...string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "demo", Title: "Demo", Version: "1.2.3"},
		&mcp.ServerOptions{SupportedProtocolVersions: revisions})
	mcp.AddTool(server, &mcp.Tool{Name: "search", Description: "Finds things"},
		func(context.Context, *mcp.CallToolRequest, struct{ Query string }) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{}, nil, nil
		})
	return server
}

func sdkHandler(revisions ...string) http.Handler {
	server := sdkServer(revisions...)
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: revisions[0] == modernRevision})
}

func legacySSE() http.Handler {
	server := sdkServer(legacyRevision)
	return mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return server }, nil)
}

// script is a server that does what no SDK would. It returns a reply's result or error member, or "" to stay silent.
type script func(method, cursor string) string

const (
	hello    = `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"scripted","version":"1"}}`
	notFound = `"error":{"code":-32601,"message":"no such method"}`
)

// listing is an older server whose pages of tools come from page.
func listing(page func(cursor string) (tools, next string)) script {
	return func(method, cursor string) string {
		switch method {
		case "initialize":
			return hello
		case "tools/list":
			tools, next := page(cursor)
			if next == "" {
				return fmt.Sprintf(`"result":{"tools":[%s]}`, tools)
			}
			return fmt.Sprintf(`"result":{"tools":[%s],"nextCursor":%q}`, tools, next)
		}
		return notFound
	}
}

func offering(tools string) script {
	return listing(func(string) (string, string) { return tools, "" })
}

// on changes the reply to one method.
func (s script) on(method string, reply func() string) script {
	return func(called, cursor string) string {
		if called == method {
			return reply()
		}
		return s(called, cursor)
	}
}

func says(reply string) func() string { return func() string { return reply } }

// numbered returns tools from..to-1, each with a description of the given size.
func numbered(from, to, size int) string {
	var tools []string
	for i := from; i < to; i++ {
		tools = append(tools, fmt.Sprintf(`{"name":"tool%d","description":%q,"inputSchema":{"type":"object"}}`, i, strings.Repeat("d", size)))
	}
	return strings.Join(tools, ",")
}

// oddTool does not survive being decoded and encoded by go-sdk.
const oddTool = `{"name":"odd","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":false,"vendorHint":"x"}}`

var (
	plain   = offering(numbered(0, 1, 10))
	scripts = map[string]script{
		"plain":   plain,
		"odd":     offering(oddTool),
		"ignores": plain.on("server/discover", says("")),
		"exits":   plain.on("server/discover", func() string { os.Exit(1); return "" }),
		"wedges":  plain.on("server/discover", func() string { time.Sleep(time.Hour); return "" }),
		"crashes": plain.on("tools/list", func() string { fmt.Fprintln(os.Stderr, "out of memory"); os.Exit(9); return "" }),
		"stalls":  plain.on("tools/list", says("")),
		"refuses": plain.on("initialize", says(`"error":{"code":-32000,"message":"bad key `+token+`"}`)),
		"modern refusal": plain.on("server/discover", says(`"error":{"code":-32000,"message":"licence expired"}`)).
			on("initialize", says(fmt.Sprintf(`"error":{"code":%d,"message":"too old"}`, mcp.CodeUnsupportedProtocolVersion))),
		"future":  plain.on("initialize", says(`"result":{"protocolVersion":"2099-01-01"}`)),
		"prompts": plain.on("initialize", says(strings.Replace(hello, "tools", "prompts", 1))).on("tools/list", says(notFound)),
		"paged": listing(func(cursor string) (string, string) {
			from, _ := strconv.Atoi(cursor)
			if from+30 >= 75 {
				return numbered(from, 75, 10), ""
			}
			return numbered(from, from+30, 10), strconv.Itoa(from + 30)
		}),
		"stuck":     listing(func(string) (string, string) { return numbered(0, 3, 10), "same" }),
		"endless":   listing(func(cursor string) (string, string) { return "", cursor + "x" }),
		"2 MB":      listing(func(string) (string, string) { return numbered(0, 100, 21_000), "" }),
		"most":      listing(func(string) (string, string) { return numbered(0, model.MaxTools, 1), "" }),
		"too many":  listing(func(string) (string, string) { return numbered(0, model.MaxTools+1, 1), "" }),
		"too large": listing(func(string) (string, string) { return numbered(0, 1, model.MaxMessageBytes), "" }),
		"repeats":   listing(func(string) (string, string) { return strings.Repeat("1,", 100_000) + "1", "" }),
		"dense": plain.on("initialize", says(strings.Replace(hello, `"tools":{}`,
			`"experimental":{"a":[`+strings.Repeat("{},", 100_000)+`{}]}`, 1))),
		"nameless": offering(`{"description":"?"}`),
		"no list":  plain.on("tools/list", says(`"result":{"tools":"none"}`)),
	}
)

func (s script) answer(message []byte) string {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct{ Cursor string }
	}
	if json.Unmarshal(message, &request) != nil || request.ID == nil {
		return ""
	}
	if reply := s(request.Method, request.Params.Cursor); reply != "" {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, reply)
	}
	return ""
}

func (s script) serve(in io.Reader, out io.Writer) {
	for lines := bufio.NewScanner(in); lines.Scan(); {
		fmt.Fprint(out, s.answer(lines.Bytes()))
	}
}

func (s script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	message, _ := io.ReadAll(r.Body)
	switch reply := s.answer(message); {
	case r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case reply != "":
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, reply)
	case strings.Contains(string(message), `"id"`):
		<-r.Context().Done()
	default:
		w.WriteHeader(http.StatusAccepted)
	}
}

func replying(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice a client that leaves.
	<-r.Context().Done()
}

// hosted serves handler on loopback, and returns a trusted connection to it that carries the token.
func hosted(t testing.TB, transport model.Transport, handler http.Handler) model.Connection {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return model.Connection{
		Transport: transport, URL: server.URL + "/mcp", Trusted: true,
		Headers: []model.Pair{{Name: "Authorization", Value: "Bearer " + token}}, Sensitive: []string{token}, Credentials: []string{token},
	}
}

// shell returns a connection to a shell script, in which "$0" is the named stdio server and $TOKEN is the token.
func shell(t testing.TB, server, source string) model.Connection {
	self, err := os.Executable()
	require.NoError(t, err)
	return model.Connection{
		Transport: model.Stdio, Command: "sh", Args: []string{"-c", source, self}, Trusted: true,
		Env: []model.Pair{{Name: serverVariable, Value: server}, {Name: "TOKEN", Value: token}}, Sensitive: []string{token}, Credentials: []string{token},
	}
}

func command(t testing.TB, server string) model.Connection { return shell(t, server, `exec "$0"`) }

func within(timeout time.Duration, conn model.Connection) model.Connection {
	conn.Timeout = timeout
	return conn
}

func run(ctx context.Context, conn model.Connection) model.TestResult {
	transports := upstream.NewTransports(upstream.Guard{})
	defer transports.Close()
	return New(transports).Test(ctx, conn)
}

func passes(t *testing.T, conn model.Connection) model.TestResult {
	t.Helper()
	result := run(t.Context(), conn)
	require.True(t, result.OK, "%s: %s", result.Code, result.Message)
	require.Len(t, result.Tools, result.ToolCount)
	return result
}

func fails(t *testing.T, code model.TestCode, conn model.Connection) model.TestResult {
	t.Helper()
	result := run(t.Context(), conn)
	require.False(t, result.OK)
	require.Equal(t, code, result.Code, result.Message)
	require.NotEmpty(t, result.Message)
	require.NotEmpty(t, result.Remedy)
	require.NotContains(t, result.Message+result.Remedy, token[:8])
	return result
}
