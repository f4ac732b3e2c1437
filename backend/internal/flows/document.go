package flows

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

const byteOrderMark = "\uFEFF"

// The parser places comments rightly only where lines end in LF.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// document is one YAML file.
type document struct {
	file   string
	source string
	// parsed is the tree of source, and root is that tree after the edits so far.
	parsed, root *yaml.Node
	// frame holds the comments above and below the root.
	frame *yaml.Node
	// removedAt holds, for the ID of each node of a flow that was removed, the number of the last edit that did so.
	removedAt map[string]int
}

func (d *document) value() value { return newValue(d.file, "", d.root) }

// open parses a file. It returns nil, after a fault, unless the tree is safe to walk.
func (r *reader) open(file string) *document {
	if !r.admitSource(file) {
		return nil
	}
	frame, err := parse(r.files[file])
	if err != nil {
		r.syntaxFault(file, err)
		return nil
	}
	root := frame.Content[0]
	if root.Kind != yaml.MappingNode {
		r.fault(positionOf(file, root), "the file must hold keys and values, such as name: review")
		return nil
	}
	check := treeCheck{reader: r, file: file, sizes: map[*yaml.Node]treeSize{}}
	if check.measure(root); check.failed || !r.admit(file, check.aliasValues) {
		return nil
	}
	return &document{
		file: file, source: r.files[file], parsed: root, root: root, frame: frame, removedAt: map[string]int{},
	}
}

// parse returns the one document of a file. Empty ones, which a stray "---" makes, do not count.
func parse(source string) (*yaml.Node, error) {
	source = lineBreaks.Replace(strings.TrimPrefix(source, byteOrderMark))
	limits := loaderlimits.New(loaderlimits.DepthValue(maxDepth))
	loader, err := yaml.NewLoader(strings.NewReader(source), yaml.WithPlugin(limits))
	if err != nil {
		return nil, err
	}
	var found *yaml.Node
	for {
		var next yaml.Node
		switch err := loader.Load(&next); {
		case errors.Is(err, io.EOF) && found == nil:
			return nil, errors.New("the file is empty")
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return nil, err
		case isNull(next.Content[0]):
		case found != nil:
			return nil, &yaml.LoadError{
				Message: "a second document starts here; a file holds one",
				Mark:    yaml.Mark{Line: next.Line, Column: next.Column},
			}
		default:
			found = &next
		}
	}
}

func (r *reader) syntaxFault(file string, err error) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		r.fault(position{file, 1, 1}, err.Error())
		return
	}
	message := "cannot read the YAML: " + syntax.Message
	if syntax.ContextMsg != "" && syntax.ContextMark.Line > 0 && syntax.ContextMark.Line != syntax.Mark.Line {
		message += fmt.Sprintf(" (%s from line %d)", syntax.ContextMsg, syntax.ContextMark.Line)
	}
	if lines := linesOf(r.files[file]); syntax.Mark.Line > 0 && syntax.Mark.Line <= len(lines) {
		message += likelyCause(lines[max(syntax.Mark.Line-2, 0)], lines[syntax.Mark.Line-1])
	}
	r.fault(position{file, cmp.Or(syntax.Mark.Line, 1), cmp.Or(syntax.Mark.Column, 1)}, message)
}

// likelyCause names what pasting or an editor may have put in a line that cannot be parsed.
func likelyCause(previous, line string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.HasPrefix(line, "```"):
		return "; remove the lines of the Markdown fence"
	case strings.Contains(previous+line, "\u00A0"):
		return "; this line or the one above holds a no-break space"
	default:
		return ""
	}
}
