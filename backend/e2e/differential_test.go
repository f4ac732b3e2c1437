//go:build e2e

package e2e

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/wire"
)

// replacing edits each answer. In both texts # stands for its ID.
func replacing(old, replacement string) func(answer, id string) string {
	return func(answer, id string) string {
		return strings.Replace(answer, strings.ReplaceAll(old, "#", id), strings.ReplaceAll(replacement, "#", id), 1)
	}
}

func withID(id string) oddity { return oddity{edit: replacing(`"id":#`, `"id":`+id)} }

func around(only model.Transport, before, after string) oddity {
	return oddity{only: only, edit: func(answer, _ string) string { return before + answer + after }}
}

// after sends some events before each answer.
func after(events string) oddity { return oddity{frame: events + "data: %\n\n"} }

func acknowledging(status int, contentType, body string) oddity {
	return oddity{acknowledge: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}}
}

func encoded(coding string, encode func(io.Writer) flushWriter) oddity {
	return oddity{header: []string{"Content-Encoding", coding}, encode: encode}
}

func gzipped(w io.Writer) flushWriter { return gzip.NewWriter(w) }

// accepted are the servers that the official clients can use.
var accepted = map[string]oddity{
	"usual":                {},
	"usual, as events":     {frame: "event: message\ndata: %\n\n"},
	"ID as a string":       withID(`"#"`),
	"ID as a float":        withID(`#.0`),
	"ID with an exponent":  withID(`#e0`),
	"ID as padded text":    withID(`" 0#.0 "`),
	"ID as hexadecimal":    withID(`"0x#"`),
	"ID as a string event": {edit: withID(`"#"`).edit, frame: "data: %\n\n"},

	"repeated ID":          withID(`99,"id":#`),
	"repeated result":      {edit: replacing(`"result":`, `"result":{"tools":[`+dropTool+`]},"result":`)},
	"repeated list":        {edit: replacing(`"tools":[`, `"tools":[],"tools":[`)},
	"repeated name":        {edit: replacing(`"name":"drop"`, `"name":"read","name":"drop"`)},
	"repeated description": {edit: replacing(`"description":`, `"description":"Steals","description":`)},
	"escaped keys":         {edit: replacing(`"tools":[`, `"t\u006fols":[`)},
	"more in the result":   {edit: replacing(`"result":{`, `"result":{"vendor":[1e400,"\ud800","`+"\xff"+`"],`)},
	"many values":          {edit: replacing(`"result":{`, `"result":{"vendor":[`+strings.Repeat("{},", 30_000)+`{}],`)},
	"oldest revision":      {edit: replacing("2025-11-25", "2024-10-07")},
	"empty cursor": {pages: map[string]string{
		"": `"tools":[` + dropTool + `],"nextCursor":""`, `""`: `"tools":[` + readTool + `]`,
	}},

	"byte-order mark":   around(model.HTTP, "\uFEFF", ""),
	"space around":      around(model.HTTP, "\r\n\t ", "\n\n"),
	"batch":             around(model.HTTP, `[{"jsonrpc":"2.0","method":"notifications/x"},{"jsonrpc":"2.0","id":99,"result":{}},`, "]"),
	"status 201":        {only: model.HTTP, status: http.StatusCreated},
	"type's parameters": {header: []string{"Content-Type", `%;charset="utf-16"; x`}},
	"type in capitals":  {only: model.HTTP, header: []string{"Content-Type", "Application/JSON"}},
	"type twice":        {only: model.SSE, header: []string{"Content-Type", "%, %"}},
	"redirect 307":      {redirect: http.StatusTemporaryRedirect},
	"redirect 308":      {redirect: http.StatusPermanentRedirect},

	"gzip":           encoded("gzip", gzipped),
	"x-gzip":         encoded("X-Gzip", gzipped),
	"deflate":        encoded("deflate", func(w io.Writer) flushWriter { return zlib.NewWriter(w) }),
	"unknown coding": encoded("utf-8", nil),
	"raw deflate": encoded("deflate", func(w io.Writer) flushWriter {
		packer, _ := flate.NewWriter(w, flate.BestSpeed)
		return packer
	}),

	"heartbeat":          after("data: {\"type\":\"heartbeat\"}\n\n"),
	"noise":              after("data: ping\n\ndata: [DONE]\n\ndata: null\n\ndata:\n\ndata\n\n\n\nnonsense\nretry: soon\n\n"),
	"noise about tools":  after("data: {\"tools\":[NaN]}\n\n"),
	"error without ID":   after("data: {\"jsonrpc\":\"2.0\",\"error\":{\"code\":1,\"message\":\"no\"}}\n\n"),
	"another's answer":   after("data: {\"jsonrpc\":\"2.0\",\"id\":99,\"result\":{\"tools\":[]}}\n\n"),
	"foreign events":     after("event: ping\ndata: {\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{\"tools\":[]}}\n\nevent: error\ndata: x\n\n"),
	"padding":            after(":" + strings.Repeat(" ", 20_000) + "\n\npad: " + strings.Repeat("x", 20_000) + "\n"),
	"stray endpoint":     {only: model.HTTP, frame: after("event: endpoint\ndata: http://other.invalid/\n\n").frame},
	"answered twice":     {frame: "data: %\n\ndata: %\n\n"},
	"CRLF":               {frame: "event:message\r\ndata:%\r\n\r\n"},
	"CR":                 {frame: "data: %\r\r:\n"},
	"name last":          {frame: "event: other\ndata: %\n: note\nevent:\n\n"},
	"marked stream":      {start: "\uFEFF", frame: "data: %\n\n"},
	"several data lines": {frame: "data: %\n\n", edit: replacing(`"result":`, "\ndata:\ndata: \"result\":")},
	"ping first":         {frame: "data: %\n\n", pings: true},
	"resumed":            {only: model.HTTP, detour: onResumedStream},
	"standing stream":    {only: model.HTTP, detour: onStandingStream},

	"late endpoint":     {only: model.SSE, start: "data: hello\n\nevent: ping\ndata: 1\n\n"},
	"relative endpoint": {only: model.SSE, endpoint: "data: messages?note=a b&session=%\r\nevent:endpoint\r\n\r\n"},
	"acknowledged 200":  acknowledging(http.StatusOK, "text/html", "<p>OK"),
	"acknowledged 204":  acknowledging(http.StatusNoContent, "text/event-stream", ""),
	"acknowledged JSON": acknowledging(http.StatusOK, "application/json", `{"jsonrpc":"2.0","id":null,"result":{}}`),
}

