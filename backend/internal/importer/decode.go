package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"loadout/internal/model"
)

// maxBrackets bounds how deep the parsers can recurse.
const maxBrackets = 50_000

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (f *file) decode() (value, error) {
	if len(f.content) > model.MaxBodyBytes {
		return value{}, tooLarge("is %d bytes long; the limit is %d", len(f.content), model.MaxBodyBytes)
	}
	if strings.Count(f.content, "{")+strings.Count(f.content, "[") > maxBrackets {
		return value{}, tooLarge("opens more than the limit of %d brackets", maxBrackets)
	}
	f.content = lineBreaks.Replace(strings.TrimPrefix(f.content, "\uFEFF"))
	if !model.IsText(f.content) {
		at := strings.IndexFunc(f.content, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return value{}, f.faultAt(at, "the file must be UTF-8 text; save it as UTF-8")
	}
	text := strings.TrimSpace(f.content)
	if text == "" {
		return value{}, f.faultAt(0, "the file is empty")
	}
	extension := strings.ToLower(path.Ext(f.name))
	f.isTOML = extension == ".toml" || !strings.HasPrefix(extension, ".json") && !strings.ContainsAny(text[:1], `{/"`)
	switch {
	case f.isTOML:
		return f.decodeTOML()
	case text[0] == '"':
		// Instructions often show only the member to paste into a file.
		return f.decodeJSON("{", "}")
	default:
		return f.decodeJSON("", "")
	}
}

func (f *file) decodeJSON(before, after string) (value, error) {
	// The line break ends a comment on the last line.
	parsed, err := hujson.Parse([]byte(before + f.content + "\n" + after))
	if err == nil {
		return fromJSON(parsed, len(before)), nil
	}
	line, column := 1, 1
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column) // The position is only in the text.
	if line == 1 {
		column -= len(before)
	}
	cause := err.Error()
	if inner := errors.Unwrap(err); inner != nil {
		cause = inner.Error()
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause = "the file ends too early; look for an unclosed bracket, quote or comment"
	case strings.HasPrefix(cause, "invalid literal"):
		// The parser quotes the value, which may be a credential.
		cause = `this is not a value; text needs straight double quotes, one line, and \\ for each backslash`
	}
	return value{}, f.faultAt(f.offsetOf(line, column), "cannot read the JSON: "+cause)
}

func fromJSON(parsed hujson.Value, shift int) value {
	v := value{offset: parsed.StartOffset - shift}
	switch content := parsed.Value.(type) {
	case *hujson.Object:
		v.kind, v.children = object, make([]value, len(content.Members))
		for i, member := range content.Members {
			v.children[i] = fromJSON(member.Value, shift)
			v.children[i].key = fromJSON(member.Name, shift).text
		}
	case *hujson.Array:
		v.kind, v.children = list, make([]value, len(content.Elements))
		for i, element := range content.Elements {
			v.children[i] = fromJSON(element, shift)
		}
	case hujson.Literal:
		if content.Kind() != 'n' {
			v.kind, v.text = scalar, content.String()
		}
	}
	return v
}

// offsetOf turns the JSON parser's line and byte column into an offset.
func (f *file) offsetOf(line, column int) int {
	offset := 0
	for text := range strings.Lines(f.content) {
		if line--; line <= 0 {
			break
		}
		offset += len(text)
	}
	return offset + column - 1
}

// faultAt reports a fault with its line, and its column in characters.
func (f *file) faultAt(offset int, message string) error {
	before := f.content[:min(max(offset, 0), len(f.content))]
	return model.Faults{{
		Field:   "content",
		Message: message,
		File:    cmp.Or(f.name, "content"),
		Line:    1 + strings.Count(before, "\n"),
		Column:  1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
	}}.Err()
}
