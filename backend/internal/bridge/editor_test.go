package bridge

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/wire"
)

// shelf is a Source whose offer a test changes.
type shelf struct {
	mu       sync.Mutex
	offer    Offer
	outdated func()
}

func (s *shelf) Offer(_ context.Context, outdated func()) Offer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outdated = outdated
	return s.offer
}

func (s *shelf) set(offer Offer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.offer = offer
	s.outdated()
}

func (*shelf) Close() {}

func shelfOf(servers ...*Server) *shelf { return &shelf{offer: Offer{Servers: servers}} }

func remoteServer(t *testing.T, ref string, handler http.Handler) *Server {
	return &Server{Ref: ref, Connection: model.Connection{
		Transport: model.HTTP, URL: gatewaytest.Serve(t, handler), Trusted: true, Timeout: gatewaytest.Patience,
	}}
}

// start runs a bridge until the test ends, and returns the editor's side of its pipes.
func start(t *testing.T, b *Bridge) (io.ReadCloser, io.WriteCloser) {
	b.Stderr, b.Logf = io.Discard, func(string, ...any) {}
	in, toBridge := io.Pipe()
	fromBridge, out := io.Pipe()
	ended := make(chan error)
	go func() { ended <- b.Serve(context.Background(), in, out) }()
	t.Cleanup(func() {
		toBridge.Close()
		fromBridge.Close()
		require.NoError(t, <-ended)
	})
	return fromBridge, toBridge
}

// editor is go-sdk's client, in front of a bridge.
type editor struct {
	*mcp.ClientSession
	t *testing.T
}

func connectEditor(t *testing.T, b *Bridge, options *mcp.ClientOptions) editor {
	fromBridge, toBridge := start(t, b)
	client := mcp.NewClient(&mcp.Implementation{Name: "editor", Version: "1"}, options)
	session, err := client.Connect(t.Context(), &mcp.IOTransport{Reader: fromBridge, Writer: toBridge}, nil)
	require.NoError(t, err)
	return editor{session, t}
}

func (e editor) call(tool string) string {
	result, err := e.CallTool(e.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: object{"a": 1}})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func (e editor) tools() (names []string) {
	for tool, err := range e.Tools(e.t.Context(), nil) {
		require.NoError(e.t, err)
		names = append(names, tool.Name)
	}
	return names
}

// rawEditor sees the bridge's JSON as it is written.
type rawEditor struct {
	*peer
	t *testing.T
	// asked answers the servers' requests.
	asked func(method string, params value) value
}

func connectRaw(t *testing.T, b *Bridge) *rawEditor {
	fromBridge, toBridge := start(t, b)
	e := &rawEditor{t: t}
	e.peer = newPeer(t.Context(), e)
	e.conn = newLines(fromBridge, toBridge, io.Discard)
	go func() { e.end(e.read()) }()
	e.must("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}`)
	require.NoError(t, e.notify("notifications/initialized", nil))
	return e
}

func (e *rawEditor) handleRequest(_ context.Context, method string, params value) (value, error) {
	return e.asked(method, params), nil
}

func (*rawEditor) handleNotification(string, value) {}

func (e *rawEditor) must(method, params string) string {
	e.t.Helper()
	result, err := e.call(e.t.Context(), method, value(params))
	require.NoError(e.t, err)
	return string(result)
}

// scripted is a server with sessions that answers each method with some JSON, in which $params stands for those.
func scripted(answers map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := membersOf(body)
		method := decode[string](request["method"])
		result, isKnown := answers[method]
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set(wire.SessionHeader, "one")
		switch {
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case request["id"] == nil:
			w.WriteHeader(http.StatusAccepted)
		case method == "initialize":
			result = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"resources":{},"prompts":{},"tasks":{}}}`
			fallthrough
		case isKnown:
			result = strings.ReplaceAll(result, "$params", string(request["params"]))
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request["id"], result)
		default:
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}`, request["id"])
		}
	}
}

func receive[T any](t *testing.T, from <-chan T) (got T) {
	t.Helper()
	select {
	case got = <-from:
	case <-time.After(gatewaytest.Patience):
		require.FailNow(t, "nothing arrived")
	}
	return got
}

func signalOn[T any](events chan<- struct{}) func(context.Context, T) {
	return func(context.Context, T) {
		select {
		case events <- struct{}{}:
		default:
		}
	}
}
