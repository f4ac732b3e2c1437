package credential_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/credential"
	"loadout/internal/model"
)

const longValue = "planted-0123456789"

var long = credential.LongOf([]string{longValue, "short"})

func TestALongCredentialIsRedactedWhereverReadsSplitIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SampledFrom([]string{longValue, longValue[:9], longValue[9:], "short", "x", " "})
		var reads []io.Reader
		var text string
		for _, piece := range rapid.SliceOf(pieces).Draw(t, "pieces") {
			reads, text = append(reads, strings.NewReader(piece)), text+piece
		}
		want := strings.ReplaceAll(text, longValue, credential.Redacted)
		require.NoError(t, iotest.TestReader(long.Reader(io.MultiReader(reads...)), []byte(want)))
	})
}

func TestALongCredentialIsFoundWithinBase64(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "before") + longValue + rapid.String().Draw(t, "after")
		encoded := base64.StdEncoding.EncodeToString([]byte(text))
		assert.True(t, long.In([]byte(encoded)))
		assert.Contains(t, string(long.Hide([]byte(encoded))), credential.Redacted)
	})
}

func TestALongCredentialIsFoundAtAnyOffset(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.StringMatching(`[!-~]{16,24}`), 1, 40).Draw(t, "values")
		value, padding := rapid.SampledFrom(values).Draw(t, "value"), rapid.StringMatching(` {0,17}`)
		before, after := padding.Draw(t, "before"), padding.Draw(t, "after")
		hidden := credential.LongOf(values[:1]).With(values[1:])
		assert.True(t, hidden.In([]byte(before+value+after)))
		assert.True(t, hidden.In([]byte(before+base64.StdEncoding.EncodeToString([]byte(value+after)))))
		assert.False(t, hidden.In([]byte(before+value[:15]+after)))
	})
}

func TestABrokenReadGivesNoPartOfACredential(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("the key is "+longValue[:17]), iotest.ErrReader(errors.New("cut")))
	got, err := io.ReadAll(long.Reader(broken))
	require.Error(t, err)
	assert.NotContains(t, string(got), "pl")
}

func TestAHostReferenceIsRedactedAsFarAsItMayBeACredential(t *testing.T) {
	type hidden struct{ inErrors, inResults bool }
	for _, test := range []struct {
		header, variable, prefix, value string
		want                            hidden
	}{
		{"X-Toolsets", "TOOLSETS", "", "issues", hidden{}},
		{"X-Toolsets", "TOOLSETS", "", "issues,repos,pull_requests", hidden{}},
		{"X-Region", "REGION", "", "eu-west-1", hidden{}},
		{"X-Site", "SITE", "", "https://jira.example.com/rest/v2", hidden{}},
		{"X-Space", "SPACE", "", "7c9e6679-7425-40de-944b-e07fc1f90ae7", hidden{inErrors: true}},
		{"X-Site", "SITE", "", "https://me:password-of-words@example.com", hidden{true, true}},
		{"X-Api-Key", "VALUE", "", "correct-horse-battery", hidden{true, true}},
		{"X-Custom", "STRIPE_KEY", "", "9f86d081884c7d659a2feaa0", hidden{true, true}},
		{"X-Project-Key", "PROJECT", "", "customer-portal-backend", hidden{}},
		{"PGPASSWORD", "PGPASSWORD", "", "hunter2", hidden{inErrors: true}},
		{"PGPASSWORD", "PGPASSWORD", "", "correct-horse-battery", hidden{true, true}},
		{"X-Database", "DATABASE", "", "Server=db;User Id=sa;Password=Winter-2024!", hidden{true, true}},
		{"X-Auth", "ACME", "", "admin:Summer-2024", hidden{true, true}},
		{"X-Site", "SITE", "", "https://h.example/mcp?token=opensesame", hidden{true, true}},
		{"X-Custom", "VALUE", "Bearer ", "correct-horse-battery", hidden{true, true}},
		{"X-Custom", "MY_TOKEN", "", "short", hidden{inErrors: true}},
	} {
		row := model.Row{Name: test.header, Value: "env:" + test.variable, Prefix: test.prefix}
		values := credential.Values{Host: func(string) string { return test.value }}
		conn, err := credential.Connect(&model.Definition{Headers: []model.Row{row}}, values)
		require.NoError(t, err)
		got := hidden{credential.Redactor(&conn).Replace(test.value) != test.value, credential.LongOf(conn.Credentials).In([]byte(test.value))}
		assert.Equal(t, test.want, got, "%+v", test)
	}
}

func TestStreamingHidesWhatHidingWholeDoes(t *testing.T) {
	const longer, overlapping = longValue + "-with-a-tail", "0123456789-and-overlap"
	nested := credential.LongOf([]string{longValue, longer, overlapping})
	spelt := func(t *rapid.T, value string) (text string) {
		for _, letter := range value {
			text += rapid.SampledFrom([]string{string(letter), string(letter), fmt.Sprintf(`\u%04x`, letter)}).Draw(t, "letter")
		}
		return text
	}
	rapid.Check(t, func(t *rapid.T) {
		secrets := []string{longValue, longer, longValue + "-and-overlap"}
		plain := []string{`\\`, `\n`, `\u00e9`, `\ud83d`, " ", strings.Repeat("x", 150)}
		var text, want string
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(slices.Concat(secrets, plain)), 0, 40).Draw(t, "pieces") {
			if slices.Contains(secrets, piece) {
				text, want = text+spelt(t, piece), want+credential.Redacted
			} else {
				text, want = text+piece, want+piece
			}
		}
		require.Equal(t, want, string(nested.Hide([]byte(text))))
		require.Equal(t, want != text, nested.In([]byte(text)))
		got, err := io.ReadAll(nested.Reader(iotest.OneByteReader(strings.NewReader(text))))
		require.NoError(t, err)
		require.Equal(t, want, string(got))
	})
}
