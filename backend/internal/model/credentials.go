package model

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// IsCredentialName reports whether a header, variable, parameter or flag of this name usually holds a credential.
func IsCredentialName(name string) bool {
	name = strings.ToUpper(name)
	if name == "AUTHORIZATION" || name == "PROXY-AUTHORIZATION" || name == "COOKIE" {
		return true
	}
	previous := ""
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == '-' }) {
		switch part {
		case "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PAT", "APIKEY":
			return true
		case "KEY":
			if previous == "API" || previous == "PRIVATE" || previous == "ACCESS" {
				return true
			}
		}
		previous = part
	}
	return false
}

// LiteralCredential is text in a definition that looks like a credential.
type LiteralCredential struct {
	// Field is where it stands: url, args[1], headers[0].value.
	Field string
	Name  string
	Value string
}

// LiteralCredentials finds the literals that stand under a credential-like name.
func (d *Definition) LiteralCredentials() []LiteralCredential {
	found := queryCredentials("url", d.URL)
	for i := range d.Args {
		found = append(found, argCredentials(d.Args, i)...)
	}
	for field, row := range d.Rows() {
		if row.IsLiteral() && row.Value != "" && IsCredentialName(row.Name) {
			found = append(found, LiteralCredential{field.String() + ".value", row.Name, row.Value})
		}
	}
	return found
}

func queryCredentials(field, address string) []LiteralCredential {
	var found []LiteralCredential
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); value != "" && IsCredentialName(name) {
			found = append(found, LiteralCredential{field, name, value})
		}
	}
	return found
}

// argCredentials recognises "--token=x", "TOKEN=x", "Authorization: x", "--token x" and a URL's query or password.
func argCredentials(args []string, i int) []LiteralCredential {
	arg, field := args[i], Index("args", i)
	found := queryCredentials(field, arg)
	if parsed, err := url.Parse(arg); err == nil {
		if password, _ := parsed.User.Password(); password != "" {
			found = append(found, LiteralCredential{field, "password", password})
		}
	}
	if at := strings.IndexAny(arg, "=:"); at > 0 {
		if name, value := arg[:at], strings.TrimSpace(arg[at+1:]); value != "" && IsCredentialName(name) {
			found = append(found, LiteralCredential{field, name, value})
		}
	} else if strings.HasPrefix(arg, "-") && IsCredentialName(arg) && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
		found = append(found, LiteralCredential{Index("args", i+1), arg, args[i+1]})
	}
	return found
}

// Warnings returns the advice that follows from the definition alone.
func (d *Definition) Warnings() []Warning {
	var warnings []Warning
	literals := d.LiteralCredentials()
	for _, literal := range slices.CompactFunc(literals, func(a, b LiteralCredential) bool { return a.Field == b.Field }) {
		warnings = append(warnings, Warning{literal.Field, WarnLiteralCredential, fmt.Sprintf(
			"%s looks like a credential, and anyone who can see this server can read it. Use a reference instead.", literal.Name)})
	}
	for field, row := range d.Rows() {
		if slices.Contains([]string{"bearer", "basic", "token"}, Fold(row.Prefix)) {
			warnings = append(warnings, Warning{field.String() + ".prefix", WarnPrefixSpacing, fmt.Sprintf(
				"The prefix is used exactly as typed, with no space after it. You probably want %q.", row.Prefix+" ")})
		}
	}
	return warnings
}

// Redacted replaces a credential wherever text is shown.
const Redacted = "[redacted]"

// Masked returns a copy without its literal credentials, for records that outlive the definition.
func (d Definition) Masked() Definition {
	byField := map[string][]string{}
	for _, literal := range d.LiteralCredentials() {
		byField[literal.Field] = append(byField[literal.Field], literal.Value)
	}
	mask := func(field, text string) string { return hiding(byField[field]).Replace(text) }
	d = d.Clone()
	d.URL = mask("url", d.URL)
	for i, arg := range d.Args {
		d.Args[i] = mask(Index("args", i), arg)
	}
	for field, row := range d.Rows() {
		row.Value = mask(field.String()+".value", row.Value)
	}
	return d
}
