package flows

import (
	"iter"

	"go.yaml.in/yaml/v4"
)

// The tags that matter here.
const (
	nullTag   = "!!null"
	stringTag = "!!str"
	mergeTag  = "!!merge"
)

// resolveAlias follows an alias.
func resolveAlias(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isKind(node *yaml.Node, kind yaml.Kind) bool {
	return node != nil && resolveAlias(node).Kind == kind
}

func isNull(node *yaml.Node) bool { return node == nil || node.ShortTag() == nullTag }

func isMerge(key *yaml.Node) bool { return key.ShortTag() == mergeTag }

// textOf returns a scalar as it was typed, and "" for anything else.
func textOf(node *yaml.Node) string {
	if node == nil {
		return ""
	}
	return resolveAlias(node).Value
}

// itemsOf returns the items of a list, and none for anything else.
func itemsOf(node *yaml.Node) []*yaml.Node {
	if !isKind(node, yaml.SequenceNode) {
		return nil
	}
	return resolveAlias(node).Content
}

// pairs yields the keys and values that are written in a mapping, and none for anything else.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, child *yaml.Node) bool) {
		if !isKind(node, yaml.MappingNode) {
			return
		}
		content := resolveAlias(node).Content
		for i := 0; i < len(content); i += 2 {
			if !yield(content[i], content[i+1]) {
				return
			}
		}
	}
}

// mergeSources returns the mappings that the value of a "<<" key names, strongest first.
func mergeSources(node *yaml.Node) []*yaml.Node {
	if isKind(node, yaml.SequenceNode) {
		return itemsOf(node)
	}
	return []*yaml.Node{node}
}

// entries yields the keys and values that a mapping stands for: its own, then those that it merges.
func entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, child *yaml.Node) bool) {
		seen := map[string]bool{}
		walkMerged(mapping, func(key, child *yaml.Node) bool {
			if seen[textOf(key)] {
				return true
			}
			seen[textOf(key)] = true
			return yield(key, child)
		})
	}
}

// lookup returns the value of a key, which may be a merged one, or nil.
func lookup(mapping *yaml.Node, name string) (found *yaml.Node) {
	walkMerged(mapping, func(key, child *yaml.Node) bool {
		if textOf(key) == name {
			found = child
		}
		return found == nil
	})
	return found
}

// walkMerged visits a mapping's pairs in order of strength, overridden ones too, until visit returns false.
func walkMerged(mapping *yaml.Node, visit func(key, child *yaml.Node) bool) bool {
	var sources []*yaml.Node
	for key, child := range pairs(mapping) {
		if isMerge(key) {
			sources = mergeSources(child)
		} else if !visit(key, child) {
			return false
		}
	}
	for _, source := range sources {
		if !walkMerged(source, visit) {
			return false
		}
	}
	return true
}
