package bench

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"loadout/bench/echo"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// BenchmarkGateway has 32 tasks call a pinned tool, each in a session of its own, with a secret that the gateway looks
// for in every reply. The plain proxy is sent the same requests.
func BenchmarkGateway(b *testing.B) {
	upstream := startRole(b, "sessions")
	proxy := startRole(b, "proxy", "BENCH_UPSTREAM="+upstream)
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		for _, replies := range []string{"json", "events", "json-leaking", "events-leaking"} {
			b.Run(replies, func(b *testing.B) {
				i := start()
				environment := i.addProject("shop", 20, upstream+"/"+replies)
				i.pinTools(environment, upstream+"/"+replies)
				developer := i.Member("developer", inShop)
				var calls, floorCalls []exchange
				for range 32 {
					task := developer.Launch("shop", model.LaunchRequest{Agent: model.Claude})
					calls = append(calls, callInNewSession(b, i.URL+"/mcp/"+task.ID+"/server-0", task.Token))
					floorCalls = append(floorCalls, callInNewSession(b, proxy+"/"+replies, "token"))
				}
				floor := func(connections int) float64 { return load(b, connections, *roundTime, oneEach(floorCalls)).perSecond }
				sent := against(b, floor, "req", oneEach(calls))

				i.Restart() // A server writes the rest of its call log as it stops.
				logged := 0
				for _, bucket := range servertest.Get[model.CallStats](i.Admin, environment+"/mcp-servers/server-0/call-stats").Buckets {
					logged += bucket.Calls
				}
				require.Equal(b, sent, logged, "every call is logged")
			})
		}
	})
}

// pinTools pins every tool of a project's first server.
func (i installation) pinTools(environment, url string) {
	spec := serverSpec(0, url)
	test := servertest.As[model.TestResult](i.Admin.Must(http.StatusOK, "POST "+environment+"/mcp-servers/server-0/test", nil))
	require.Len(i.b, test.Tools, len(echo.Tools), test.Message)
	for _, tool := range test.Tools {
		spec.Tools = append(spec.Tools, model.ToolRule{Name: tool.Name, Digest: tool.Digest})
	}
	i.Admin.Must(http.StatusOK, "PUT "+environment+"/mcp-servers/server-0", spec)
}

// callInNewSession opens a session and lists its tools, as a client does, and returns a call in it.
func callInNewSession(b *testing.B, url, token string) exchange {
	session := openSession(b, url, token)
	load(b, 1, 0, anyOf(newExchange(b, "POST "+url, token, listTools, session...).holds(`"echo"`)))
	return newExchange(b, "POST "+url, token, toolCall, session...).holds("Echo: hello").lacks("secret-0")
}

// sessionServer is the echo server with sessions, and with results of 1 kB. Under /events it answers on event streams,
// and under a path that ends in -leaking each result repeats the credential.
func sessionServer() http.Handler {
	var events atomic.Int64
	text := strings.Repeat(`{\"number\":7,\"title\":\"The cart loses an item\",\"state\":\"open\"},\n`, 14)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body) // Half a message gets no answer.
		credential, session := r.Header.Get("Authorization"), r.Header.Get("Mcp-Session-Id")
		var answer []byte
		switch {
		case !strings.HasPrefix(credential, "Bearer secret"):
			w.WriteHeader(http.StatusUnauthorized)
			return
		case session == "":
			session, answer = rand.Text(), echo.Answer(message)
		case string(message) != toolCall:
			answer = echo.Answer(message)
		default:
			if !strings.HasSuffix(r.URL.Path, "-leaking") {
				credential = ""
			}
			answer = []byte(`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"Echo: hello ` + text + credential + `"}]}}`)
		}
		w.Header().Set("Mcp-Session-Id", session)
		switch {
		case answer == nil:
			w.WriteHeader(http.StatusAccepted)
		case strings.HasPrefix(r.URL.Path, "/events"):
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "event: message\nid: %s_%d\ndata: %s\n\n", session, events.Add(1), bytes.TrimSpace(answer))
			_ = http.NewResponseController(w).Flush() // As the SDKs do, before they end the stream.
		default:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(answer)
		}
	})
}
