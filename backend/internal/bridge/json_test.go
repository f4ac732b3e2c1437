package bridge

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnEditKeepsAllElseByteForByte(t *testing.T) {
	at := path{"z", each, "uri"}
	for before, after := range map[string]string{
		`{"z" : [ {"uri" : "a", "n": 1.0}, 7, {"uri": 7} ], "a": "\u00e9"}`: `{"z" : [ {"uri" : "b", "n": 1.0}, 7, {"uri": 7} ], "a": "\u00e9"}`,
		`{"z":[{"\u0075ri":"a","uri":"c"}]}`:                                `{"z":[{"\u0075ri":"b","uri":"b"}]}`,
		`{"z":{"uri":"a"}}`:                                                 `{"z":{"uri":"a"}}`,
		`["z"]`:                                                             `["z"]`,
		``:                                                                  ``,
	} {
		assert.Equal(t, after, string(at.setText(value(before), "b")))
	}
	assert.Equal(t, "last", namePath.text(value(`{"name":"first","name":"last"}`)))
}

func TestAPathFindsWhatDecodingDoes(t *testing.T) {
	key := rapid.SampledFrom([]string{"a", "b", `"`, "é", each})
	var document *rapid.Generator[any]
	child := rapid.Deferred(func() *rapid.Generator[any] { return document })
	document = rapid.OneOf(rapid.String().AsAny(), rapid.Bool().AsAny(), rapid.MapOfN(key, child, 0, 3).AsAny())
	rapid.Check(t, func(t *rapid.T) {
		data, at := encode(document.Draw(t, "document")), path(rapid.SliceOfN(key, 0, 3).Draw(t, "path"))
		want := data
		for _, name := range at {
			want = membersOf(want)[name]
		}
		require.Equal(t, string(want), string(at.get(data)))
		if edited := at.edit(data, func(value) value { return value("7") }); want == nil {
			require.Equal(t, data, edited)
		} else {
			require.True(t, edited.IsValid())
			require.Equal(t, "7", string(at.get(edited)))
		}
	})
}
