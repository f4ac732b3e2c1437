package credential

import (
	"bytes"
	"encoding/hex"
	"strings"
	"unicode/utf8"
)

// longestEscape is the most bytes in which JSON can spell one.
const longestEscape = len(`\u0000`)

// nextEscape finds the first of JSON's escapes that starts at or after from. Without one, it is empty and at the end.
// Each half of a surrogate pair counts as a character, since a credential that a header can carry has none.
func nextEscape(data []byte, from int) (at span, meaning rune) {
	for {
		i := bytes.IndexByte(data[from:], '\\')
		if from += i + 1; i < 0 || from == len(data) {
			return span{len(data), len(data)}, 0
		}
		if short := strings.IndexByte(`"\/bfnrt`, data[from]); short >= 0 {
			return span{from - 1, from + 1}, rune("\"\\/\b\f\n\r\t"[short])
		}
		var code [2]byte
		if end := from - 1 + longestEscape; data[from] == 'u' && end <= len(data) {
			if _, err := hex.Decode(code[:], data[from+1:end]); err == nil {
				return span{from - 1, end}, rune(code[0])<<8 | rune(code[1])
			}
		}
	}
}

// unescape undoes JSON's escapes wherever they are in a text.
func unescape(data []byte) []byte {
	plain := make([]byte, 0, len(data))
	for from := 0; from < len(data); {
		escape, meaning := nextEscape(data, from)
		plain = append(plain, data[from:escape.start]...)
		if from = escape.end; escape.start < escape.end {
			plain = utf8.AppendRune(plain, meaning)
		}
	}
	return plain
}

// escapedSpans turns ordered spans of unescape(data) into those of data.
func escapedSpans(data []byte, spans []span) []span {
	saved := 0 // How much shorter the escapes so far have made the text.
	escape, meaning := nextEscape(data, 0)
	locate := func(offset int) int {
		for escape.start < min(offset+saved, len(data)) {
			saved += escape.end - escape.start - len(string(meaning))
			escape, meaning = nextEscape(data, escape.end)
		}
		return offset + saved
	}
	for i, plain := range spans {
		spans[i] = span{locate(plain.start), locate(plain.end)}
	}
	return spans
}

// startOfEscape moves an offset back to the start of the escape that it would split, if any.
func startOfEscape(data []byte, offset int) int {
	escape, _ := nextEscape(data, 0)
	for escape.end <= offset && escape.start < escape.end {
		escape, _ = nextEscape(data, escape.end)
	}
	return min(offset, escape.start)
}
