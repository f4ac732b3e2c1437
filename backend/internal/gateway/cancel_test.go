package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

func callWithID(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"a"}}`, id)
}

func cancellation(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

// neverAnswering is an upstream that takes notifications, and starts a session with each ping.
func neverAnswering(w http.ResponseWriter, r *http.Request) {
	switch body, _ := io.ReadAll(r.Body); {
	case string(body) == ping:
		answerJSON(pong, "Mcp-Session-Id", r.Header.Get("Mcp-Wanted"))(w, r)
	case strings.Contains(string(body), "notifications/"):
		w.WriteHeader(http.StatusAccepted)
	default:
		holdStream("")(w, r)
	}
}

func TestANotificationEndsTheCallThatItCancels(t *testing.T) {
	t.Parallel()
	task := through(t, http.HandlerFunc(neverAnswering), model.ServerSpec{})
	session := post(t, task, ping, "Mcp-Wanted", "s").header.Get("Mcp-Session-Id")
	for i, notified := range []*gatewaytest.Task{task, task.On(task.Loadout.Replica())} {
		var calls []reply
		first := i * model.MaxOpenRequests
		for id := range model.MaxOpenRequests {
			calls = append(calls, post(t, task, callWithID(first+id), "Mcp-Session-Id", session))
		}
		for id := range calls {
			assert.Equal(t, http.StatusAccepted, post(t, notified, cancellation(first+id), "Mcp-Session-Id", session).status)
		}
		for _, call := range calls {
			call.assertError(http.StatusOK, "cancelled")
			call.text()
		}
		if i == 0 {
			task.AssertCalls(slices.Repeat([]string{"a cancelled"}, len(calls))...)
		}
	}
}

func TestANotificationCancelsNoOtherCallWithTheSameID(t *testing.T) {
	t.Parallel()
	upstream, returned := watched(http.HandlerFunc(neverAnswering))
	task := through(t, upstream, model.ServerSpec{})
	task.Loadout.Replica()
	session := post(t, task, ping, "Mcp-Wanted", "s").header.Get("Mcp-Session-Id")
	post(t, task, callWithID(1), "Mcp-Session-Id", session)
	post(t, task.Sibling(), callWithID(1))
	post(t, task, callWithID(2))
	post(t, task, callWithID(2))
	cancelled := post(t, task, callWithID(1))

	post(t, task, cancellation(2))
	post(t, task, cancellation(1))
	cancelled.assertError(http.StatusOK, "cancelled")
	for range 4 { // The ping, the notifications and the call.
		receive(t, returned)
	}
	assert.Never(t, func() bool { return len(returned) > 0 }, 150*gatewaytest.Tick, gatewaytest.Tick)
	task.AssertCalls("a cancelled")
}
