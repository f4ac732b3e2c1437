package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

var legacy = model.ServerSpec{Definition: model.Definition{Transport: model.SSE}}

func TestASessionWorksOnEveryReplicaAndForNoOtherTask(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answerJSON(pong, "Mcp-Session-Id", "a.1")}
	task := through(t, upstream, model.ServerSpec{})
	session := post(t, task, ping).header.Get("Mcp-Session-Id")
	upstream.take()

	elsewhere, other := task.On(task.Loadout.Replica()), task.Sibling()
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		assert.Equal(t, session, send(t, elsewhere, method, ping, "Mcp-Session-Id", session).header.Get("Mcp-Session-Id"))
		assert.Equal(t, []string{"a.1"}, upstream.takeOne(t).Header["Mcp-Session-Id"])

		send(t, other, method, ping, "Mcp-Session-Id", session).assertError(http.StatusNotFound, "unknown_session")
		for _, forged := range []string{"a.1", ".a.1", strings.Replace(session, "a.1", "a.2", 1)} {
			send(t, task, method, ping, "Mcp-Session-Id", forged).assertError(http.StatusNotFound, "unknown_session")
		}
		assert.Empty(t, upstream.take())
	}
}

func TestAStreamWithoutASessionResumesForNoOtherTask(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answerEvents("id: a.7\ndata:\n\n")}
	task := through(t, upstream, model.ServerSpec{})
	event, _, _ := strings.Cut(strings.TrimPrefix(post(t, task, call("a")).text(), "id: "), "\n")
	upstream.take()

	send(t, task, http.MethodGet, "", "Last-Event-ID", event).text()
	assert.Equal(t, []string{"a.7"}, upstream.takeOne(t).Header["Last-Event-Id"])

	other := task.Sibling()
	for _, stolen := range []string{event, "a.7"} {
		send(t, other, http.MethodGet, "", "Last-Event-ID", stolen).assertError(http.StatusNotFound, "unknown_session")
	}
	assert.Empty(t, upstream.take())
}

func TestALegacyEndpointWorksOnEveryReplicaAndForNoOtherTask(t *testing.T) {
	t.Parallel()
	const endpoint = "/a%2Fb/messages?session=7&api_key=" + secret
	posts, upstream := &witness{Handler: answer(http.StatusAccepted, "text/plain", "Accepted")}, http.NewServeMux()
	upstream.Handle("GET /", holdStream("data: "+endpoint+"\nevent: endpoint\n\n"))
	upstream.Handle("POST /", posts)
	task := through(t, upstream, legacy)

	sealed := send(t, task, http.MethodGet, "").event()
	require.True(t, strings.HasPrefix(sealed, "?endpoint="), sealed)
	assert.NotContains(t, sealed, secret)

	elsewhere, other := task.On(task.Loadout.Replica()), task.Sibling()
	assert.Equal(t, http.StatusAccepted, post(t, at(elsewhere, elsewhere.URL+sealed), call("a")).status)
	seen := posts.takeOne(t)
	assert.Equal(t, endpoint, seen.RequestURI)
	assert.Equal(t, "Bearer "+secret, seen.Header.Get("Authorization"))
	task.AssertCalls("a sent")

	post(t, at(other, other.URL+sealed), ping).assertError(http.StatusNotFound, "unknown_session")
	post(t, at(task, task.URL+"?endpoint=/admin"), ping).assertError(http.StatusNotFound, "unknown_session")
	assert.Empty(t, posts.take())
}

func TestALegacyEndpointAtAnotherOriginIsRefused(t *testing.T) {
	t.Parallel()
	elsewhere := gatewaytest.Serve(t, answerJSON(pong))
	for _, endpoint := range []string{elsewhere, strings.TrimPrefix(elsewhere, "http:")} {
		reply := send(t, through(t, holdStream("event: endpoint\ndata: "+endpoint+"/messages\n\n"), legacy), http.MethodGet, "")
		assert.Contains(t, reply.assertError(http.StatusOK, "redirect"), "another origin")
		assert.Empty(t, strings.TrimSpace(reply.text()))
	}
}

func TestTheSessionsOfATaskThatEndsAreClosed(t *testing.T) {
	t.Parallel()
	var opened atomic.Int32
	deleted := make(chan http.Header, 4)
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			deleted <- r.Header
		} else if r.Header.Get("Mcp-Session-Id") == "" {
			w.Header().Set("Mcp-Session-Id", fmt.Sprint("s", opened.Add(1)))
		}
		answerJSON(pong)(w, r)
	}), model.ServerSpec{})
	open := func(task *gatewaytest.Task) string { return post(t, task, ping).header.Get("Mcp-Session-Id") }
	left, closed := open(task), open(task)
	open(task.Sibling())
	post(t, task, ping, "Mcp-Session-Id", left, "Mcp-Protocol-Version", "2025-11-25")
	send(t, task, http.MethodDelete, "", "Mcp-Session-Id", closed)
	assert.Equal(t, "s2", receive(t, deleted).Get("Mcp-Session-Id"))

	task.Revoke()
	header := receive(t, deleted)
	assert.Equal(t, "s1", header.Get("Mcp-Session-Id"))
	assert.Equal(t, "2025-11-25", header.Get("Mcp-Protocol-Version"))
	assert.Equal(t, "Bearer "+secret, header.Get("Authorization"))
	assert.Never(t, func() bool { return len(deleted) > 0 }, time.Second, gatewaytest.Tick)
}
