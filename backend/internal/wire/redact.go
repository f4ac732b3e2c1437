package wire

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// framing holds the words that make a message an error reply. A short secret must not be found in them.
var framing = []string{"jsonrpc", "2.0", "id", "error", "code", "message", "data", "result", "content", "type", "text", "isError"}

// Redact hides values in a reply. In JSON it edits the strings, so it sees through any escape and leaves
// the structure and the ID whole. Anything else is taken as text.
func Redact(data []byte, redactor *strings.Replacer) []byte {
	lenient := jsontext.AllowDuplicateNames(true)
	if !jsontext.Value(data).IsValid(exactly, lenient) {
		return []byte(redactor.Replace(string(data)))
	}
	var redacted []byte
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), exactly, lenient)
	for {
		if decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); err != nil {
				return append(redacted, data[copied:]...) // The text is valid, so this is its end.
			}
			continue
		}
		var quoted span
		_ = quoted.UnmarshalJSONFrom(decoder)
		plain := text(quoted.in(data))
		hidden := redactor.Replace(plain)
		if hidden == plain || slices.Contains(framing, plain) || decoder.StackDepth() == 1 && decoder.StackPointer() == "/id" {
			continue
		}
		redacted, _ = jsontext.AppendQuote(append(redacted, data[copied:quoted.start]...), hidden)
		copied = quoted.end
	}
}
