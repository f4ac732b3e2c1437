package wire

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// framing holds the words that make a message an error reply. A short secret must not be found in them.
var framing = []string{
	"jsonrpc", "2.0", "id", "error", "code", "message", "data", "result", "content", "type", "text", "isError",
}

// Redact hides values in a reply or a tool's definition. In JSON it edits strings and numbers, so it sees through
// any escape and leaves the structure, the ID and the error's code whole. Anything else is taken as text.
func Redact(data []byte, redactor *strings.Replacer) []byte {
	lenient := jsontext.AllowDuplicateNames(true)
	if !jsontext.Value(data).IsValid(jsonOptions, lenient) {
		return []byte(redactor.Replace(string(data)))
	}
	var redacted []byte
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsonOptions, lenient)
	for {
		kind := decoder.PeekKind()
		if kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				return append(redacted, data[copied:]...) // The text is valid, so this is its end.
			}
			continue
		}
		var value span
		_ = value.UnmarshalJSONFrom(decoder)
		plain := string(value.in(data))
		if kind == '"' {
			plain = text(value.in(data))
		}
		hidden := redactor.Replace(plain)
		if hidden == plain || slices.Contains(framing, plain) || isRouting(decoder) {
			continue
		}
		redacted, _ = jsontext.AppendQuote(append(redacted, data[copied:value.start]...), hidden)
		copied = value.end
	}
}

// isRouting reports whether the value just read is one that a client needs in order to handle an error at all.
func isRouting(decoder *jsontext.Decoder) bool {
	return decoder.StackDepth() <= 2 &&
		slices.Contains([]jsontext.Pointer{"/id", "/error/code"}, decoder.StackPointer())
}
