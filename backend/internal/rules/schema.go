package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object whose members keep their order, which models and forms go by.
type object struct {
	names  []string
	values map[string]jsontext.Value
}

// readObject keeps the last of a repeated key, as clients do. What is no object has no members.
func readObject(data []byte) *object {
	o := &object{values: map[string]jsontext.Value{}}
	for name, value := range members(data) {
		o.set(name, value.Clone())
	}
	return o
}

func (o *object) set(name string, value jsontext.Value) {
	if _, has := o.values[name]; !has {
		o.names = append(o.names, name)
	}
	o.values[name] = value
}

// encode leaves out the members that are nil.
func (o *object) encode() jsontext.Value {
	data := []byte("{")
	for _, name := range o.names {
		if value := o.values[name]; value != nil {
			if len(data) > 1 {
				data = append(data, ',')
			}
			data = append(append(append(data, encode(name)...), ':'), value...)
		}
	}
	return append(data, '}')
}

// decode returns the zero value for what is absent or has another type.
func decode[T any](data jsontext.Value) (decoded T) {
	if json.Unmarshal(data, &decoded, jsonOptions) != nil {
		return *new(T)
	}
	return decoded
}

// Schema is a tool's inputSchema.
type Schema struct{ whole, properties *object }

// ReadSchema reads what it can.
func ReadSchema(inputSchema []byte) Schema {
	whole := readObject(inputSchema)
	return Schema{whole, readObject(whole.values["properties"])}
}

// SchemaOf returns that of a tool as its server lists it.
func SchemaOf(tool []byte) Schema { return ReadSchema(readObject(tool).values["inputSchema"]) }

// Property is what a schema says of one argument. It is small, so that many can be kept.
type Property struct {
	// Header is the name under which clients repeat it in an Mcp-Param header, or "".
	Header string

	isDeclared bool
	// kinds and enum are nil if the schema leaves them open.
	kinds []string
	enum  []any
}

// Property returns the zero value for an argument that the tool does not take.
func (s Schema) Property(argument string) Property {
	const maxKeptBytes = 512
	schema := s.properties.values[argument]
	keywords := readObject(schema).values
	maps.DeleteFunc(keywords, func(_ string, value jsontext.Value) bool { return len(value) > maxKeptBytes })
	property := Property{
		Header: decode[string](keywords["x-mcp-header"]), isDeclared: schema != nil,
		kinds: decode[[]string](keywords["type"]), enum: decode[[]any](keywords["enum"]),
	}
	if kind := decode[string](keywords["type"]); kind != "" {
		property.kinds = []string{kind}
	}
	return property
}

func (p Property) hasKindOf(value any) bool {
	switch value.(type) {
	case string:
		return p.kinds == nil || slices.Contains(p.kinds, "string")
	case bool:
		return p.kinds == nil || slices.Contains(p.kinds, "boolean")
	}
	return p.kinds == nil || slices.Contains(p.kinds, "integer") || slices.Contains(p.kinds, "number")
}

// Check refuses a call with an allowed value, unless the tool takes that. A server ignores an argument that it does not
// know, and does whatever the others say.
func (a Argument) Check(property Property, value any) *Refusal {
	if !property.isDeclared {
		return refuse(ArgumentNotAllowed, "takes no argument %q, which this task's rules limit", a.Name)
	}
	if !property.hasKindOf(value) || property.enum != nil && !slices.Contains(property.enum, value) {
		return a.refuse("takes no such value")
	}
	return nil
}

// fitting returns the exact values that both the rules and the tool allow, and whether patterns allow more.
func (a Argument) fitting(property Property) (exact []any, isOpen bool) {
	candidates := a.values.exact
	if property.enum != nil {
		candidates = property.enum
	}
	for _, value := range candidates {
		if a.values.has(value) && property.hasKindOf(value) {
			exact = append(exact, value)
		}
	}
	return exact, len(a.values.prefixes) > 0 && property.enum == nil && property.hasKindOf("")
}

// CheckSchema refuses a tool of which Argument.Check would refuse every call.
func (t Tool) CheckSchema(schema Schema) *Refusal {
	for _, argument := range t.Arguments {
		property := schema.Property(argument.Name)
		if !property.isDeclared {
			return argument.Check(property, nil)
		}
		if exact, isOpen := argument.fitting(property); exact == nil && !isOpen {
			return argument.refuse("takes no value that is allowed")
		}
	}
	return nil
}

// Describe returns a listed tool with its limits in its schema, so that a model gets them right the first time.
func (t Tool) Describe(tool []byte) []byte {
	listed := readObject(tool)
	schema := ReadSchema(listed.values["inputSchema"])
	required := decode[[]string](schema.whole.values["required"])
	for _, argument := range t.Arguments {
		schema.properties.set(argument.Name, argument.describe(schema))
		if !slices.Contains(required, argument.Name) {
			required = append(required, argument.Name)
		}
	}
	schema.whole.set("properties", schema.properties.encode())
	schema.whole.set("required", encode(required))
	listed.set("inputSchema", schema.whole.encode())
	return listed.encode()
}

func (a Argument) describe(schema Schema) jsontext.Value {
	property := readObject(schema.properties.values[a.Name])
	property.set("default", nil) // It must be given.
	if exact, isOpen := a.fitting(schema.Property(a.Name)); isOpen {
		description := decode[string](property.values["description"])
		property.set("description", encode(strings.TrimSpace(description+"\n\nIt must be "+a.choices()+".")))
	} else {
		property.set("enum", encode(exact))
	}
	return property.encode()
}
