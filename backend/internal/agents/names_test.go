package agents

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/model"
	_ "loadout/internal/rapidseed"
)

func namesFor(rules naming, refs ...string) []string {
	r := &rendering{Setup: &Setup{}}
	for _, ref := range refs {
		r.servers = append(r.servers, model.TaskServer{Ref: ref})
	}
	return names(r.assignNames(rules))
}

func TestNames(t *testing.T) {
	rules := naming{taken: []string{"ide"}, separator: "_", hiddenPrefix: "mcp_", short: true}
	long := strings.Repeat("a", maxShortNameBytes)
	for refs, want := range map[string]string{
		"github my_db":           "github my_db",
		"IDE ide-2":              "IDE-3 ide-2",
		"a a_b a-b":              "a a-b-2 a-b",
		"mcp_docs":               "mcp-docs",
		"__proto__":              "--proto--",
		long + "b " + long + "c": long + " " + long[2:] + "-2",
	} {
		assert.Equal(t, strings.Fields(want), namesFor(rules, strings.Fields(refs)...))
	}
}

func TestNamesAreDistinctAndSafe(t *testing.T) {
	word := rapid.StringMatching(`(mcp_)?[aA_2-]{1,3}(x{31})?`)
	rapid.Check(t, func(t *rapid.T) {
		rules := naming{taken: rapid.SliceOf(word).Draw(t, "taken"), separator: "_", hiddenPrefix: "mcp_", short: true}
		refs := rapid.SliceOfDistinct(word, model.Fold).Draw(t, "refs")
		given := namesFor(rules, refs...)

		require.Len(t, given, len(refs))
		for i, name := range given {
			require.True(t, model.IsName(name) && len(name) <= maxShortNameBytes && !strings.HasPrefix(name, "mcp_"), name)
			for _, other := range slices.Concat(rules.taken, given[:i]) {
				require.NotEqual(t, model.Fold(other), model.Fold(name))
			}
			for _, other := range given {
				require.False(t, strings.HasPrefix(name, other+"_"), "the tools of %s could be taken for those of %s", name, other)
			}
		}
	})
}
