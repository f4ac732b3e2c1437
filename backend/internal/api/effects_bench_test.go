package api_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// BenchmarkEffects makes dry runs among 500 environments that each require a server and have a secret for it.
// locked-ms is the part during which other changes wait, and on SQLite launches too.
func BenchmarkEffects(b *testing.B) {
	const environments = 500
	s, admin := startShop(b)
	offer(admin, "docs", here)
	offer(admin, "far", there)
	core, ctx := s.Core(), b.Context()
	caller := core.Caller(admin)
	bind := func(change access.Change, target string) error {
		_, err := core.Projects.PutBinding(ctx, change, "shop", "docs", model.BindingSpec{
			Target:  &model.Target{Scope: model.PlatformScope, Name: target},
			Overlay: &model.Overlay{Headers: []model.Row{{Name: "X-Key", Secret: "token"}}},
		})
		return err
	}
	putSecret := func(change access.Change, environment string) error {
		place := model.Place{Project: "shop", Environment: environment}
		_, err := core.Projects.PutSecret(ctx, change, place, "token", model.SecretInput{Value: new("value")})
		return err
	}
	require.NoError(b, core.Access.Change(ctx, caller, func(change access.Change) error {
		for i := range environments {
			spec := model.EnvironmentSpec{Name: fmt.Sprint("e", i), Refs: model.Refs{Required: []string{"docs"}}}
			_, err := core.Projects.CreateEnvironment(ctx, change, "shop", spec)
			require.NoError(b, err)
			require.NoError(b, putSecret(change, spec.Name))
		}
		return bind(change, "docs")
	}))

	caller.Request.DryRun = true
	for name, operate := range map[string]func(access.Change) error{
		"distrust": func(change access.Change) error {
			return core.Catalog.Distrust(ctx, change, model.Home{Scope: model.PlatformScope}, "docs")
		},
		"retarget": func(change access.Change) error { return bind(change, "far") },
		"rotate":   func(change access.Change) error { return putSecret(change, "e0") },
	} {
		b.Run(name, func(b *testing.B) {
			var locked time.Duration
			for b.Loop() {
				var edit *resolve.Edit
				began := time.Now()
				require.NoError(b, core.Access.Change(ctx, caller, func(change access.Change) (err error) {
					require.NoError(b, operate(change))
					edit, err = change.Edit()
					return err
				}))
				locked += time.Since(began)
				_, err := core.Catalog.Effects(ctx, caller, edit)
				require.NoError(b, err)
			}
			b.ReportMetric(locked.Seconds()*1000/float64(b.N), "locked-ms")
		})
	}
}
