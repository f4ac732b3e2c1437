package gateway_test

import (
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"loadout/internal/gateway"
	"loadout/internal/model"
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
