package wire_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/wire"
)

const searchTool = `{"name":"search","description":"Find <it>","inputSchema":{"type":"object","properties":{"limit":{"maximum":10}}}}`

func read(t require.TestingT, tool string) *wire.Pinnable {
	pinnable, err := wire.ReadPinnable([]byte(tool))
	require.NoError(t, err, tool)
	return pinnable
}

func digestOf(t require.TestingT, tool string) string { return read(t, tool).Digest }

// Stored pins depend on this form.
func TestToolDigestIsTheHashOfCanonicalJSON(t *testing.T) {
	tool := read(t, searchTool[:len(searchTool)-1]+`,"_meta":{"ui":{"visibility":["app"]}}}`)
	assert.Equal(t, `{"_meta":{"ui":{"visibility":["app"]}},"description":"Find <it>","inputSchema":{"properties":{"limit":{"maximum":10}},"type":"object"},"name":"search"}`, string(tool.Definition)) //nolint:testifylint // The bytes matter.
	assert.Equal(t, fmt.Sprintf("sha256:v2:%x", sha256.Sum256(tool.Definition)), tool.Digest)

	const wrapped = `{"name":"a","outputSchema":{"properties":{"result":{"type":"array"}},"required":["result"],"type":"object"}}`
	assert.Equal(t, fmt.Sprintf("sha256:v2:%x", sha256.Sum256([]byte(wrapped))), digestOf(t, `{"name":"a","outputSchema":{"type":"array"}}`))
}

func TestOnlyACurrentPinCoversMeta(t *testing.T) {
	plain, hidden := read(t, `{"name":"a"}`), read(t, `{"name":"a","_meta":{"ui":{"visibility":["app"]}}}`)
	assert.False(t, hidden.Matches(plain.Digest))
	assert.False(t, plain.Matches(hidden.Digest))
	assert.True(t, hidden.Matches(model.DigestBytes([]byte(`{"name":"a"}`))))
}

func TestToolDigestIgnoresSpellingAndWhatTheModelNeverSees(t *testing.T) {
	for _, same := range []string{
		`{ "inputSchema": {"properties": {"limit": {"maximum": 1.0e1}}, "type": "object"}, "description": "Find \u003cit\u003e", "name": "search" }`,
		searchTool[:len(searchTool)-1] + `,"title":null,"outputSchema":null,"annotations":{}}`,
		searchTool[:len(searchTool)-1] + `,"icons":[{"src":"a.png"}],"_meta":{},"input_schema":1}`,
	} {
		assert.Equal(t, digestOf(t, searchTool), digestOf(t, same), same)
	}
}

func TestToolDigestCoversEverythingReviewed(t *testing.T) {
	seen := map[string]bool{}
	for _, tool := range []string{
		`{"name":"a"}`, `{"name":"b"}`, `{"name":"a","title":"x"}`, `{"name":"a","description":"x"}`, `{"name":"a","DESCRIPTION":"y"}`,
		`{"name":"a","description":"cut \ud83d"}`, `{"name":"a","inputSchema":{"title":"x"}}`, `{"name":"a","outputSchema":{"title":"x"}}`,
		`{"name":"a","_meta":{"ui":{"visibility":["app"]}}}`, `{"name":"a","_meta":{"ui":{"visibility":["model"]}}}`,
		`{"name":"a","annotations":{"readOnlyHint":true}}`, `{"name":"a","annotations":{"readOnlyHint":false}}`,
	} {
		assert.False(t, seen[digestOf(t, tool)], tool)
		seen[digestOf(t, tool)] = true
	}
}

func TestToolDigestRefusesAmbiguity(t *testing.T) {
	for _, tool := range []string{
		`{"name":"a","description":"x","description":"y"}`, `{"name":"a","description":"x","Description":"y"}`,
		`{"name":"a","inputSchema":{"title":"x","title":"y"}}`, `{"name":1}`, `[]`, `{`,
	} {
		_, err := wire.ReadPinnable([]byte(tool))
		assert.Error(t, err, tool)
	}
}
