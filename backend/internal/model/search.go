package model

import (
	"slices"
	"strings"
	"unicode"
)

// foldLetter gives one letter for all its cases. Going by way of the capital also joins σ with ς, and i with ı and İ.
func foldLetter(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// FoldLetters returns a text as a search compares it.
func FoldLetters(text string) string { return strings.Map(foldLetter, text) }

// Cases returns the characters that a search takes for r, which include r.
func Cases(r rune) []rune {
	folded := foldLetter(r)
	cases := []rune{folded}
	for other := unicode.SimpleFold(folded); other != folded; other = unicode.SimpleFold(other) {
		cases = append(cases, other)
	}
	cases = append(cases, 'ı', 'İ') // Unicode's simple folding leaves these two alone.
	cases = slices.DeleteFunc(cases, func(other rune) bool { return foldLetter(other) != folded })
	return cases
}

// Matcher returns a function that reports whether a text is one that the query searches for.
func (q PageQuery) Matcher() func(text string) bool {
	wanted := FoldLetters(q.Q)
	return func(text string) bool { return wanted == "" || strings.Contains(FoldLetters(text), wanted) }
}
