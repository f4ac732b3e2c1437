package configfile

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"loadout/internal/model"
	"loadout/internal/yamltree"
)

// mayHave reports whether the platform's file, or else a project's, may have a key at its top.
func mayHave(isPlatform bool, key string) bool {
	return key == "servers" || isPlatform == (key == "platform" || key == "profiles")
}

// toolRuleType is that of the one mapping which may be written as just its name, as a denied tool is.
var toolRuleType = reflect.TypeFor[model.ToolRule]()

// decoder fills the model's types from a tree. Unlike the library's, it takes text as it was typed, finds every fault,
// and never quotes a value, which may be a credential.
type decoder struct {
	file   *File
	faults model.Faults
}

func (d *decoder) failf(node *yaml.Node, path, format string, args ...any) {
	if len(d.faults) < model.MaxFaults {
		path = fmt.Sprintf("%.200s", path)
		d.faults = append(d.faults, d.file.faultAt(node, path, path+": "+fmt.Sprintf(format, args...)))
	}
}

func (d *decoder) configuration() {
	const start = `the file must have either "project: NAME" or "platform: true"`
	f := d.file
	if (yamltree.Lookup(f.root, "project") == nil) == (yamltree.Lookup(f.root, "platform") == nil) {
		d.failf(f.root, "project", start)
		return
	}
	d.decode(f.root, "", reflect.ValueOf(&f.Configuration).Elem())
	if !f.Platform && !model.IsName(f.Project) {
		d.failf(f.locate("project"), "project", "must be a name of letters, digits, '-' and '_'; "+start)
	}
	for _, field := range fieldsOf(reflect.TypeOf(f.Configuration)) {
		switch key := f.locate(field.key); {
		case key == f.root || mayHave(f.Platform, field.key):
		case f.Platform:
			d.failf(key, field.key, "the platform's file has only servers and profiles")
		case field.key == "profiles":
			d.failf(key, field.key, "only the platform's file defines profiles; a project lists its attachedProfiles")
		}
	}
}

func (d *decoder) decode(node *yaml.Node, path string, to reflect.Value) {
	value := yamltree.Resolve(node)
	isMissing := value.Kind == yaml.ScalarNode && yamltree.IsNull(value)
	switch kind := to.Kind(); {
	case value.Style&yaml.TaggedStyle != 0 && value.Tag != "!!str":
		d.failf(node, path, "has a YAML tag; put text that starts with ! in quotes")
	case isMissing && kind == reflect.Pointer && to.Type().Elem().Kind() == reflect.Struct:
		d.failf(node, path, "is empty; write {} for the defaults, or leave it out")
	case isMissing && (kind == reflect.String && value.Value != "" || kind == reflect.Interface):
		d.failf(node, path, "is null; put it in quotes if it is text, or leave it out")
	case isMissing && kind != reflect.Struct:
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		d.decode(node, path, to.Elem())
	case kind == reflect.Slice:
		d.list(node, path, to)
	case to.Type() == toolRuleType && value.Kind == yaml.ScalarNode && !isMissing:
		d.decode(node, path, to.FieldByName("Name"))
	case kind == reflect.Struct || kind == reflect.Map:
		d.mapping(node, path, to)
	case value.Kind != yaml.ScalarNode:
		d.failf(node, path, "must be one value; put it in quotes if it starts with [ or {, or has a colon and a space")
	default:
		d.scalar(node, path, to)
	}
}

func (d *decoder) scalar(node *yaml.Node, path string, to reflect.Value) {
	switch text := yamltree.Text(node); to.Kind() {
	case reflect.Bool:
		if to.SetBool(strings.EqualFold(text, "true")); !to.Bool() && !strings.EqualFold(text, "false") {
			d.failf(node, path, "must be true or false")
		}
	case reflect.Int:
		number, _ := strconv.Atoi(text)
		if to.SetInt(int64(number)); strconv.Itoa(number) != text { // Some parsers take 010 for eight.
			d.failf(node, path, "must be a whole number, with no leading zero or unit")
		}
	case reflect.Interface:
		if to.Set(reflect.ValueOf(text)); yamltree.IsPlain(node) {
			to.Set(reflect.ValueOf(model.ArgumentValue(text)))
		}
	default:
		to.SetString(text)
	}
}

func (d *decoder) list(node *yaml.Node, path string, to reflect.Value) {
	if !yamltree.IsKind(node, yaml.SequenceNode) {
		d.failf(node, path, `must be a list, with "- " before each item`)
		return
	}
	items := yamltree.Items(node)
	to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	for i, item := range items {
		d.decode(item, model.Index(path, i), to.Index(i))
	}
}

func (d *decoder) mapping(node *yaml.Node, path string, to reflect.Value) {
	if !yamltree.IsKind(node, yaml.MappingNode) {
		d.failf(node, path, "must hold keys and values")
		return
	}
	if to.Kind() == reflect.Map {
		to.Set(reflect.MakeMap(to.Type()))
		for key, child := range yamltree.Entries(node) {
			value := reflect.New(to.Type().Elem()).Elem()
			d.decode(child, join(path, yamltree.Text(key)), value)
			to.SetMapIndex(reflect.ValueOf(yamltree.Text(key)), value)
		}
		return
	}
	fields := fieldsOf(to.Type())
	for key, child := range yamltree.Entries(node) {
		name := yamltree.Text(key)
		switch at := slices.IndexFunc(fields, func(f field) bool { return f.key == name }); {
		case at >= 0:
			d.decode(child, join(path, name), to.FieldByIndex(fields[at].index))
		case path == "" && strings.HasPrefix(name, extensionPrefix):
		case to.Type() == reflect.TypeFor[model.ConfiguredSecret]() && name == "value":
			d.failf(key, path, `a file never holds a secret's value; remove it, and use "loadout secrets set"`)
		default:
			d.unknownKey(key, path, fields)
		}
	}
}

// extensionPrefix starts the keys at the top that are passed over, so that anchors have a place.
const extensionPrefix = "x-"

// unknownKey does not repeat the key: a colon in the wrong place turns a value into one.
func (d *decoder) unknownKey(key *yaml.Node, path string, fields []field) {
	if path == "" {
		path = contentField
	}
	typed := strings.NewReplacer("_", "", "-", "").Replace(yamltree.Text(key))
	keys := make([]string, len(fields))
	for i, f := range fields {
		if keys[i] = f.key; strings.EqualFold(typed, f.key) || strings.EqualFold(typed+"s", f.key) {
			d.failf(key, path, "this key is unknown; write %s", f.key)
			return
		}
	}
	d.failf(key, path, "this key is unknown; the keys here are %s", strings.Join(keys, ", "))
}
