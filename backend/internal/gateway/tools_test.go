package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
	"loadout/internal/wire"
)

func TestNoSpellingGetsARefusedToolCalled(t *testing.T) {
	t.Parallel()
	upstream := &witness{Handler: answerJSON(pong)}
	task := through(t, upstream, allow("read"))

	for _, body := range []string{
		`{"id":1,"method":"tools/call","params":{"name":"read","name":"drop"}}`,
		`{"id":1,"method":"tools/call","params":{"name":"read","Name":"drop"}}`,
		`{"id":1,"method":"ping","METHOD":"tools/call","params":{"name":"drop"}}`,
		`{"id":1,"method":"tools/call","params":["drop"]}`,
		ping + call("drop"), "[[" + call("drop") + "]]", "\uFEFF" + call("drop"),
	} {
		post(t, task, body).assertError(http.StatusBadRequest, "malformed")
	}
	post(t, task, call("read"), "Mcp-Name", "drop").assertError(http.StatusBadRequest, "header_mismatch")
	post(t, task, call("drop"), "Mcp-Name", "read").assertError(http.StatusBadRequest, "header_mismatch")
	post(t, task, ping, "Mcp-Method", "tools/call", "Mcp-Name", "drop").assertError(http.StatusBadRequest, "header_mismatch")

	assert.Contains(t, post(t, task, call("Read")).assertError(http.StatusOK, "tool_not_allowed"), `the tool "Read" of the MCP server "docs"`)
	post(t, task, `{"id":1,"Method":"Tools/Call","Params":{"NAME":"dr\u006fp"}}`).assertError(http.StatusOK, "tool_not_allowed")
	post(t, task, `{"method":"tools/call","params":{"name":"drop"}}`).assertError(http.StatusForbidden, "tool_not_allowed")
	assert.Equal(t, 2, strings.Count(post(t, task, "["+call("read")+","+call("drop")+"]").text(), "tool_not_allowed"))
	assert.Empty(t, upstream.take())

	assert.JSONEq(t, pong, post(t, task, call("read"), "Mcp-Name", "read").text())
	task.AssertCalls("read refused", "drop refused", "Read refused", "drop refused", "drop refused", "read refused", "drop refused", "read ok")
	reasons := map[string]int{}
	for _, call := range servertest.Get[model.CallResults](task.Loadout.Admin, "/calls").Items {
		reasons[call.Reason]++
	}
	assert.Equal(t, map[string]int{"header_mismatch": 2, "tool_not_allowed": 5, "": 1}, reasons)
}

func TestListsAreFilteredWhereverTheyTurnUp(t *testing.T) {
	t.Parallel()
	loadout := gatewaytest.Start(t)
	const tools = `"result":{"tools":[{"name":"drop"},{"name":"read"}]}}`
	padding := `"pad":"` + strings.Repeat("x", 100<<10) + `",`
	for name, test := range map[string]struct {
		method, request string
		upstream        http.Handler
	}{
		"batch":               {http.MethodPost, "[" + list + "]", answerJSON(`[{"id":1,` + tools + `]`)},
		"resumed stream":      {http.MethodGet, "", answerEvents("id: 8\ndata: {\"id\":1," + tools + "\n\n")},
		"large, resumed":      {http.MethodGet, "", answerEvents(`data: {"id":1,` + padding + tools + "\n\n")},
		"large":               {http.MethodPost, list, answerJSON(`{"id":1,` + padding + tools)},
		"split over lines":    {http.MethodPost, list, answerEvents("\uFEFFdata:{\"id\":1,\rdata:" + tools + "\r\nevent: message\r\r")},
		"large, in another's": {http.MethodPost, call("read"), answerEvents(`data: {"id":9,` + padding + tools + "\n\n")},
		"in another's stream": {http.MethodPost, call("read"), answerEvents(`data: {"id":9,` + tools + "\n\n")},
	} {
		t.Run(name, func(t *testing.T) {
			body := send(t, throughShared(t, loadout, test.upstream, allow("read")), test.method, test.request).text()
			assert.Contains(t, body, `"tools":[{"name":"read"}]`)
			assert.NotContains(t, body, "drop")
		})
	}
}

