package flows

import (
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
	"loadout/internal/yamltree"
)

// encodeTemplate leaves out a default unless old states it.
func encodeTemplate(spec model.ServerSpec, old *yaml.Node) *yaml.Node {
	entry := newMapping()
	addUnlessEmpty(entry, "id", scalar(spec.Name))
	addUnlessEmpty(entry, "description", scalar(spec.Description))
	addUnlessEmpty(entry, "transport", scalar(string(spec.Transport)))
	addUnlessEmpty(entry, "command", scalar(spec.Command))
	addUnlessEmpty(entry, "args", encodeStrings(spec.Args))
	addUnlessEmpty(entry, "cwd", scalar(spec.Cwd))
	addUnlessEmpty(entry, "env", encodeRows(spec.Env, yamltree.Lookup(old, "env")))
	addUnlessEmpty(entry, "url", scalar(spec.URL))
	addUnlessEmpty(entry, "headers", encodeRows(spec.Headers, yamltree.Lookup(old, "headers")))
	addUnlessEmpty(entry, "bearerTokenEnv", scalar(spec.BearerTokenEnv))
	addUnlessEmpty(entry, "variables", encodeRows(spec.Variables, yamltree.Lookup(old, "variables")))
	addUnlessEmpty(entry, "tls", encodeTLS(spec.TLS, yamltree.Lookup(old, "tls")))
	if spec.OAuth != nil {
		entry.Content = append(entry.Content, scalar("oauth"), encodeOAuth(spec.OAuth, yamltree.Lookup(old, "oauth")))
	}
	isUnusual := spec.IsHosted() || spec.Transport != model.Stdio && spec.Delivery == model.Direct
	if isUnusual || yamltree.Lookup(old, "delivery") != nil {
		addUnlessEmpty(entry, "delivery", scalar(string(spec.Delivery)))
	}
	if !spec.IsEnabled() || yamltree.Lookup(old, "enabled") != nil {
		addUnlessEmpty(entry, "enabled", encodeBool(spec.IsEnabled()))
	}
	addUnlessEmpty(entry, "agents", encodeStrings(spec.Agents))
	addUnlessEmpty(entry, "startupTimeoutSeconds", encodeInt(spec.StartupTimeoutSeconds))
	addUnlessEmpty(entry, "toolTimeoutSeconds", encodeInt(spec.ToolTimeoutSeconds))
	addUnlessEmpty(entry, "tools", encodeTools(spec.Tools))
	addUnlessEmpty(entry, "deniedTools", encodeStrings(spec.DeniedTools))
	return entry
}

// encodeRows keeps the form that old has, if that can hold the rows.
func encodeRows(rows []model.Row, old *yaml.Node) *yaml.Node {
	isMapping := func(item *yaml.Node) bool { return yamltree.IsKind(item, yaml.MappingNode) }
	isLongForm := func(row model.Row) bool { return row != hostRow(row.Name) }
	switch items := yamltree.Items(old); {
	case len(items) == 0:
		return encodeRowsByName(rows, old)
	case !slices.ContainsFunc(items, isMapping) && slices.ContainsFunc(rows, isLongForm):
		return encodeRowsByName(rows, old) // MAIster reads a mapping too, and no list of rows.
	default:
		return encodeListedRows(rows, old, !slices.ContainsFunc(items, isMapping))
	}
}

// hostRow returns the row that env:NAME stands for in a list.
func hostRow(name string) model.Row { return model.Row{Name: name, Value: model.HostPrefix + name} }

// itemOfRow returns the item of a list that stands for the row of a name, or nil.
func itemOfRow(list *yaml.Node, name string) *yaml.Node {
	short := hostRow(name).Value
	for _, item := range yamltree.Items(list) {
		if yamltree.Text(item) == short || yamltree.Text(yamltree.Lookup(item, "name")) == name {
			return item
		}
	}
	return nil
}

