package resolve_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// crowded has 200 refs over every scope, a quarter of them overlaid, and 50 flows of 10 nodes.
func crowded() (world, []string) {
	w := newWorld()
	names := make([]string, 200)
	for i := range names {
		names[i] = fmt.Sprintf("server-%d", i)
		w.secret(names[i], origin)
		secretRow := model.Row{Name: "Authorization", Secret: names[i], Prefix: "Bearer "}
		if i%4 == 0 {
			w.add(model.PlatformScope, remote(names[i], model.Row{Name: "Authorization", Value: "env:SET"}))
			w.bind(names[i], model.BindingSpec{Target: onPlatform(names[i]), Overlay: &model.Overlay{Headers: []model.Row{secretRow}}})
		} else {
			w.add([]model.Scope{model.EnvironmentScope, model.ProjectScope}[i%2], remote(names[i], secretRow))
		}
	}
	for f := range 50 {
		flow := model.Flow{ID: fmt.Sprint("flow-", f)}
		for n := range 10 {
			at := (f*10 + n) * 4 % len(names)
			flow.Nodes = append(flow.Nodes, model.Node{ID: fmt.Sprint("node-", n), Enabled: true, Refs: model.Refs{Required: names[at : at+2], Additional: names[at+2 : at+4]}})
		}
		w.pkg("review").Flows = append(w.pkg("review").Flows, flow)
	}
	return w, names
}

func BenchmarkPlan200Refs(b *testing.B) {
	w, names := crowded()
	request := &model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: names}}
	for b.Loop() {
		preview, err := w.Plan(request)
		require.True(b, err == nil && len(preview.Snapshot.Servers) == len(names))
	}
}

func BenchmarkLedger50Flows200Refs(b *testing.B) {
	w, names := crowded()
	for b.Loop() {
		page := model.MapPage(w.LedgerWants().Page(model.PageQuery{Limit: model.MaxPageSize}), func(want *resolve.Want) model.LedgerEntry { return w.Resolve(*want) })
		require.Len(b, page.Items, len(names))
		for _, entry := range page.Items {
			if entry.Server == nil || !entry.Ready() {
				b.Fatalf("%s did not resolve: %v", entry.Ref, entry.Reasons)
			}
		}
	}
}
