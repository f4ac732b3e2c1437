package wire_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"loadout/internal/wire"
)

// FuzzInspect holds the inspector to other parsers' reading of the same bytes.
func FuzzInspect(f *testing.F) {
	for _, seed := range slices.Concat(
		slices.Sorted(maps.Keys(readableRequests)), slices.Sorted(maps.Keys(unreadableRequests)),
		slices.Sorted(maps.Keys(filteredReplies)), ambiguousReplies, slices.Sorted(maps.Keys(rewrittenStreams)),
	) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkRequest(t, data)
		checkReply(t, data)
		checkStream(t, data)
	})
}

// checkRequest: a server sees no call but those that policy saw, whether or not it ignores the case of keys.
func checkRequest(t *testing.T, data []byte) {
	requests, err := wire.ReadRequests(data)
	if err != nil {
		return
	}
	messages := []json.RawMessage{data}
	if wire.IsBatch(data) {
		messages = nil
		require.NoError(t, json.Unmarshal(data, &messages))
	}
	require.Len(t, requests, len(messages))
	for i, message := range messages {
		var folded struct {
			Method string
			Params struct{ Name json.RawMessage }
		}
		require.NoError(t, json.Unmarshal(message, &folded))
		require.Equal(t, folded.Method, requests[i].Method)
		require.Equal(t, textOf(folded.Params.Name), requests[i].Name)
		require.Contains(t, []string{"", requests[i].Method}, textOf(member(message, "method")))
		require.Contains(t, []string{"", requests[i].Name}, textOf(member(member(message, "params"), "name")))
		require.True(t, json.Valid(wire.Error{}.Answer(requests[i].ID)))
	}
}

// checkReply: a client finds no tool that was not approved, in anything that the gateway would relay.
func checkReply(t *testing.T, data []byte) {
	wire.ReadReplyStart(data)
	require.True(t, !json.Valid(data) || json.Valid([]byte(redact(string(data), "o"))))
	relayed, err := filter(data)
	if err != nil {
		if wire.MayListTools(data) {
			return
		}
		relayed = data
	}
	var reply struct {
		Result struct{ Tools []struct{ Name string } }
	}
	_ = json.NewDecoder(bytes.NewReader(relayed)).Decode(&reply) // A forgiving client takes what it can.
	for _, tool := range reply.Result.Tools {
		require.True(t, strings.HasPrefix(tool.Name, "ok"), "%q got through", tool.Name)
	}
}

// checkStream: what was written afresh reads back the same.
func checkStream(t *testing.T, data []byte) {
	once, _ := rewrite(bytes.NewReader(data))
	require.NotContains(t, once, "\r")
	twice, err := rewrite(strings.NewReader(once))
	require.NoError(t, err)
	require.Equal(t, strings.FieldsFunc(once, isLineEnd), strings.FieldsFunc(twice, isLineEnd))
}

func isLineEnd(r rune) bool { return r == '\n' }

func member(object json.RawMessage, name string) json.RawMessage {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(object, &members) // Anything else has no members.
	return members[name]
}

func textOf(value json.RawMessage) (text string) {
	_ = json.Unmarshal(value, &text) // Anything else has no text.
	return text
}
