package wire_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/wire"
)

// filter keeps the tools whose names start with "ok", in a message or a batch.
func filter(data []byte) ([]byte, error) {
	return wire.EditReplies(data, func(message []byte) ([]byte, error) {
		reply, err := wire.ReadReply(message)
		if err != nil {
			return nil, err
		}
		return reply.FilterTools(func(name string, tool []byte) ([]byte, error) {
			if !strings.HasPrefix(name, "ok") {
				return nil, nil
			}
			return tool, nil
		})
	})
}

var filteredReplies = map[string]string{
	`{"result":{"tools":[{"name":"ok"}] ,"t\u006fols":[{"name":"no"}]}}`:                                  `{"result":{"t\u006fols":[]}}`,
	`[{"result":{"a":1,"a":2},"result":{"tools":[{"name":"no","name":"ok"},{"name":"ok","name":"no"}]}}]`: `[{"result":{"tools":[{"name":"ok"}]}}]`,
	`{"result":{"cacheScope":"public","tools":[{"name":"no"}]}}`:                                          `{"result":{"cacheScope":"private","tools":[]}}`,
	`{"result":{"tools":[{"name":"ok"}],"cacheScope":"public"}}`:                                          `{"result":{"tools":[{"name":"ok"}],"cacheScope":"private"}}`,
	`{"id":1, "result": {"tools": [ {"name":"no"}, {"name": "ok", "x":1.50} ], "nextCursor":"2"}}`:        `{"id":1, "result": {"tools": [{"name": "ok", "x":1.50}], "nextCursor":"2"}}`,
	`{"result":{"tools":[{"name":"no"}],"nextCursor":"2"}}`:                                               `{"result":{"tools":[],"nextCursor":"2"}}`,
	`{"Result":{"TOOL\u017f":[{"NAME":"no"}]}}`:                                                           `{"Result":{"TOOL\u017f":[]}}`,
	`{"result":{"tools":[null,7,{},{"name":1},{"name":"ok","Name":"no"}]}}`:                               `{"result":{"tools":[]}}`,
	`[{"id":1,"result":{}}, {"id":2,"result":{"tools":[{"name":"no"}]}}]`:                                 `[{"id":1,"result":{}},{"id":2,"result":{"tools":[]}}]`,
	`{"result":{"structuredContent":{"tools":[{"name":"no"}]}}}`:                                          `{"result":{"structuredContent":{"tools":[{"name":"no"}]}}}`,
	`{"id":1,"method":"sampling/createMessage","params":{"tools":[{"name":"no"}]}}`:                       `{"id":1,"method":"sampling/createMessage","params":{"tools":[{"name":"no"}]}}`,
}

var ambiguousReplies = []string{
	`{"result":{"tools":[],"Tools":[{"name":"no"}]}}`,
	`{"result":{},"RESULT":{"tools":[{"name":"no"}]}}`,
	`{"result":{"tools":[{"name":"no","x":NaN}]}}`,
	`{"result":{}}{"result":{"tools":[{"name":"no"}]}}`,
	`[[{"result":{"tools":[{"name":"no"}]}}]]`,
}

func TestFilterTools(t *testing.T) {
	for reply, want := range filteredReplies {
		got, err := filter([]byte(reply))
		require.NoError(t, err, reply)
		assert.Equal(t, want, string(got))
	}
	for _, reply := range ambiguousReplies {
		_, err := filter([]byte(reply))
		assert.Error(t, err, reply)
		assert.True(t, wire.MayListTools([]byte(reply)), reply)
	}
}

func TestFilterToolsStopsAtAnError(t *testing.T) {
	reply, err := wire.ReadReply([]byte(`{"result":{"tools":[{"name":"a"}]}}`))
	require.NoError(t, err)
	_, err = reply.FilterTools(func(string, []byte) ([]byte, error) { return nil, errors.ErrUnsupported })
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestFilterToolsKeepsExactlyTheApprovedTools(t *testing.T) {
	type tool struct{ Name, Description string }
	type reply struct {
		Result struct {
			Tools      []tool
			NextCursor string
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		var sent, got reply
		sent.Result.NextCursor = rapid.String().Draw(t, "cursor")
		sent.Result.Tools = rapid.SliceOf(rapid.Custom(func(t *rapid.T) tool {
			return tool{rapid.StringMatching(`(ok)?.{0,4}`).Draw(t, "name"), rapid.String().Draw(t, "description")}
		})).Draw(t, "tools")
		data, err := json.MarshalIndent(sent, "", rapid.SampledFrom([]string{"", "\t"}).Draw(t, "indent"))
		require.NoError(t, err)

		filtered, err := filter(data)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(filtered, &got))
		sent.Result.Tools = slices.DeleteFunc(sent.Result.Tools, func(tool tool) bool { return !strings.HasPrefix(tool.Name, "ok") })
		assert.Equal(t, sent, got)
	})
}

