// Package yamltree parses YAML that anyone may have written, within limits, and walks the tree, which keeps positions
// and each scalar as it was typed. It is pure.
package yamltree

import (
	"iter"

	"go.yaml.in/yaml/v4"
)

// The tags that matter here.
const (
	nullTag  = "!!null"
	mergeTag = "!!merge"
)

// Resolve follows an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsKind reports whether a node, which may be nil or an alias, is of a kind.
func IsKind(node *yaml.Node, kind yaml.Kind) bool {
	return node != nil && Resolve(node).Kind == kind
}

// IsNull reports whether a node is missing or null.
func IsNull(node *yaml.Node) bool { return node == nil || node.ShortTag() == nullTag }

// IsMerge reports whether a key is "<<".
func IsMerge(key *yaml.Node) bool { return key.ShortTag() == mergeTag }

// Text returns a scalar as it was typed, and "" for anything else.
func Text(node *yaml.Node) string {
	if node == nil {
		return ""
	}
	return Resolve(node).Value
}

// IsPlain reports whether a node is a scalar without quotes or a tag, which YAML may read as something else than text.
func IsPlain(node *yaml.Node) bool { return IsKind(node, yaml.ScalarNode) && Resolve(node).Style == 0 }

// Items returns the items of a list, and none for anything else.
func Items(node *yaml.Node) []*yaml.Node {
	if !IsKind(node, yaml.SequenceNode) {
		return nil
	}
	return Resolve(node).Content
}

// Pairs yields the keys and values that are written in a mapping, and none for anything else.
func Pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, child *yaml.Node) bool) {
		if !IsKind(node, yaml.MappingNode) {
			return
		}
		content := Resolve(node).Content
		for i := 0; i < len(content); i += 2 {
			if !yield(content[i], content[i+1]) {
				return
			}
		}
	}
}

// mergeSources returns the mappings that the value of a "<<" key names, strongest first.
func mergeSources(node *yaml.Node) []*yaml.Node {
	if IsKind(node, yaml.SequenceNode) {
		return Items(node)
	}
	return []*yaml.Node{node}
}

// Entries yields the keys and values that a mapping stands for: its own, then those that it merges.
func Entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, child *yaml.Node) bool) {
		seen := map[string]bool{}
		WalkMerged(mapping, func(key, child *yaml.Node) bool {
			if seen[Text(key)] {
				return true
			}
			seen[Text(key)] = true
			return yield(key, child)
		})
	}
}

// Lookup returns the value of a key, which may be a merged one, or nil.
func Lookup(mapping *yaml.Node, name string) (found *yaml.Node) {
	WalkMerged(mapping, func(key, child *yaml.Node) bool {
		if Text(key) == name {
			found = child
		}
		return found == nil
	})
	return found
}

// WalkMerged visits a mapping's pairs in order of strength, overridden ones too, until visit returns false.
func WalkMerged(mapping *yaml.Node, visit func(key, child *yaml.Node) bool) bool {
	var sources []*yaml.Node
	for key, child := range Pairs(mapping) {
		if IsMerge(key) {
			sources = mergeSources(child)
		} else if !visit(key, child) {
			return false
		}
	}
	for _, source := range sources {
		if !WalkMerged(source, visit) {
			return false
		}
	}
	return true
}
