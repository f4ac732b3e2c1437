package gateway_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/textproto"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

func TestErrorRepliesKeepTheirStatusAndLoseTheSecret(t *testing.T) {
	t.Parallel()
	loadout := gatewaytest.Start(t)
	const (
		leaky    = `{"jsonrpc":"2.0","id":1,"error":{"code":-32001,"message":"no session for ` + secret + ` and query-key"}}`
		redacted = `{"jsonrpc":"2.0","id":1,"error":{"code":-32001,"message":"no session for [redacted] and [redacted]"}}`
	)
	padding := strings.Repeat("x", 100<<10)
	for name, test := range map[string]struct {
		upstream http.Handler
		status   int
		want     string
	}{
		"400":         {answer(400, "application/json", leaky), 400, redacted},
		"404":         {answer(404, "application/json", leaky), 404, redacted},
		"500":         {answer(500, "application/json", leaky), 500, redacted},
		"200":         {answerJSON(leaky), 200, redacted},
		"event":       {answerEvents("data: " + leaky + "\n\n"), 200, redacted},
		"large":       {answerJSON(strings.Replace(leaky, "no", padding, 1)), 200, strings.Replace(redacted, "no", padding, 1)},
		"failed tool": {answerJSON(`{"id":1,"result":{"isError":true,"text":"` + secret + `"}}`), 200, `{"id":1,"result":{"isError":true,"text":"[redacted]"}}`},
		"large failed tool": {
			answerEvents(`data: {"id":1,"result":{"text":"` + secret + padding + `","isError":true}}` + "\n\n"),
			200, `{"id":1,"result":{"text":"[redacted]` + padding + `","isError":true}}`,
		},
		"text":         {answer(404, "text/html", "No\n"+secret), 404, "The MCP server \"docs\" answered HTTP 404: No [redacted].\n"},
		"cut text":     {answer(400, "text/plain", padding[:250]+secret), 400, "The MCP server \"docs\" answered HTTP 400: " + padding[:250] + "[redac….\n"},
		"endless text": {answer(429, "text/plain", secret+padding), 429, "The MCP server \"docs\" answered HTTP 429.\n"},
	} {
		t.Run(name, func(t *testing.T) {
			task := throughShared(t, loadout, test.upstream, model.ServerSpec{Definition: model.Definition{URL: "/?api_key=query-key"}})
			reply := post(t, task, call("a"))
			assert.Equal(t, test.status, reply.status)
			assert.Equal(t, test.want, reply.message())
		})
	}
}

func TestAnEchoedQueryIsRedacted(t *testing.T) {
	t.Parallel()
	task := through(t, answer(404, "text/plain", "Cannot POST /mcp?sig=signed"), model.ServerSpec{Definition: model.Definition{URL: "/mcp?sig=signed"}})
	assert.Contains(t, post(t, task, ping).text(), "Cannot POST /mcp[redacted]")
}

func TestAFailingServerGivesAClearError(t *testing.T) {
	t.Parallel()
	loadout := gatewaytest.Start(t)
	challenge := []string{"WWW-Authenticate", `Bearer resource_metadata="https://auth.example"`, "Set-Cookie", "a=b"}
	hangUp := func(w http.ResponseWriter, _ *http.Request) {
		connection, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(connection, secret+"\r\n\r\n")
		_ = connection.Close()
	}
	var tasks []*gatewaytest.Task
	for name, test := range map[string]struct {
		upstream     http.HandlerFunc
		reason, want string
	}{
		"401":            {answer(401, "text/plain", "bad "+secret, challenge...), "upstream_unauthorized", "refused its credential (HTTP 401: bad [redacted])"},
		"403":            {answer(403, "text/plain", "", challenge...), "upstream_unauthorized", "refused this request (HTTP 403)"},
		"502":            {answer(502, "text/html", "<b>"+secret), "upstream_error", "answered HTTP 502: <b>[redacted]"},
		"sign-in page":   {answer(200, "text/html", "<html>"), "bad_reply", "did not answer in JSON-RPC"},
		"another API":    {answerJSON(`{"ok":true}`), "bad_reply", "did not answer in JSON-RPC"},
		"brotli":         {answerJSON(pong, "Content-Encoding", "br"), "bad_reply", "compressed"},
		"not HTTP":       {hangUp, "unreachable", "could not be reached"},
		"half a reply":   {answerJSON(`{"id":1,`, "Content-Length", "99"), "disconnected", "stopped before it had answered"},
		"silent stream":  {answerEvents(""), "disconnected", "stopped before it had answered"},
		"half an event":  {answerEvents(`data: {"id":1,`), "disconnected", "stopped before it had answered"},
		"endless header": {holdStream("id: " + strings.Repeat("1", 1<<20)), "bad_reply", "8 KiB"},
	} {
		t.Run(name, func(t *testing.T) {
			task := throughShared(t, loadout, test.upstream, model.ServerSpec{})
			logged := len(loadout.Logs())
			reply := post(t, task, call("a"))
			message := reply.assertError(http.StatusOK, test.reason)
			assert.Contains(t, message, `The MCP server "docs" `)
			assert.Contains(t, message, test.want)
			assert.Empty(t, reply.header.Get("WWW-Authenticate")+reply.header.Get("Set-Cookie"))
			tasks = append(tasks, task)
			assert.Contains(t, loadout.Logs()[logged:], test.reason)
			assert.NotContains(t, loadout.Logs(), secret)
		})
	}
	for _, task := range tasks {
		task.AssertCalls("a failed")
	}
}

