package gateway_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

const (
	secret = gatewaytest.Secret
	ping   = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	list   = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	pong   = `{"jsonrpc":"2.0","id":1,"result":{}}`
)

func call(tool string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{}}}`, tool)
}

func allow(names ...string) model.ServerSpec {
	var spec model.ServerSpec
	for _, name := range names {
		spec.Tools = append(spec.Tools, model.ToolRule{Name: name})
	}
	return spec
}

// through launches a task whose server is the handler.
func through(t testing.TB, upstream http.Handler, spec model.ServerSpec) *gatewaytest.Task {
	t.Helper()
	return throughShared(t, gatewaytest.Start(t), upstream, spec)
}

// throughShared does that on a Loadout that a table's rows take turns with, since starting one costs more than a row.
func throughShared(t testing.TB, loadout *gatewaytest.Loadout, upstream http.Handler, spec model.ServerSpec) *gatewaytest.Task {
	t.Helper()
	spec.URL = gatewaytest.Serve(t, upstream) + spec.URL
	return loadout.Launch(spec)
}

// answer is an upstream that always says the same. Headers come in pairs.
func answer(status int, contentType, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		for i := 0; i < len(headers); i += 2 {
			w.Header().Add(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func answerJSON(body string, headers ...string) http.HandlerFunc {
	return answer(http.StatusOK, "application/json", body, headers...)
}

func answerEvents(events string) http.HandlerFunc {
	return answer(http.StatusOK, "text/event-stream", events)
}

// holdStream is an upstream that sends some events and then stays quiet until the gateway hangs up.
func holdStream(events string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		answerEvents(events)(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

// witness is an upstream that remembers what it was sent.
type witness struct {
	http.Handler
	mu   sync.Mutex
	seen []seenRequest
}

type seenRequest struct {
	*http.Request
	body string
}

func (w *witness) ServeHTTP(writer http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	w.mu.Lock()
	w.seen = append(w.seen, seenRequest{r, string(body)})
	w.mu.Unlock()
	w.Handler.ServeHTTP(writer, r)
}

// take returns the requests since it was last called.
func (w *witness) take() (seen []seenRequest) {
	w.mu.Lock()
	defer w.mu.Unlock()
	seen, w.seen = w.seen, nil
	return seen
}

func (w *witness) takeOne(t *testing.T) seenRequest {
	t.Helper()
	seen := w.take()
	require.Len(t, seen, 1)
	return seen[0]
}

// reply is a reply whose body is still to be read.
type reply struct {
	t      testing.TB
	status int
	header http.Header
	body   *bufio.Reader
	hangUp func() error
}

var plainClient = &http.Client{
	Transport:     &http.Transport{DisableCompression: true},
	Timeout:       2 * gatewaytest.Patience,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// send makes a request with the task's token. Headers come in pairs.
func send(t testing.TB, task *gatewaytest.Task, method, body string, headers ...string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, task.URL, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+task.Token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := plainClient.Do(request) //nolint:bodyclose // The test's context closes it.
	require.NoError(t, err)
	return reply{t, response.StatusCode, response.Header, bufio.NewReader(response.Body), response.Body.Close}
}

func post(t testing.TB, task *gatewaytest.Task, body string, headers ...string) reply {
	t.Helper()
	return send(t, task, http.MethodPost, body, headers...)
}

func (r reply) text() string {
	r.t.Helper()
	body, err := io.ReadAll(r.body)
	require.NoError(r.t, err)
	return string(body)
}

// event returns the data of the next event that has any.
func (r reply) event() string {
	r.t.Helper()
	for {
		line, err := r.body.ReadString('\n')
		require.NoError(r.t, err)
		if data, ok := strings.CutPrefix(strings.TrimSpace(line), "data: "); ok {
			return data
		}
	}
}

// message returns the JSON body, or the first event of a stream.
func (r reply) message() string {
	r.t.Helper()
	if r.header.Get("Content-Type") == "text/event-stream" {
		return r.event()
	}
	return r.text()
}

// assertError checks that the next message is the gateway's JSON-RPC error, and returns its text.
func (r reply) assertError(status int, reason string) string {
	r.t.Helper()
	var got struct {
		JSONRPC string
		Error   struct {
			Code    int
			Message string
			Data    struct{ Reason string }
		}
	}
	message := r.message()
	require.NoError(r.t, json.Unmarshal([]byte(message), &got), message)
	assert.Equal(r.t, status, r.status, message)
	assert.Equal(r.t, "2.0", got.JSONRPC)
	assert.Negative(r.t, got.Error.Code)
	assert.Equal(r.t, reason, got.Error.Data.Reason, message)
	assert.NotContains(r.t, message, secret)
	return got.Error.Message
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(gatewaytest.Patience):
		require.Fail(t, "nothing came")
	}
	return value
}

// at returns the task with another URL.
func at(task *gatewaytest.Task, url string) *gatewaytest.Task {
	moved := *task
	moved.URL = url
	return &moved
}
