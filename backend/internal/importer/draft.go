package importer

import (
	"fmt"
	"strings"

	"loadout/internal/model"
)

// The codes of notes.
const (
	noteRenamed     = "renamed"
	noteConverted   = "converted"
	notePlaceholder = "placeholder"
	noteCredential  = model.WarnLiteralCredential
	noteDropped     = "dropped"
	noteUntrusted   = "untrusted"
	noteAlternative = "alternative"
	noteCheck       = "check"
	noteInvalid     = "invalid"
)

// draft is a server on its way in.
type draft struct {
	model.ImportedServer
	file   *file
	client client
	// inputs holds the values that the entry itself declares it would prompt for, by their IDs.
	inputs map[string]input
	// prompted holds the variables that are in Prompts.
	prompted map[string]bool
	// braced holds each name that stands in braces as plain text.
	braced map[string]bool
	// composed holds the env rows that a shell has to put together, since each reads several variables.
	composed []model.Pair
	tools    toolFilter
	// rows holds the index of each row.
	rows map[slot]int
	// pending holds the fields whose text is a placeholder still, and so not a credential.
	pending map[string]bool
}

type slot struct {
	list model.RowList
	name string
}

func (d *draft) notef(field, code, format string, args ...any) {
	message := strings.TrimSpace(fmt.Sprintf(format, args...))
	d.Notes = append(d.Notes, model.ImportNote{Field: field, Code: code, Message: message})
}

func (d *draft) dropf(key, format string, args ...any) {
	d.notef("", noteDropped, "%.80s was left out: %s.", key, fmt.Sprintf(format, args...))
}

func (d *draft) disable(why string) {
	d.Server.Enabled = new(false)
	d.notef("enabled", noteConverted, "%s", why)
}

// text returns a scalar, and notes anything else.
func (d *draft) text(key string, v value) (string, bool) {
	switch v.kind {
	case scalar:
		return v.text, true
	case absent:
		d.dropf(key, "it has no value")
	default:
		d.dropf(key, "it must be text")
	}
	return "", false
}

// texts returns the scalars of a list, and notes anything else.
func (d *draft) texts(v value) (texts []string) {
	if v.kind != list && !v.isEmpty() {
		d.dropf(v.key, `it must be a list, such as ["a", "b"]`)
	}
	for i, item := range v.items() {
		if item.kind == scalar {
			texts = append(texts, item.text)
		} else if text, ok := d.text(model.Index(v.key, i), item); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// eachText visits the members of an object that maps names to text, and notes anything else.
func (d *draft) eachText(v value, visit func(name, text string)) {
	if v.kind != object && !v.isEmpty() {
		d.dropf(v.key, "it must map names to values")
	}
	for _, member := range v.members() {
		if text, ok := d.text(v.key+"."+member.key, member); ok {
			visit(member.key, text)
		}
	}
}

// row returns the row of a name, empty, and its field. The last of two values wins, as it does in clients.
func (d *draft) row(list model.RowList, name string) (*model.Row, string) {
	rows := d.Server.List(list)
	key := slot{list, list.Slot(name)}
	i, repeated := d.rows[key]
	if !repeated {
		i = len(*rows)
		d.rows[key] = i
		*rows = append(*rows, model.Row{})
	}
	field := model.RowField{List: list, Index: i}.String()
	if repeated {
		d.notef(field, noteDropped, "%.80s is set twice; the earlier value was left out.", name)
		delete(d.pending, field+".value")
	}
	(*rows)[i] = model.Row{Name: name}
	return &(*rows)[i], field + ".value"
}

// envRow returns the env row of a name, if there is one.
func (d *draft) envRow(name string) (model.Row, bool) {
	if i, ok := d.rows[slot{model.EnvRows, name}]; ok {
		return d.Server.Env[i], true
	}
	return model.Row{}, false
}

// passIfSet hands on a variable of the host that the server can do without.
func (d *draft) passIfSet(name string) {
	d.pass(name, model.Row{Value: model.HostPrefix + name, Optional: true})
}

// pass adds an env row that hands on a variable of the host, unless the server already sets it.
func (d *draft) pass(name string, reference model.Row) {
	if _, set := d.envRow(name); !set {
		row, _ := d.row(model.EnvRows, name)
		reference.Name = name
		*row = reference
	}
}
