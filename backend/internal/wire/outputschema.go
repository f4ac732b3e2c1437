package wire

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// schemaForms is a tool's output schema as clients of each revision get it.
//
// Before 2026-07-28 an output schema had to describe an object. The TypeScript server SDK 2 therefore lists any
// other to an older client as the property "result" of one, and moves the schema's pointers to itself along with it.
type schemaForms struct {
	// natural is the schema as its author wrote it.
	natural jsontext.Value
	// wrapped is nil for a schema that all clients get alike.
	wrapped jsontext.Value
}

// acceptsAnything reports whether the schema is empty, which pins do not tell from none.
func (f schemaForms) acceptsAnything() bool { return string(f.natural) == "{}" }

// schema is a decoded JSON Schema.
type schema = map[string]any

// The root of a schema, before and after it is wrapped.
const (
	naturalRoot = "#"
	wrappedRoot = "#/properties/result"
)

// formsOf takes a schema in either form. Only what wrapping gives exactly counts as wrapped, so nothing can be hidden
// in the wrapper.
func formsOf(listed jsontext.Value) (forms schemaForms, err error) {
	if listed.Kind() != '{' {
		return schemaForms{natural: listed}, nil
	}
	listed = listed.Clone()
	if err := listed.Canonicalize(jsonOptions); err != nil {
		return forms, err
	}
	// Keys are now in order, so most schemas show by their end that they are objects and no wrappers.
	const objectEnd, wrapperEnd = `,"type":"object"}`, `,"required":["result"],"type":"object"}`
	if bytes.HasSuffix(listed, []byte(objectEnd)) && !bytes.HasSuffix(listed, []byte(wrapperEnd)) {
		return schemaForms{natural: listed}, nil
	}
	var root schema
	if err := json.Unmarshal(listed, &root, jsonOptions); err != nil {
		return forms, err
	}
	if root["type"] != "object" {
		wrapped, err := canonicalJSON(wrap(root))
		return schemaForms{listed, wrapped}, err
	}
	properties, _ := root["properties"].(schema)
	if inner, ok := properties["result"].(schema); ok && inner["type"] != "object" {
		natural := rebase{from: wrappedRoot, to: naturalRoot}.schema(inner)
		if again, err := canonicalJSON(wrap(natural)); err == nil && bytes.Equal(again, listed) {
			text, err := canonicalJSON(natural)
			return schemaForms{text, listed}, err
		}
	}
	return schemaForms{natural: listed}, nil
}

var draft2019 = regexp.MustCompile(`^https?://json-schema\.org/draft/2019-09/schema#?$`)

func wrap(natural schema) schema {
	wrapper := schema{"type": "object", "required": []string{"result"}}
	dialect, declared := natural["$schema"].(string)
	if declared {
		wrapper["$schema"] = dialect
	}
	move := rebase{from: naturalRoot, to: wrappedRoot}
	move.recursiveRefs = draft2019.MatchString(dialect) && natural["$recursiveAnchor"] != true
	wrapper["properties"] = schema{"result": move.schema(natural)}
	return wrapper
}

// rebase copies a schema, with its pointers into one root made to point into another.
type rebase struct {
	from, to string
	// recursiveRefs turns a $recursiveRef, which can only name the document's root, into a $ref.
	recursiveRefs bool
}

func (r rebase) schema(original schema) schema {
	if id, ok := original["$id"]; ok {
		if text, _ := id.(string); !strings.HasPrefix(text, "#") {
			return original // Its pointers start from itself, wherever it is.
		}
	}
	moved := make(schema, len(original))
	for keyword, value := range original {
		moved[keyword] = r.keyword(keyword, value)
	}
	if r.recursiveRefs && moved["$recursiveRef"] == r.from {
		delete(moved, "$recursiveRef")
		if _, taken := moved["$ref"]; taken {
			all, _ := moved["allOf"].([]any)
			moved["allOf"] = append(all, schema{"$ref": r.to})
		} else {
			moved["$ref"] = r.to
		}
	}
	return moved
}

func (r rebase) keyword(keyword string, value any) any {
	switch keyword {
	case "const", "enum", "default", "examples":
		return value // These hold data.
	case "$ref", "$dynamicRef":
		if pointer, ok := value.(string); ok && strings.HasPrefix(pointer+"/", r.from+"/") {
			return r.to + pointer[len(r.from):]
		}
	case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
		if named, ok := value.(schema); ok { // Its keys are names, even those that look like keywords.
			moved := make(schema, len(named))
			for name, member := range named {
				moved[name] = r.value(member)
			}
			return moved
		}
	}
	return r.value(value)
}

func (r rebase) value(value any) any {
	switch value := value.(type) {
	case schema:
		return r.schema(value)
	case []any:
		moved := make([]any, len(value))
		for i, element := range value {
			moved[i] = r.value(element)
		}
		return moved
	default:
		return value
	}
}
