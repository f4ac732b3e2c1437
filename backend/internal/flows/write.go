package flows

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
	"loadout/internal/yamltree"
)

var errTooLong = model.Invalid("edits",
	"would make the package longer than the limit of %d bytes", model.MaxPackageBytes)

// write returns the document's text after its edits. It rewrites only the entries that changed or,
// in a file whose layout does not allow that, the whole file. Either must read back as the edited tree.
// room is the most bytes that it may write anew.
func (d *document) write(room int) (string, error) {
	if d.root == d.parsed {
		return d.source, nil
	}
	root := relink(d.root, map[string]*yaml.Node{})
	source, hasMark := strings.CutPrefix(d.source, yamltree.ByteOrderMark)
	s := newSplicer(source, d.parsed, room)
	text, ok := s.document(d.parsed, root)
	if ok = ok && readsAs(text, root); !ok && s.room >= 0 {
		frame := *d.frame
		frame.Content, s.room = []*yaml.Node{root}, room
		text, ok = s.dump(&frame)
		text = strings.ReplaceAll(text, "\n", s.lineBreak)
		ok = ok && readsAs(text, root)
	}
	switch {
	case s.room < 0:
		return "", errTooLong
	case !ok:
		return "", model.Invalid("edits",
			"%s cannot be rewritten without changing its meaning; make this edit in the YAML itself", d.file)
	case hasMark:
		return yamltree.ByteOrderMark + text, nil
	default:
		return text, nil
	}
}

func readsAs(text string, root *yaml.Node) bool {
	frame, err := yamltree.Parse(text)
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
	found := layout{lineBreak: lineBreakOf(source), indent: 2}
	const widestIndent = 9
	for key, child := range yamltree.Pairs(root) {
		if isBlock(child) && child.Line > key.Line {
			step := child.Column - key.Column
			found.compactLists = found.compactLists || step == 0
			found.indent = min(max(found.indent, step), widestIndent)
		}
	}
	return found
}

func isBlock(node *yaml.Node) bool { return len(node.Content) > 0 && node.Style&yaml.FlowStyle == 0 }

// dump returns false if the node cannot be written, or not in the room that is left.
func (s *splicer) dump(node *yaml.Node) (string, bool) {
	text := &boundedText{room: s.room}
	dumper, err := yaml.NewDumper(text, yaml.WithIndent(s.indent), yaml.WithCompactSeqIndent(s.compactLists),
		yaml.WithLineWidth(-1), yaml.WithQuotePreference(yaml.QuoteDouble))
	if err == nil {
		err = dumper.Dump(forEmitter(node))
	}
	if err == nil {
		err = dumper.Close()
	}
	if text.room < 0 {
		s.room = text.room
	}
	return text.String(), err == nil
}

// boundedText stops the emitter, whose indentation can make a text hundreds of times longer than its values.
type boundedText struct {
	bytes.Buffer
	room int
}

func (t *boundedText) Write(p []byte) (int, error) {
	if t.room -= len(p); t.room < 0 {
		return 0, errTooLong
	}
	return t.Buffer.Write(p)
}

// lineBreakOf returns what ends a file's first line, or LF if nothing does.
func lineBreakOf(source string) string {
	switch at := strings.IndexAny(source, "\r\n"); {
	case at < 0:
		return "\n"
	case strings.HasPrefix(source[at:], "\r\n"):
		return "\r\n"
	default:
		return source[at : at+1]
	}
}
