package flows

import (
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
)

// The functions here spell the model's values as YAML, in the form that the reader takes.

func spellFlag(flag bool) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(flag)}
}

func spellWords[T ~string](words []T) *yaml.Node {
	list := inline(newList())
	for _, word := range words {
		list.Content = append(list.Content, scalar(string(word)))
	}
	return list
}

// put adds a key to a mapping that is being built, unless its value is empty.
func put(mapping *yaml.Node, key string, child *yaml.Node) {
	if child.Value != "" || len(child.Content) > 0 {
		mapping.Content = append(mapping.Content, scalar(key), child)
	}
}

// spellRefs writes a bare list where that says it all, unless old is already a mapping.
func spellRefs(refs model.Refs, bare string, old *yaml.Node) *yaml.Node {
	mapping := newMapping()
	put(mapping, requiredKey, spellWords(refs.Required))
	put(mapping, additionalKey, spellWords(refs.Additional))
	switch {
	case isKind(old, yaml.MappingNode):
		return mapping
	case len(mapping.Content) == 0:
		return inline(newList())
	case len(mapping.Content) == 2 && lookup(mapping, bare) != nil:
		return lookup(mapping, bare)
	case isKind(old, yaml.SequenceNode) && lookup(mapping, bare) != nil:
		// The bare list moves under its key, and the comments on its items with it.
		moved := replacing(&yaml.Node{}, resolve(old))
		return withKey(mapping, bare, assign(moved, lookup(mapping, bare)))
	}
	return mapping
}

// spellTransitions keeps those of old that are not plain, which Flow Studio never saw.
func spellTransitions(transitions map[string]string, old *yaml.Node) *yaml.Node {
	mapping := newMapping()
	for outcome, target := range entries(old) {
		if _, replaced := transitions[textOf(outcome)]; !replaced && !isPlainTransition(target) {
			mapping.Content = append(mapping.Content, outcome, target)
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(transitions)) {
		put(mapping, outcome, scalar(transitions[outcome]))
	}
	return mapping
}

// spellTemplate leaves out a default unless old states it.
func spellTemplate(spec model.ServerSpec, old *yaml.Node) *yaml.Node {
	entry := newMapping()
	put(entry, "id", scalar(spec.Name))
	put(entry, "description", scalar(spec.Description))
	put(entry, "transport", scalar(string(spec.Transport)))
	put(entry, "command", scalar(spec.Command))
	put(entry, "args", spellWords(spec.Args))
	put(entry, "env", spellRows(spec.Env, lookup(old, "env")))
	put(entry, "url", scalar(spec.URL))
	put(entry, "headers", spellRows(spec.Headers, lookup(old, "headers")))
	put(entry, "bearerTokenEnv", scalar(spec.BearerTokenEnv))
	if spec.Transport != model.Stdio && spec.Delivery == model.Direct || lookup(old, "delivery") != nil {
		put(entry, "delivery", scalar(string(spec.Delivery)))
	}
	if !spec.IsEnabled() || lookup(old, "enabled") != nil {
		put(entry, "enabled", spellFlag(spec.IsEnabled()))
	}
	put(entry, "agents", spellWords(spec.Agents))
	if seconds := spec.StartupTimeoutSeconds; seconds != 0 {
		put(entry, "startupTimeoutSeconds", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(seconds)})
	}
	put(entry, "tools", spellTools(spec.Tools))
	return entry
}

func spellRows(rows []model.Row, old *yaml.Node) *yaml.Node {
	byName, list := newMapping(), newList()
	for _, row := range rows {
		object := inline(newMapping(scalar("value"), scalar(row.Value)))
		put(object, "prefix", scalar(row.Prefix))
		put(object, "suffix", scalar(row.Suffix))
		list.Content = append(list.Content, newMapping(append([]*yaml.Node{scalar("name"), scalar(row.Name)}, object.Content...)...))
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

func spellTools(tools []model.ToolRule) *yaml.Node {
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
