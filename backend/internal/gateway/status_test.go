package gateway_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
)

const handshake = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`

func statusOf(task *gatewaytest.Task) model.ServerStatus {
	return servertest.Get[model.Task](task.Loadout.Admin, "/tasks/"+task.ID).ServerStatus[0]
}

// awaitStatus waits until the task's server has a state and a reason.
func awaitStatus(t *testing.T, task *gatewaytest.Task, state model.ServerState, reason string) (status model.ServerStatus) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		status = statusOf(task)
		assert.Equal(t, [2]string{string(state), reason}, [2]string{string(status.State), status.Reason})
	}, gatewaytest.Patience, gatewaytest.Tick)
	return status
}

func healthOf(user *servertest.Client) *model.Health {
	return servertest.Get[model.Page[model.LedgerEntry]](user, "/projects/shop/ref-choices").Items[0].Health
}

func TestWhatCountsAsAServersFailure(t *testing.T) {
	t.Parallel()
	const rpcError = `{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"no such key","data":"text"}}`
	text := func(status int) http.Handler { return answer(status, "text/plain", "says the server") }
	cases := map[string]struct {
		method, body string
		server       http.Handler
		spec         model.ServerSpec
		// want is the state or, of a failure, the reason.
		want string
	}{
		"a handshake":           {body: handshake, server: answerJSON(pong), want: "connected"},
		"a tool's error result": {body: call("a"), server: answerJSON(`{"jsonrpc":"2.0","id":1,"result":{"isError":true}}`), want: "connected"},
		"an error for one call": {body: call("a"), server: answerJSON(rpcError), want: "connected"},
		"a 401":                 {body: handshake, server: text(401), want: "upstream_unauthorized"},
		"a 401 for a call":      {body: call("a"), server: text(401), want: "upstream_unauthorized"},
		"a 403":                 {body: handshake, server: text(403), want: "upstream_unauthorized"},
		"a 403 for a list":      {body: `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, server: answer(403, "application/json", rpcError), want: "upstream_unauthorized"},
		"a 403 for a call":      {body: call("a"), server: text(403), want: "unused"},
		"a 403 in JSON-RPC":     {body: call("a"), server: answer(403, "application/json", rpcError), want: "unused"},
		"a 500":                 {body: call("a"), server: text(500), want: "upstream_error"},
		"a 500 in JSON":         {body: call("a"), server: answer(500, "application/json", `{"error":"says the server"}`), want: "upstream_error"},
		"a ping":                {body: ping, server: answerJSON(pong), want: "unused"},
		"a reply that is not HTTP": {body: call("a"), want: "unreachable", server: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_, _ = io.WriteString(conn, "argument\r\n\r\n")
				conn.Close()
			}
		})},
		"a wrong path":              {body: handshake, server: text(404), want: "upstream_error"},
		"a web page":                {body: handshake, server: answer(200, "text/html", "<p>"), want: "bad_reply"},
		"a refused handshake":       {body: handshake, server: answerJSON(rpcError), want: "handshake_refused"},
		"a stream with no answer":   {body: call("a"), server: answerEvents(""), want: "disconnected"},
		"a legacy stream's 401":     {method: "GET", server: text(401), spec: model.ServerSpec{Definition: model.Definition{Transport: model.SSE}}, want: "upstream_unauthorized"},
		"a probe of a legacy URL":   {body: handshake, server: text(405), spec: model.ServerSpec{Definition: model.Definition{Transport: model.SSE}}, want: "unused"},
		"a handshake made badly":    {body: handshake, server: text(406), want: "unused"},
		"an unsupported revision":   {body: handshake, server: answerJSON(`{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"no"}}`), want: "unused"},
		"a refused discovery":       {body: `{"jsonrpc":"2.0","id":1,"method":"server/discover"}`, server: text(404), want: "unused"},
		"a forgotten session":       {body: call("a"), server: text(404), want: "unused"},
		"a 405 on GET":              {method: "GET", server: text(405), want: "unused"},
		"a 500 on GET":              {method: "GET", server: text(500), want: "unused"},
		"a 401 on DELETE":           {method: "DELETE", server: text(401), want: "unused"},
		"a refusal by the policy":   {body: call("b"), server: text(500), spec: allow("a"), want: "unused"},
		"a body that is no message": {body: "{", server: text(500), want: "unused"},
	}
	loadout, tasks := gatewaytest.Start(t), map[string]*gatewaytest.Task{}
	for name, c := range cases {
		tasks[name] = throughShared(t, loadout, c.server, c.spec)
		send(t, tasks[name], cmp.Or(c.method, "POST"), c.body).text()
	}
	// Once a later success shows, all that came before it has been written.
	last := throughShared(t, loadout, answerJSON(pong), model.ServerSpec{})
	post(t, last, handshake).text()
	awaitStatus(t, last, model.ServerConnected, "")
	for name, c := range cases {
		status := statusOf(tasks[name])
		assert.Equal(t, c.want, cmp.Or(status.Reason, string(status.State)), name)
		if c.body == call("a") {
			assert.NotRegexp(t, "says the server|no such key|argument", status.Message, "%s: it could repeat an argument", name)
		}
	}
	assert.Contains(t, statusOf(tasks["a 401"]).Message, "HTTP 401: says the server")
}

