package flows

import (
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
)

// The functions here encode the model's values as YAML, in the form that the reader takes.

func encodeBool(flag bool) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(flag)}
}

func encodeStrings[T ~string](words []T) *yaml.Node {
	list := inline(newList())
	for _, word := range words {
		list.Content = append(list.Content, scalar(string(word)))
	}
	return list
}

// addUnlessEmpty adds a key to a mapping that is being built, unless its value is empty.
func addUnlessEmpty(mapping *yaml.Node, key string, child *yaml.Node) {
	if child.Value != "" || len(child.Content) > 0 {
		mapping.Content = append(mapping.Content, scalar(key), child)
	}
}

// encodeRefs writes a bare list where that says it all, unless old is already a mapping.
func encodeRefs(refs model.Refs, bare string, old *yaml.Node) *yaml.Node {
	mapping := newMapping()
	addUnlessEmpty(mapping, requiredKey, encodeStrings(refs.Required))
	addUnlessEmpty(mapping, additionalKey, encodeStrings(refs.Additional))
	switch {
	case isKind(old, yaml.MappingNode):
		return mapping
	case len(mapping.Content) == 0:
		return inline(newList())
	case len(mapping.Content) == 2 && lookup(mapping, bare) != nil:
		return lookup(mapping, bare)
	case isKind(old, yaml.SequenceNode) && lookup(mapping, bare) != nil:
		// The bare list moves under its key, and the comments on its items with it.
		moved := replacing(&yaml.Node{}, resolveAlias(old))
		return withKey(mapping, bare, assign(moved, lookup(mapping, bare)))
	}
	return mapping
}

// encodeTransitions keeps those of old that are not plain, which Flow Studio never saw.
func encodeTransitions(transitions map[string]string, old *yaml.Node) *yaml.Node {
	mapping := newMapping()
	for outcome, target := range entries(old) {
		if _, replaced := transitions[textOf(outcome)]; !replaced && !isPlainTransition(target) {
			mapping.Content = append(mapping.Content, outcome, target)
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(transitions)) {
		addUnlessEmpty(mapping, outcome, scalar(transitions[outcome]))
	}
	return mapping
}

// encodeTemplate leaves out a default unless old states it.
func encodeTemplate(spec model.ServerSpec, old *yaml.Node) *yaml.Node {
	entry := newMapping()
	addUnlessEmpty(entry, "id", scalar(spec.Name))
	addUnlessEmpty(entry, "description", scalar(spec.Description))
	addUnlessEmpty(entry, "transport", scalar(string(spec.Transport)))
	addUnlessEmpty(entry, "command", scalar(spec.Command))
	addUnlessEmpty(entry, "args", encodeStrings(spec.Args))
	addUnlessEmpty(entry, "env", encodeRows(spec.Env, lookup(old, "env")))
	addUnlessEmpty(entry, "url", scalar(spec.URL))
	addUnlessEmpty(entry, "headers", encodeRows(spec.Headers, lookup(old, "headers")))
	addUnlessEmpty(entry, "bearerTokenEnv", scalar(spec.BearerTokenEnv))
	if spec.Transport != model.Stdio && spec.Delivery == model.Direct || lookup(old, "delivery") != nil {
		addUnlessEmpty(entry, "delivery", scalar(string(spec.Delivery)))
	}
	if !spec.IsEnabled() || lookup(old, "enabled") != nil {
		addUnlessEmpty(entry, "enabled", encodeBool(spec.IsEnabled()))
	}
	addUnlessEmpty(entry, "agents", encodeStrings(spec.Agents))
	if seconds := spec.StartupTimeoutSeconds; seconds != 0 {
		number := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(seconds)}
		addUnlessEmpty(entry, "startupTimeoutSeconds", number)
	}
	addUnlessEmpty(entry, "tools", encodeTools(spec.Tools))
	return entry
}

func encodeRows(rows []model.Row, old *yaml.Node) *yaml.Node {
	byName, list := newMapping(), newList()
	for _, row := range rows {
		object := inline(newMapping(scalar("value"), scalar(row.Value)))
		addUnlessEmpty(object, "prefix", scalar(row.Prefix))
		addUnlessEmpty(object, "suffix", scalar(row.Suffix))
		named := append([]*yaml.Node{scalar("name"), scalar(row.Name)}, object.Content...)
		list.Content = append(list.Content, newMapping(named...))
		if row.Prefix == "" && row.Suffix == "" && !isKind(lookup(old, row.Name), yaml.MappingNode) {
			object = scalar(row.Value)
		}
		byName.Content = append(byName.Content, scalar(row.Name), object)
	}
	if isKind(old, yaml.SequenceNode) {
		return list
	}
	return byName
}

func encodeTools(tools []model.ToolRule) *yaml.Node {
	list := newList()
	for _, tool := range tools {
		item := scalar(tool.Name)
		if tool.Digest != "" {
			item = newMapping(scalar("name"), item, scalar("digest"), scalar(tool.Digest))
		}
		list.Content = append(list.Content, item)
	}
	return list
}
