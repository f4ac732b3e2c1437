package credential

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestADisguiseIsFoundWhereverItLies(t *testing.T) {
	disguise := regexp.MustCompile(`\\[u/\\]`)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`(\\["n\]t.\x00]|[u/é\]\x00\x01]){0,20}(\\[u/\\]?)?[x\x00]{0,9}`).Draw(t, "text")
		require.Equal(t, disguise.MatchString(text), hasDisguise([]byte(text)))
	})
}
