package flows

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"

	"loadout/internal/yamltree"
)

// The functions here return a changed copy of a node, or the node itself if nothing changes.
// A copy keeps the position of the node that it replaces, which is how the writer pairs them.

const stringTag = "!!str"

// needsQuotes matches text that the emitter would leave bare or fold, and some parser would then misread.
var needsQuotes = regexp.MustCompile(`[\p{C}\p{Zl}\p{Zp}]|^(?i:<<|yes|no|on|off)$`)

func scalar(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: stringTag, Value: text}
	if needsQuotes.MatchString(text) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func newMapping(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: content}
}

func newList() *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode} }

func inline(node *yaml.Node) *yaml.Node {
	node.Style = yaml.FlowStyle
	return node
}

// replacing returns a copy of node that takes the place and the comments of old. It has no anchor,
// so the aliases of old go on meaning old.
func replacing(old, node *yaml.Node) *yaml.Node {
	next := *node
	next.Anchor = ""
	if old != nil {
		next.Line, next.Column = old.Line, old.Column
		next.HeadComment, next.LineComment, next.FootComment = old.HeadComment, old.LineComment, old.FootComment
	}
	return &next
}

// withContent returns old with other children. If old is not of the given kind, it is replaced.
func withContent(old *yaml.Node, kind yaml.Kind, content []*yaml.Node) *yaml.Node {
	if !yamltree.IsKind(old, kind) {
		return replacing(old, &yaml.Node{Kind: kind, Content: content})
	}
	if slices.Equal(yamltree.Resolve(old).Content, content) {
		return old
	}
	next := replacing(old, yamltree.Resolve(old))
	if len(next.Content) == 0 {
		// [] and {} are the only way to write an empty collection, and so not a choice of style.
		next.Style &^= yaml.FlowStyle
	}
	next.Content = content
	return next
}

func withItems(list *yaml.Node, items []*yaml.Node) *yaml.Node {
	return withContent(list, yaml.SequenceNode, items)
}

// withKey sets a key of a mapping. A merged key is overridden, and its source left alone.
func withKey(mapping *yaml.Node, name string, child *yaml.Node) *yaml.Node {
	if yamltree.Lookup(mapping, name) == child {
		return mapping
	}
	var content []*yaml.Node
	found := false
	for key, old := range yamltree.Pairs(mapping) {
		if yamltree.Text(key) == name {
			old, found = child, true
		}
		content = append(content, key, old)
	}
	if !found {
		content = append(content, scalar(name), child)
	}
	return withContent(mapping, yaml.MappingNode, content)
}

// assignKey gives a key the value of wanted, keeping what it can of the way that it is written.
func assignKey(mapping *yaml.Node, name string, wanted *yaml.Node) *yaml.Node {
	return withKey(mapping, name, assign(yamltree.Lookup(mapping, name), wanted))
}

// assign returns a node that reads as wanted does, made as far as possible of old and its children.
func assign(old, wanted *yaml.Node) *yaml.Node {
	switch {
	case old == wanted,
		yamltree.IsKind(old, yaml.ScalarNode) && yamltree.Text(old) == "" &&
			wanted.Tag == stringTag && wanted.Value == "":
		return old
	case yamltree.IsNull(old) || !yamltree.IsKind(old, wanted.Kind):
		return replacing(old, wanted)
	case wanted.Kind == yaml.MappingNode:
		return assignMapping(old, wanted)
	case wanted.Kind == yaml.SequenceNode:
		return assignList(old, wanted)
	case yamltree.Text(old) == wanted.Value:
		return old
	}
	next := replacing(old, wanted)
	if wanted.Tag == stringTag && wanted.Style == 0 {
		next.Style = yamltree.Resolve(old).Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle)
	}
	return next
}

// assignMapping keeps the order of the keys that stay. If anything differs, merged keys are written out.
func assignMapping(old, wanted *yaml.Node) *yaml.Node {
	missing := map[string]*yaml.Node{}
	for key, child := range yamltree.Pairs(wanted) {
		missing[yamltree.Text(key)] = child
	}
	var before, after []*yaml.Node
	for key, child := range yamltree.Entries(old) {
		before = append(before, key, child)
		if next, ok := missing[yamltree.Text(key)]; ok {
			after = append(after, key, assign(child, next))
			delete(missing, yamltree.Text(key))
		}
	}
	for key, child := range yamltree.Pairs(wanted) {
		if missing[yamltree.Text(key)] != nil {
			after = append(after, key, child)
		}
	}
	if slices.Equal(before, after) {
		return old
	}
	return withContent(old, yaml.MappingNode, after)
}

// assignList reuses each old item, with its comments, for the wanted item of the same text or name.
func assignList(old, wanted *yaml.Node) *yaml.Node {
	identity := func(item *yaml.Node) string {
		return yamltree.Text(item) + yamltree.Text(yamltree.Lookup(item, "name"))
	}
	unused := map[string][]*yaml.Node{}
	for _, item := range yamltree.Items(old) {
		unused[identity(item)] = append(unused[identity(item)], item)
	}
	items := slices.Clone(wanted.Content)
	for i, item := range items {
		if matches := unused[identity(item)]; len(matches) > 0 {
			items[i], unused[identity(item)] = matches[0], matches[1:]
			if isTyped(item) && yamltree.IsPlain(item) != yamltree.IsPlain(items[i]) {
				items[i] = replacing(items[i], item)
			} else if item.Kind != yaml.ScalarNode || !yamltree.IsKind(items[i], yaml.ScalarNode) {
				items[i] = assign(items[i], item)
			}
		}
	}
	next := withItems(old, items)
	if len(yamltree.Items(old)) == 0 && next != old {
		next.Style = wanted.Style
	}
	return next
}

// isTyped reports whether it matters that a wanted scalar has quotes or has none, as for the value of an argument.
func isTyped(wanted *yaml.Node) bool {
	return wanted.Kind == yaml.ScalarNode && (wanted.Tag != stringTag || wanted.Style == yaml.SingleQuotedStyle)
}

// relink makes the anchors and aliases of an edited tree agree again. An anchored node is written
// out where it is first used, which may be an alias if its own place was edited, and is an alias after that.
func relink(node *yaml.Node, defined map[string]*yaml.Node) *yaml.Node {
	target := yamltree.Resolve(node)
	if target.Anchor != "" && defined[target.Anchor] == target {
		if node != target {
			return node
		}
		return &yaml.Node{Kind: yaml.AliasNode, Value: target.Anchor, Alias: target}
	}
	if target.Anchor != "" {
		defined[target.Anchor] = target
	}
	content := make([]*yaml.Node, len(target.Content))
	for i, child := range target.Content {
		content[i] = relink(child, defined)
	}
	if node == target && slices.Equal(content, target.Content) {
		return node
	}
	next := replacing(node, target)
	next.Anchor, next.Content = target.Anchor, content
	return next
}
