package credential

import (
	"maps"
	"slices"
	"strings"

	"loadout/internal/model"
)

// Literal is a field of a definition that is likely to hold a credential.
type Literal struct {
	// Field is where it stands: url, args[1], headers[0].value.
	Field string
	// Name is what a message calls it: its header, variable, parameter or flag, or else its kind.
	Name string
	// Values are the credentials in it.
	Values []string
}

// Literals lists the fields of a definition that hold a likely credential.
func Literals(d *model.Definition) []Literal {
	var literals []Literal
	for _, text := range suspectTexts(d) {
		literal := Literal{Field: text.field, Name: text.found[0].name}
		for _, found := range text.found {
			literal.Values = append(literal.Values, found.value)
		}
		literals = append(literals, literal)
	}
	return literals
}

// typedText is a field of a definition that is used as typed, so that Mask may hide something in it.
type typedText struct {
	// place is the field without its position, which changes as rows and arguments come and go.
	field, place, text string
	set                func(string)
}

// suspectText is one with credentials in it.
type suspectText struct {
	typedText
	found []finding
}

// setter returns the function that replaces a text.
func setter(text *string) func(string) { return func(masked string) { *text = masked } }

// suspectTexts looks at every field of a definition that is used as typed.
func suspectTexts(d *model.Definition) (texts []suspectText) {
	add := func(field, place string, text *string, found []finding) {
		if found != nil {
			texts = append(texts, suspectText{typedText{field, place, *text, setter(text)}, found})
		}
	}
	add("command", "command", &d.Command, find("", d.Command))
	add("url", "url", &d.URL, find("", d.URL))
	add("cwd", "cwd", &d.Cwd, find("", d.Cwd))
	var command commandLine
	command.next(d.Command)
	for i, arg := range d.Args {
		found := findInArg(d.Args, i)
		if at, isPassword := command.next(arg); isPassword && strong.accepts(arg[at:]) {
			found = append(found, finding{start: at, end: len(arg), name: "password", value: arg[at:]})
		}
		if found != nil {
			add(model.Index("args", i), "args", &d.Args[i], found)
		}
	}
	for field, row := range d.Rows() {
		look := func(part, name string, text *string) {
			if found := find(name, *text); found != nil {
				found[0].name = row.Name
				add(field.String()+part, string(field.List)+" "+row.Name+part, text, found)
			}
		}
		if row.IsLiteral() {
			look(".value", row.Name, &row.Value)
		}
		look(".default", row.Name, &row.Default)
		look(".prefix", "", &row.Prefix)
		look(".suffix", "", &row.Suffix)
	}
	if d.OAuth != nil {
		texts = append(texts, suspectParams(d.OAuth.Params)...)
	}
	return texts
}

// paramPrefix starts the field of an OAuth parameter.
const paramPrefix = "oauth.params."

func suspectParams(params map[string]string) (texts []suspectText) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		if found := find(name, params[name]); found != nil {
			found[0].name = name
			set := func(masked string) { params[name] = masked }
			field := paramPrefix + name
			texts = append(texts, suspectText{typedText{field, field, params[name], set}, found})
		}
	}
	return texts
}

// findInArg takes an argument's name from the flag before it.
func findInArg(args []string, i int) []finding {
	arg, flag := args[i], ""
	if i > 0 && strings.HasPrefix(args[i-1], "-") && isAll(args[i-1], isWordByte) {
		flag = args[i-1]
	}
	name, value, isPair := strings.Cut(arg, "=")
	switch {
	case i > 1 && slices.Contains(headerFlags, args[i-2]) && isAll(args[i-1], isWordByte) && flag == "":
		return find(args[i-1], arg) // --headers NAME VALUE
	case (flag == "-e" || flag == "--env") && isPair && isAll(name, isWordByte):
		// All the rest is the variable's value, whatever marks it has.
		var found []finding
		scanner{text: arg, most: strong, found: &found}.value(name, suspect(name), len(arg)-len(value), len(arg))
		return found
	case flag == "" || isFlagAfter(flag, arg):
		return find("", arg)
	default:
		return findUnder(flag, suspectFlag(flag, arg), arg)
	}
}

var headerFlags = []string{"-H", "--header", "--headers"}

// isFlagAfter tells the next flag from a value that starts with a dash. A program's long flags all start alike.
func isFlagAfter(flag, arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	if !strings.HasPrefix(arg, "-") || isRandom(name, 16) {
		return false
	}
	return strings.HasPrefix(arg, "--") || len(name) <= len("-xyz") || !strings.HasPrefix(flag, "--")
}

// Span is where a credential is written in a text.
type Span struct {
	Start, End int
	// Name is its header, variable, parameter or flag, or else its kind.
	Name string
}

// Spans locates the likely credentials in each field of a definition. A field's are in order, and do not overlap.
func Spans(d *model.Definition) map[string][]Span {
	spans := map[string][]Span{}
	for _, text := range suspectTexts(d) {
		for _, found := range merged(text.found) {
			spans[text.field] = append(spans[text.field], Span{found.start, found.end, found.name})
		}
	}
	return spans
}
