package credential

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"loadout/internal/model"
)

// IsName reports whether a header, variable, parameter or flag of this name usually holds a credential.
func IsName(name string) bool {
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

// Literal is text in a definition that looks like a credential.
type Literal struct {
	// Field is where it stands: url, args[1], headers[0].value.
	Field string
	Name  string
	Value string
}

// Literals finds the literals that stand under a credential-like name.
func Literals(d *model.Definition) []Literal {
	found := queryCredentials("url", d.URL)
	for i := range d.Args {
		found = append(found, argCredentials(d.Args, i)...)
	}
	for field, row := range d.Rows() {
		if row.IsLiteral() && row.Value != "" && IsName(row.Name) {
			found = append(found, Literal{field.String() + ".value", row.Name, row.Value})
		}
	}
	return found
}

func queryCredentials(field, address string) []Literal {
	var found []Literal
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(pair, "="); value != "" && IsName(name) {
			found = append(found, Literal{field, name, value})
		}
	}
	return found
}

// argCredentials recognises "--token=x", "TOKEN=x", "Authorization: x", "--token x" and a URL's query or password.
func argCredentials(args []string, i int) []Literal {
	arg, field := args[i], model.Index("args", i)
	found := queryCredentials(field, arg)
	if parsed, err := url.Parse(arg); err == nil {
		if password, _ := parsed.User.Password(); password != "" {
			found = append(found, Literal{field, "password", password})
		}
	}
	if at := strings.IndexAny(arg, "=:"); at > 0 {
		if name, value := arg[:at], strings.TrimSpace(arg[at+1:]); value != "" && IsName(name) {
			found = append(found, Literal{field, name, value})
		}
	} else if strings.HasPrefix(arg, "-") && IsName(arg) && i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
		found = append(found, Literal{model.Index("args", i+1), arg, args[i+1]})
	}
	return found
}

// Warnings returns the advice that follows from the definition alone.
func Warnings(d *model.Definition) []model.Warning {
	var warnings []model.Warning
	literals := Literals(d)
	for _, literal := range slices.CompactFunc(literals, func(a, b Literal) bool { return a.Field == b.Field }) {
		warnings = append(warnings, model.Warning{Field: literal.Field, Code: model.WarnLiteralCredential, Message: fmt.Sprintf(
			"%s looks like a credential, and anyone who can see this server can read it. Use a reference instead.", literal.Name)})
	}
	for field, row := range d.Rows() {
		if slices.Contains([]string{"bearer", "basic", "token"}, model.Fold(row.Prefix)) {
			warnings = append(warnings, model.Warning{Field: field.String() + ".prefix", Code: model.WarnPrefixSpacing, Message: fmt.Sprintf(
				"The prefix is used exactly as typed, with no space after it. You probably want %q.", row.Prefix+" ")})
		}
	}
	return warnings
}
