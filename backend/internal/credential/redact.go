package credential

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"

	"loadout/internal/model"
)

// Redacted replaces a credential wherever text is shown.
const Redacted = "[redacted]"

// Redactor returns a replacer that hides the connection's sensitive values and its URL's query, also in the
// escaped forms in which servers echo them. Redact text before cutting it short, or half a value survives.
func Redactor(c *model.Connection) *strings.Replacer { return replacerOf(formsOf(hiddenValues(c), 1)) }

// formsOf returns the spellings of those values, and those parts of them, that have at least some length.
func formsOf(values []string, shortest int) []string {
	var forms []string
	for _, value := range values {
		trimmed := strings.TrimSpace(value)
		_, afterScheme, _ := strings.Cut(trimmed, " ")
		unescaped, _ := url.QueryUnescape(value)
		for _, plain := range model.SortedSet([]string{value, trimmed, afterScheme, unescaped}) {
			if len(plain) < shortest {
				continue
			}
			quoted, _ := json.Marshal(plain) // Strings always encode.
			escaped := string(quoted[1 : len(quoted)-1])
			forms = append(forms, plain, escaped, strings.ReplaceAll(escaped, "/", `\/`), plainJSON.Replace(plain),
				url.QueryEscape(plain), url.PathEscape(plain), html.EscapeString(plain),
				base64.StdEncoding.EncodeToString([]byte(plain)))
			forms = append(forms, percentForms(plain)...)
			if len(plain) >= longCredential {
				forms = append(forms, withinBase64(plain)...)
			}
		}
	}
	return forms
}

// withinBase64 returns what a value makes of the base64 of a longer text, at each of the three offsets in a group.
func withinBase64(value string) (forms []string) {
	for skip := range 3 {
		groups := value[skip : len(value)-(len(value)-skip)%3]
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(groups)))
	}
	return forms
}

// hiddenValues lists what a server must not repeat: the connection's sensitive values and, since servers echo
// their URL and a query can hold a credential under any name, the whole query.
func hiddenValues(c *model.Connection) []string {
	if _, query, _ := strings.Cut(c.URL, "?"); query != "" {
		return append(slices.Clip(c.Sensitive), "?"+query)
	}
	return c.Sensitive
}

// longestRedacted returns a bound on the length of any one text that the connection's Redactor hides.
func longestRedacted(c *model.Connection) int {
	longest := 0
	for _, value := range hiddenValues(c) {
		longest = max(longest, len(value)*longestEscape)
	}
	return longest
}

// SensitiveInTask lists the values to redact for a server that a task reaches itself, given its host's variables.
// A task cannot tell a secret's value from a literal, so it hides every one that is long enough to be a secret.
func SensitiveInTask(server *model.TaskServer, host map[string]string) []string {
	const shortestCredential = 6
	var values []string
	for _, secret := range server.Sensitive {
		values = append(append(values, secret), Within("", secret)...)
	}
	for _, row := range slices.Concat(server.Headers, server.Env, server.Variables) {
		switch {
		case row.File != "":
			values = append(values, withinFile(row.File)...)
		case row.HostEnv != "":
			value := host[row.HostEnv]
			if judgeHostValue(row.Name, row.HostEnv, row.Prefix, value) != Unlikely {
				values = append(values, value)
			}
		case len(row.Value) >= shortestCredential || Detect(row.Name, row.Value) == Likely:
			values = append(values, row.Value)
		}
	}
	return values
}

// replacerOf returns a replacer that redacts the forms in one pass.
func replacerOf(forms []string) *strings.Replacer {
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
