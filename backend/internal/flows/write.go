package flows

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
)

// write returns the document's text after its edits. It rewrites only the entries that changed or,
// in a file whose layout does not allow that, the whole file. Either must read back as the edited tree.
func (d *document) write() (string, error) {
	if d.root == d.parsed {
		return d.source, nil
	}
	root := relink(d.root, map[string]*yaml.Node{})
	source, hasMark := strings.CutPrefix(d.source, byteOrderMark)
	s := newSplicer(source, d.parsed)
	text, ok := s.document(d.parsed, root)
	if !ok || !readsAs(text, root) {
		frame := *d.frame
		frame.Content = []*yaml.Node{root}
		if text, ok = s.dump(&frame); !ok || !readsAs(text, root) {
			return "", model.Invalid("edits",
				"%s cannot be rewritten without changing its meaning; make this edit in the YAML itself", d.file)
		}
	}
	if hasMark {
		text = byteOrderMark + text
	}
	return text, nil
}

func readsAs(text string, root *yaml.Node) bool {
	frame, err := parse(text)
	return err == nil && equal(frame.Content[0], root)
}

// equal compares two trees as written: an alias is equal only to an alias of the same anchor.
func equal(a, b *yaml.Node) bool {
	if a.Kind != b.Kind || a.Anchor != b.Anchor {
		return false
	}
	if a.Kind == yaml.AliasNode {
		return a.Value == b.Value
	}
	return a.ShortTag() == b.ShortTag() && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, equal)
}

// layout is how a file is written, so that new lines look like its others.
type layout struct {
	lineBreak string
	indent    int
	// compactLists says that a list's dashes stand in the column of its key.
	compactLists bool
}

func layoutOf(source string, root *yaml.Node) layout {
	found := layout{lineBreak: "\n", indent: 2}
	if first, _, ok := strings.Cut(source, "\n"); ok && strings.HasSuffix(first, "\r") {
		found.lineBreak = "\r\n"
	}
	const widestIndent = 9
	for key, child := range pairs(root) {
		if isBlock(child) && child.Line > key.Line {
			step := child.Column - key.Column
			found.compactLists = found.compactLists || step == 0
			found.indent = min(max(found.indent, step), widestIndent)
		}
	}
	return found
}

func isBlock(node *yaml.Node) bool { return len(node.Content) > 0 && node.Style&yaml.FlowStyle == 0 }

func (l layout) dump(node *yaml.Node) (string, bool) {
	text, err := yaml.Dump(forEmitter(node), yaml.WithIndent(l.indent), yaml.WithCompactSeqIndent(l.compactLists),
		yaml.WithLineWidth(-1), yaml.WithQuotePreference(yaml.QuoteDouble))
	return strings.ReplaceAll(string(text), "\n", l.lineBreak), err == nil
}