func TestAServerThatFailsLaterShowsOnItsTaskAndInTheLedgerOfEveryReplica(t *testing.T) {
	t.Parallel()
	var refuses atomic.Bool
	server := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refuses.Load() {
			answer(http.StatusUnauthorized, "text/plain", "bad "+r.Header.Get("Authorization"))(w, r)
		} else {
			answerJSON(pong)(w, r)
		}
	})
	task := through(t, server, model.ServerSpec{})
	loadout, idle := task.Loadout, task.Sibling()
	replica := loadout.Replica()
	post(t, task, handshake).text()
	awaitStatus(t, task, model.ServerConnected, "")

	refuses.Store(true)
	post(t, task.On(replica), handshake).text()
	status := awaitStatus(t, task, model.ServerFailed, "upstream_unauthorized")
	assert.Contains(t, status.Message, "[redacted]")
	assert.NotContains(t, status.Message, gatewaytest.Secret)
	health := healthOf(loadout.Admin)
	require.NotNil(t, health)
	assert.Equal(t, model.Health{Reason: status.Reason, Message: strings.Replace(status.Message, ": bad Bearer [redacted]", "", 1), Source: model.SeenInTask, FailedAt: health.FailedAt}, *health)
	assert.Equal(t, model.ServerUnused, statusOf(idle).State)

	refuses.Store(false)
	post(t, task, call("a")).text()
	awaitStatus(t, task, model.ServerConnected, "")
	assert.Nil(t, healthOf(loadout.Admin.On(replica)), "the replica that last saw it well is the one that clears it")

	refuses.Store(true)
	post(t, task, call("a")).text()
	task.Revoke()
	awaitStatus(t, task, model.ServerFailed, "upstream_unauthorized")
	loadout.PutSecret("token", "another-value")
	assert.Nil(t, healthOf(loadout.Admin), "a new secret has not failed yet")
}

func TestARetryOnAnotherReplicaOutweighsTheFailureBeforeIt(t *testing.T) {
	t.Parallel()
	var refuses atomic.Bool
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refuses.Swap(false) {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			answerJSON(pong)(w, r)
		}
	}), model.ServerSpec{})
	replica := task.Loadout.Replica()
	refuses.Store(true)
	post(t, task.On(replica), handshake).text()
	post(t, task, handshake).text()
	awaitStatus(t, task, model.ServerConnected, "")
	replica.Stop() // It writes all that it has.
	assert.Equal(t, model.ServerConnected, statusOf(task).State)
}

func TestEveryTransportShowsAsConnectedAndThenAsUnreachable(t *testing.T) {
	t.Parallel()
	for transport, handler := range map[model.Transport]http.Handler{
		model.HTTP: gatewaytest.NewShowcase().Stateful(), model.SSE: gatewaytest.NewShowcase().Legacy(),
	} {
		t.Run(string(transport), func(t *testing.T) {
			t.Parallel()
			server := httptest.NewServer(handler)
			task := gatewaytest.Start(t).Launch(model.ServerSpec{Definition: model.Definition{Transport: transport, URL: server.URL}})
			require.NoError(t, task.Connect(nil).Close())
			awaitStatus(t, task, model.ServerConnected, "")
			server.CloseClientConnections()
			server.Close()
			send(t, task, http.MethodGet, "").text()
			awaitStatus(t, task, model.ServerFailed, "unreachable")
		})
	}
}

func TestOnePersonsBadTokenIsNobodyElsesWarning(t *testing.T) {
	t.Parallel()
	loadout := through(t, answer(http.StatusUnauthorized, "text/plain", "no"), model.ServerSpec{}).Loadout
	developer := loadout.Developer()
	loadout.Personalize(developer, "my-own-token")
	task := loadout.LaunchAs(developer)
	post(t, task, handshake).text()
	awaitStatus(t, task, model.ServerFailed, "upstream_unauthorized")
	assert.NotNil(t, healthOf(developer))
	assert.Nil(t, healthOf(loadout.Admin))
}

func TestAWaitForASignInFailsTheTaskButNotTheServer(t *testing.T) {
	t.Parallel()
	loadout := gatewaytest.Start(t)
	protected := loadout.Protect(oauthtest.Options{})
	protected.Save(model.HTTP, model.OAuth{})
	task, connection := protected.LaunchSignedIn()
	loadout.Admin.Must(http.StatusNoContent, "DELETE /connections/"+connection, nil)
	task.WhoAmI()
	awaitStatus(t, task, model.ServerFailed, string(model.SignInRequired))

	protected.SignIn(loadout.Admin, oauthtest.DefaultAccount)
	assert.Nil(t, healthOf(loadout.Admin))
	task.WhoAmI()
	awaitStatus(t, task, model.ServerConnected, "")
}

func TestANodeReportsOnlyItsOwnServers(t *testing.T) {
	t.Parallel()
	shop := startFlowShop(t, answerJSON(pong))
	_, read, deploy := shop.launch()
	report := model.ServerStatusReport{Items: []model.ServerStatus{{Ref: "vault", State: model.ServerConnected}}}
	shop.With(read.Token).Must(http.StatusUnprocessableEntity, "POST /tasks/self/server-status", report)
	shop.With(deploy.Token).Must(http.StatusNoContent, "POST /tasks/self/server-status", report)
}
