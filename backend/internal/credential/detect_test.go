package credential_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/credential"
	"loadout/internal/model"
)

func TestDetect(t *testing.T) {
	for _, test := range []struct {
		name, value string
		want        credential.Likelihood
	}{
		{"GITHUB_TOKEN", "x", credential.Likely},
		{"X-Team", "Bearer 12345678", credential.Likely},
		{"", "ghp_0123456789abcdef", credential.Likely},
		{"", "ldt_01a2e007-3bd9-7db4-9014-773b7cf9ed52_0_V5MH2NUGNPKJIC7G7WUCSZG2YI32OI6Q", credential.Likely},
		{"DATABASE", "postgres://me:pw@db/app", credential.Likely},
		{"SORT_KEY", "sk-0123456789abcdef", credential.Likely},
		{"SORT_KEY", "name", credential.Possible},
		{"DB_PASS", "x", credential.Likely},
		{"GITHUB_TOKEN", "", credential.Unlikely},
		{"MAX_TOKENS", "4096", credential.Unlikely},
		{"DATABASE", "postgres://me@db:5432/app", credential.Unlikely},
		{"LIBRARY", "sk-learn", credential.Unlikely},
		{"ROLE", "bearer of news", credential.Unlikely},
	} {
		assert.Equal(t, test.want, credential.Detect(test.name, test.value), "%s=%s", test.name, test.value)
	}
}

// placements are the ways in which a definition can hold a value under a name.
var placements = []func(name, value string) model.Definition{
	func(name, value string) model.Definition {
		return model.Definition{Env: []model.Row{{Name: name, Value: value}}}
	},
	func(name, value string) model.Definition {
		return model.Definition{Headers: []model.Row{{Name: name, Value: "Bearer " + value}}}
	},
	func(name, value string) model.Definition {
		return model.Definition{URL: "https://h/mcp?a=b&" + name + "=" + value + "&c=d"}
	},
	func(name, value string) model.Definition { return model.Definition{Args: []string{"--" + name, value}} },
	func(name, value string) model.Definition { return model.Definition{Args: []string{name + "=" + value}} },
	func(name, value string) model.Definition {
		return model.Definition{Args: []string{name + ": " + value}}
	},
}

func TestWhatIsDetectedIsWarnedOfMaskedAndRedacted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Z[A-Za-z0-9]{16,30}`).Draw(t, "secret")
		name, value := "API_KEY", secret
		if rapid.Bool().Draw(t, "by shape") {
			name = rapid.SampledFrom([]string{"SORT_KEY", "MAX_TOKENS", "X-Team"}).Draw(t, "name")
			shape := rapid.SampledFrom([]string{"ghp_%s", "sk-%s", "xoxb-%s", "eyJa.eyJ%s", "postgres://me:%s@db"})
			value = fmt.Sprintf(shape.Draw(t, "shape"), secret)
		}
		definition := placements[rapid.IntRange(0, len(placements)-1).Draw(t, "placement")](name, value)

		require.Equal(t, credential.Likely, credential.Detect(name, value))
		warnings := credential.Warnings(&definition)
		require.Len(t, warnings, 1)
		assert.NotContains(t, warnings[0].Message, secret)
		masked := credential.Mask(definition)
		assert.NotContains(t, fmt.Sprint(masked), secret)
		conn, err := credential.Connect(&definition, credential.Values{})
		require.NoError(t, err)
		assert.NotContains(t, credential.Redactor(&conn).Replace("bad "+value), secret)
	})
}

func TestOrdinarySettingsAreLeftAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"SORT_KEY", "MAX_TOKENS", "KEY", "FIRST_PASS", "X-Team"}).Draw(t, "name")
		value := rapid.StringMatching(`[a-z0-9./]{1,7}`).Draw(t, "value")
		definition := placements[rapid.IntRange(0, len(placements)-1).Draw(t, "placement")](name, value)

		assert.Empty(t, credential.Warnings(&definition))
		assert.Equal(t, definition, credential.Mask(definition))
	})
}

// Import offers a row as a secret if Detect finds it possible. These are the rows that its users rely on it to offer.
func TestEveryRowThatImportMustOfferIsPossible(t *testing.T) {
	const (
		names  = `\w{0,5}[_-](?i:key|pass|pwd)`
		values = `(?:(?i:bearer) +\w{8}|(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[abp]-)\w{16}` +
			`|eyJ[\w-]{8}\.eyJ|.{0,9}://[\w.%-]*:[a-z][\w!#*+=;,.%-]*@).{0,9}`
	)
	rapid.Check(t, func(t *rapid.T) {
		assert.NotEqual(t, credential.Unlikely, credential.Detect(rapid.StringMatching(names).Draw(t, "name"), "x"))
		assert.Equal(t, credential.Likely, credential.Detect("X", rapid.StringMatching(values).Draw(t, "value")))
	})
}

func TestAURLIsMaskedWhereverItsCredentialIs(t *testing.T) {
	masked := credential.Mask(model.Definition{Args: []string{
		"postgres://me:p%40ss@db/app", "--db=postgres://me:p@ss@db/app", "https://ghp_0123456789abcdef:x-oauth@git/a",
	}})
	assert.Equal(t, []string{
		"postgres://me:[redacted]@db/app", "--db=postgres://me:[redacted]@db/app", "https://[redacted]:[redacted]@git/a",
	}, masked.Args)
}

func TestTheRedactorHidesAQueryUnderAnyName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		query := "?" + rapid.StringMatching(`[a-z]{1,8}=[\w-]{1,20}`).Draw(t, "query")
		redactor := credential.Redactor(&model.Connection{URL: "https://h/mcp" + query})
		assert.Equal(t, "Cannot POST /mcp"+credential.Redacted, redactor.Replace("Cannot POST /mcp"+query))
	})
}

func TestATaskHidesEveryValueThatMayHaveBeenASecret(t *testing.T) {
	server := model.TaskServer{
		Headers: []model.TaskRow{{Name: "X-Team", Value: "shop"}, {Name: "X-Account", Value: "123456"}},
		Env:     []model.TaskRow{{Name: "PIN_SECRET", Value: "12"}, {Name: "REGION", HostEnv: "ZONE"}, {Name: "SIG", HostEnv: "SIG"}},
	}
	host := map[string]string{"ZONE": "eu", "SIG": "x9Qz7"}
	assert.Equal(t, []string{"123456", "12", "x9Qz7"}, credential.SensitiveInTask(&server, host))
}
