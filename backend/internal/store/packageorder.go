package store

import (
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"loadout/internal/model"
)

// sortVersions takes versions with the last published first, and puts the semantic ones in order, highest first.
// Any other, such as a digest, has no order of its own and keeps its place.
func sortVersions(versions []string) {
	tag := func(version string) string { return "v" + strings.TrimPrefix(version, "v") }
	isOther := func(version string) bool { return !semver.IsValid(tag(version)) || isDigestLike(version) }
	semantic := slices.DeleteFunc(slices.Clone(versions), isOther)
	slices.SortStableFunc(semantic, func(a, b string) int { return semver.Compare(tag(b), tag(a)) })
	for i, version := range versions {
		if !isOther(version) {
			versions[i], semantic = semantic[0], semantic[1:]
		}
	}
}

// isDigestLike tells a digest that happens to have no letters from a major version.
func isDigestLike(version string) bool {
	return len(version) == model.DigestVersionLength && !strings.Contains(version, ".")
}
