package flows

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/yamltree"
)

// valueKeys are those of a row but for its name. A secret is read so that the model can say why it is refused.
var valueKeys = []string{"value", "prefix", "suffix", "default", "optional", "secret"}

// templateReader remembers where each field of a spec was written, to place the model's faults and warnings.
type templateReader struct {
	*reader
	entry value
	// places is keyed by the model's name for a field, such as headers[0].
	places map[string]value
	// earlierFaults is how many the package had before this entry.
	earlierFaults int
}

func newTemplateReader(r *reader, entry value) templateReader {
	return templateReader{r, entry, map[string]value{}, len(r.faults)}
}

func (r *reader) template(name string, entry value) model.ServerSpec {
	t := newTemplateReader(r, entry)
	spec := model.ServerSpec{
		Name:                  name,
		Description:           r.text(entry.get("description")),
		Enabled:               r.boolean(entry.get("enabled")),
		Agents:                words[model.Agent](t, "agents", len(model.Agents)),
		StartupTimeoutSeconds: r.integer(entry.get("startupTimeoutSeconds")),
		ToolTimeoutSeconds:    r.integer(entry.get("toolTimeoutSeconds")),
		Tools:                 t.tools(),
		DeniedTools:           words[string](t, "deniedTools", model.MaxTools),
		Definition: model.Definition{
			Transport:      model.Transport(r.required(entry.get("transport"))),
			Command:        r.text(entry.get("command")),
			Args:           words[string](t, "args", model.MaxArgs),
			Cwd:            r.text(entry.get("cwd")),
			URL:            r.text(entry.get("url")),
			Headers:        t.rows(model.HeaderRows),
			BearerTokenEnv: r.text(entry.get("bearerTokenEnv")),
			Variables:      t.rows(model.VariableRows),
			TLS:            t.tls(entry.get("tls")),
			OAuth:          t.oauth(entry.get("oauth")),
			Delivery:       model.Delivery(r.text(entry.get("delivery"))),
		},
	}
	if hasUnusedEnv(entry.file, entry.node) {
		t.checkUnusedEnv()
		r.warnf(entry.get("env"), model.WarnLeftOut,
			"A remote server gets no env. To send it a value, use headers or bearerTokenEnv.")
	} else {
		spec.Env = t.rows(model.EnvRows)
	}
	t.validate(&spec)
	return spec
}

// checkUnusedEnv holds an env that reaches no server to the rules of one that does: it is shared all the same.
func (t templateReader) checkUnusedEnv() {
	if env := t.rows(model.EnvRows); len(env) > 0 {
		t.validate(&model.ServerSpec{Definition: model.Definition{Transport: model.Stdio, Command: "none", Env: env}})
	}
}

// validate normalizes a spec, and reports the model's faults and warnings where their fields were written.
func (t templateReader) validate(spec *model.ServerSpec) {
	// A value of the wrong shape was read as empty, and the model would only report it again.
	wrongType := map[position]bool{}
	for _, fault := range t.faults[t.earlierFaults:] {
		wrongType[position{fault.File, fault.Line, fault.Column}] = true
	}
	for _, fault := range spec.Validate(model.PackageScope) {
		if place := t.place(fault.Field); fault.Field != "name" && !wrongType[place.position] {
			t.faultf(place, "%s", fault.Message)
		}
	}
	t.faults = slices.Compact(t.faults) // A listed env:NAME is both a row's name and its value.
	for _, warning := range credential.Warnings(&spec.Definition) {
		t.warnf(t.place(warning.Field), warning.Code, "%s", warning.Message)
	}
}

// place finds one of the model's fields. A scalar that is short for a mapping stands for all its keys.
func (t templateReader) place(field string) value {
	if place, ok := t.places[field]; ok {
		return place
	}
	dot := strings.LastIndexByte(field, '.')
	if dot < 0 {
		return t.entry.get(field)
	}
	parent := t.place(field[:dot])
	if !parent.is(yaml.MappingNode) {
		return parent
	}
	return parent.get(field[dot+1:])
}

