package bridge

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "loadout/internal/rapidseed"
)

func TestNames(t *testing.T) {
	long := strings.Repeat("x", 64)
	names := namer{refs: map[string]bool{"git": true, "git_hub": true, "loadout": true, long: true}}
	for own, want := range map[target]string{
		{"git", "get-issue"}:  `git_get-issue`,
		{"git_hub", "search"}: `git_hub_search`,
		{"git", "hub_search"}: `git_hub_search_[0-9a-f]{8}`,
		{"git", "repo.list"}:  `git_repo_list_[0-9a-f]{8}`,
		{"loadout", "status"}: `loadout_status_[0-9a-f]{8}`,
		{long, "search"}:      `x{34}_search_[0-9a-f]{8}`,
		{long, "s" + long}:    `x{16}_sx{23}_[0-9a-f]{8}`,
	} {
		assert.Regexp(t, "^"+want+"$", names.name(own))
	}
}

func TestNamesAreUniqueAndFitEveryEditor(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		refs := rapid.SliceOfNDistinct(rapid.StringMatching(`[ab1][ab_-]{0,3}|a{60}[ab]`), 1, 6, rapid.ID).Draw(t, "refs")
		names, seen := namer{map[string]bool{}, rapid.Bool().Draw(t, "strict")}, map[string]target{}
		for _, ref := range refs {
			names.refs[ref] = true
		}
		for _, ref := range refs {
			for _, name := range rapid.SliceOf(rapid.StringMatching(`[ab_./é ]{1,4}|b{45}[ab]{1,20}`)).Draw(t, "tools") {
				own := target{ref, name}
				joined := names.name(own)
				require.Regexp(t, `^[A-Za-z0-9_-]{1,50}$`, joined)
				if names.isStrict {
					require.Regexp(t, `^[A-Za-z]\w*$`, joined)
				}
				if earlier, ok := seen[joined]; ok {
					require.Equal(t, earlier, own)
				}
				if seen[joined] = own; !isShortened(joined) {
					require.Equal(t, own, names.split(joined))
				}
			}
		}
	})
}

func TestEveryURILeadsBackToItsServer(t *testing.T) {
	uri := rapid.StringMatching(`(file://|FILE://|https://|loadout\+https://|urn:|ui:/|)(loadout\.[ab]/|/)?[a-c/:{}.\n]{0,6}`)
	rapid.Check(t, func(t *rapid.T) {
		owners, published := newURIs(), map[string]target{}
		for range rapid.IntRange(1, 10).Draw(t, "count") {
			own := target{rapid.SampledFrom([]string{"a", "b", "c_d"}).Draw(t, "ref"), uri.Draw(t, "uri")}
			published[owners.publish(own.ref, own.name)] = own
			for shown, own := range published {
				refs, uri := owners.resolve(shown)
				require.Equal(t, []string{own.ref}, refs)
				require.Equal(t, own.name, uri)
			}
		}
	})
}
