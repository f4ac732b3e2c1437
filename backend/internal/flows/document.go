package flows

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"loadout/internal/model"
)

const (
	maxDepth = 64
	// maxAliasBytes limits what the aliases of a package would add to it if they were written out.
	maxAliasBytes = model.MaxPackageBytes
	// separatorBytes is what a value takes beside its text, so that empty ones count too.
	separatorBytes = 2
	byteOrderMark  = "\uFEFF"
)

// document is one YAML file.
type document struct {
	file   string
	source string
	// parsed is the tree of source, and root is that tree after the edits so far.
	parsed, root *yaml.Node
	// frame holds the comments above and below the root.
	frame *yaml.Node
}

func (d *document) value() value { return newValue(d.file, "", d.root) }

// open parses a file. It returns nil, after a fault, unless the tree is safe to walk.
func (r *reader) open(file string) *document {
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
	check := treeCheck{reader: r, file: file, sizes: map[*yaml.Node]int{}}
	if check.measure(root); check.failed {
		return nil
	}
	return &document{file: file, source: r.files[file], parsed: root, root: root, frame: frame}
}

// parse returns the one document of a file. Empty ones, which a stray "---" makes, do not count.
func parse(source string) (*yaml.Node, error) {
	// The parser reads a CRLF after a comment as two line breaks.
	source = strings.ReplaceAll(strings.TrimPrefix(source, byteOrderMark), "\r\n", "\n")
	loader, err := yaml.NewLoader(strings.NewReader(source), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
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
			return nil, &yaml.LoadError{Message: "a second document starts here; a file holds one", Mark: yaml.Mark{Line: next.Line, Column: next.Column}}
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
	if syntax.ContextMsg != "" && syntax.ContextMark.Line > 0 {
		message += fmt.Sprintf(" (%s from line %d)", syntax.ContextMsg, syntax.ContextMark.Line)
	}
	r.fault(position{file, cmp.Or(syntax.Mark.Line, 1), cmp.Or(syntax.Mark.Column, 1)}, message)
}

// treeCheck finds what the parser lets through: repeated keys, and aliases that loop or multiply.
type treeCheck struct {
	*reader
	file string
	// sizes holds the written-out size of each anchored node that has been walked to its end.
	sizes  map[*yaml.Node]int
	failed bool
}

func (c *treeCheck) fail(node *yaml.Node, format string, args ...any) {
	c.failed = true
	c.fault(positionOf(c.file, node), fmt.Sprintf(format, args...))
}

// measure returns the size of node with its aliases written out.
func (c *treeCheck) measure(node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		return c.measureAlias(node)
	}
	size := separatorBytes + len(node.Value)
	for _, child := range node.Content {
		size += c.measure(child)
	}
	if node.Anchor != "" {
		c.sizes[node] = size
	}
	if node.Kind == yaml.MappingNode {
		c.checkKeys(node)
	}
	return size
}

func (c *treeCheck) measureAlias(alias *yaml.Node) int {
	size, complete := c.sizes[alias.Alias]
	switch {
	case !complete:
		c.fail(alias, "the alias *%.80s is inside the value that it names", alias.Value)
	case c.aliasBytes > maxAliasBytes:
		c.failed = true
	default:
		if c.aliasBytes += size; c.aliasBytes > maxAliasBytes {
			c.fail(alias, "the package's aliases stand for more than the limit of %d bytes", maxAliasBytes)
		}
		return size
	}
	return 0
}

func (c *treeCheck) checkKeys(mapping *yaml.Node) {
	lines := map[string]int{}
	for key, child := range pairs(mapping) {
		name := resolve(key)
		if name.Kind != yaml.ScalarNode {
			continue
		}
		if line, repeated := lines[name.Value]; repeated {
			c.fail(key, "the key %.80q is already set on line %d", name.Value, line)
		}
		lines[name.Value] = key.Line
		if !isMerge(key) {
			continue
		}
		for _, source := range mergeSources(child) {
			if resolve(source).Kind != yaml.MappingNode {
				c.fail(source, "<< merges only keys and values")
			}
		}
	}
}
