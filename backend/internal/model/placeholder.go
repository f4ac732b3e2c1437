package model

import (
	"iter"
	"slices"
	"strings"
)

// Placeholder is a {NAME} that stands for a variable.
type Placeholder struct {
	Name string
	// Start and End are its offsets in a text, braces included.
	Start, End int
}

// HasPlaceholder reports whether one of the variables stands in a text.
func HasPlaceholder(text string, variables ...Row) bool {
	for range Placeholders(text, variables) {
		return true
	}
	return false
}

// Placeholders yields those in a text that stand for one of the variables. ${NAME} is a shell's, and is never one.
func Placeholders(text string, variables []Row) iter.Seq[Placeholder] {
	return func(yield func(Placeholder) bool) {
		if len(variables) == 0 {
			return
		}
		start := -1
		for i := range len(text) {
			switch {
			case text[i] == '{':
				start = i
			case text[i] == '}' && start >= 0:
				found, isShells := Placeholder{text[start+1 : i], start, i + 1}, strings.HasSuffix(text[:start], "$")
				if start = -1; !isShells && IndexOfRow(variables, found.Name) >= 0 && !yield(found) {
					return
				}
			}
		}
	}
}

// VariableUses lists the variable of each placeholder in the arguments, cwd and URL.
func (d *Definition) VariableUses() (uses []*Row) {
	if len(d.Variables) == 0 {
		return nil
	}
	for _, text := range append([]string{d.URL, d.Cwd}, d.Args...) {
		for found := range Placeholders(text, d.Variables) {
			uses = append(uses, &d.Variables[IndexOfRow(d.Variables, found.Name)])
		}
	}
	return uses
}

// IndexOfRow returns the index of the row that has exactly this name, or -1.
func IndexOfRow(rows []Row, name string) int {
	return slices.IndexFunc(rows, func(row Row) bool { return row.Name == name })
}

// URLParts is an address cut at its delimiters, which stay with the part that they start. Nothing is decoded.
type URLParts struct{ Origin, Path, Query, Fragment string }

// SplitURL cuts an address that may hold placeholders, which url.Parse would refuse or encode.
func SplitURL(address string) (parts URLParts) {
	cutTail := func(at int) (tail string) {
		if at >= 0 {
			address, tail = address[:at], address[at:]
		}
		return tail
	}
	parts.Fragment = cutTail(strings.IndexByte(address, '#'))
	parts.Query = cutTail(strings.IndexByte(address, '?'))
	if scheme, authority, ok := strings.Cut(address, "://"); ok && strings.Contains(authority, "/") {
		parts.Path = cutTail(len(scheme) + len("://") + strings.IndexByte(authority, '/'))
	}
	parts.Origin = address
	return parts
}
