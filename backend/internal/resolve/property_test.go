package resolve_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "loadout/internal/rapidseed"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

var (
	refs     = rapid.SampledFrom([]string{"a", "b", "B", "c", "d", "e"})
	refLists = rapid.Custom(func(t *rapid.T) model.Refs {
		return model.Refs{Required: rapid.SliceOfN(refs, 0, 2).Draw(t, "required"), Additional: rapid.SliceOfN(refs, 0, 3).Draw(t, "additional")}
	})
	rarely = rapid.SampledFrom([]bool{false, false, false, true})
	rows   = rapid.SliceOfN(rapid.SampledFrom([]model.Row{
		{Name: "A", Value: "literal"}, {Name: "A", Value: "env:SET"}, {Name: "A", Value: "env:UNSET"}, {Name: "A", Secret: "token"}, {Name: "A", Secret: "absent"},
	}), 0, 1)
)

func drawServer(t *rapid.T, w world) {
	scope := rapid.SampledFrom([]model.Scope{model.EnvironmentScope, model.ProjectScope, model.PlatformScope, "review", "other"}).Draw(t, "scope")
	spec := remote(refs.Draw(t, "name"), rows.Draw(t, "headers")...)
	switch {
	case rarely.Draw(t, "stdio"):
		spec = command(spec.Name, spec.Headers...)
	case rarely.Draw(t, "sse"):
		spec.Transport = model.SSE
	case rarely.Draw(t, "oauth"):
		spec.OAuth = &model.OAuth{Account: rapid.SampledFrom([]model.OAuthAccount{model.PersonalAccount, model.SharedAccount}).Draw(t, "account")}
	}
	spec.Enabled = new(!rarely.Draw(t, "disabled"))
	if server := w.add(scope, spec); rarely.Draw(t, "untrusted") {
		server.SetApproval(nil)
	}
}

// drawWorld returns a configuration with one flow and one profile, and a request for both.
func drawWorld(t *rapid.T) (world, *model.LaunchRequest) {
	w := newWorld()
	w.Agent = rapid.SampledFrom(model.Agents).Draw(t, "agent")
	w.secret("token", rapid.SliceOfN(rapid.SampledFrom([]string{origin, model.TaskDestination}), 0, 3).Draw(t, "destinations")...)
	for range rapid.IntRange(0, 12).Draw(t, "servers") {
		drawServer(t, w)
	}
	for range rapid.IntRange(0, 2).Draw(t, "bindings") {
		w.bind(refs.Draw(t, "ref"), model.BindingSpec{
			Enabled: new(!rarely.Draw(t, "opt out")), Target: onPlatform(refs.Draw(t, "target")), Overlay: &model.Overlay{Headers: rows.Draw(t, "overlay")},
		})
	}
	flow := model.Flow{ID: "pr", Refs: refLists.Draw(t, "flow")}
	for i := range rapid.IntRange(0, 3).Draw(t, "nodes") {
		flow.Nodes = append(flow.Nodes, model.Node{ID: fmt.Sprint(i), Enabled: !rarely.Draw(t, "disabled node"), Refs: refLists.Draw(t, "node")})
	}
	w.pkg("review").Flows = []model.Flow{flow}
	w.pkg("review").Requirements = rapid.SliceOfN(refs, 0, 1).Draw(t, "requirements")
	w.Environment.Refs = refLists.Draw(t, "environment")
	w.Platform.Profiles.Add("p", &model.Profile{ProfileSpec: model.ProfileSpec{Name: "p", Agent: w.Agent, Refs: refLists.Draw(t, "profile")}})
	w.Project.Profiles.Add("p", &model.ProfileAttachment{Name: "p"})

	request := &model.LaunchRequest{Flow: "review/pr", Profile: "p", Refs: refLists.Draw(t, "request")}
	if rarely.Draw(t, "other host") {
		request.HostEnv = []string{"UNSET"}
	}
	return w, request
}

// lists returns every list of refs that counts for the request.
func lists(w world, request *model.LaunchRequest) []*model.Refs {
	flow := &w.pkg("review").Flows[0]
	all := []*model.Refs{&request.Refs, &w.Environment.Refs, &w.Platform.Profiles.Get("p").Refs, &flow.Refs, {Required: w.pkg("review").Requirements}}
	for i := range flow.Nodes {
		if flow.Nodes[i].Enabled {
			all = append(all, &flow.Nodes[i].Refs)
		}
	}
	return all
}

