package credential_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/credential"
	"loadout/internal/model"
)

func maskedDiff(t *testing.T, before, after any) string {
	t.Helper()
	changes := model.Diff(before, after)
	masked, _ := credential.MaskChanges(changes)
	require.Equal(t, model.Diff(before, after), changes, "the caller's changes were edited")
	text, err := json.Marshal(masked)
	require.NoError(t, err)

	var stored []model.Change
	require.NoError(t, json.Unmarshal(text, &stored))
	_, again := credential.MaskChanges(stored)
	assert.False(t, again, "there is more to mask in %s", text)
	return string(text)
}

func TestALiteralThatTakesAnothersValueShowsAsChanged(t *testing.T) {
	copying := func(password string) model.Definition {
		return model.Definition{Args: []string{"postgres://a:" + password + "@h/a", "postgres://a:second@h/b"}}
	}
	assert.JSONEq(t, `[{"field": "args",
		"before": ["postgres://a:[redacted]@h/a", "postgres://a:[redacted]@h/b"],
		"after": ["postgres://a:[redacted, changed]@h/a", "postgres://a:[redacted]@h/b"]}]`,
		maskedDiff(t, copying("first"), copying("second")))
}

func TestARowThatOnlyMovesDoesNotShowAsChanged(t *testing.T) {
	one, two := model.Row{Name: "A_TOKEN", Value: "one"}, model.Row{Name: "B_TOKEN", Value: "two"}
	assert.NotContains(t, maskedDiff(t, model.Overlay{Env: []model.Row{one, two}}, model.Overlay{Env: []model.Row{two, one}}), "changed")
}

func TestEveryFieldThatIsUsedAsTypedIsMasked(t *testing.T) {
	const token = "ghp_0123456789abcdef"
	rows := []model.Row{{Name: "A", Value: token}, {Name: "B", Secret: "b", Prefix: "redis://:pw@cache/", Suffix: "?token=t"}}
	definition := model.Definition{Command: "TOKEN=t serve", Args: []string{token}, URL: "https://h/" + token, Env: rows, Headers: rows}
	hide := strings.NewReplacer(token, credential.Redacted, ":pw@", ":[redacted]@", "=t", "=[redacted]").Replace
	for _, spec := range []any{
		model.ServerSpec{Name: "github", Description: "Token: ask Jo, or use " + token, Definition: definition},
		model.BindingSpec{Overlay: &model.Overlay{Env: rows, Headers: rows}},
		model.ProfileSpec{Description: "Reviews with " + token + "."},
	} {
		plain, err := json.Marshal(model.Diff(nil, spec))
		require.NoError(t, err)
		assert.JSONEq(t, hide(string(plain)), maskedDiff(t, nil, spec))
	}
}

// Hiding each occurrence would tell a reader that the password is the user's name.
func TestOnlyThePlaceOfACredentialIsMasked(t *testing.T) {
	masked := credential.Mask(model.Definition{Args: []string{"postgres://postgres:postgres@db/postgres"}})
	assert.Equal(t, []string{"postgres://postgres:[redacted]@db/postgres"}, masked.Args)
}

func TestAnIDInThePathOfAServerWithACredentialStaysInResults(t *testing.T) {
	const id = "7c9e6679-7425-40de-944b-e07fc1f90ae7"
	definition := model.Definition{URL: "https://h/" + id + "/mcp"}
	conn, err := credential.Connect(&definition, credential.Values{})
	require.NoError(t, err)
	assert.Equal(t, []string{id}, conn.Credentials)

	definition.Headers = []model.Row{{Name: "X-Database", Secret: "db"}}
	conn, err = credential.Connect(&definition, credential.Values{Secrets: map[string]string{"db": "mysql://a:s3%23t@db"}})
	require.NoError(t, err)
	assert.Equal(t, []string{"mysql://a:s3%23t@db", "s3%23t", "s3#t"}, conn.Credentials)
	assert.Contains(t, conn.Sensitive, id)
}

// marks are what the scanner reacts to.
var marks = []string{
	"token", "key", "--password", "-u", "value", "Bearer", "Basic", "=", ":", " ", `"`, `\"`, `\`, "'", ",", ";", "&", "?", "@", "/", "://",
	"{", "}", "[", "]", "<", ">", "(", "%", "%22", "eyJ", "-----BEGIN ", "PRIVATE", "-----", "\n", "a", "80", ".", "é", "x9Qz7Lm3Vb7Nc2Kp0Wd4Rt6Yh",
}

func TestAnyTextCanBeMasked(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(marks), 0, 24), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		value := text.Draw(t, "value")
		definition := model.Definition{Args: []string{"-e", value, text.Draw(t, "next")}, Env: []model.Row{{Name: "KEY", Value: value}}}
		masked := credential.Mask(definition)
		assert.Equal(t, len(credential.Warnings(&definition)) == 0, assert.ObjectsAreEqual(definition, masked))
		assert.True(t, utf8.ValidString(masked.Args[1]+" "+masked.Env[0].Value))
	})
}

// The speed should be the same at both sizes.
func BenchmarkDetect(b *testing.B) {
	for _, unit := range []string{"token=", `"token":"`, "key={", "a://", "://a:", "a:", "--key ", "-----BEGIN ", "%25", "Bearer ", "<key>", "key=a,", `\`, "aB3"} {
		for _, size := range []int{8 << 10, 1 << 20} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%s/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					credential.Detect("CONFIG", text)
				}
			})
		}
	}
}

func TestAStoredEventsArgumentsAreReadAsItsCommandReadsThem(t *testing.T) {
	created := model.Definition{Command: "mysql", Args: []string{"-pletmein"}}
	assert.Contains(t, maskedDiff(t, nil, created), `["-p[redacted]"]`)
}
