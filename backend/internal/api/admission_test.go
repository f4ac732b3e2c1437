package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// begin sends the start of a request such as "GET /me", on a connection that takes little of a reply unread.
func begin(t *testing.T, s *servertest.Server, from *client, route, more string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.(*net.TCPConn).SetReadBuffer(64<<10))
	route = strings.Replace(route, " ", " /api/v1", 1)
	_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer %s\r\n%s", route, from.Token, more)
	require.NoError(t, err)
	return conn
}

func TestUnreadRepliesTakeOnlyTheirUsersShareAndGiveWay(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	for _, name := range numbered("wide", 15) {
		admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", wideServer(name))
	}
	const list = "GET " + shop + "/mcp-servers"
	idler := s.Member("viewer", inShop)
	// Four of these fill a share, so the fifth begins only when one of them has been cut.
	var replies []io.Reader
	for i := range 5 {
		reply, err := http.ReadResponse(bufio.NewReader(begin(t, s, idler, list, "\r\n")), nil)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, reply.StatusCode)
		t.Cleanup(func() { _ = reply.Body.Close() }) // It may have been cut.
		if replies = append(replies, reply.Body); i == 3 {
			assert.Len(t, servertest.As[model.Page[model.Server]](admin.Must(http.StatusOK, list, nil)).Items, 15)
			idler.Must(http.StatusOK, "GET /me", nil)
		}
	}
	cut := 0
	for _, reply := range replies {
		if _, err := io.Copy(io.Discard, reply); err != nil {
			cut++
		}
	}
	assert.Equal(t, 1, cut)
}

func TestABodyThatStopsArrivingHoldsUpNoOtherForLong(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	idler := s.Member("viewer", inShop)
	for range 3 {
		begin(t, s, idler, "POST /package-drafts", "Content-Length: 4000000\r\n\r\n"+strings.Repeat(" ", 20_000))
	}
	draft := object{"files": object{"package.yaml": "name: p", "prompt.md": strings.Repeat("a", 4_000_000)}}
	admin.Must(http.StatusOK, "POST /package-drafts", draft)
	idler.Must(http.StatusOK, "POST /package-drafts", draft)
}

func TestLaunchesThatWaitForRoomAreEachMadeOnce(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	names := numbered("wide", 6)
	for _, name := range names {
		admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", wideServer(name))
	}
	var launching sync.WaitGroup
	for _, other := range numbered("other", 4) {
		launching.Go(func() {
			reply, err := admin.Try("POST "+shop+"/launch", object{"agent": "claude", "required": names, "additional": []string{other}})
			if assert.NoError(t, err) {
				assert.Equal(t, http.StatusCreated, reply.Status)
			}
		})
	}
	launching.Wait()
	assert.Len(t, servertest.Get[model.Page[model.Task]](admin, "/tasks").Items, 4)
}
