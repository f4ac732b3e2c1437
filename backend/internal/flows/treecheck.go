package flows

import (
	"fmt"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
)

const (
	// maxAliasBytes limits what the aliases of a package would add to it if they were written out.
	maxAliasBytes = model.MaxPackageBytes
	// separatorBytes is what a value takes beside its text, so that empty ones count too.
	separatorBytes = 2
)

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
		name := resolveAlias(key)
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
			if resolveAlias(source).Kind != yaml.MappingNode {
				c.fail(source, "<< merges only keys and values")
			}
		}
	}
}
