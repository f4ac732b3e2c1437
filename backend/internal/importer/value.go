package importer

import (
	"slices"
	"strings"

	"loadout/internal/model"
)

type kind int

const (
	absent kind = iota
	// A scalar is a string, a number or a boolean, kept as it was typed.
	scalar
	list
	object
)

// value is a JSON, TOML or YAML value. Null is absent.
type value struct {
	kind kind
	text string
	// children are a list's items or an object's members, in the order of the file and with any repeats.
	children []value
	// key is the name of a member.
	key string
	// offset is where the value stands in the file.
	offset int
}

// foldKey folds the ways in which clients write one key: httpUrl, httpURL, http_url and http-url.
func foldKey(key string) string {
	const longestKnownKey = 32
	if len(key) > longestKnownKey {
		return key
	}
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

func (v value) members() []value {
	if v.kind != object {
		return nil
	}
	return v.children
}

func (v value) items() []value {
	if v.kind != list {
		return nil
	}
	return v.children
}

// get returns the last member of a name, as JSON parsers do.
func (v value) get(key string) value {
	key = foldKey(key)
	for _, member := range slices.Backward(v.members()) {
		if foldKey(member.key) == key {
			return member
		}
	}
	return value{}
}

// setting returns the value at a dotted path, which settings write as one key or as nested ones.
func (v value) setting(path string) value {
	found := v.get(path)
	if first, rest, dotted := strings.Cut(path, "."); dotted && found.kind == absent {
		return v.get(first).setting(rest)
	}
	return found
}

func (v value) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return v.get(key).kind != absent })
}

func (v value) isTrue() bool { return strings.EqualFold(v.text, "true") }

func (v value) isFalse() bool { return strings.EqualFold(v.text, "false") }

// isEmpty reports whether leaving the value out loses nothing.
func (v value) isEmpty() bool { return v.text == "" && len(v.children) == 0 }

// names returns the set of a list's items, with letter case ignored.
func (v value) names() map[string]bool {
	texts := map[string]bool{}
	for _, item := range v.items() {
		texts[model.Fold(item.text)] = true
	}
	return texts
}
