package credential

import (
	"net/url"
	"strings"

	"loadout/internal/model"
)

// Literal is text in a definition that is likely to be a credential.
type Literal struct {
	// Field is where it stands: url, args[1], headers[0].value.
	Field string
	// Name is what a message calls it: its header, variable, parameter or flag, or else its kind.
	Name  string
	Value string
}

// Literals finds the likely credentials in a definition's URL, arguments and literal rows, field by field.
func Literals(d *model.Definition) []Literal {
	found := inField("url", findInText(d.URL))
	for i := range d.Args {
		found = append(found, inField(model.Index("args", i), findInArg(d.Args, i))...)
	}
	for field, row := range d.Rows() {
		if !row.IsLiteral() {
			continue
		}
		for _, literal := range findIn(row.Name, row.Value) {
			found = append(found, Literal{field.String() + ".value", row.Name, literal.Value})
		}
	}
	return found
}

func inField(field string, found []Literal) []Literal {
	for i := range found {
		found[i].Field = field
	}
	return found
}

// findInText looks at text that has no name: at its shape and, if it is a URL, at its query's parameters.
func findInText(text string) []Literal {
	var found []Literal
	_, query, _ := strings.Cut(text, "?")
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		found = append(found, findIn(name, value)...)
	}
	return append(found, findShapes(text)...)
}

// findInArg also recognises "--token x", "--token=x", "TOKEN=x" and "Authorization: x".
func findInArg(args []string, i int) []Literal {
	var found []Literal
	arg := args[i]
	if i > 0 && isBareFlag(args[i-1]) && !strings.HasPrefix(arg, "-") {
		found = findIn(args[i-1], arg)
	}
	found = append(found, findInText(arg)...)
	// A server repeats a URL's password decoded.
	if parsed, err := url.Parse(arg); err == nil {
		if password, _ := parsed.User.Password(); password != "" {
			found = append(found, Literal{Name: "password", Value: password})
		}
	}
	if at := strings.IndexAny(arg, "=:"); at > 0 {
		found = append(found, findIn(arg[:at], strings.TrimSpace(arg[at+1:]))...)
	}
	return found
}

func isBareFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && !strings.ContainsAny(arg, "=:")
}
