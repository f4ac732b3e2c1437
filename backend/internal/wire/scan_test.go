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

func scan(t *rapid.T, message string) wire.Scanner {
	scanner := wire.Scanner{WatchTools: true}
	for part := range slices.Chunk([]byte(message), rapid.IntRange(1, 300).Draw(t, "part size")) {
		scanner.Scan(part)
	}
	return scanner
}

func TestScannerFindsToolsInEverySpellingAndAcrossParts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var key strings.Builder
		for _, letters := range []string{"tT", "oO", "oO", "lL", "sSſ"} {
			letter := rapid.SampledFrom([]rune(letters)).Draw(t, "letter")
			fmt.Fprintf(&key, rapid.SampledFrom([]string{"%c", `\u%04x`, `\u%04X`}).Draw(t, "form"), letter)
		}
		gap := rapid.StringOfN(rapid.SampledFrom([]rune(" \t\r\n")), 0, 200, -1)
		message := fmt.Sprintf(`{"result":{"pad":"%s","%s"%s:%s[],"isError":true}}`,
			rapid.StringMatching(`a{0,400}`).Draw(t, "pad"), &key, gap.Draw(t, "before"), gap.Draw(t, "after"))

		scanner := scan(t, message)
		assert.True(t, scanner.MayListTools)
		assert.True(t, scanner.Failed)
	})
}

func TestScannerIgnoresWhatStringsQuote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		quoted, err := json.Marshal(rapid.String().Draw(t, "text") + `{"tools":[],"isError":true}`)
		require.NoError(t, err)
		scanner := scan(t, `{"result":{"tags":["tools"],"tools":3,"text":`+string(quoted)+`}}`)
		assert.False(t, scanner.MayListTools)
		assert.False(t, scanner.Failed)
	})
}
