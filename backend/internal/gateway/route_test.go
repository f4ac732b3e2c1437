package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

// inProcess is an upstream that needs no network.
type inProcess http.HandlerFunc

func (handle inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	handle(recorder, request)
	return recorder.Result(), nil
}

func replying(body string) inProcess {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", wire.JSONType)
		_, _ = io.WriteString(w, body)
	}
}

// testRoute is a route that is called with no client connection, and the calls that it has logged.
type testRoute struct {
	*route
	callLog
	t      *testing.T
	logged []string
}

func newTestRoute(t *testing.T, upstream http.RoundTripper, tools ...model.ToolRule) *testRoute {
	r := &testRoute{t: t}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	r.route = &route{
		ref:            "docs",
		url:            &url.URL{Scheme: "http", Host: "docs.test", Path: "/mcp"},
		transport:      model.HTTP,
		startupTimeout: time.Minute,
		credentials:    newFixedCredentials(&model.Connection{}),
		upstream:       upstream,
		policy:         newPolicy(&model.ResolvedServer{Ref: "docs", Tools: tools}, tasks.ServerID{}, nil, nil),
		calls:          r,
		status:         r,
		sessions:       newKnownSessions(stopped, nil, nil),
		log:            slog.New(slog.DiscardHandler),
	}
	return r
}

func (r *testRoute) RecordCall(_ tasks.ServerID, call model.Call) {
	r.logged = append(r.logged, call.Tool+" "+string(call.Outcome))
}

func (*testRoute) RecordSuccess(*tasks.Live, tasks.ServerID)                {}
func (*testRoute) RecordFailure(*tasks.Live, tasks.ServerID, tasks.Failure) {}

// lone coordinates a call that has no others beside it, and only tiny messages.
type lone struct{ coordinator }

func (lone) charge(int) bool    { return true }
func (lone) await(*cancellable) {}

func (r *testRoute) open(user, body string) *http.Response {
	from := caller{
		live:        &tasks.Live{Task: &model.Task{ID: "task-of-" + user, User: user}, SessionKey: []byte(user)},
		coordinator: lone{},
	}
	from.ctx, from.cancel = context.WithCancelCause(r.t.Context())
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer task-token")
	response := r.call(from, request)
	assert.Equal(r.t, http.Header{"Authorization": {"Bearer task-token"}}, request.Header, "the request is unchanged")
	return response
}

func (r *testRoute) post(user, body string) string {
	response := r.open(user, body)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return string(reply)
}

func toolCall(tool string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q}}`, tool)
}

func TestARouteReachesAnUpstreamInTheSameProcess(t *testing.T) {
	t.Parallel()
	r := newTestRoute(t, inProcess(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		assert.JSONEq(t, toolCall("read"), string(body))
		assert.Equal(t, "http://docs.test/mcp", request.URL.String())
		assert.Empty(t, request.Header.Get("Authorization"))
		w.Header().Set("Set-Cookie", "a=b")
		w.Header().Set(wire.SessionHeader, "own")
		w.Header().Set("Content-Type", wire.StreamType)
		_, _ = io.WriteString(w, `data: {"id":1,"result":{"tools":[{"name":"drop"},{"name":"read"}]}}`+"\n\n")
	}), model.ToolRule{Name: "read"})

	response := r.open("ada", toolCall("read"))
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, `data: {"id":1,"result":{"tools":[{"name":"read"}]}}`+"\n\n", string(body))
	assert.Empty(t, response.Header.Get("Set-Cookie"))
	assert.True(t, isSealed(response.Header.Get(wire.SessionHeader)), "it holds the cookie")
	assert.Equal(t, []string{"read ok"}, r.logged)

	require.NoError(t, r.open("ada", toolCall("read")).Body.Close())
	assert.Equal(t, []string{"read ok", "read cancelled"}, r.logged, "closing an unread reply ends its call")
}

// refreshingTokens gives each request a new token of the task's user.
type refreshingTokens struct {
	*fixedCredentials
	issued int
}

func (c *refreshingTokens) authorize(_ context.Context, task *model.Task) (*authorization, error) {
	switch task.User {
	case "stranger":
		return nil, model.Errorf(model.KindConflict, "not_ready", "Sign in first.")
	case "unlucky":
		return nil, errors.New("the provider refused refresh-token")
	}
	c.issued++
	token := fmt.Sprintf("token-%d-of-%s", c.issued, task.User)
	return &authorization{[]model.Pair{{Name: "Authorization", Value: token}}, token}, nil
}

func (c *refreshingTokens) redaction(sent string) *redaction {
	return c.hidden().with([]string{sent})
}

func TestCredentialsMayDifferByRequestAndUserAndAreRedacted(t *testing.T) {
	t.Parallel()
	var sent []string
	r := newTestRoute(t, inProcess(func(w http.ResponseWriter, request *http.Request) {
		token := request.Header.Get("Authorization")
		sent = append(sent, token)
		replying(`{"id":1,"error":{"code":1,"message":"`+token+` has no access"}}`)(w, request)
	}), model.ToolRule{Name: "read"})
	tokens := &refreshingTokens{fixedCredentials: newFixedCredentials(&model.Connection{})}
	r.credentials = tokens

	for _, user := range []string{"ada", "ada", "bob"} {
		assert.Contains(t, r.post(user, toolCall("read")), `"`+credential.Redacted+` has no access"`)
	}
	assert.Contains(t, r.post("stranger", toolCall("read")), "Sign in first.")
	assert.NotContains(t, r.post("unlucky", toolCall("read")), "refresh-token")
	assert.Contains(t, r.post("ada", toolCall("drop")), "tool_not_allowed")
	assert.Equal(t, []string{"token-1-of-ada", "token-2-of-ada", "token-3-of-bob"}, sent)
	assert.Equal(t, 3, tokens.issued, "a refused call asks for no token")
}

func TestTheRouteCacheKeepsTheLatestRoutesWithinItsBudget(t *testing.T) {
	t.Parallel()
	cache := newRouteCache(30)
	key := func(ref string) routeKey { return routeKey{"snapshot", ref} }
	first := cache.add(key("a"), &route{weight: 10})
	cache.add(key("b"), &route{weight: 10})
	cache.add(key("c"), &route{weight: 10})
	assert.Same(t, first, cache.add(key("a"), &route{weight: 10}), "a route that lost a race is dropped")

	cache.add(key("d"), &route{weight: 10})
	assert.Equal(t, []routeKey{key("c"), key("a"), key("d")}, cache.routes.Keys())

	cache.add(key("huge"), &route{weight: 100})
	assert.Equal(t, []routeKey{key("huge")}, cache.routes.Keys())
	cache.add(key("e"), &route{weight: 10})
	assert.Equal(t, 20, cache.room)
}
