package model_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	_ "loadout/internal/rapidseed"

	"loadout/internal/model"
)

func TestDigestAndDiffSeeEveryDifference(t *testing.T) {
	text := rapid.SampledFrom([]string{"", "a", "env"})
	rows := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) model.Row {
		return model.Row{Name: "A", Value: text.Draw(t, "value"), Prefix: text.Draw(t, "prefix")}
	}), 0, 1)
	definitions := rapid.Custom(func(t *rapid.T) model.Definition {
		return model.Definition{
			Command: text.Draw(t, "command"), Args: append([]string(nil), rapid.SliceOfN(text, 0, 2).Draw(t, "args")...),
			Env: append([]model.Row(nil), rows.Draw(t, "env")...), Headers: append([]model.Row(nil), rows.Draw(t, "headers")...),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := definitions.Draw(t, "a"), definitions.Draw(t, "b")
		assert.Equal(t, reflect.DeepEqual(a, b), a.Digest() == b.Digest())
		assert.Equal(t, reflect.DeepEqual(a, b), len(model.Diff(a, b)) == 0)
	})
}

func TestVariableRules(t *testing.T) {
	for _, name := range []string{"PATH", "LD_PRELOAD", "https_proxy", "NODE_OPTIONS", "BASH_ENV", "REQUESTS_CA_BUNDLE", "LOADOUT_URL", "npm_config_registry"} {
		assert.True(t, model.IsSteeringVariable(name), name)
	}
	assert.False(t, model.IsSteeringVariable("GH_HOST"))
	patterns := []string{"EXACT", "SHOP_*", "LOAD*"}
	for name, want := range map[string]bool{"EXACT": true, "EXACTLY": false, "SHOP_A": true, "SHOP": false, "LOADOUT_ENCRYPTION_KEYS": false} {
		assert.Equal(t, want, model.AllowsVariable(patterns, name), name)
	}
}
