package rules

import (
	"slices"
	"strings"

	"loadout/internal/model"
)

// index finds what is filed under a name, or under some start of it. The zero T stands for nothing.
type index[T comparable] struct {
	exact, prefixes map[string]T
	// lengths are those of the prefixes, in order.
	lengths []int
}

func (x *index[T]) set(name string, isPrefix bool, value T) {
	if x.exact == nil {
		x.exact, x.prefixes = map[string]T{}, map[string]T{}
	}
	if !isPrefix {
		x.exact[name] = value
		return
	}
	x.prefixes[name] = value
	if at, isKnown := slices.BinarySearch(x.lengths, len(name)); !isKnown {
		x.lengths = slices.Insert(x.lengths, at, len(name))
	}
}

func (x *index[T]) get(name string, isPrefix bool) T {
	if isPrefix {
		return x.prefixes[name]
	}
	return x.exact[name]
}

func (x *index[T]) isEmpty() bool { return x.exact == nil }

// longestPrefix returns the length of the longest prefix that a name has, or -1.
func (x *index[T]) longestPrefix(name string) int {
	for _, length := range slices.Backward(x.lengths) {
		if length > len(name) {
			continue
		}
		if _, isFiled := x.prefixes[name[:length]]; isFiled {
			return length
		}
	}
	return -1
}

// around returns what is under the longest prefix that covers a name or another prefix.
func (x *index[T]) around(name string, isPrefix bool) (value T) {
	if isPrefix && name == "" {
		return value
	} else if isPrefix {
		name = name[:len(name)-1]
	}
	if length := x.longestPrefix(name); length >= 0 {
		value = x.prefixes[name[:length]]
	}
	return value
}

// find returns what is under a name, or else under its longest prefix.
func (x *index[T]) find(name string) T {
	if value, isFiled := x.exact[name]; isFiled {
		return value
	}
	return x.around(name, false)
}

// covers reports whether find has something for a name, or for all names with a prefix.
func (x *index[T]) covers(name string, isPrefix bool) bool {
	var none T
	return x.longestPrefix(name) >= 0 || !isPrefix && x.exact[name] != none
}

// allowList has the names that one layer allows.
type allowList struct {
	names index[bool]
	// folded has the exact names, folded.
	folded map[string]bool
}

func newAllowList(rules []model.ToolRule) allowList {
	list := allowList{folded: make(map[string]bool, len(rules))}
	for _, rule := range rules {
		if list.names.set(stemOf(rule), rule.IsPattern(), true); !rule.IsPattern() {
			list.folded[foldName(rule.Name)] = true
		}
	}
	return list
}

// allows lets no pattern admit another spelling of a tool that has a rule of its own, or that would evade its pin.
func (l *allowList) allows(name, folded string) bool {
	if l.names.exact[name] {
		return true
	}
	length := l.names.longestPrefix(name)
	return length >= 0 && folded != "" && !l.folded[folded] && !climbs(name, length)
}

// stemOf returns a rule's name without the star of a pattern.
func stemOf(rule model.ToolRule) string {
	if rule.IsPattern() {
		return strings.TrimSuffix(rule.Name, "*")
	}
	return rule.Name
}

// foldName drops what a server might ignore in a tool's name: letter case, surrounding space, and all after a NUL.
func foldName(name string) string {
	name, _, _ = strings.Cut(name, "\x00")
	name = strings.TrimSpace(name)
	if strings.ContainsFunc(name, func(r rune) bool { return r > 'z' || 'A' <= r && r <= 'Z' }) {
		return strings.ToLower(strings.ToUpper(name))
	}
	return name
}
