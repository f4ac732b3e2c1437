package bridge

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

// switchable is a server that a test replaces while it runs.
type switchable struct{ atomic.Pointer[http.Handler] }

func (s *switchable) become(handler http.Handler) *switchable {
	s.Store(&handler)
	return s
}

func (s *switchable) ServeHTTP(w http.ResponseWriter, r *http.Request) { (*s.Load()).ServeHTTP(w, r) }

func answering(status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) })
}

func TestAFailedServerLeavesTheOthersWorkingAndAppearsWhenItRecovers(t *testing.T) {
	t.Parallel()
	for name, failure := range map[string]struct {
		handler func(mended <-chan struct{}) http.Handler
		says    string
	}{
		"down": {
			func(<-chan struct{}) http.Handler { return answering(http.StatusBadGateway, "") },
			"late is unavailable: it answered HTTP 502 Bad Gateway",
		},
		"repeats its credential": {
			func(<-chan struct{}) http.Handler {
				return answering(http.StatusForbidden, `{"error":{"code":1,"message":"hunter2 is wrong"}}`)
			},
			"late is unavailable: [redacted] is wrong",
		},
		"hangs": {
			func(mended <-chan struct{}) http.Handler {
				return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-mended })
			},
			"late has not answered yet",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mended, changed := make(chan struct{}), make(chan struct{}, 1)
			handler := new(switchable).become(failure.handler(mended))
			late := remoteServer(t, "late", handler)
			late.Connection.Sensitive, late.Connection.Timeout = []string{"hunter2"}, time.Minute
			e := connectEditor(t, &Bridge{Source: shelfOf(late, remoteServer(t, "docs", gatewaytest.NewShowcase().Stateful()))},
				&mcp.ClientOptions{ToolListChangedHandler: signalOn[*mcp.ToolListChangedRequest](changed)})

			assert.Subset(t, e.tools(), []string{statusName, "docs_echo"})
			assert.JSONEq(t, `{"a":1}`, e.call("docs_echo"))
			assert.Contains(t, e.call(statusName), failure.says)

			handler.become(gatewaytest.NewShowcase().Stateful())
			close(mended)
			for len(e.tools()) != 16 {
				receive(t, changed)
			}
			assert.JSONEq(t, `{"a":1}`, e.call("late_echo"))
			assert.Equal(t, "All servers are available now.", e.call(statusName))
		})
	}
}

func TestAnOutageKeepsTheToolsAndANewSessionHasTheOldSubscriptions(t *testing.T) {
	t.Parallel()
	handler, updated := new(switchable).become(gatewaytest.NewShowcase().Stateful()), make(chan struct{}, 1)
	e := connectEditor(t, &Bridge{Source: shelfOf(remoteServer(t, "docs", handler))},
		&mcp.ClientOptions{ResourceUpdatedHandler: signalOn[*mcp.ResourceUpdatedNotificationRequest](updated)})
	before := e.tools()
	require.NoError(t, e.Subscribe(t.Context(), &mcp.SubscribeParams{URI: gatewaytest.WatchedURI}))

	handler.become(answering(http.StatusServiceUnavailable, ""))
	assert.Equal(t, append([]string{statusName}, before...), e.tools())
	assert.Contains(t, e.call("docs_echo"), "docs is unavailable: it answered HTTP 503")

	handler.become(gatewaytest.NewShowcase().Stateful())
	assert.JSONEq(t, `{"a":1}`, e.call("docs_echo"), "the first call finds the session gone, and is sent again")
	assert.Equal(t, before, e.tools())
	require.Eventually(t, func() bool { return e.call("docs_touch") == "touched" && len(updated) > 0 }, gatewaytest.Patience, 50*time.Millisecond)
}

func TestAServerThatBeginsToHangIsNotSaidToBeAvailable(t *testing.T) {
	t.Parallel()
	handler, mended := new(switchable).become(scripted(map[string]string{tools.method: `{"tools":[]}`})), make(chan struct{})
	e := connectEditor(t, &Bridge{Source: shelfOf(remoteServer(t, "late", handler), remoteServer(t, "docs", scripted(nil)))}, nil)
	defer close(mended)
	assert.Empty(t, e.tools())
	handler.become(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-mended }))
	assert.Equal(t, "late is slow to answer, or hangs.", e.call(statusName))
}

func TestTheEditorFollowsTheSource(t *testing.T) {
	t.Parallel()
	source, changed := &shelf{offer: Offer{Notice: "Sign in."}}, make(chan struct{}, 1)
	e := connectEditor(t, &Bridge{Source: source}, &mcp.ClientOptions{ToolListChangedHandler: signalOn[*mcp.ToolListChangedRequest](changed)})
	assert.Equal(t, []string{statusName}, e.tools())
	assert.Equal(t, "Sign in.", e.call(statusName))
	assert.Contains(t, e.call("docs_echo"), `Unknown tool "docs_echo". Sign in.`)

	source.set(Offer{Servers: []*Server{remoteServer(t, "docs", gatewaytest.NewShowcase().Stateful())}})
	for len(e.tools()) != 8 {
		receive(t, changed)
	}
	source.set(Offer{Notice: "Revoked."})
	for len(e.tools()) != 1 {
		receive(t, changed)
	}
	assert.Contains(t, e.call("docs_echo"), "Revoked.")
}

func TestARefusedTokenIsRenewedAndTheRequestSentOnceMore(t *testing.T) {
	t.Parallel()
	working := gatewaytest.NewShowcase().Stateful()
	handler := new(switchable).become(working)
	docs := remoteServer(t, "docs", handler)
	docs.Renew = func(context.Context) error { handler.become(working); return nil }
	e := connectEditor(t, &Bridge{Source: shelfOf(docs)}, nil)
	handler.become(answering(http.StatusUnauthorized, ""))
	assert.JSONEq(t, `{"a":1}`, e.call("docs_echo"))
}

func TestADirectServersToolTimeoutCancelsTheCall(t *testing.T) {
	t.Parallel()
	docs := remoteServer(t, "docs", gatewaytest.NewShowcase().Legacy())
	docs.Connection.Transport, docs.Connection.ToolTimeout = model.SSE, time.Second
	e := connectEditor(t, &Bridge{Source: shelfOf(docs)}, nil)
	assert.Contains(t, e.call("docs_wait"), "did not answer within 1s")
	assert.Equal(t, "cancelled", e.call("docs_was_cancelled"))
}
