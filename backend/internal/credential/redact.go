package credential

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"loadout/internal/model"
)

// Redacted replaces a credential wherever text is shown.
const Redacted = "[redacted]"

// Redactor returns a replacer that hides the connection's sensitive values, also in the escaped
// forms in which servers echo them. Redact text before cutting it short, or half a value survives.
func Redactor(c *model.Connection) *strings.Replacer {
	var forms []string
	for _, value := range c.Sensitive {
		trimmed := strings.TrimSpace(value)
		_, afterScheme, _ := strings.Cut(trimmed, " ")
		unescaped, _ := url.QueryUnescape(value)
		for _, plain := range []string{value, trimmed, afterScheme, unescaped} {
			quoted, _ := json.Marshal(plain) // Strings always encode.
			escaped := string(quoted[1 : len(quoted)-1])
			forms = append(forms, plain, escaped, strings.ReplaceAll(escaped, "/", `\/`), plainJSON.Replace(plain),
				url.QueryEscape(plain), base64.StdEncoding.EncodeToString([]byte(plain)))
		}
	}
	return hiding(forms)
}

// hiding returns a replacer that redacts the forms in one pass.
func hiding(forms []string) *strings.Replacer {
	// The longest go first, so that a value that starts with another is hidden whole.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	var pairs []string
	for _, form := range slices.Compact(forms) {
		if strings.TrimSpace(form) != "" {
			pairs = append(pairs, form, Redacted)
		}
	}
	return strings.NewReplacer(pairs...)
}

// plainJSON escapes as encoders do that leave <, > and & alone.
var plainJSON = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
