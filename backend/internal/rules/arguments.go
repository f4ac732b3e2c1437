package rules

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"loadout/internal/model"
)

// jsonOptions leave repeated keys for this package to judge, and allow half a surrogate pair, as JavaScript writes.
var jsonOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// Argument is one that a call must have, with a value that every rule allows.
type Argument struct {
	Name   string
	folded string
	values *values
}

func withLimit(arguments []Argument, name string, allowed *values) []Argument {
	folded := FoldArgument(name)
	at := slices.IndexFunc(arguments, func(a Argument) bool { return a.folded == folded })
	switch {
	case at < 0:
		return append(arguments, Argument{name, folded, allowed})
	case arguments[at].Name == name:
		arguments[at].values = arguments[at].values.intersect(allowed)
	default: // No call may spell it in both ways.
		arguments[at].values = &values{}
	}
	return arguments
}

// choices says what is allowed, for a model to read.
func (a Argument) choices() string {
	const maxShown = 20
	var words []string
	for _, value := range a.values.exact[:min(len(a.values.exact), maxShown)] {
		words = append(words, string(encode(value)))
	}
	for _, prefix := range a.values.prefixes[:min(len(a.values.prefixes), maxShown-len(words))] {
		words = append(words, "text that starts with "+string(encode(prefix))+` and has no ".."`)
	}
	if more := len(a.values.exact) + len(a.values.prefixes) - len(words); more > 0 {
		words = append(words, "one of "+model.Plural(more, "other value"))
	}
	return strings.Join(words, " or ")
}

func (a Argument) refuse(what string) *Refusal {
	return refuse(ArgumentNotAllowed, "%s: in this task, its argument %q must be %s", what, a.Name, a.choices())
}

// Check takes a call's arguments, which are valid JSON or absent. It returns the value of each of t.Arguments.
func (t Tool) Check(arguments []byte) ([]any, *Refusal) {
	if len(t.Arguments) == 0 {
		return nil, nil
	}
	given := make([]any, len(t.Arguments))
	longest := 0
	for _, argument := range t.Arguments {
		longest = max(longest, len(argument.folded))
	}
	var folded []byte
	for name, value := range members(arguments) {
		folded = appendFolded(folded[:0], name, longest)
		at := slices.IndexFunc(t.Arguments, func(a Argument) bool { return a.folded == string(folded) })
		if at < 0 {
			continue
		}
		argument := t.Arguments[at]
		if name != argument.Name || given[at] != nil {
			return nil, argument.refuse("was given an argument twice, or in another spelling")
		}
		if given[at] = scalarOf(value); given[at] == nil || !argument.values.has(given[at]) {
			return nil, argument.refuse("was given a value that is not allowed")
		}
	}
	if at := slices.Index(given, nil); at >= 0 {
		return nil, t.Arguments[at].refuse("was called without an argument that it needs")
	}
	return given, nil
}

// scalarOf returns nil for a value that no rule can allow. That includes a whole number with a point or an exponent.
func scalarOf(value jsontext.Value) any {
	switch value.Kind() {
	case '"':
		text, err := jsontext.AppendUnquote(nil, value)
		if err != nil {
			return nil // Parsers differ on half a surrogate pair.
		}
		return string(text)
	case '0', 't', 'f':
		scalar := model.ArgumentValue(string(value))
		if _, isText := scalar.(string); !isText {
			return scalar
		}
	}
	return nil
}

// FoldArgument drops what a server might ignore in an argument's name. Many take repoName or Repo-Name for repo_name,
// and some take repo[] for repo.
func FoldArgument(name string) string { return string(appendFolded(nil, name, math.MaxInt)) }

// appendFolded stops once it is past some length, since a character can stand for eighteen.
func appendFolded(folded []byte, name string, length int) []byte {
	add := func(r rune) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			folded = utf8.AppendRune(folded, unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	for i, r := range name {
		if r == 0 || len(folded) > length {
			break
		}
		parts := norm.NFKD.PropertiesString(name[i:]).Decomposition()
		if len(parts) == 0 {
			add(r)
		}
		for _, part := range string(parts) {
			add(part)
		}
	}
	return folded
}

// members yields those of a JSON object, repeats included. A value is good until the next.
func members(object []byte) iter.Seq2[string, jsontext.Value] {
	return func(yield func(string, jsontext.Value) bool) {
		decoder := decoders.Get().(*jsontext.Decoder)
		defer decoders.Put(decoder)
		defer decoder.Reset(bytes.NewBuffer(nil))
		decoder.Reset(bytes.NewBuffer(object), jsonOptions)
		if opening, _ := decoder.ReadToken(); opening.Kind() != '{' {
			return
		}
		for decoder.PeekKind() == '"' {
			key, _ := decoder.ReadToken() // The value's error is this one too.
			name := key.String()
			if value, err := decoder.ReadValue(); err != nil || !yield(name, value) {
				return
			}
		}
	}
}

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

func encode(value any) jsontext.Value {
	data, _ := json.Marshal(value, jsonOptions) // It has been read as JSON, or is our own.
	return data
}