type summary struct {
	IsAnswer, Failed bool
	ID               wire.ID
}

func summarize(reply wire.Reply) summary { return summary{reply.IsAnswer, reply.Failed, reply.ID} }

func TestReadReply(t *testing.T) {
	for message, want := range map[string]summary{
		`{"id":1,"result":{"content":[]}}`:                            {true, false, "1"},
		`{"result":{"content":[],"isError":true},"id":"\u0061"}`:      {true, true, `"a"`},
		`{"id":1,"error":null,"result":{"isError":false}}`:            {true, false, "1"},
		`{"id":1,"result":{"structuredContent":{"isError":true}}}`:    {true, false, "1"},
		`{"id":null,"error":{"code":-32600}}`:                         {true, true, ""},
		`{"id":1,"method":"elicitation/create","params":{"error":1}}`: {},
	} {
		reply, err := wire.ReadReply([]byte(message))
		require.NoError(t, err, message)
		assert.Equal(t, want, summarize(reply), message)
	}
}

func TestReadReplyStart(t *testing.T) {
	for head, want := range map[string]summary{
		`{"jsonrpc":"2.0","id":1,"result":{"content":[{"text":"aaa`: {true, false, "1"},
		`{"result":{"content":[{"text":"aaa`:                        {true, false, ""},
		`{"id":"x","error":{"message":"aaa`:                         {true, true, `"x"`},
		`{"id":1,"error":null,"result":{"a`:                         {true, false, "1"},
		`{"id":1,"method":"m","params":{"result":"aaa`:              {},
		`<html>`: {},
		`{"id`:   {},
	} {
		assert.Equal(t, want, summarize(wire.ReadReplyStart([]byte(head))), head)
	}
}

func TestAnAnswersIDIsReadAsTheOfficialClientReadsIt(t *testing.T) {
	for ids, want := range map[[2]string]bool{
		{`1`, `1.0`}: true, {`1`, `"1"`}: true, {`10`, `" 1e1 "`}: true, {`10`, `"010"`}: true, {`16`, `"0x10"`}: true,
		{`0`, `""`}: true, {`"a"`, `"\u0061"`}: true,
		{`1`, `2`}: false, {`1`, `"1a"`}: false, {`0`, `null`}: false, {`"1"`, `"01"`}: false,
		{`9007199254740993`, `9007199254740992`}: false,
	} {
		reply, err := wire.ReadReply([]byte(`{"result":{},"id":` + ids[1] + `}`))
		require.NoError(t, err)
		assert.Equal(t, want, reply.Answers(wire.ID(ids[0])), ids)
	}
}

func TestOnlyTheLastOfARepeatedKeyIsKept(t *testing.T) {
	var value func(t *rapid.T, depth int) string
	value = func(t *rapid.T, depth int) string {
		if depth == 0 {
			return rapid.SampledFrom([]string{`1`, `",}"`, `[]`, `{}`}).Draw(t, "leaf")
		}
		members := make([]string, rapid.IntRange(1, 4).Draw(t, "members"))
		for i := range members {
			key := rapid.SampledFrom([]string{`"a":`, ` "\u0061" : `, `"b":`}).Draw(t, "key")
			members[i] = key + value(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
		}
		return "[{" + strings.Join(members, rapid.SampledFrom([]string{",", "\n, "}).Draw(t, "comma")) + "}]"
	}
	rapid.Check(t, func(t *rapid.T) {
		sent := `{"result":{"x":` + value(t, 3) + `}}`
		reply, err := wire.ReadReply([]byte(sent))
		require.NoError(t, err)
		assert.JSONEq(t, sent, string(reply.Data)) // It keeps the last too.
	})
}

func TestRepeatsPastTheLimitAreLeftAmbiguous(t *testing.T) {
	repeating := func(count int) []byte {
		return []byte(`{"id":1,"result":{"list":[` + strings.Repeat(`{"":0,"":0},`, count) + `0]}}`)
	}
	_, err := wire.ReadReply(repeating(250_000))
	require.NoError(t, err)
	reply, err := wire.ReadReply(repeating(250_001))
	require.Error(t, err)
	assert.True(t, reply.Answers("1"))
}
