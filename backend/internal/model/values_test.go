package model_test

import (
	"encoding/json"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/model"
)

func TestCredentialNames(t *testing.T) {
	for _, name := range []string{"GITHUB_TOKEN", "x-api-key", "apikey", "Authorization", "cookie", "DB_PASSWD", "GH_PAT", "--private-key", "AWS_ACCESS_KEY_ID"} {
		assert.True(t, model.IsCredentialName(name), name)
	}
	for _, name := range []string{"MAX_TOKENS", "PATH", "KEY", "SORT_KEY", "X-Team", "SECRETARY"} {
		assert.False(t, model.IsCredentialName(name), name)
	}
}

func TestMaskedHidesLiteralCredentialsAndNothingElse(t *testing.T) {
	definition := model.Definition{
		URL:  "https://example.com/?sets=x&api_key=s3cr3t",
		Args: []string{"--token", "s3cr3t", "--password=s3cr3t", "Authorization: s3cr3t", "postgres://me:s3cr3t@db/app", "--token", "--verbose"},
		Env:  []model.Row{{Name: "API_KEY", Value: "s3cr3t"}, {Name: "TOKEN", Value: "env:TOKEN"}},
	}
	plain, err := json.Marshal(definition)
	require.NoError(t, err)
	masked, err := json.Marshal(definition.Masked())
	require.NoError(t, err)
	assert.JSONEq(t, strings.ReplaceAll(string(plain), "s3cr3t", model.Redacted), string(masked))
	assert.Equal(t, "s3cr3t", definition.Env[0].Value)
}

func TestMaskingDoesNotMaskItsOwnOutput(t *testing.T) {
	definition := model.Definition{URL: "http://h/?" + strings.Repeat("token=e&", 100)}
	assert.Less(t, len(definition.Masked().URL), 10*len(definition.URL))
	assert.Len(t, definition.Warnings(), 1)
}

func TestFill(t *testing.T) {
	values := model.Values{Host: func(string) string { return "" }, Secrets: map[string]string{"pasted": " demo-abc\n", "broken": "demo\nabc"}}
	fill := func(list model.RowList, row model.Row) string {
		text, _, err := values.Fill(list, row)
		if err != nil {
			return err.Error()
		}
		return text
	}
	assert.Equal(t, "Bearer demo-abc ", fill(model.HeaderRows, model.Row{Secret: "pasted", Prefix: "Bearer ", Suffix: " "}))
	assert.Equal(t, " demo-abc\n", fill(model.EnvRows, model.Row{Secret: "pasted"}))
	assert.Equal(t, "demo\nabc", fill(model.EnvRows, model.Row{Secret: "broken"}))
	assert.Equal(t, "the secret broken holds a line break or another character that a header cannot carry", fill(model.HeaderRows, model.Row{Secret: "broken"}))
	assert.Equal(t, "the variable DEMO_TOKEN is unset or empty", fill(model.EnvRows, model.Row{Value: "env:DEMO_TOKEN", Prefix: "p"}))
}

func TestTheRedactorHidesAValueHoweverItIsEchoed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := "zq" + rapid.StringMatching(`[ -~]{0,30}`).Draw(t, "middle") + "qz"
		quoted, err := json.Marshal(value)
		require.NoError(t, err)
		redactor := (&model.Connection{Sensitive: []string{value[:3], value}}).Redactor()
		for _, echo := range []string{value, string(quoted[1 : len(quoted)-1]), url.QueryEscape(value)} {
			assert.Equal(t, "«"+model.Redacted+"»", redactor.Replace("«"+echo+"»"))
		}
	})
}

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
