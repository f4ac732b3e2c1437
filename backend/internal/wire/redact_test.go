package wire_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/wire"
)

func redact(data, secret string) string {
	connection := model.Connection{Sensitive: []string{secret}}
	return string(wire.Redact([]byte(data), credential.Redactor(&connection)))
}

func TestRedact(t *testing.T) {
	for _, test := range []struct{ secret, data, want string }{
		{"s3cret", `bad token s3cret`, `bad token [redacted]`},
		{"s3cret", `{"error": {"message": "bad \u0073\u0033cret", "data": {"s3cret": 1}}}`, `{"error": {"message": "bad [redacted]", "data": {"[redacted]": 1}}}`},
		{"s3cret", `{"a":"s3cret","a":"s3cre\u0074"}`, `{"a":"[redacted]","a":"[redacted]"}`},
		{"s3cret", `{"error":{"message":"s3cret`, `{"error":{"message":"[redacted]`},
		{"e", `{"id":"e1","error":{"code":1,"message":"e"}}`, `{"id":"e1","error":{"code":1,"message":"[redacted]"}}`},
		{"2", `{"jsonrpc":"2.0","id":2,"error":{"code":-32000}}`, `{"jsonrpc":"2.0","id":2,"error":{"code":-32000}}`},
	} {
		assert.Equal(t, test.want, redact(test.data, test.secret))
	}
}

func TestADefinitionStaysJSONWhateverIsRedacted(t *testing.T) {
	connection := model.Connection{Sensitive: []string{"123456", "true", `","`}}
	redacted := wire.Redact([]byte(`{"a":123456,"b":true,"c":"x","d":"pin 123456"}`), credential.Redactor(&connection))
	assert.JSONEq(t, `{"a":"[redacted]","b":true,"c":"x","d":"pin [redacted]"}`, string(redacted))
}

func TestRedactLeavesValidJSONWithoutTheSecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Z[!-~]{6,20}`).Draw(t, "secret")
		data, err := json.Marshal(map[string]string{"message": rapid.String().Draw(t, "before") + secret + rapid.String().Draw(t, "after")})
		require.NoError(t, err)

		var got map[string]string
		require.NoError(t, json.Unmarshal([]byte(redact(string(data), secret)), &got))
		assert.Contains(t, got["message"], credential.Redacted)
		assert.NotContains(t, got["message"], secret)
	})
}

func TestRedactionStopsAtItsLimit(t *testing.T) {
	redactor := credential.Redactor(&model.Connection{Sensitive: []string{"q"}})
	for _, data := range []string{`"` + strings.Repeat("q", 500) + `"`, `[` + strings.Repeat(`"q",`, 200) + `1]`, strings.Repeat("q", 500)} {
		_, err := wire.RedactUpTo([]byte(data), redactor, 1000)
		assert.ErrorIs(t, err, wire.ErrTooLong)
	}
}
