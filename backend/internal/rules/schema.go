package rules

import (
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

// Declares reports whether the tool takes an argument.
func (s Schema) Declares(argument string) bool { return s.properties.values[argument] != nil }

// Header returns the name under which clients repeat an argument in an Mcp-Param header, or "".
func (s Schema) Header(argument string) string {
	return decode[string](readObject(s.properties.values[argument]).values["x-mcp-header"])
}

// CheckDeclared refuses a tool that does not take one of its limited arguments. Its server would ignore that one, and
// do whatever the others say.
func (t Tool) CheckDeclared(schema Schema) *Refusal {
	for _, argument := range t.Arguments {
		if !schema.Declares(argument.Name) {
			return argument.Undeclared()
		}
	}
	return nil
}

// Undeclared is the refusal of a tool that does not take the argument.
func (a Argument) Undeclared() *Refusal {
	return refuse(ArgumentNotAllowed, "takes no argument %q, which this task's rules limit", a.Name)
}

// Describe returns a listed tool with its limits in its schema, so that a model gets them right the first time.
func (t Tool) Describe(tool []byte) []byte {
	listed := readObject(tool)
	schema := ReadSchema(listed.values["inputSchema"])
	required := decode[[]string](schema.whole.values["required"])
	for _, argument := range t.Arguments {
		schema.properties.set(argument.Name, argument.describe(schema.properties.values[argument.Name]))
		if !slices.Contains(required, argument.Name) {
			required = append(required, argument.Name)
		}
	}
	schema.whole.set("properties", schema.properties.encode())
	schema.whole.set("required", encode(required))
	listed.set("inputSchema", schema.whole.encode())
	return listed.encode()
}

func (a Argument) describe(schema jsontext.Value) jsontext.Value {
	property, shared := readObject(schema), a.shared()
	property.set("default", nil) // It must be given.
	if len(shared.prefixes) == 0 {
		property.set("enum", encode(fitting(shared.exact, property)))
	} else {
		description := decode[string](property.values["description"])
		property.set("description", encode(strings.TrimSpace(description+"\n\nIt must be "+a.choices()+".")))
	}
	return property.encode()
}

// fitting returns the values that the server's own type and enum allow or, if that is none, all of them.
func fitting(values []any, property *object) []any {
	kind, enum := decode[string](property.values["type"]), decode[[]any](property.values["enum"])
	fit := slices.DeleteFunc(slices.Clone(values), func(value any) bool {
		_, isText := value.(string)
		return kind != "" && isText != (kind == "string") || enum != nil && !slices.Contains(enum, value)
	})
	if len(fit) == 0 {
		return values
	}
	return fit
}
