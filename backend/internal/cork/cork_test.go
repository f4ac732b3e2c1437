package cork_test

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/cork"
)

func TestRepliesOfAnySizeArriveWholeOnOneConnection(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		w.Header().Set("Client", r.RemoteAddr)
		cork.Write(w, r, body)
	})}
	go func() { _ = cork.Serve(server, listener) }() // It ends with Close.
	defer server.Close()

	clients := map[string]bool{}
	for _, size := range []int{0, 1, 4096, 10_000, 64 << 10, 1 << 20, 1} {
		body := strings.Repeat("x", size)
		response, err := http.Post("http://"+listener.Addr().String(), "text/plain", strings.NewReader(body))
		require.NoError(t, err)
		echoed, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, body, string(echoed))
		clients[response.Header.Get("Client")] = true
	}
	assert.Len(t, clients, 1)
}
