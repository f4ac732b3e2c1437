package main

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/getkin/kin-openapi/openapi3"
)

// examples holds whole request bodies by schema.
// One pieced together from the fields' own examples would mix fields that exclude each other.
//
//go:embed examples.json
var examples []byte

func addExamples(schemas openapi3.Schemas) error {
	var bySchema map[string]any
	if err := json.Unmarshal(examples, &bySchema); err != nil {
		return err
	}
	for name, example := range bySchema {
		if schemas[name] == nil {
			return fmt.Errorf("there is an example of %s, but no such schema", name)
		}
		schemas[name].Value.Example = example
	}
	return nil
}