func TestADeadServerGivesAClearError(t *testing.T) {
	t.Parallel()
	upstream := httptest.NewServer(answerJSON(pong))
	task := gatewaytest.Start(t).Launch(model.ServerSpec{Definition: model.Definition{URL: upstream.URL + "/?token=" + secret}})
	upstream.Close()

	assert.Contains(t, post(t, task, ping).assertError(http.StatusOK, "unreachable"), "connection refused")
	send(t, task, http.MethodGet, "").assertError(http.StatusBadGateway, "unreachable")
	assert.Regexp(t, `^\[\{"jsonrpc":"2.0","id":1,"error".*"id":"b","error".*\]$`, post(t, task, "["+ping+`,{"id":"b","method":"ping"}]`).text())
}

func TestNoCookieGetsThroughInAnyPartOfAReply(t *testing.T) {
	t.Parallel()
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Set-Cookie", "a=b")
		w.WriteHeader(http.StatusEarlyHints)
		answerEvents("data: "+pong+"\n\n")(w, r)
		_ = http.NewResponseController(w).Flush()
		w.Header().Set(http.TrailerPrefix+"Set-Cookie", "c=d")
	}), model.ServerSpec{})

	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got1xxResponse: func(code int, _ textproto.MIMEHeader) error {
		t.Errorf("a %d reply was relayed", code)
		return nil
	}})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, task.URL, strings.NewReader(ping))
	require.NoError(t, err)
	response, err := (&http.Client{Transport: task}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, "data: "+pong+"\n\n", string(body))
	assert.Empty(t, response.Cookies())
	assert.Empty(t, response.Trailer)
}

func TestGzipRepliesAreFiltered(t *testing.T) {
	t.Parallel()
	const tools, want = `{"id":1,"result":{"tools":[{"name":"a"},{"name":"b"}]}}`, `{"id":1,"result":{"tools":[{"name":"a"}]}}`
	for contentType, form := range map[string]string{"application/json": "%", "text/event-stream": "data: %\n\n"} {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = io.WriteString(packer, strings.Replace(form, "%", tools, 1))
		require.NoError(t, packer.Close())
		task := through(t, answer(200, contentType, packed.String(), "Content-Encoding", "gzip"), allow("a"))

		reply := post(t, task, list, "Accept-Encoding", "gzip")
		body := reply.text()
		assert.Equal(t, strings.Replace(form, "%", want, 1), body)
		assert.Empty(t, reply.header.Get("Content-Encoding"))
		assert.Contains(t, []string{"", strconv.Itoa(len(body))}, reply.header.Get("Content-Length"))
	}
}

func TestEveryCallIsLoggedWithItsOutcome(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("x", 200<<10)
	replies := map[string]http.HandlerFunc{
		call("json"):        answerJSON(pong),
		call("events"):      answerEvents("data: {\"id\":1,\"method\":\"ping\"}\n\ndata: {\"id\":2,\"error\":{}}\n\ndata: " + pong + "\n\n"),
		call("nan"):         answerJSON(`{"id":1,"result":{"mean":NaN}}`),
		call("large"):       answerJSON(`{"result":{"text":"` + large + `"},"id":1}`),
		call("large error"): answerEvents(`data: {"result":{"text":"` + large + `","isError":true},"id":1}` + "\n\n"),
		call("error"):       answerJSON(`{"id":1,"error":{"code":1}}`),
		call("400"):         answer(400, "application/json", `{"id":null,"error":{"code":1}}`),
		call("resumable"):   answerEvents("id: 1\ndata:\n\n"),
	}
	const batch = `[{"id":1,"method":"tools/call","params":{"name":"first"}},{"id":2,"method":"tools/call","params":{"name":"nul\u0000"}}]`
	replies[batch], replies[list] = answerJSON(`[{"id":2,"error":{}},`+pong+`]`), answerJSON(pong)
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		replies[string(body)](w, r)
	}), model.ServerSpec{})

	for request := range replies {
		post(t, task, request).text()
	}
	task.AssertCalls("json ok", "events ok", "nan ok", "large ok", "large error error", "error error", "400 error", "resumable sent", "first ok", "nul\uFFFD error")
}

