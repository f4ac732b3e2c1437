package resolve_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

func compare(before, after world) []*resolve.Comparison {
	edit := resolve.Edit{
		Platform: resolve.Sides[*resolve.Platform]{Before: before.Platform, After: after.Platform},
		Projects: map[string]resolve.Sides[*resolve.Project]{"": {Before: before.Project, After: after.Project}},
	}
	changes := resolve.Differing(before.Platform.Servers, after.Platform.Servers)
	return slices.Collect(edit.Compare(after.Project, changes, after.Host, "me"))
}

// unresolved lists the refs for which a world refuses a launch from a host that has every variable.
func unresolved(t *rapid.T, w world, request model.LaunchRequest) []string {
	request.HostEnv = []string{"SET", "UNSET"}
	preview, err := w.Plan(&request)
	require.NoError(t, err)
	var names []string
	for _, omission := range preview.Unresolved {
		names = append(names, model.Fold(omission.Ref))
	}
	return names
}

func TestRefusalsAgreeWithThePlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, _ := drawWorld(t)
		after, _ := drawWorld(t)
		for _, w := range []world{before, after} {
			w.Environment.DefaultAgent = w.Agent
		}
		var reported, refused []string
		for _, refusal := range compare(before, after)[0].Refusals() {
			reported = append(reported, model.Fold(refusal.Ref))
		}
		for _, request := range []model.LaunchRequest{{}, {Profile: "p"}, {Flow: "review/pr"}} {
			now := unresolved(t, after, request)
			assert.Subset(t, reported, resolve.Without(now, unresolved(t, before, request)), "a new refusal is reported")
			refused = slices.Concat(refused, now)
		}
		assert.Subset(t, refused, reported, "what is reported is refused")
	})
}

func TestNoChangeHasNoEffects(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, _ := drawWorld(t)
		assert.Empty(t, compare(w, w))

		reloaded := *w.Context
		reloaded.Platform = new(*w.Platform)
		comparison := compare(w, world{&reloaded})[0]
		assert.Empty(t, comparison.Refusals())
		assert.Empty(t, comparison.Sends())
		assert.Empty(t, comparison.Withdrawals())
	})
}
