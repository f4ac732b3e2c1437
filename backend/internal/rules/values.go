package rules

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// values is a set of those that an argument may have.
type values struct {
	// exact has texts, booleans and whole numbers, and prefixes the starts of further texts.
	exact    []any
	prefixes []string
}

func valuesOf(listed []any) (v values) {
	for _, value := range listed {
		if text, _ := value.(string); strings.HasSuffix(text, "*") {
			v.prefixes = append(v.prefixes, strings.TrimSuffix(text, "*"))
		} else if !slices.Contains(v.exact, value) {
			v.exact = append(v.exact, value)
		}
	}
	return v
}

func (v values) isEmpty() bool { return len(v.exact)+len(v.prefixes) == 0 }

func (v values) has(value any) bool {
	text, isText := value.(string)
	return slices.Contains(v.exact, value) || isText && v.hasByPrefix(text)
}

func (v values) hasByPrefix(text string) bool {
	// A shorter prefix leaves more to climb with.
	longest := -1
	for _, prefix := range v.prefixes {
		if strings.HasPrefix(text, prefix) {
			longest = max(longest, len(prefix))
		}
	}
	return longest >= 0 && !climbs(text, longest)
}

// intersect returns what to show of the values that two sets share. Only the sets themselves judge a call.
func (v values) intersect(other values) (both values) {
	for _, value := range slices.Concat(v.exact, other.exact) {
		if v.has(value) && other.has(value) && !slices.Contains(both.exact, value) {
			both.exact = append(both.exact, value)
		}
	}
	for _, prefix := range slices.Concat(v.prefixes, other.prefixes) {
		if v.hasByPrefix(prefix) && other.hasByPrefix(prefix) && !slices.Contains(both.prefixes, prefix) {
			both.prefixes = append(both.prefixes, prefix)
		}
	}
	return both
}

// allowed is the reverse of valuesOf.
func (v values) allowed() []any {
	listed := slices.Clone(v.exact)
	for _, prefix := range v.prefixes {
		listed = append(listed, prefix+"*")
	}
	return listed
}

// climbs reports whether a server might read ".." in what follows the first bytes of a text, or where the two meet.
func climbs(text string, prefix int) bool {
	if prefix == len(text) {
		return false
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
		next := strings.Map(dropInvisible, norm.NFKC.String(unescape(text)))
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

// dropInvisible also drops what is no character, as lenient decoders do.
func dropInvisible(r rune) rune {
	if unicode.IsControl(r) || unicode.Is(unicode.Cf, r) || r == unicode.ReplacementChar {
		return -1
	}
	return r
}