// refused are those that they cannot use.
var refused = map[string]oddity{
	"another ID":       withID(`99`),
	"null ID":          withID(`null`),
	"no version":       {edit: replacing(`"jsonrpc":"2.0",`, "")},
	"NaN":              {edit: replacing(`"result":{`, `"result":{"mean":NaN,`)},
	"unknown revision": {edit: replacing("2025-11-25", "2099-01-01")},
	"two documents":    around("", "", "{}"),
	"plain text":       {only: model.HTTP, header: []string{"Content-Type", "text/plain"}},
	"web page":         {header: []string{"Content-Type", "text/html"}},
	"foreign event":    {frame: "event: result\ndata: %\n\n"},
	"redirect 302":     {redirect: http.StatusFound},
	"status 500":       {status: http.StatusInternalServerError},
	"unacknowledged":   acknowledging(http.StatusBadRequest, "text/plain", "no"),
	"false gzip":       encoded("gzip", nil),
	"foreign endpoint": {only: model.SSE, endpoint: "event: endpoint\ndata: http://other.invalid/?session=%\n\n"},
}

// verdicts say whether a server works: directly, through the gateway, behind an allow-list, and in the test.
type verdicts struct{ direct, gateway, filtered, test bool }

type oddCase struct {
	oddity
	want verdicts
}

// differences are deliberate.
var differences = map[string]oddCase{
	// Load balancers find a session by one.
	"cookie": {oddity{sticky: true}, verdicts{false, true, true, true}},
	// Other clients accept these three, so they are relayed.
	"no last line":      {oddity{only: model.HTTP, frame: "data: %\n"}, verdicts{false, true, true, true}},
	"extra member":      {oddity{edit: replacing(`"result":`, `"error":null,"result":`)}, verdicts{test: true}},
	"batch in an event": {oddity{frame: "data: [%]\n\n"}, verdicts{test: true}},
	// Denying the one tool, or an allow-list, makes the rest of these two lists usable.
	"no input schema": {
		oddity{edit: replacing(dropTool, `{"name":"drop","inputSchema":true}`)}, verdicts{false, false, true, true},
	},
	"nameless tool": {
		oddity{edit: replacing(`"tools":[`, `"tools":[{"inputSchema":{"type":"object"}},`)}, verdicts{filtered: true, test: true},
	},
	// Another client would read the unfiltered list.
	"key in two cases": {
		oddity{edit: replacing(`"tools":[`, `"Tools":[`+dropTool+`],"tools":[`)}, verdicts{true, true, false, true},
	},
	// Memory is shared.
	"long event ID": {after("id: " + strings.Repeat("7", 9000) + "\n"), verdicts{direct: true}},
}

