package flows

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"loadout/internal/credential"
	"loadout/internal/model"
)

var templateKeys = []string{
	"id", "description", "transport", "command", "args", "env", "url", "headers", "bearerTokenEnv", "delivery",
	"enabled", "agents", "startupTimeoutSeconds", "tools",
}

// templateReader remembers where each field of a spec was written, to place the model's faults and warnings.
type templateReader struct {
	*reader
	entry value
	// places is keyed by the model's name for a field, such as headers[0].value.
	places map[string]value
}

func (r *reader) template(name string, entry value) model.ServerSpec {
	t := templateReader{r, entry, map[string]value{}}
	before := len(r.faults)
	spec := model.ServerSpec{
		Name:                  name,
		Description:           r.text(entry.get("description")),
		Enabled:               r.boolean(entry.get("enabled")),
		Agents:                words[model.Agent](t, "agents", len(model.Agents)),
		StartupTimeoutSeconds: r.integer(entry.get("startupTimeoutSeconds")),
		Tools:                 t.tools(),
		Definition: model.Definition{
			Transport:      model.Transport(r.required(entry.get("transport"))),
			Command:        r.text(entry.get("command")),
			Args:           words[string](t, "args", model.MaxArgs),
			Env:            t.rows(model.EnvRows),
			URL:            r.text(entry.get("url")),
			Headers:        t.rows(model.HeaderRows),
			BearerTokenEnv: r.text(entry.get("bearerTokenEnv")),
			Delivery:       model.Delivery(r.text(entry.get("delivery"))),
		},
	}
	// A value of the wrong shape was read as empty, and the model would only report it again.
	wrongType := map[position]bool{}
	for _, fault := range r.faults[before:] {
		wrongType[position{fault.File, fault.Line, fault.Column}] = true
	}
	for _, fault := range spec.Validate(model.PackageScope) {
		if place := t.place(fault.Field); fault.Field != "name" && !wrongType[place.position] {
			r.faultf(place, "%s", fault.Message)
		}
	}
	for _, warning := range credential.Warnings(&spec.Definition) {
		place := t.place(warning.Field)
		warning.Field = place.path
		warning.Message = fmt.Sprintf("%s:%d:%d: %s", place.file, place.line, place.column, warning.Message)
		r.warnings = append(r.warnings, warning)
	}
	return spec
}

func (t templateReader) place(field string) value {
	if place, ok := t.places[field]; ok {
		return place
	}
	item, key, _ := strings.Cut(field, ".")
	place, ok := t.places[item]
	switch {
	case !ok:
		return t.entry.get(field)
	case place.is(yaml.MappingNode):
		return place.get(key)
	default:
		return place
	}
}

// items reads one of the entry's lists, and remembers where each item is.
func (t templateReader) items(key string, limit int) []value {
	items := t.list(t.entry.get(key), limit)
	for i, item := range items {
		t.places[model.Index(key, i)] = item
	}
	return items
}

func words[T ~string](t templateReader, key string, limit int) (words []T) {
	for _, item := range t.items(key, limit) {
		words = append(words, T(t.literal(item)))
	}
	return words
}

func (t templateReader) tools() (tools []model.ToolRule) {
	for _, item := range t.items("tools", model.MaxTools) {
		if item.is(yaml.MappingNode) {
			t.onlyKeys(item, "name", "digest")
			tools = append(tools, model.ToolRule{Name: t.literal(item.get("name")), Digest: t.text(item.get("digest"))})
		} else {
			tools = append(tools, model.ToolRule{Name: t.literal(item)})
		}
	}
	return tools
}

// rows reads a mapping from names to values, or a list of rows as the API spells them.
func (t templateReader) rows(list model.RowList) (rows []model.Row) {
	field := t.entry.get(string(list))
	if field.is(yaml.SequenceNode) {
		for _, item := range t.items(string(list), model.MaxRows) {
			if t.mapping(item) {
				t.onlyKeys(item, "name", "value", "prefix", "suffix", "secret")
			}
			rows = append(rows, t.row(t.literal(item.get("name")), item))
		}
		return rows
	}
	if !field.isSet() || !t.mapping(field) {
		return nil
	}
	for key, node := range entries(field.node) {
		name, at := textOf(key), model.Index(string(list), len(rows))
		item := field.child(name, node)
		t.places[at], t.places[at+".name"] = item, field.child(name, key)
		t.onlyKeys(item, "value", "prefix", "suffix", "secret")
		rows = append(rows, t.row(name, item))
	}
	return rows
}

func (t templateReader) row(name string, item value) model.Row {
	if !item.is(yaml.MappingNode) {
		return model.Row{Name: name, Value: t.literal(item)}
	}
	return model.Row{
		Name:   name,
		Value:  t.literal(item.get("value")),
		Secret: t.text(item.get("secret")),
		Prefix: t.text(item.get("prefix")),
		Suffix: t.text(item.get("suffix")),
	}
}
