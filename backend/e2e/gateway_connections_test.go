//go:build e2e && linux

package e2e

import (
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// throughHTTP2 launches a task whose server speaks HTTP/2, and counts the connections to that.
func throughHTTP2(t *testing.T, handler http.HandlerFunc) (*gatewaytest.Task, *atomic.Int32) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	roots := filepath.Join(t.TempDir(), "roots.pem")
	require.NoError(t, os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	loadout := gatewaytest.Seed(t, servertest.StartProcess(t, "SSL_CERT_FILE="+roots))
	return loadout.Launch(model.ServerSpec{Definition: model.Definition{URL: server.URL}}), &connections
}

func TestAThousandStreamsShareAboutTenHTTP2Connections(t *testing.T) {
	first, connections := throughHTTP2(t, func(w http.ResponseWriter, r *http.Request) {
		sending("text/event-stream")(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	var opening sync.WaitGroup
	for _, task := range []*gatewaytest.Task{first, first.Sibling(), first.Sibling(), first.Sibling()} {
		for range 250 {
			opening.Go(func() {
				request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, task.URL, nil)
				response, err := task.RoundTrip(request) //nolint:bodyclose // The test's context closes it.
				if assert.NoError(t, err) {
					assert.Equal(t, http.StatusOK, response.StatusCode)
				}
			})
		}
	}
	opening.Wait()
	assert.LessOrEqual(t, int(connections.Load()), 11)
}

func TestUnreadHTTP2StreamsDoNotFillMemory(t *testing.T) {
	start := "data: " + strings.Repeat("x", 600<<10)
	first, _ := throughHTTP2(t, func(w http.ResponseWriter, r *http.Request) {
		sending("text/event-stream", start)(w, r)
		<-r.Context().Done()
	})
	watchPeak(t, first.Loadout.Server)
	body := toolCallOf(0)
	for range 12 {
		task := first.Sibling()
		for range 250 {
			postUnread(t, task, len(body), body)
		}
	}
	time.Sleep(2 * floodTime)
}

func TestNoCallIsLostOrRepeatedWhenAServerClosesPooledConnections(t *testing.T) {
	const calls = 1000
	answer := resultOf("")
	var served atomic.Int32
	closed := make(chan struct{}, 2*calls)
	upstream := gatewaytest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		served.Add(1)
		conn, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(answer), answer)
		_ = conn.Close()
		closed <- struct{}{}
	}))
	task := gatewaytest.Seed(t, servertest.StartProcess(t)).Launch(model.ServerSpec{Definition: model.Definition{URL: upstream}})
	for range calls {
		require.Equal(t, len(answer), replySize(t.Context(), t, task, toolCallOf(0)))
		<-closed
	}
	assert.EqualValues(t, calls, served.Load())
}