func TestALongCredentialIsRedactedFromEveryMessage(t *testing.T) {
	t.Parallel()
	loadout := gatewaytest.Start(t)
	const long = "planted/0123456789abcdef"
	spec := model.ServerSpec{Definition: model.Definition{Headers: []model.Row{{Name: "X-Api-Key", Value: long}}}}
	result := func(text string) string { return `{"id":1,"result":{"text":"` + text + `"}}` }
	huge := strings.Repeat("x", model.MaxMessageBytes-len(long))
	for name, test := range map[string]struct {
		upstream http.Handler
		want     string
	}{
		"result":       {answerJSON(result(long)), result("[redacted]")},
		"event":        {answerEvents("data: " + result(long) + "\n\n"), result("[redacted]")},
		"escaped":      {answerJSON(result(`\u0070lanted\/0123456789abcdef`)), result("[redacted]")},
		"nested":       {answerJSON(result(`{\"key\":\"planted\\/0123456789abcdef\"}`)), result(`{\"key\":\"[redacted]\"}`)},
		"notification": {answerEvents(`data: {"method":"m","params":{"data":"` + long + `"}}` + "\n\n"), `"data":"[redacted]"`},
		"failed task":  {answerJSON(`{"id":1,"result":{"status":"failed","statusMessage":"` + long + `"}}`), `"[redacted]"`},
		"huge":         {answerJSON(result(long + huge + long)), result("[redacted]" + huge + "[redacted]")},
		"huge event":   {answerEvents("data: " + result(long+huge+long) + "\n\n"), result("[redacted]" + huge + "[redacted]")},
		"short secret": {answerJSON(result(secret + `\u00e9`)), result(secret + `\u00e9`)},
	} {
		t.Run(name, func(t *testing.T) {
			text := post(t, throughShared(t, loadout, test.upstream, spec), call("a")).text()
			assert.Positive(t, strings.Count(text, test.want), "%.200s", text)
			assert.Zero(t, strings.Count(text, "0123456789abcdef"))
		})
	}
}

func TestAResultStaysJSONWhenItsCredentialIsANumber(t *testing.T) {
	t.Parallel()
	const digits = "4111111111111111111"
	spec := model.ServerSpec{Definition: model.Definition{Headers: []model.Row{{Name: "X-Api-Key", Value: digits}}}}
	task := through(t, answerJSON(`{"id":1,"result":{"key":`+digits+`}}`), spec)
	assert.JSONEq(t, `{"id":1,"result":{"key":"[redacted]"}}`, post(t, task, call("a")).text())
}

func TestAResultArrivesWholeAroundEachSizeOfBuffer(t *testing.T) {
	t.Parallel()
	loadout := gatewaytest.Start(t)
	for _, size := range []int{4 << 10, 64 << 10, 256 << 10, 1 << 20} {
		for size := size - 1; size%1024 != 3; size++ {
			const start, end = `{"id":1,"result":{"text":"`, `"}}`
			result := start + strings.Repeat(strconv.Itoa(size%10), size-len(start+end)) + end
			withLength := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Length", strconv.Itoa(size))
				answerJSON(result).ServeHTTP(w, r)
			})
			for _, upstream := range []http.Handler{withLength, answerEvents("data: " + result + "\n\n")} {
				text := post(t, throughShared(t, loadout, upstream, model.ServerSpec{}), call("a")).text()
				assert.Equal(t, 1, strings.Count(text, result), "%d bytes", size)
			}
		}
	}
}

func TestAnAcknowledgementNeedNotEnd(t *testing.T) {
	t.Parallel()
	task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusAccepted)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}), model.ServerSpec{StartupTimeoutSeconds: 300})
	assert.Equal(t, http.StatusAccepted, post(t, task, `{"method":"notifications/initialized"}`).status)
}
