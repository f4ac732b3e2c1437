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

// BenchmarkGateway has 32 tasks call pinned tools, each in sessions of its own, with a secret that the gateway looks for
// in every reply. The plain proxy is sent the same requests.
func BenchmarkGateway(b *testing.B) {
	upstream := startRole(b, "sessions")
	proxy := startRole(b, "proxy", "BENCH_UPSTREAM="+upstream)
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		environment := i.addProject("shop", 20, upstream)
		servers := []string{"json", "events", "json-leaking", "events-leaking", "json-large", "events-large"}
		for _, name := range servers {
			i.addPinned(environment, name, upstream+"/"+name)
		}
		developer, sent := i.Member("developer", inShop), 0
		for _, run := range []struct {
			name    string
			servers []string
		}{
			{"both", servers[:2]}, {"json", servers[:1]}, {"events", servers[1:2]},
			{"both-leaking", servers[2:4]}, {"json-large", servers[4:5]}, {"events-large", servers[5:]},
		} {
			b.Run(run.name, func(b *testing.B) {
				calls, floorCalls := make([][]exchange, 32), make([][]exchange, 32)
				for n := range calls {
					task := developer.Launch("shop", model.LaunchRequest{Agent: model.Claude})
					for _, name := range run.servers {
						calls[n] = append(calls[n], callInNewSession(b, i.URL+"/mcp/"+task.ID+"/"+name, task.Token))
						floorCalls[n] = append(floorCalls[n], callInNewSession(b, proxy+"/"+name, "token"))
					}
				}
				floor := func(connections int) float64 { return load(b, connections, *roundTime, anyOfOwn(floorCalls)).perSecond }
				sent += against(b, floor, "req", anyOfOwn(calls))
			})
		}

		i.Restart() // A server writes the rest of its call log as it stops.
		logged := 0
		for _, name := range servers {
			logged += servertest.Get[model.CallStats](i.Admin, environment+"/mcp-servers/"+name+"/call-stats").Calls
		}
		require.Equal(b, sent, logged, "every call is logged")
	})
}

// addPinned adds a server with a secret, and pins all of its tools.
func (i installation) addPinned(environment, name, url string) {
	spec, path := serverSpec(0, url), environment+"/mcp-servers/"+name
	spec.Name = name
	i.Admin.Must(http.StatusCreated, "POST "+environment+"/mcp-servers", spec)
	test := servertest.As[model.TestResult](i.Admin.Must(http.StatusOK, "POST "+path+"/test", nil))
	require.Len(i.b, test.Tools, len(echo.Tools), test.Message)
	for _, tool := range test.Tools {
		spec.Tools = append(spec.Tools, model.ToolRule{Name: tool.Name, Digest: tool.Digest})
	}
	i.Admin.Must(http.StatusOK, "PUT "+path, spec)
}

// callInNewSession opens a session and lists its tools, as a client does, and returns a call in it.
func callInNewSession(b *testing.B, url, token string) exchange {
	session := openSession(b, url, token)
	load(b, 1, 0, anyOf(newExchange(b, "POST "+url, token, listTools, session...).holds(`"echo"`)))
	return newExchange(b, "POST "+url, token, toolCall, session...).holds("Echo: hello").lacks("secret-0")
}

// sessionServer is the echo server with sessions, and with results of 1 kB. Under /events it answers on event streams.
// Under a path that ends in -leaking each result repeats the credential, and under -large it has 100 kB.
func sessionServer() http.Handler {
	var events atomic.Int64
	text := strings.Repeat(`{\"number\":7,\"title\":\"The cart loses an item\",\"state\":\"open\"},\n`, 14)
	large := strings.Repeat(text, 100)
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
			text, leak := text, ""
			if strings.HasSuffix(r.URL.Path, "-large") {
				text = large
			} else if strings.HasSuffix(r.URL.Path, "-leaking") {
				leak = credential
			}
			answer = fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"Echo: hello %s%s"}]}}`, text, leak)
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
