package inbound_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/inbound"
)

// serve has room for about sixteen idle connections. /hold protects its own until release is closed.
func serve(t *testing.T, release <-chan struct{}) string {
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hold" {
			conn := inbound.From(r.Context())
			conn.Protect()
			defer conn.Unprotect()
			assert.NoError(t, http.NewResponseController(w).Flush())
			<-release
			_, _ = io.WriteString(w, "done")
		}
	})}
	tcp, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	listener := inbound.Limit(server, tcp, 256<<10)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return tcp.Addr().String()
}

func dial(t *testing.T, address string) net.Conn {
	conn, err := net.Dial("tcp", address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return conn
}

func get(conn net.Conn, path string) (*http.Response, error) {
	if _, err := fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: a\r\n\r\n", path); err != nil {
		return nil, err
	}
	return http.ReadResponse(bufio.NewReader(conn), nil)
}

func answers(conn net.Conn) bool {
	reply, err := get(conn, "/")
	return err == nil && reply.Body.Close() == nil
}

func TestTheOldestIdleConnectionsMakeRoomAndAProtectedOneStays(t *testing.T) {
	release := make(chan struct{})
	address := serve(t, release)
	held, err := get(dial(t, address), "/hold")
	require.NoError(t, err)
	defer held.Body.Close()
	var idle []net.Conn
	for range 50 {
		idle = append(idle, dial(t, address))
		require.True(t, answers(idle[len(idle)-1]), "a newcomer is always served")
	}
	assert.False(t, answers(idle[0]))
	assert.True(t, answers(idle[48]))

	close(release)
	body, err := io.ReadAll(held.Body)
	require.NoError(t, err)
	assert.Equal(t, "done", string(body))
}

func TestHeavyHeadersGoBeforeOlderConnections(t *testing.T) {
	address := serve(t, nil)
	old, heavy := dial(t, address), dial(t, address)
	require.True(t, answers(old))
	_, _ = io.WriteString(heavy, "GET / HTTP/1.1\r\n"+strings.Repeat("a:\r\n", 5000)) // It may be cut meanwhile.
	_, err := heavy.Read(make([]byte, 1))
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "timeout")
	assert.True(t, answers(old))
}
