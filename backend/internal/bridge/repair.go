package bridge

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// repair returns an item as the official clients accept it, or says why they would not. They refuse a whole list for
// one such item, which here would cost the editor the tools of every server.
func repair(kind *list, data value) (value, error) {
	if kind == jobs {
		return data, nil
	}
	item := newDraft(data)
	item.set("annotations", withoutNulls(item.members["annotations"]))
	item.set("arguments", path{each}.edit(item.members["arguments"], withoutNulls))
	var err error
	switch {
	case item.members["name"] == nil:
		err = errors.New("it has no name")
	case kind == tools:
		err = repairTool(item)
	case kind == prompts:
		err = check(item.value(), &mcp.Prompt{})
	case kind == resources:
		err = check(item.value(), &mcp.Resource{})
	default:
		err = check(item.value(), &mcp.ResourceTemplate{})
	}
	return item.value(), err
}

func repairTool(tool *draft) error {
	input, output := newDraft(tool.members["inputSchema"]), newDraft(tool.members["outputSchema"])
	if decode[string](input.members["type"]) == "" && input.members["type"].Kind() != '[' {
		input.set("type", objectType) // Arguments are an object in any case.
	}
	if err := repairSchema(input); err != nil {
		return fmt.Errorf("its inputSchema %w", err)
	}
	tool.set("inputSchema", input.value())
	if repairSchema(output) == nil {
		tool.set("outputSchema", output.value())
	} else {
		tool.set("outputSchema", nil) // Only the stateless revision allows another.
	}
	// The schemas are most of a tool, and need no second reading.
	rest := maps.Clone(tool.members)
	delete(rest, "inputSchema")
	delete(rest, "outputSchema")
	return check(encode(rest), &mcp.Tool{})
}

var objectType = encode("object")

// repairSchema says in the clients' narrow terms what JSON Schema has other ways to say.
func repairSchema(schema *draft) error {
	if slices.Contains(decode[[]string](schema.members["type"]), "object") {
		schema.set("type", objectType)
	}
	properties := newDraft(schema.members["properties"])
	switch required := schema.members["required"]; {
	case !schema.isObject() || decode[string](schema.members["type"]) != "object":
		return errors.New("is not that of an object")
	case required != nil && check(required, new([]string)) != nil:
		return errors.New("requires something else than a list of names")
	case !properties.isObject():
		return errors.New("has properties that are no object")
	}
	for name, property := range properties.members {
		switch property.Kind() {
		case '{':
		case 't':
			properties.set(name, emptyObject)
		case 'f':
			properties.set(name, encode(object{"not": emptyObject}))
		default:
			return fmt.Errorf("has no schema for %q", name)
		}
	}
	schema.set("properties", properties.value())
	return nil
}

func check(data value, typed any) error {
	err := json.Unmarshal(data, typed, jsonOptions)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s has the wrong type", wrong.JSONPointer)
	}
	return err
}

// draft is an object under repair, which may be missing. It is decoded once, and encoded only if it has changed.
type draft struct {
	original  value
	members   map[string]value
	isChanged bool
}

// newDraft drops the members that are null, which some servers write for those that they do not have.
func newDraft(data value) *draft {
	d := &draft{original: data, members: map[string]value{}}
	for name, member := range membersOf(data) {
		if member.Kind() == 'n' {
			d.isChanged = true
		} else {
			d.members[name] = member
		}
	}
	return d
}

func withoutNulls(data value) value { return newDraft(data).value() }

func (d *draft) isObject() bool { return d.original == nil || d.original.Kind() == '{' }

// set removes the member if the value is nil.
func (d *draft) set(name string, member value) {
	d.isChanged = d.isChanged || !bytes.Equal(d.members[name], member)
	if d.members[name] = member; member == nil {
		delete(d.members, name)
	}
}

func (d *draft) value() value {
	if d.isChanged {
		return encode(d.members)
	}
	return d.original
}
