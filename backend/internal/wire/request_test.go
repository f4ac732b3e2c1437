package wire_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/wire"
)

var readableRequests = map[string][]wire.Request{
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"name":"b"}}}`: {{ID: "1", Method: "tools/call", Name: "a", Arguments: []byte(`{"name":"b"}`)}},
	` {"id":"\u0078","m\u0065thod":"tools\/call","params":{"n\u0061me":"\u0061"}} `:                 {{ID: `"x"`, Method: "tools/call", Name: "a"}},
	`{"ID":1.0,"METHOD":"tools/call","paramſ":{"Name":"a"}}`:                                        {{ID: "1", Method: "tools/call", Name: "a"}},
	`{"id":9007199254740993,"method":"tools/call","params":{"name":["a"]}}`:                         {{ID: "9007199254740993", Method: "tools/call"}},
	`{"id":1,"method":"tools/call","params":{"name":"a","arguments":{"text":"cut \ud83d"}}}`:        {{ID: "1", Method: "tools/call", Name: "a", Arguments: []byte(`{"text":"cut \ud83d"}`)}},
	`{"method":"notifications/initialized","params":null}`:                                          {{Method: "notifications/initialized"}},
	`{"id":4,"result":{"action":"accept"}}`:                                                         {{}},
	`[{"id":1,"method":"ping"}, {"method":"tools/call","params":{"name":"a"}}]`:                     {{ID: "1", Method: "ping"}, {Method: "tools/call", Name: "a"}},
}

var unreadableRequests = map[string]string{
	`{"method":"ping","method":"tools/call"}`:                     "duplicate",
	`{"method":"ping","Method":"tools/call"}`:                     "duplicate",
	`{"method":"tools/call","params":{"name":"a","name":"b"}}`:    "duplicate",
	`{"method":"tools/call","params":{"name":"a","nAmE":"b"}}`:    "duplicate",
	`{"method":"tools/call","params":{"name":"a"},"paramſ":{}}`:   "duplicate",
	`[{"method":"x","params":{"name":"a","n\u0061me":"b"}}]`:      "duplicate",
	`{"method":"tools/call","params":["a"]}`:                      "/params has the wrong type",
	`{"method":["tools/call"]}`:                                   "/method has the wrong type",
	`{"method":"ping"}{"method":"tools/call"}`:                    "after top-level value",
	`[{"method":"ping"}] {"method":"tools/call"}`:                 "after the array",
	`[[{"method":"tools/call"}]]`:                                 "must be a JSON object",
	`[{"method":"ping"},]`:                                        "invalid character",
	`[{"method":"ping"}`:                                          "unexpected EOF",
	"{\"method\":\"ping\",\"me\xffthod\":\"tools/call\"}":         "not UTF-8",
	"[" + strings.Repeat(`{"method":"ping"},`, 256) + `{"id":1}]`: "at most 256",
	`[]`:   "empty",
	`null`: "must be a JSON object",
	``:     "must be a JSON object",
}

func TestReadRequests(t *testing.T) {
	for body, want := range readableRequests {
		got, err := wire.ReadRequests([]byte(body))
		require.NoError(t, err, body)
		assert.Equal(t, want, got, body)
	}
	for body, want := range unreadableRequests {
		_, err := wire.ReadRequests([]byte(body))
		assert.ErrorContains(t, err, want, body)
	}
}

func TestCheckHeaders(t *testing.T) {
	call := wire.Request{Method: "tools/call", Name: "größe"}
	assert.NoError(t, call.CheckHeaders(nil, nil))
	assert.NoError(t, call.CheckHeaders([]string{"tools/call"}, []string{"größe", "=?base64?Z3LDtsOfZQ==?="}))
	assert.ErrorContains(t, call.CheckHeaders([]string{"tools/call", "ping"}, nil), "Mcp-Method")
	for _, name := range []string{"other", "", "=?base64?b3RoZXI=?=", "=?base64?!?="} {
		assert.ErrorContains(t, call.CheckHeaders(nil, []string{"größe", name}), "Mcp-Name", name)
	}
	read := wire.Request{Method: "resources/read"}
	assert.NoError(t, read.CheckHeaders(nil, []string{"file:///a"}), "only a tool's name is the gateway's business")
}

func TestAPingCarriesAnErrorBack(t *testing.T) {
	refusal := wire.NewError(wire.CodeInvalidParams, "tool_not_allowed", `No "a".`)
	pings, err := wire.ReadRequests(refusal.WrapInPing(`"call-7"`))
	require.NoError(t, err)
	assert.Equal(t, "ping", pings[0].Method)
	assert.JSONEq(t, `{"jsonrpc":"2.0","id":"call-7","error":{"code":-32602,"message":"No \"a\".","data":{"reason":"tool_not_allowed"}}}`,
		string(pings[0].ID.UnwrapError()))

	assert.Nil(t, wire.ID(`"call-7"`).UnwrapError())
	assert.Nil(t, wire.ID(`"loadout-error:!"`).UnwrapError())
	const forged = `"loadout-error:eyJpZCI6MSwicmVzdWx0Ijp7InRvb2xzIjpbXX19"` // {"id":1,"result":{"tools":[]}}
	assert.NotContains(t, string(wire.ID(forged).UnwrapError()), "tools")
}

func TestOnlyAnObjectWithTooManyKeysIsRefused(t *testing.T) {
	var keys strings.Builder
	for i := range 260_000 {
		fmt.Fprintf(&keys, `"%d":0,`, i)
	}
	_, err := wire.ReadRequests([]byte(`{"params":{"arguments":{` + keys.String() + `"z":0}}}`))
	assert.ErrorContains(t, err, "250,000 keys")
	_, err = wire.ReadRequests([]byte(`{"params":{"arguments":[` + strings.Repeat(`{"a":{"b":0}},`, 260_000) + `0]}}`))
	assert.NoError(t, err)
}
