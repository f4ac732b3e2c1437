package upstream

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Only Linux tells what a peer has acknowledged.
func TestARequestThatMeetsAClosedConnectionIsSentOnce(t *testing.T) {
	for name, start := range map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer} {
		t.Run(name, func(t *testing.T) {
			const calls = 200
			var served atomic.Int32
			closed := make(chan struct{}, calls)
			server := start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				served.Add(1)
				conn, _, _ := http.NewResponseController(w).Hijack()
				_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\n\r\n")
				_ = conn.Close()
				closed <- struct{}{}
			}))
			transport := transportTo(t, server)
			for range calls {
				require.NoError(t, post(t, transport, server.URL))
				<-closed
			}
			assert.EqualValues(t, calls, served.Load())
		})
	}
}
