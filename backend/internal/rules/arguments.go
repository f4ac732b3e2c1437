package rules

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"loadout/internal/model"
)

// jsonOptions leave repeated keys for this package to judge, and allow half a surrogate pair, as JavaScript writes.
var jsonOptions = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// limit is what one rule says of one argument.
type limit struct {
	name, folded string
	values       values
}

func newLimit(name string, listed []any) limit {
	return limit{name, FoldArgument(name), valuesOf(listed)}
}

// Argument is one that a call must have, with a value that every rule allows.
type Argument struct {
	Name   string
	folded string
	// first and others are the rules' sets.
	first  values
	others []values
}

func withLimit(arguments []Argument, l limit) []Argument {
	at := slices.IndexFunc(arguments, func(a Argument) bool { return a.folded == l.folded })
	switch {
	case at < 0:
		return append(arguments, Argument{Name: l.name, folded: l.folded, first: l.values})
	case arguments[at].Name == l.name:
		arguments[at].others = append(arguments[at].others, l.values)
	default: // No call may spell it in both ways.
		arguments[at].first = values{}
	}
	return arguments
}

func (a Argument) has(value any) bool {
	return a.first.has(value) && !slices.ContainsFunc(a.others, func(v values) bool { return !v.has(value) })
}

// shared returns the values that the rules have in common.
func (a Argument) shared() values {
	shared := a.first
	for _, other := range a.others {
		shared = shared.intersect(other)
	}
	return shared
}

// choices says what is allowed, for a model to read.
func (a Argument) choices() string {
	const maxShown = 20
	shared := a.shared()
	var words []string
	for _, value := range shared.exact {
		words = append(words, string(encode(value)))
	}
	for _, prefix := range shared.prefixes {
		words = append(words, "text that starts with "+string(encode(prefix))+` and has no ".."`)
	}
	if more := len(words) - maxShown; more > 0 {
		words = append(words[:maxShown], "one of "+model.Plural(more, "other value"))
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
	for name, value := range members(arguments) {
		folded := FoldArgument(name)
		at := slices.IndexFunc(t.Arguments, func(a Argument) bool { return a.folded == folded })
		if at < 0 {
			continue
		}
		argument := t.Arguments[at]
		if name != argument.Name || given[at] != nil {
			return nil, argument.refuse("was given an argument twice, or in another spelling")
		}
		if given[at] = scalarOf(value); given[at] == nil || !argument.has(given[at]) {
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
func FoldArgument(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) {
		name = norm.NFKC.String(name)
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, foldName(name))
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
