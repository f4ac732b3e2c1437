package upstream

import (
	"bytes"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

// transportTo returns the transport to a server that has started, and trusts its certificate.
func transportTo(t *testing.T, server *httptest.Server) http.RoundTripper {
	transports := NewTransports(Guard{})
	t.Cleanup(server.Close)
	t.Cleanup(transports.Close)
	if server.TLS != nil {
		transports.trusted.direct.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	}
	return transports.To(&model.Connection{URL: server.URL, Trusted: true})
}

func post(t *testing.T, transport http.RoundTripper, url string) error {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader([]byte("call")))
	require.NoError(t, err)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestARequestThatTheServerReadIsNeverRepeated(t *testing.T) {
	for _, start := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		for _, reset := range []bool{false, true} {
			var dropped atomic.Int32
			server := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if _, _ = io.Copy(io.Discard, r.Body); r.URL.Path != "/drop" {
					return
				}
				dropped.Add(1)
				conn, _, _ := http.NewResponseController(w).Hijack()
				if secure, ok := conn.(*tls.Conn); ok && reset {
					conn = secure.NetConn()
				}
				if reset {
					_ = conn.(*net.TCPConn).SetLinger(0)
				}
				_ = conn.Close()
			}))
			transport := transportTo(t, server)
			const rounds = 25
			for range rounds {
				for range 20 { // A connection that is in use delays its acknowledgements.
					require.NoError(t, post(t, transport, server.URL))
				}
				require.Error(t, post(t, transport, server.URL+"/drop"))
			}
			assert.EqualValues(t, rounds, dropped.Load())
		}
	}
}

func TestABurstOfStreamsSharesAFewHTTP2Connections(t *testing.T) {
	for _, test := range []struct {
		http2                bool
		streams, connections int
	}{{true, 1000, 11}, {false, 20, 20}} {
		var (
			connections atomic.Int32
			arrived     sync.WaitGroup
			requests    sync.WaitGroup
		)
		arrived.Add(test.streams)
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			arrived.Done()
			arrived.Wait()
		}))
		server.EnableHTTP2 = test.http2
		server.Config.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: 100}
		server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				connections.Add(1)
			}
		}
		server.StartTLS()
		transport := transportTo(t, server)
		for range test.streams {
			requests.Go(func() { assert.NoError(t, get(t.Context(), transport, server.URL)) })
		}
		requests.Wait()
		assert.LessOrEqual(t, int(connections.Load()), test.connections)
	}
}

func TestAConnectionThatTheServerIsAboutToCloseIsNotUsed(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	transport := transportTo(t, server)
	origin := transport.(*serverTransport).origin
	require.NoError(t, post(t, transport, server.URL))
	time.Sleep(300 * time.Millisecond)
	server.CloseClientConnections()
	require.Eventually(t, func() bool { return origin.lastClose.Load() != nil }, 20*time.Second, time.Millisecond)
	limit := origin.lastClose.Load().after
	assert.False(t, origin.mayClose(limit/10))
	assert.False(t, origin.mayClose(limit*10))

	assert.Eventually(t, func() bool {
		assert.NoError(t, post(t, transport, server.URL))
		before := connections.Load()
		time.Sleep(limit * 3 / 4)
		assert.NoError(t, post(t, transport, server.URL))
		return connections.Load() > before
	}, 20*time.Second, time.Millisecond)
}
