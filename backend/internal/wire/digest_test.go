package wire_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/wire"
)

const searchTool = `{"name":"search","description":"Find <it>","inputSchema":{"type":"object","properties":{"limit":{"maximum":10}}}}`

func digestOf(t *testing.T, tool string) string {
	t.Helper()
	digest, _, err := wire.ToolDigest([]byte(tool))
	require.NoError(t, err)
	return digest
}

// Stored pins depend on this form.
func TestToolDigestIsTheHashOfCanonicalJSON(t *testing.T) {
	digest, canonical, err := wire.ToolDigest([]byte(searchTool))
	require.NoError(t, err)
	assert.Equal(t, `{"description":"Find <it>","inputSchema":{"properties":{"limit":{"maximum":10}},"type":"object"},"name":"search"}`, string(canonical)) //nolint:testifylint // The bytes matter.
	assert.Equal(t, model.DigestBytes(canonical), digest)
}

func TestToolDigestIgnoresSpellingAndWhatTheModelNeverSees(t *testing.T) {
	for _, same := range []string{
		`{ "inputSchema": {"properties": {"limit": {"maximum": 1.0e1}}, "type": "object"}, "description": "Find \u003cit\u003e", "name": "search" }`,
		searchTool[:len(searchTool)-1] + `,"title":null,"outputSchema":null,"annotations":{}}`,
		searchTool[:len(searchTool)-1] + `,"icons":[{"src":"a.png"}],"_meta":{"build":7},"input_schema":1}`,
	} {
		assert.Equal(t, digestOf(t, searchTool), digestOf(t, same), same)
	}
}

func TestToolDigestCoversEverythingReviewed(t *testing.T) {
	seen := map[string]bool{}
	for _, tool := range []string{
		`{"name":"a"}`, `{"name":"b"}`, `{"name":"a","title":"x"}`, `{"name":"a","description":"x"}`, `{"name":"a","DESCRIPTION":"y"}`,
		`{"name":"a","description":"cut \ud83d"}`, `{"name":"a","inputSchema":{"title":"x"}}`, `{"name":"a","outputSchema":{"title":"x"}}`,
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
		_, _, err := wire.ToolDigest([]byte(tool))
		assert.Error(t, err, tool)
	}
}
