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

// optionalPaths lead to the objects in which a server may write null for a member that it does not have.
var optionalPaths = []path{{}, {"annotations"}, {"arguments", each}, {"inputSchema"}, {"outputSchema"}}

// schema is as much of a tool's as clients check.
type schema struct {
	Type       string                      `json:"type"`
	Properties map[string]map[string]value `json:"properties"`
	Required   []string                    `json:"required"`
}

// repair returns an item as the official clients accept it, or says why they would not. They refuse a whole list for
// one such item, which here would cost the editor the tools of every server.
func repair(kind *list, data value) (value, error) {
	if kind == jobs {
		return data, nil
	}
	if bytes.Contains(data, []byte("null")) {
		for _, at := range optionalPaths {
			data = at.edit(data, withoutNulls)
		}
	}
	var typed any
	switch kind {
	case tools:
		return repairTool(data)
	case prompts:
		typed = &mcp.Prompt{}
	case resources:
		typed = &mcp.Resource{}
	default:
		typed = &mcp.ResourceTemplate{}
	}
	if (path{"name"}).get(data) == nil {
		return nil, errors.New("it has no name")
	}
	return data, check(data, typed)
}

func repairTool(data value) (value, error) {
	var tool struct {
		mcp.Tool
		Input  schema `json:"inputSchema"`
		Output value  `json:"outputSchema"`
	}
	for _, key := range []string{"inputSchema", "outputSchema"} {
		data = path{key}.edit(data, repairSchema)
	}
	if err := check(data, &tool); err != nil {
		return nil, err
	}
	switch tool.Input.Type {
	case "object":
	case "": // Arguments are an object in any case.
		data = with(data, object{"inputSchema": with(path{"inputSchema"}.get(data), object{"type": "object"})})
	default:
		return nil, errors.New("its inputSchema is not that of an object")
	}
	var output schema
	if tool.Output != nil && (check(tool.Output, &output) != nil || output.Type != "object") {
		data = with(data, object{"outputSchema": nil}) // Only the stateless revision allows another.
	}
	return data, nil
}

// repairSchema says in the clients' narrow terms what JSON Schema has other ways to say.
func repairSchema(data value) value {
	members := membersOf(data)
	if slices.Contains(decode[[]string](members["type"]), "object") {
		data = with(data, object{"type": "object"})
	}
	changes := object{}
	for name, property := range membersOf(members["properties"]) {
		switch property.Kind() {
		case 't':
			changes[name] = emptyObject
		case 'f':
			changes[name] = object{"not": emptyObject}
		}
	}
	if len(changes) == 0 {
		return data
	}
	return with(data, object{"properties": with(members["properties"], changes)})
}

func check(data value, typed any) error {
	err := json.Unmarshal(data, typed, jsonOptions)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s has the wrong type", wrong.JSONPointer)
	}
	return err
}

func withoutNulls(data value) value {
	members := membersOf(data)
	count := len(members)
	maps.DeleteFunc(members, func(_ string, member value) bool { return member.Kind() == 'n' })
	if len(members) == count {
		return data
	}
	return encode(members)
}
