// Package wire reads and edits MCP messages, for the gateway and the connection test. It does no I/O of its own.
//
// Policy is only as good as the reading behind it, and JSON parsers disagree: of two equal keys some keep the
// first and some the last, and some ignore letter case. So this package matches the keys that it knows in any
// case, and whatever it accepts, every parser reads the same way.
//
// What a task sends is refused if it is ambiguous. What a server sends is read as the official TypeScript client
// reads it, and rewritten where another client could read it differently.
package wire

import (
	"bytes"
	"errors"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// StatelessRevision is the first revision of MCP without a handshake or sessions. Revisions sort as text.
const StatelessRevision = "2026-07-28"

// SessionRevisions are the earlier ones, which open with initialize, newest first.
var SessionRevisions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"}

// DiscoverMethod asks a server of the stateless revision what it has.
const DiscoverMethod = "server/discover"

// The headers of MCP, in their canonical spelling.
const (
	MethodHeader  = "Mcp-Method"
	NameHeader    = "Mcp-Name"
	SessionHeader = "Mcp-Session-Id"
	VersionHeader = "Mcp-Protocol-Version"
)

// jsonOptions match keys in any letter case, so that two spellings of one key are refused as a repeat.
// They allow half a surrogate pair, which JavaScript writes when it cuts a string short.
var jsonOptions = json.JoinOptions(
	json.MatchCaseInsensitiveNames(true),
	jsonv1.MatchCaseSensitiveDelimiter(true),
	jsontext.AllowInvalidUTF8(true),
)

// lenientOptions allow a repeated key, and so keep no record of the keys that they have seen.
var lenientOptions = json.JoinOptions(jsonOptions, jsontext.AllowDuplicateNames(true))

// IsBatch reports whether data starts as an array of messages.
func IsBatch(data []byte) bool { return jsontext.Value(data).Kind() == '[' }

// IsObject reports whether data starts as one message.
func IsObject(data []byte) bool { return jsontext.Value(data).Kind() == '{' }

// IsValid reports whether data is JSON that a JavaScript client can read.
func IsValid(data []byte) bool { return jsontext.Value(data).IsValid(lenientOptions) }

// elements yields the values of a JSON array one by one, so that a long array costs no memory. An error ends it.
// Repeated keys are left to whoever reads the values.
func elements(array []byte) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		decoder := jsontext.NewDecoder(bytes.NewBuffer(array), lenientOptions)
		_, err := decoder.ReadToken()
		for err == nil && decoder.PeekKind() != ']' {
			var element span
			if err = element.UnmarshalJSONFrom(decoder); err == nil && !yield(element.in(array), nil) {
				return
			}
		}
		if err == nil {
			_, err = decoder.ReadToken()
		}
		if err != nil {
			yield(nil, err)
		} else if _, err = decoder.ReadToken(); !errors.Is(err, io.EOF) {
			yield(nil, errors.New("unexpected text after the array"))
		}
	}
}

// editElements returns the array with each value replaced by what edit returns. Nil removes the value.
func editElements(array []byte, edit func([]byte) ([]byte, error)) ([]byte, error) {
	edited := append(make([]byte, 0, len(array)), '[')
	for element, err := range elements(array) {
		if err == nil {
			element, err = edit(element)
		}
		if err != nil {
			return nil, err
		}
		if element != nil && len(edited) > 1 {
			edited = append(edited, ',')
		}
		edited = append(edited, element...)
	}
	return append(edited, ']'), nil
}

// envelope is what every message has. A key that is named is found at once, and an unknown one only after a search.
type envelope struct {
	Version span `json:"jsonrpc"`
	ID      span `json:"id"`
}

// span is where a value lies in the text being decoded. It lets a message be read and edited without copies.
type span struct{ start, end int }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *span) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	value, err := decoder.ReadValue()
	s.end = int(decoder.InputOffset())
	s.start = s.end - len(value)
	return err
}

// in returns the value, which is empty if it was absent.
func (s span) in(data []byte) jsontext.Value { return data[s.start:s.end:s.end] }