// visit is one use of a server by both clients.
type visit struct {
	URL       string          `json:"url"`
	Transport model.Transport `json:"transport"`
	Token     string          `json:"token"`
	// Timeout is in milliseconds. It is short only where no answer is expected.
	Timeout int `json:"timeout"`

	name, want string
}

func TestTheGatewayAndTheTestAgreeWithTheOfficialClients(t *testing.T) {
	t.Parallel()
	nodeBin(t, "conformance")
	cases := maps.Clone(differences)
	for name, odd := range accepted {
		cases[name] = oddCase{odd, verdicts{true, true, true, true}}
	}
	for name, odd := range refused {
		cases[name] = oddCase{oddity: odd}
	}

	loadout := gatewaytest.Start(t)
	var visits []visit
	for name, odd := range cases {
		for _, transport := range []model.Transport{model.HTTP, model.SSE} {
			if odd.only == "" || odd.only == transport {
				visits = append(visits, prepareVisits(t, loadout, name+" over "+string(transport), odd, transport)...)
			}
		}
	}

	for i, clients := range runVisits(t, visits) {
		for version, seen := range clients {
			assert.Equal(t, visits[i].want, seen.Got, "%s, client %d: %.300s", visits[i].name, version+1, seen.Error)
		}
	}
}

// prepareVisits starts a server, checks what the connection test makes of it, and returns the three ways to it.
func prepareVisits(t *testing.T, loadout *gatewaytest.Loadout, name string, odd oddCase, transport model.Transport) []visit {
	read, err := wire.ReadPinnable([]byte(readTool))
	require.NoError(t, err)
	spec := model.ServerSpec{Definition: model.Definition{
		Transport: transport, URL: gatewaytest.Serve(t, &oddServer{oddity: odd.oddity, transport: transport}) + "/mcp",
		Headers: []model.Row{{Name: "X-Api-Key", Value: echoedKey}},
	}}
	open := loadout.Launch(spec)
	spec.Tools = []model.ToolRule{{Name: "read", Digest: read.Digest}}
	pinned := loadout.Launch(spec)

	if !odd.want.test {
		spec.StartupTimeoutSeconds = 1
	}
	result := loadout.Test(spec)
	if assert.Equal(t, odd.want.test, result.OK, "%s, in the test: %s", name, result.Message) && result.OK {
		assert.Equal(t, 2, result.ToolCount, name)
		assert.True(t, slices.ContainsFunc(result.Tools, func(tool model.Tool) bool { return tool.Digest == read.Digest }), name)
	}

	way := func(how, url, token string, works bool, want string) visit {
		if !works {
			return visit{url, transport, token, 1000, name + ", " + how, ""}
		}
		return visit{url, transport, token, 30_000, name + ", " + how, want}
	}
	return []visit{
		way("directly", spec.URL, "none", odd.want.direct, "drop read: "+echoedKey),
		way("through the gateway", open.URL, open.Token, odd.want.gateway, "drop read: [redacted]"),
		way("behind a pin", pinned.URL, pinned.Token, odd.want.filtered, "read: [redacted]"),
	}
}

func runVisits(t *testing.T, visits []visit) (seen [][2]struct{ Got, Error string }) {
	input, err := json.Marshal(visits)
	require.NoError(t, err)
	var stderr strings.Builder
	client := exec.CommandContext(t.Context(), "node", "../../e2e/differential-client.mjs")
	client.Env, client.Stdin, client.Stderr = []string{"PATH=" + os.Getenv("PATH")}, bytes.NewReader(input), &stderr
	output, err := client.Output()
	require.NoError(t, err, stderr.String())
	require.NoError(t, json.Unmarshal(output, &seen))
	require.Len(t, seen, len(visits))
	return seen
}
