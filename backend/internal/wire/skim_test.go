package wire_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/wire"
)

func skim(t *rapid.T, message string) wire.Skimmer {
	skimmer := wire.Skimmer{WatchTools: true}
	for part := range slices.Chunk([]byte(message), rapid.IntRange(1, 300).Draw(t, "part size")) {
		skimmer.Skim(part)
	}
	return skimmer
}

func TestSkimmerFindsToolsInEverySpellingAndAcrossParts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var key strings.Builder
		for _, letters := range []string{"tT", "oO", "oO", "lL", "sSſ"} {
			letter := rapid.SampledFrom([]rune(letters)).Draw(t, "letter")
			fmt.Fprintf(&key, rapid.SampledFrom([]string{"%c", `\u%04x`, `\u%04X`}).Draw(t, "form"), letter)
		}
		gap := rapid.StringOfN(rapid.SampledFrom([]rune(" \t\r\n")), 0, 200, -1)
		message := fmt.Sprintf(`{"result":{"pad":"%s","%s"%s:%s[],"isError":true}}`,
			rapid.StringMatching(`a{0,400}`).Draw(t, "pad"), &key, gap.Draw(t, "before"), gap.Draw(t, "after"))

		skimmer := skim(t, message)
		assert.True(t, skimmer.MayListTools)
		assert.True(t, skimmer.Failed)
	})
}

func TestSkimmerIgnoresWhatStringsQuote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		quoted, err := json.Marshal(rapid.String().Draw(t, "text") + `{"tools":[],"isError":true}`)
		require.NoError(t, err)
		skimmer := skim(t, `{"result":{"tags":["tools"],"tools":3,"text":`+string(quoted)+`}}`)
		assert.False(t, skimmer.MayListTools)
		assert.False(t, skimmer.Failed)
	})
}
