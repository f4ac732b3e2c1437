package rules

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxMatchedBytes is the longest text that a * can stand for.
const maxMatchedBytes = 64 << 10

// values is a set of those that an argument may have.
type values struct {
	// exact has texts, booleans and whole numbers, and prefixes the starts of further texts. Both keep their order.
	exact    []any
	prefixes []string

	isExact  map[any]bool
	byPrefix index[bool]
}

func valuesOf(listed []any) *values {
	v := &values{}
	for _, value := range listed {
		if text, _ := value.(string); strings.HasSuffix(text, "*") {
			v.addPrefix(strings.TrimSuffix(text, "*"))
		} else {
			v.addExact(value)
		}
	}
	return v
}

func (v *values) addExact(value any) {
	if v.isExact == nil {
		v.isExact = map[any]bool{}
	}
	if !v.isExact[value] {
		v.exact, v.isExact[value] = append(v.exact, value), true
	}
}

func (v *values) addPrefix(prefix string) {
	if !v.byPrefix.get(prefix, true) {
		v.prefixes = append(v.prefixes, prefix)
		v.byPrefix.set(prefix, true, true)
	}
}

func (v *values) isEmpty() bool { return len(v.exact)+len(v.prefixes) == 0 }

// has takes any value of JSON.
func (v *values) has(value any) bool {
	switch value := value.(type) {
	case string:
		return v.isExact[value] || v.hasByPrefix(value)
	case bool, float64:
		return v.isExact[value]
	}
	return false
}

func (v *values) hasByPrefix(text string) bool {
	length := v.byPrefix.longestPrefix(text)
	return length >= 0 && !climbs(text, length)
}

func (v *values) intersect(other *values) *values {
	both := &values{}
	for _, pair := range [][2]*values{{v, other}, {other, v}} {
		for _, value := range pair[0].exact {
			if pair[1].has(value) {
				both.addExact(value)
			}
		}
		for _, prefix := range pair[0].prefixes {
			if pair[1].hasByPrefix(prefix) {
				both.addPrefix(prefix)
			}
		}
	}
	return both
}

// allowed is the reverse of valuesOf.
func (v *values) allowed() []any {
	listed := slices.Clone(v.exact)
	for _, prefix := range v.prefixes {
		listed = append(listed, prefix+"*")
	}
	return listed
}

// climbs reports whether a server might read ".." in what follows the first bytes of a text, or where the two meet.
// One that is too long to look through does.
func climbs(text string, prefix int) bool {
	if prefix == len(text) || len(text)-prefix > maxMatchedBytes {
		return prefix < len(text)
	}
	before, after := decoded(text[:prefix]), decoded(text)
	// A rule may spell out ".." itself.
	return strings.Count(after, "..") > strings.Count(before, "..") ||
		strings.HasSuffix(before, ".") && strings.HasPrefix(after, before+".")
}

// decoded undoes all that a server, or one behind it, might: percent-encoding, however often it was applied,
// compatibility characters such as a full-width dot, and what URL parsers and file systems pass over.
func decoded(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '%' || r < ' ' || r > '~' }) {
		return text
	}
	const maxRounds = 4
	for range maxRounds {
		next := asASCII(unescape(text))
		if next == text {
			return text
		}
		text = next
	}
	return text + ".." // What is wrapped so deep has something to hide.
}

// unescape decodes the escapes that are whole, and leaves any other percent sign.
func unescape(text string) string {
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		var escaped [1]byte
		if text[i] != '%' || i+2 >= len(text) {
			plain = append(plain, text[i])
		} else if _, err := hex.Decode(escaped[:], []byte(text[i+1:i+3])); err != nil {
			plain = append(plain, '%')
		} else {
			plain, i = append(plain, escaped[0]), i+2
		}
	}
	return string(plain)
}

// asASCII replaces the characters that stand for ASCII ones. It drops those that are invisible, and what is no
// character, as lenient decoders do.
func asASCII(text string) string {
	plain := make([]byte, 0, len(text))
	for i, r := range text {
		if r >= utf8.RuneSelf {
			parts := norm.NFKD.PropertiesString(text[i:]).Decomposition()
			if len(parts) > 0 && utf8.RuneCount(parts) == len(parts) {
				plain = append(plain, parts...)
				continue
			}
		}
		if !unicode.IsControl(r) && (r < utf8.RuneSelf || r != utf8.RuneError && !unicode.Is(unicode.Cf, r)) {
			plain = utf8.AppendRune(plain, r)
		}
	}
	return string(plain)
}
