package gateway_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

func TestPathAndQueryArriveUnchanged(t *testing.T) {
	t.Parallel()
	const path = "/a%2Fb/mcp?sets=x,y&odd=a;b"
	upstream := &witness{Handler: answerJSON(pong)}
	task := through(t, upstream, model.ServerSpec{Definition: model.Definition{URL: path}})
	for _, suffix := range []string{"", "/", "?sets=all"} {
		assert.JSONEq(t, pong, post(t, at(task, task.URL+suffix), ping).text())
		assert.Equal(t, path, upstream.takeOne(t).RequestURI)
	}
	for _, suffix := range []string{"/admin", "%2F..%2Fadmin", "x"} {
		assert.Equal(t, http.StatusNotFound, post(t, at(task, task.URL+suffix), ping).status, suffix)
	}
	assert.Empty(t, upstream.take())
}

func TestOnlyMCPHeadersAndTheSnapshotsAreSent(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answerJSON(pong, "Mcp-Session-Id", "s")}
	task := through(t, upstream, model.ServerSpec{Definition: model.Definition{Headers: []model.Row{{Name: "x-toolsets", Value: "${HOME}"}}}})
	session := post(t, task, ping).header.Get("Mcp-Session-Id")
	upstream.take()
	own := strings.TrimPrefix(task.Loadout.URL, "http://")
	for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
		send(t, task, method, call("a"),
			"Mcp-Method", "tools/call", "Mcp-Name", "a", "Mcp-Param-Some_Region", "eu", "Last-Event-ID", "7", "Mcp-Protocol-Version", "2026-07-28",
			"Cookie", "a=b", "Origin", "http://"+own, "X-Forwarded-For", "203.0.113.1", "X-Forwarded-User", "root", "Forwarded", "for=x",
			"X-Toolsets", "all", "X-Http-Method-Override", "PUT", "Mcp-Session_Id", "theirs", "Connection", "Upgrade, X-Toolsets", "Upgrade", "websocket",
			"Content-Type", "application/json; charset=utf-7", "User-Agent", "agent/1", "Mcp-Session-Id", session,
		).text()

		seen := upstream.takeOne(t)
		want := http.Header{
			"Authorization": {"Bearer " + secret}, "X-Toolsets": {"${HOME}"}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"a"},
			"Mcp-Param-Some_region": {"eu"}, "Last-Event-Id": {"7"}, "Mcp-Session-Id": {"s"}, "Mcp-Protocol-Version": {"2026-07-28"},
			"Accept": {"application/json, text/event-stream"}, "Accept-Encoding": {"identity"}, "User-Agent": {"agent/1"},
		}
		wantBody := ""
		if method == http.MethodPost {
			wantBody = call("a")
			maps.Copy(want, http.Header{"Content-Type": {"application/json"}, "Content-Length": seen.Header["Content-Length"]})
		}
		assert.Equal(t, method, seen.Method)
		assert.Equal(t, want, seen.Header)
		assert.Equal(t, wantBody, seen.body, "only a body that was inspected is sent")
		assert.Equal(t, seen.Context().Value(http.LocalAddrContextKey).(interface{ String() string }).String(), seen.Host)
	}
}

func TestStrangersReachNothing(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answerJSON(pong)}
	task := through(t, upstream, model.ServerSpec{})
	other, ended := task.Sibling(), task.Sibling()
	ended.Revoke()

	post(t, task, ping, "Authorization", "").assertError(http.StatusUnauthorized, "unauthenticated")
	assert.Equal(t, http.StatusUnauthorized, post(t, task, ping, "Authorization", "Bearer "+task.Token+"x").status)
	assert.Equal(t, http.StatusUnauthorized, post(t, task, ping, "Authorization", "Bearer "+task.Loadout.Admin.Token).status)
	assert.Equal(t, http.StatusUnauthorized, post(t, ended, ping).status)
	post(t, at(other, task.URL), ping).assertError(http.StatusForbidden, "other_task")
	post(t, task, ping, "Origin", "https://evil.example").assertError(http.StatusForbidden, "foreign_origin")
	post(t, task, ping, "Origin", "null").assertError(http.StatusForbidden, "foreign_origin")
	post(t, task, ping, "Origin", "http://rebound.example", "Host", "rebound.example").assertError(http.StatusForbidden, "foreign_origin")
	send(t, task, http.MethodPut, call("a")).assertError(http.StatusMethodNotAllowed, "method_not_allowed")
	assert.Empty(t, upstream.take())
}