// joinsLater reports whether an editor's launch goes ahead without a ref, even if that is required.
func joinsLater(preview model.Preview, omission model.Omission) bool {
	return preview.Snapshot.Agent == model.Editor && len(omission.Reasons) == 1 && omission.Reasons[0].Code == model.SignInRequired
}

func TestEveryWantedRefHasExactlyOneFate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, request := drawWorld(t)
		required := map[string]bool{}
		for _, server := range w.Environment.Servers {
			if server.IsEnabled() {
				required[model.Fold(server.Name)] = false
			}
		}
		for _, list := range lists(w, request) {
			for _, ref := range slices.Concat(list.Required, list.Additional) {
				required[model.Fold(ref)] = required[model.Fold(ref)] || slices.Contains(list.Required, ref)
			}
		}

		preview, err := w.Plan(request)
		require.NoError(t, err)
		fates := map[string]bool{}
		meet := func(ref string, isRequired bool) {
			assert.NotContains(t, fates, model.Fold(ref))
			fates[model.Fold(ref)] = isRequired
		}
		for _, server := range preview.Snapshot.Servers {
			meet(server.Ref, server.Required)
			assert.True(t, server.Trust != nil || server.Transport != model.Stdio && len(server.HostVariables()) == 0, "nothing unreviewed is delivered")
			assert.Len(t, server.Secrets, len(server.SecretNames()))
		}
		for _, omission := range preview.Snapshot.Withheld {
			meet(omission.Ref, joinsLater(preview, omission) && required[model.Fold(omission.Ref)])
		}
		for _, omission := range preview.Unresolved {
			meet(omission.Ref, true)
		}
		assert.Equal(t, required, fates)
		assert.Equal(t, len(preview.Unresolved) == 0, preview.OK)
		for _, nodeRefs := range preview.Snapshot.Nodes {
			for _, ref := range nodeRefs {
				assert.NotNil(t, preview.Snapshot.Server(ref))
			}
		}
	})
}

func TestTheLedgerAgreesWithThePlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, request := drawWorld(t)
		request.Refs = model.Refs{}
		preview, err := w.Plan(request)
		require.NoError(t, err)

		w.Host = w.Host.WithTaskEnv(request.HostEnv)
		ledger := w.LedgerWants()
		for _, server := range preview.Snapshot.Servers {
			entry := w.Resolve(*ledger.Get(server.Ref))
			entry.Server.Ref = server.Ref // A binding may spell it in another case.
			assert.True(t, entry.Class == model.Auto || entry.Class == model.Bound)
			assert.Equal(t, server, *entry.Server)
		}
		for _, omission := range slices.Concat(preview.Snapshot.Withheld, preview.Unresolved) {
			assert.Equal(t, omission.Reasons, w.Resolve(resolve.Want{Ref: omission.Ref}).Reasons)
			refuses := slices.ContainsFunc(preview.Unresolved, func(o model.Omission) bool { return o.Ref == omission.Ref })
			assert.Equal(t, ledger.Get(omission.Ref).Required && !joinsLater(preview, omission), refuses)
		}
	})
}

func TestTheOrderOfInputDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, request := drawWorld(t)
		first, err := w.Plan(request)
		require.NoError(t, err)

		for _, list := range lists(w, request) {
			list.Required, list.Additional = rapid.Permutation(list.Required).Draw(t, "required"), rapid.Permutation(list.Additional).Draw(t, "additional")
		}
		flow := &w.pkg("review").Flows[0]
		flow.Nodes = rapid.Permutation(flow.Nodes).Draw(t, "nodes")
		second, err := w.Plan(request)
		require.NoError(t, err)
		assert.Equal(t, first, second)
		assert.Empty(t, resolve.Compare(first.Snapshot, second))
	})
}

func TestPagesCoverAListExactlyOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		named := resolve.Named[string]{}
		for _, name := range rapid.SliceOf(rapid.StringMatching(`[a-cA-C]{1,4}`)).Draw(t, "names") {
			named.Add(name, &name)
		}
		query, seen := model.PageQuery{Limit: rapid.IntRange(1, 5).Draw(t, "limit")}, []*string{}
		for more := true; more; more = query.Cursor != "" {
			page := named.Page(query)
			seen, query.Cursor = append(seen, page.Items...), page.NextCursor
		}
		assert.Equal(t, named.Sorted(), seen)
	})
}
