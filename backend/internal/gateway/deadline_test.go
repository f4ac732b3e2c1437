package gateway_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gateway"
	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestACallThatIsNeverAnsweredFailsAndAQuietStreamDoesNot(t *testing.T) {
	gateway.SetSilenceLimit(t, time.Second)
	opened, finish := make(chan bool, 2), make(chan struct{})
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) == call("dead") {
			<-r.Context().Done()
			return
		}
		holdUntil(finish, w, r, opened)
	}), model.ServerSpec{})

	slow, listening := post(t, task, call("slow")), send(t, task, http.MethodGet, "")
	assert.Contains(t, post(t, task, call("dead")).assertError(http.StatusOK, "timeout"), "did not answer within 1s")
	close(finish)
	assert.JSONEq(t, pong, slow.event())
	assert.JSONEq(t, pong, listening.event())
	task.AssertCalls("dead failed", "slow ok")
}

func TestTheStartupTimeoutSparesToolCalls(t *testing.T) {
	t.Parallel()
	called, finish := make(chan bool, 1), make(chan struct{})
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); string(body) != call("slow") {
			<-r.Context().Done()
			return
		}
		holdUntil(finish, w, r, called)
	}), model.ServerSpec{StartupTimeoutSeconds: 1})

	slow := post(t, task, call("slow"))
	receive(t, called)
	assert.Contains(t, post(t, task, list).assertError(http.StatusOK, "timeout"), "did not answer within 1s")
	close(finish)
	assert.JSONEq(t, pong, slow.event())
}

// holdUntil opens a stream, and answers on it only when told to.
func holdUntil(finish <-chan struct{}, w http.ResponseWriter, r *http.Request, opened chan<- bool) {
	answerEvents("")(w, r)
	_ = http.NewResponseController(w).Flush()
	opened <- true
	select {
	case <-finish:
		_, _ = io.WriteString(w, "data: "+pong+"\n\n")
	case <-r.Context().Done():
	}
}