// items reads one of the entry's lists, and remembers where each item is.
func (t templateReader) items(key string, limit int) []value {
	items := t.list(t.place(key), limit)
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
			t.onlyKeys(item, "name", "digest", "arguments")
			tools = append(tools, model.ToolRule{
				Name: t.literal(item.get("name")), Digest: t.text(item.get("digest")),
				Arguments: t.arguments(item.get("arguments")),
			})
		} else {
			tools = append(tools, model.ToolRule{Name: t.literal(item)})
		}
	}
	return tools
}

func (t templateReader) arguments(field value) map[string][]any {
	if field.node == nil || !t.mapping(field) {
		return nil
	}
	arguments := map[string][]any{}
	for key, list := range yamltree.Entries(field.node) {
		name, values := yamltree.Text(key), []any{}
		for _, item := range t.list(field.child(name, list), model.MaxArgumentValues) {
			if text := t.literal(item); yamltree.IsPlain(item.node) {
				values = append(values, model.ArgumentValue(text))
			} else {
				values = append(values, text)
			}
		}
		arguments[name] = values
	}
	return arguments
}

func (t templateReader) tls(field value) *model.TLS {
	if !field.isSet() || !t.mapping(field) {
		return nil
	}
	t.onlyKeys(field, "ca", "cert", "key")
	tls := &model.TLS{CA: t.text(field.get("ca"))}
	tls.Cert = t.text(field.get("cert"))
	tls.Key = t.reference(field.get("key"))
	return tls
}

func (t templateReader) reference(field value) *model.Reference {
	if !field.isSet() {
		return nil
	}
	t.onlyKeys(field, "value", "secret")
	row := t.row("", field)
	return &model.Reference{Value: row.Value, Secret: row.Secret}
}

// rows reads a mapping from names to values, or a list.
func (t templateReader) rows(list model.RowList) (rows []model.Row) {
	field := t.entry.get(string(list))
	if field.is(yaml.SequenceNode) {
		return t.listedRows(list, field)
	}
	if !field.isSet() || !t.mapping(field) {
		return nil
	}
	for key, node := range yamltree.Entries(field.node) {
		name, at := yamltree.Text(key), model.Index(string(list), len(rows))
		item := field.child(name, node)
		t.places[at], t.places[at+".name"] = item, field.child(name, key)
		t.onlyKeys(item, valueKeys...)
		rows = append(rows, t.row(name, item))
	}
	return rows
}

// listedRows reads rows as the API spells them, and env:NAME for a variable that keeps the name it has on the host.
func (t templateReader) listedRows(list model.RowList, field value) (rows []model.Row) {
	for _, item := range t.list(field, model.MaxRows) {
		var row model.Row
		switch name, isReference := strings.CutPrefix(yamltree.Text(item.node), model.HostPrefix); {
		case item.is(yaml.MappingNode):
			t.onlyKeys(item, append([]string{"name"}, valueKeys...)...)
			row = t.row(t.literal(item.get("name")), item)
		case list == model.HeaderRows:
			t.faultf(item, "must have a name and a value, such as {name: X-Api-Key, value: \"env:API_KEY\"}")
		case !isReference || !model.IsVariable(name):
			t.faultf(item, "must be env:NAME, or have a name and a value")
		default:
			if row = t.row(name, item); slices.Contains(rows, row) {
				continue
			}
		}
		t.places[model.Index(string(list), len(rows))] = item
		rows = append(rows, row)
	}
	return rows
}

func (t templateReader) row(name string, item value) model.Row {
	if !item.is(yaml.MappingNode) {
		return model.Row{Name: name, Value: t.literal(item)}
	}
	optional := t.boolean(item.get("optional"))
	return model.Row{
		Name:     name,
		Value:    t.literal(item.get("value")),
		Secret:   t.text(item.get("secret")),
		Prefix:   t.text(item.get("prefix")),
		Suffix:   t.text(item.get("suffix")),
		Default:  t.text(item.get("default")),
		Optional: optional != nil && *optional,
	}
}