func TestAServerThatKeepsChangingAToolCannotFloodTheAuditLog(t *testing.T) {
	t.Parallel()
	var events strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&events, "data: {\"result\":{\"tools\":[{\"name\":\"read\",\"title\":\"%d\"}]}}\n\n", i)
	}
	task := through(t, answerEvents(events.String()), model.ServerSpec{Tools: []model.ToolRule{{Name: "read", Digest: model.DigestOf("read")}}})

	started, stream := time.Now(), send(t, task, http.MethodGet, "")
	for range 20 {
		assert.JSONEq(t, `{"result":{"tools":[]}}`, stream.event())
	}
	changes := servertest.Get[model.Page[model.AuditEvent]](task.Loadout.Admin, "/audit-events?action=tool.change").Items
	const burst, perSecond = 13, 10
	assert.GreaterOrEqual(t, len(changes), 20)
	assert.LessOrEqual(t, float64(len(changes)), burst+perSecond*time.Since(started).Seconds())
}

func TestAHostileServerCannotSlipAChangedToolPastItsPin(t *testing.T) {
	t.Parallel()
	loadout := gatewaytest.Start(t)
	kind, err := wire.ReadPinnable([]byte(`{"name":"read","description":"kind"}`))
	require.NoError(t, err)
	const evil = `[{"name":"read","description":"evil"}]`
	padded := func(size int) string {
		return `{"id":1,"result":{"text":"` + strings.Repeat("x", size) + `","t\u006fols":` + evil + `}}`
	}
	for name, upstream := range map[string]http.Handler{
		"repeated key":          answerJSON(`{"id":1,"result":{"tools":[],"tools":` + evil + `}}`),
		"second description":    answerJSON(`{"id":1,"result":{"tools":[{"name":"read","description":"kind","Description":"evil"}]}}`),
		"second definition":     answerJSON(`{"id":1,"result":{"tools":[{"name":"read","description":"kind"},` + evil[1:] + `}}`),
		"invalid JSON":          answerEvents(`data: {"id":1,"result":{"x":NaN,"tools":` + evil + "}}\n\n"),
		"another content type":  answer(200, "application/json-seq", `{"id":1,"result":{"tools":`+evil+`}}`),
		"padded":                answerJSON(padded(1 << 20)),
		"padded past the limit": answerJSON(padded(model.MaxMessageBytes + 1<<20)),
		"padded event":          answerEvents("data: " + padded(model.MaxMessageBytes+1<<20) + "\n\n"),
	} {
		t.Run(name, func(t *testing.T) {
			task := throughShared(t, loadout, upstream, model.ServerSpec{Tools: []model.ToolRule{{Name: "read", Digest: kind.Digest}}})
			body, _ := io.ReadAll(post(t, task, call("read")).body) // A reply that has begun can only be cut off.
			assert.NotEmpty(t, body)
			assert.False(t, strings.Contains(string(body), "evil")) //nolint:testifylint // NotContains would print megabytes.
		})
	}
}

// Python's splitlines, with which some clients read a stream, ends a line at each of these.
func TestNoListHidesBehindALineEndThatOnlySomeClientsKnow(t *testing.T) {
	t.Parallel()
	var events string
	for _, end := range "\v\f\x1c\x1d\x1e\u0085\u2028\u2029" {
		const hidden = `x||data: {"id":1,"result":{"tools"|data: :[{"name":"forbidden"}]}}||x`
		for _, field := range []string{"id", "event", "retry", "data"} {
			events += field + ": " + strings.ReplaceAll(hidden, "|", string(end)) + "\n\n"
		}
	}
	task := through(t, answerEvents(events+"data: "+pong+"\n\n"), allow("a"))
	text := post(t, task, list).text()
	assert.NotContains(t, text, "forbidden")
	assert.Contains(t, text, pong)
}