func encodeRowsByName(rows []model.Row, old *yaml.Node) *yaml.Node {
	mapping := newMapping()
	for _, row := range rows {
		key, child := scalar(row.Name), encodeValue(row, yamltree.Lookup(old, row.Name))
		if item := itemOfRow(old, row.Name); item != nil {
			key.HeadComment, child.LineComment, key.FootComment = item.HeadComment, item.LineComment, item.FootComment
		}
		mapping.Content = append(mapping.Content, key, child)
	}
	return mapping
}

func encodeListedRows(rows []model.Row, old *yaml.Node, allShort bool) *yaml.Node {
	list := newList()
	for _, row := range rows {
		was := itemOfRow(old, row.Name)
		item := newMapping(append([]*yaml.Node{scalar("name"), scalar(row.Name)}, encodeParts(row, was).Content...)...)
		if allShort || yamltree.IsKind(was, yaml.ScalarNode) && row == hostRow(row.Name) {
			item = scalar(row.Value)
		}
		list.Content = append(list.Content, item)
	}
	return list
}

// encodeValue writes a row's value alone where that says it all, unless old is a mapping.
func encodeValue(row model.Row, old *yaml.Node) *yaml.Node {
	if row == (model.Row{Name: row.Name, Value: row.Value}) && !yamltree.IsKind(old, yaml.MappingNode) {
		return scalar(row.Value)
	}
	return inline(encodeParts(row, old))
}

func encodeParts(row model.Row, old *yaml.Node) *yaml.Node {
	parts := newMapping(scalar("value"), scalar(row.Value))
	addUnlessEmpty(parts, "prefix", scalar(row.Prefix))
	addUnlessEmpty(parts, "suffix", scalar(row.Suffix))
	addUnlessEmpty(parts, "default", scalar(row.Default))
	if row.Optional || yamltree.Lookup(old, "optional") != nil {
		addUnlessEmpty(parts, "optional", encodeBool(row.Optional))
	}
	return parts
}

func encodeTLS(tls *model.TLS, old *yaml.Node) *yaml.Node {
	mapping := newMapping()
	if tls == nil {
		return mapping
	}
	addUnlessEmpty(mapping, "ca", encodePEM(tls.CA))
	addUnlessEmpty(mapping, "cert", encodePEM(tls.Cert))
	addUnlessEmpty(mapping, "key", encodeReference(tls.Key, yamltree.Lookup(old, "key")))
	return mapping
}

// encodeReference returns an empty scalar for nil.
func encodeReference(reference *model.Reference, old *yaml.Node) *yaml.Node {
	if reference == nil {
		return scalar("")
	}
	return encodeValue(model.Row{Value: reference.Value}, old)
}

// plainLines matches text that every parser reads back unchanged from a block of lines.
var plainLines = regexp.MustCompile(`^(?:[!-~](?:[ -~]*[!-~])?(?:\n|$))+$`)

func encodePEM(text string) *yaml.Node {
	node := scalar(text)
	if plainLines.MatchString(text) {
		node.Style = yaml.LiteralStyle
	}
	return node
}

func encodeTools(tools []model.ToolRule) *yaml.Node {
	list := newList()
	for _, tool := range tools {
		item := scalar(tool.Name)
		if tool.Digest != "" || len(tool.Arguments) > 0 {
			item = newMapping(scalar("name"), item)
			addUnlessEmpty(item, "digest", scalar(tool.Digest))
			addUnlessEmpty(item, "arguments", encodeArguments(tool.Arguments))
		}
		list.Content = append(list.Content, item)
	}
	return list
}

func encodeArguments(arguments map[string][]any) *yaml.Node {
	mapping := newMapping()
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		list := inline(newList())
		for _, value := range arguments[name] {
			item := scalar(model.ArgumentText(value))
			switch value.(type) {
			case bool:
				item.Tag, item.Style = "!!bool", 0
			case float64:
				item.Tag, item.Style = "!!int", 0
			default:
				if model.ArgumentValue(item.Value) != value {
					item.Style = yaml.SingleQuotedStyle
				}
			}
			list.Content = append(list.Content, item)
		}
		mapping.Content = append(mapping.Content, scalar(name), list)
	}
	return mapping
}
