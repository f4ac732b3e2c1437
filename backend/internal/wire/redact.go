package wire

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// framing holds the words that make a message an error reply. A short secret must not be found in them.
var framing = []string{
	"jsonrpc", "2.0", "id", "error", "code", "message", "data", "result", "content", "type", "text", "isError",
	"taskId", "status", "failed", "completed", "resultType",
}

// ErrTooLong says that redaction would make a message longer than it may be.
var ErrTooLong = errors.New("the redacted message is too long")

// Redact hides values in a reply or a tool's definition. In JSON it edits strings and numbers, so it sees through
// any escape and leaves the structure, the ID and the error's code whole. Anything else is taken as text.
// The result may be data itself.
func Redact(data []byte, redactor *strings.Replacer) []byte {
	redacted, _ := RedactUpTo(data, redactor, math.MaxInt) // Nothing is that long.
	return redacted
}

// RedactUpTo is Redact for a result of about limit bytes at most.
// Hiding a short value can make a text many times longer.
func RedactUpTo(data []byte, redactor *strings.Replacer, limit int) ([]byte, error) {
	hidden := boundedText{limit: limit}
	if !IsValid(data) {
		return hidden.replace(redactor, string(data))
	}
	var redacted []byte
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenientOptions)
	for {
		kind := decoder.PeekKind()
		if kind != '"' && kind != '0' {
			if _, err := decoder.ReadToken(); err != nil {
				break // The text is valid, so this is its end.
			}
			continue
		}
		var value span
		_ = value.UnmarshalJSONFrom(decoder)
		plain := scalar(value.in(data))
		replaced, err := hidden.replace(redactor, plain)
		if err != nil || len(redacted) > limit {
			return nil, ErrTooLong
		}
		if string(replaced) == plain || slices.Contains(framing, plain) || isRouting(decoder) {
			continue
		}
		if redacted == nil {
			redacted = make([]byte, 0, len(data)+spareBytes)
		}
		redacted, _ = jsontext.AppendQuote(append(redacted, data[copied:value.start]...), replaced)
		copied = value.end
	}
	if redacted == nil {
		return data, nil
	}
	return append(redacted, data[copied:]...), nil
}

// spareBytes lets a few short values be hidden without a copy of the whole text.
const spareBytes = 256

// scalar returns the content of a string, or the digits of a number.
func scalar(value jsontext.Value) string {
	if value.Kind() == '"' {
		return text(value)
	}
	return string(value)
}

// boundedText is a buffer for one replacement at a time.
type boundedText struct {
	text  []byte
	limit int
}

func (b *boundedText) replace(redactor *strings.Replacer, plain string) ([]byte, error) {
	b.text = slices.Grow(b.text[:0], len(plain)+spareBytes)
	_, err := redactor.WriteString(b, plain)
	return b.text, err
}

func (b *boundedText) Write(p []byte) (int, error) { return b.WriteString(string(p)) }

func (b *boundedText) WriteString(s string) (int, error) {
	if len(s) > b.limit-len(b.text) {
		return 0, ErrTooLong
	}
	b.text = append(b.text, s...)
	return len(s), nil
}

// isRouting reports whether the value just read is one that a client needs in order to handle an error at all.
func isRouting(decoder *jsontext.Decoder) bool {
	return decoder.StackDepth() <= 2 &&
		slices.Contains([]jsontext.Pointer{"/id", "/error/code"}, decoder.StackPointer())
}
