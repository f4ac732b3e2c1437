package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

// These tests measure the whole process, so they do not run in parallel.

func memoryInUse() int64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapInuse + stats.StackInuse)
}

func TestAHugeReplyStreamsInConstantMemory(t *testing.T) {
	const size = 100 << 20
	pinned := model.ServerSpec{Tools: []model.ToolRule{{Name: "a", Digest: model.DigestOf("a")}}}
	for name, test := range map[string]struct {
		contentType, start, end string
		spec                    model.ServerSpec
	}{
		"JSON":   {"application/json", "", "", allow("a")},
		"event":  {"text/event-stream", "data: ", "\n\n", allow("a")},
		"pinned": {"application/json", "", "", pinned},
	} {
		t.Run(name, func(t *testing.T) {
			start, end := test.start+`{"result":{"text":"`, `","isError":true},"id":1}`+test.end
			filler := []byte(strings.Repeat("x", 32<<10))
			task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				answer(http.StatusOK, test.contentType, start)(w, r)
				for range size / len(filler) {
					_, _ = w.Write(filler)
				}
				_, _ = io.WriteString(w, end)
			}), test.spec)
			before := memoryInUse()

			reply := post(t, task, call("a"))
			_, err := reply.body.Discard(len(start))
			require.NoError(t, err)
			for range 4 {
				_, err := io.CopyN(io.Discard, reply.body, size/4)
				require.NoError(t, err)
				assert.Less(t, memoryInUse()-before, int64(size/10))
			}
			assert.Equal(t, end, reply.text())
			task.AssertCalls("a error")
		})
	}
}

// The two ends are bare connections, so that nearly all of what is measured is the gateway's.
func TestAnOpenStreamTakesUnder100kB(t *testing.T) {
	const streams, perTask = 1000, 250
	upstream, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer upstream.Close()
	task := gatewaytest.Start(t).Launch(model.ServerSpec{Definition: model.Definition{URL: "http://" + upstream.Addr().String()}, Tools: allow("a").Tools})
	before := memoryInUse()

	const event = `data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}` + "\n\n"
	for i := range streams {
		if i%perTask == 0 {
			task = task.Sibling()
		}
		address, err := url.Parse(task.URL)
		require.NoError(t, err)
		client, err := net.Dial("tcp", address.Host)
		require.NoError(t, err)
		defer client.Close()
		fmt.Fprintf(client, "GET %s HTTP/1.1\r\nHost: loadout\r\nAuthorization: Bearer %s\r\n\r\n", address.Path, task.Token)

		server, err := upstream.Accept()
		require.NoError(t, err)
		defer server.Close()
		_, err = http.ReadRequest(bufio.NewReader(server))
		require.NoError(t, err)
		fmt.Fprint(server, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"+event)

		response, err := http.ReadResponse(bufio.NewReader(client), nil) //nolint:bodyclose // The connection is closed.
		require.NoError(t, err)
		_, err = io.CopyN(io.Discard, response.Body, int64(len(event)))
		require.NoError(t, err)
	}
	each := (memoryInUse() - before) / streams
	t.Logf("%d bytes a stream", each)
	assert.Less(t, each, int64(100_000))
}