func TestTheToolTimeoutEndsACallAndCancelsIt(t *testing.T) {
	t.Parallel()
	const progress = `{"jsonrpc":"2.0","method":"notifications/progress"}`
	for name, working := range map[string]http.HandlerFunc{
		"silent":    func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"streaming": holdStream("id: 1\ndata: " + progress + "\n\n"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			upstream := &witness{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if body, _ := io.ReadAll(r.Body); string(body) == call("slow") {
					working(w, r)
				} else {
					answerJSON(pong, "Mcp-Session-Id", "s")(w, r)
				}
			})}
			task := through(t, upstream, model.ServerSpec{ToolTimeoutSeconds: 1})
			session := post(t, task, ping).header.Get("Mcp-Session-Id")

			reply := post(t, task, call("slow"), "Mcp-Session-Id", session, "Mcp-Name", "slow")
			if reply.header.Get("Content-Type") == "text/event-stream" { // Unless the time was up even before that.
				assert.JSONEq(t, progress, reply.event())
			}
			assert.Contains(t, reply.assertError(http.StatusOK, "timeout"), "did not finish the tool call within 1s")
			seen := upstream.take()
			i := slices.IndexFunc(seen, func(r seenRequest) bool { return strings.Contains(r.body, "cancelled") })
			require.Positive(t, i)
			assert.JSONEq(t, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1,"reason":"The tool call timed out."}}`, seen[i].body)
			assert.Equal(t, "s", seen[i].Header.Get("Mcp-Session-Id"))
			assert.Equal(t, "Bearer "+secret, seen[i].Header.Get("Authorization"))
			assert.Empty(t, seen[i].Header.Get("Mcp-Name"))
			task.AssertCalls("slow failed")
			assert.Contains(t, task.Loadout.Logs(), "toolTimeoutSeconds")
		})
	}
}

func TestTheToolTimeoutCancelsAStatelessCallByHangingUp(t *testing.T) {
	t.Parallel()
	handler, returned := watched(holdStream(""))
	upstream := &witness{Handler: handler}
	task := through(t, upstream, model.ServerSpec{ToolTimeoutSeconds: 1})
	post(t, task, call("slow"), "Mcp-Protocol-Version", "2026-07-28").assertError(http.StatusOK, "timeout")
	receive(t, returned)
	upstream.takeOne(t)
}

func TestTheToolTimeoutMayBeLongerThanTheLimitOnSilence(t *testing.T) {
	gateway.SetSilenceLimit(t, time.Millisecond)
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(100 * time.Millisecond)
		answerJSON(pong)(w, r)
	}), model.ServerSpec{ToolTimeoutSeconds: 3600})
	assert.JSONEq(t, pong, post(t, task, call("slow")).text())
}

func TestTheToolTimeoutHoldsOnALegacyStreamOfAnyReplica(t *testing.T) {
	t.Parallel()
	answers, cancelled, upstream := make(chan string, 8), make(chan string, 8), http.NewServeMux()
	upstream.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		answerEvents("event: endpoint\ndata: /messages\n\n")(w, r)
		for http.NewResponseController(w).Flush() == nil {
			select {
			case id := <-answers:
				fmt.Fprintf(w, "data: {\"id\":%q,\"result\":{}}\n\n", id)
			case <-r.Context().Done():
				return
			}
		}
	})
	upstream.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     any
			Params struct {
				Name      string
				RequestID any
			}
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		if request.ID == nil {
			cancelled <- fmt.Sprint(request.Params.RequestID)
		} else if request.Params.Name != "slow" {
			answers <- fmt.Sprint(request.ID)
		}
		answer(http.StatusAccepted, "application/json", `{"result":"accepted"}`)(w, r) // That answers nothing.
	})
	spec := legacy
	spec.ToolTimeoutSeconds = 4
	task := through(t, upstream, spec)
	stream := send(t, task.On(task.Loadout.Replica()), http.MethodGet, "")
	session := at(task, task.URL+stream.event())

	post(t, session, call("quick"))
	assert.JSONEq(t, `{"id":"1","result":{}}`, stream.event())
	post(t, session, `{"id":2,"method":"tools/call","params":{"name":"slow"}}`)
	post(t, session, `{"method":"notifications/cancelled","params":{"requestId":2}}`)
	assert.Equal(t, "2", receive(t, cancelled))

	post(t, session, `{"id":3,"method":"tools/call","params":{"name":"slow"}}`)
	assert.Regexp(t, `"id":3,"error".*within 4s.*"timeout"`, stream.event())
	assert.Equal(t, "3", receive(t, cancelled))
	task.AssertCalls("quick ok", "slow cancelled", "slow failed")
	assert.Equal(t, "timeout", servertest.Get[model.CallResults](task.Loadout.Admin, "/calls?outcome=failed").Items[0].Reason)
}

// eventID returns the ID of the next event that has one.
func (r reply) eventID() string {
	r.t.Helper()
	for {
		line, err := r.body.ReadString('\n')
		require.NoError(r.t, err)
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "id: "); ok {
			return id
		}
	}
}

func TestTheToolTimeoutHoldsOnAResumedStreamOfAnyReplica(t *testing.T) {
	t.Parallel()
	for name, resumed := range map[string]http.HandlerFunc{
		"held":       holdStream(""),
		"polled":     answerEvents(""),
		"no headers": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			posts, upstream := &witness{Handler: answerEvents("id: 7\ndata:\n\n")}, http.NewServeMux()
			upstream.Handle("POST /", posts)
			upstream.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
				assert.Equal(t, "7", r.Header.Get("Last-Event-Id"))
				resumed(w, r)
			})
			task := through(t, upstream, model.ServerSpec{ToolTimeoutSeconds: 2})
			elsewhere := task.On(task.Loadout.Replica())

			first := post(t, task, call("slow"))
			last, said := first.eventID(), first.text()
			for giveUp := time.Now().Add(gatewaytest.Patience); !strings.Contains(said, "error"); {
				require.True(t, time.Now().Before(giveUp), "the call goes on")
				time.Sleep(50 * time.Millisecond)
				reply := send(t, elsewhere, http.MethodGet, "", "Last-Event-Id", last)
				require.Equal(t, "text/event-stream", reply.header.Get("Content-Type"))
				said = reply.text()
			}
			assert.Regexp(t, `data: .*"id":1,"error".*"timeout"`, said)
			seen := posts.take()
			require.Len(t, seen, 2)
			assert.Contains(t, seen[1].body, `"requestId":1`)
		})
	}
}

func TestAResumedCallThatIsAnsweredInTimeEndsAsUsual(t *testing.T) {
	t.Parallel()
	upstream := http.NewServeMux()
	upstream.Handle("POST /", answerEvents("id: 7\ndata:\n\n"))
	upstream.Handle("GET /", answerEvents("id: 8\ndata: "+pong+"\n\n"))
	task := through(t, upstream, model.ServerSpec{ToolTimeoutSeconds: 3600})

	last := post(t, task, call("slow")).eventID()
	assert.Regexp(t, `^(:\n\n)?id: [\w-]+\.8\ndata: [^\n]+"result":{}}\n\n$`, send(t, task, http.MethodGet, "", "Last-Event-Id", last).text())
	send(t, task.Sibling(), http.MethodGet, "", "Last-Event-Id", last).assertError(http.StatusNotFound, "unknown_session")
}
