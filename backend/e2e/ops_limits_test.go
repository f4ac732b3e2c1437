//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// opsWire is a request that the test writes byte by byte.
type opsWire struct {
	t       *testing.T
	conn    net.Conn
	replies *bufio.Reader
}

// dial sends the start of a request such as "POST /path", followed by more.
func (s opsShop) dial(route, token, more string) opsWire {
	s.t.Helper()
	host := strings.TrimPrefix(s.URL, "http://")
	conn, err := net.Dial("tcp", host)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() }) // The server may have reset it.
	require.NoError(s.t, conn.SetDeadline(time.Now().Add(2*time.Minute)))
	wire := opsWire{s.t, conn, bufio.NewReader(conn)}
	wire.send(fmt.Sprintf("%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n%s", route, host, token, more))
	return wire
}

func (w opsWire) send(text string) {
	w.t.Helper()
	_, err := io.WriteString(w.conn, text)
	require.NoError(w.t, err)
}

// repeat goes on sending text until the connection ends.
func (w opsWire) repeat(text string, pause time.Duration) opsWire {
	go func() {
		for err := error(nil); err == nil; time.Sleep(pause) {
			_, err = io.WriteString(w.conn, text)
		}
	}()
	return w
}

// status reads a reply. It returns 0 if the server hung up without one.
func (w opsWire) status() int {
	w.t.Helper()
	reply, err := http.ReadResponse(w.replies, nil)
	if err != nil {
		require.NotErrorIs(w.t, err, os.ErrDeadlineExceeded, "the server neither answered nor hung up")
		return 0
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

// peakMiB returns the most memory that the server's Go runtime has ever taken from the system.
func (s opsShop) peakMiB() float64 {
	metrics := opsSend(s.t, http.DefaultClient, "GET "+s.URL+"/metrics", "", "Authorization", "Bearer "+s.Admin.Token).Body
	bytes, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^go_memstats_sys_bytes (.+)`).FindStringSubmatch(metrics)[1], 64)
	require.NoError(s.t, err)
	return bytes / (1 << 20)
}

func TestSlowOversizedAndDeepRequestsAreRefusedInBoundedMemory(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, "")
	s.addWiki(startOpsWiki(t, func() {}), "wiki-key")
	task := s.Admin.Launch("shop", opsRequest)
	gateway := "POST /mcp/" + task.ID + "/wiki"
	doors := map[string]string{"POST /api/v1/auth/login": "", "POST /api/v1/packages": s.Admin.Token, gateway: task.Token}

	// These stay open, a byte at a time, while the rest is tried.
	var slowHeaders, slowBodies []opsWire
	for route, token := range doors {
		for range 30 {
			slowHeaders = append(slowHeaders, s.dial(route, token, "X-Slow: ").repeat("a", time.Second))
			slowBodies = append(slowBodies, s.dial(route, token, "Content-Length: 10000\r\n\r\n").repeat(" ", time.Second))
		}
	}

	chunk := strings.Repeat(" ", 1<<16)
	for route, token := range doors {
		assert.Equal(t, http.StatusRequestEntityTooLarge, s.dial(route, token, "Content-Length: 10000000000\r\n\r\n").status(), "%s, before any of the body", route)
		endless := s.dial(route, token, "Transfer-Encoding: chunked\r\n\r\n").repeat(fmt.Sprintf("%x\r\n%s\r\n", len(chunk), chunk), 0)
		assert.Equal(t, http.StatusRequestEntityTooLarge, endless.status(), route)
		assert.Equal(t, http.StatusRequestHeaderFieldsTooLarge, s.dial(route, token, "X-Long: ").repeat(chunk, 0).status(), route)

		deep := `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": ` + strings.Repeat("[", 400_000) + strings.Repeat("]", 400_000) + "}"
		if token == "" { // Signing in takes only a small body.
			deep = strings.Repeat("[", 16_000)
		}
		assert.Equal(t, http.StatusBadRequest, s.dial(route, token, fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(deep), deep)).status(), route)
	}
	nested := strings.Repeat("[", 400_000) + strings.Repeat("]", 400_000)
	s.Admin.Must(http.StatusUnprocessableEntity, "POST /packages", jsonObject{"files": jsonObject{"package.yaml": "mcps: " + nested}})
	for filename, content := range map[string]string{"mcp.json": `{"mcpServers": ` + nested + "}", "config.toml": "a = " + nested} {
		s.Admin.Must(http.StatusRequestEntityTooLarge, "POST /import-previews", jsonObject{"filename": filename, "content": content})
	}
	assert.Equal(t, "wiki-key", s.wikiKey(s.Admin.Launch("shop", opsRequest)), "others are served meanwhile")

	for _, wire := range append(slowHeaders, slowBodies...) {
		assert.Contains(t, []int{0, http.StatusBadRequest, http.StatusRequestTimeout}, wire.status())
	}
	t.Logf("the server took %.0f MiB", s.peakMiB())
	assert.Less(t, s.peakMiB(), 200.0)
}