func TestRedirectsAreFollowedOnlyWithinTheOrigin(t *testing.T) {
	t.Parallel()
	final, elsewhere := &witness{Handler: answerJSON(pong)}, &witness{Handler: answerJSON(pong)}
	upstream := http.NewServeMux()
	upstream.Handle("/mcp/", final)
	upstream.Handle("/mcp", http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
	upstream.Handle("/away", http.RedirectHandler(gatewaytest.Serve(t, elsewhere), http.StatusTemporaryRedirect))
	upstream.Handle("/login", http.RedirectHandler("/mcp/", http.StatusFound))
	upstream.Handle("/loop", http.RedirectHandler("/loop", http.StatusPermanentRedirect))
	loadout, origin := gatewaytest.Start(t), gatewaytest.Serve(t, upstream)
	launch := func(path string) *gatewaytest.Task {
		return loadout.Launch(model.ServerSpec{Definition: model.Definition{URL: origin + path}})
	}

	assert.JSONEq(t, pong, post(t, launch("/mcp"), ping).text())
	seen := final.takeOne(t)
	assert.JSONEq(t, ping, seen.body)
	assert.Equal(t, "Bearer "+secret, seen.Header.Get("Authorization"))

	for _, path := range []string{"/away", "/login", "/loop"} {
		reply := post(t, launch(path), ping)
		reply.assertError(http.StatusOK, "redirect")
		assert.Empty(t, reply.header.Get("Location"))
	}
	assert.Empty(t, slices.Concat(final.take(), elsewhere.take()))
}

func TestOversizedRequestIsRefused(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answerJSON(pong)}
	task := through(t, upstream, model.ServerSpec{})
	largest := ping + strings.Repeat(" ", model.MaxMessageBytes-len(ping))

	assert.JSONEq(t, pong, post(t, task, largest).text())
	require.Len(t, upstream.takeOne(t).body, model.MaxMessageBytes)
	assert.Contains(t, post(t, task, largest+" ").assertError(http.StatusRequestEntityTooLarge, "too_large"), "16 MiB")
	assert.Empty(t, upstream.take())
}

func TestTheAddressIsCheckedWhenItIsDialled(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answerJSON(pong)}
	task := through(t, upstream, model.ServerSpec{})
	strict := task.Loadout.Replica("LOADOUT_ALLOWED_NETWORKS=127.9.9.9/32")

	post(t, task.On(strict), ping).assertError(http.StatusOK, "address_blocked")
	assert.Empty(t, upstream.take())
}

// A host reference is read when a route is built, so the value that the server gets tells when that was.
func TestARouteIsBuiltByItsFirstCallAndSharedByTheSnapshotsTasks(t *testing.T) {
	t.Setenv("DOCS_TEAM", "at launch")
	upstream := &witness{Handler: answerJSON(pong)}
	loadout := gatewaytest.Start(t)
	spec := model.ServerSpec{Definition: model.Definition{
		URL: gatewaytest.Serve(t, upstream), Headers: []model.Row{{Name: "X-Team", Value: "env:DOCS_TEAM"}},
	}}
	first := loadout.LaunchTrusted(spec)

	t.Setenv("DOCS_TEAM", "")
	post(t, first, ping).assertError(http.StatusServiceUnavailable, "not_ready")
	t.Setenv("DOCS_TEAM", "at the first call")
	post(t, first, ping).text()
	assert.Equal(t, "at the first call", upstream.takeOne(t).Header.Get("X-Team"))

	t.Setenv("DOCS_TEAM", "later")
	second := first.Sibling()
	post(t, at(second, strings.TrimSuffix(second.URL, "docs")+"DOCS"), ping).text()
	assert.Equal(t, "at the first call", upstream.takeOne(t).Header.Get("X-Team"))
}
