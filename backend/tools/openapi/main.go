// Command openapi writes the API's OpenAPI 3 document to a file. Run it in the backend folder.
//
// swag reads the handlers' annotations and the model's types. What every route shares, such as its
// path parameters and usual errors, is then added here, so that annotations say only what is particular.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/swaggo/swag"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: openapi FILE")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(path string) error {
	document, err := generate()
	if err != nil {
		return err
	}
	encoded, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o644)
}

var pageName = regexp.MustCompile(`model\.Page-model_(\w+)`)

func generate() (*openapi3.T, error) {
	parser := swag.New(swag.SetStrict(true), swag.SetDebugger(log.New(io.Discard, "", 0)))
	parser.RequiredByDefault = true
	if err := parser.ParseAPIMultiSearchDir([]string{"internal/api", "internal/model"}, "api.go", 1); err != nil {
		return nil, fmt.Errorf("read the annotations: %w", err)
	}
	swagger, err := json.Marshal(parser.GetSwagger())
	if err != nil {
		return nil, err
	}
	// Schemas are named as the Go types are, without their package.
	renamed := strings.ReplaceAll(pageName.ReplaceAllString(string(swagger), "${1}Page"), "model.", "")
	var version2 openapi2.T
	if err := json.Unmarshal([]byte(renamed), &version2); err != nil {
		return nil, err
	}
	version2.Consumes, version2.Produces = []string{"application/json"}, []string{"application/json"}
	document, err := openapi2conv.ToV3(&version2)
	if err != nil {
		return nil, err
	}
	complete(document)
	if err := addExamples(document.Components.Schemas); err != nil {
		return nil, err
	}
	if err := openapi3.NewLoader().ResolveRefsIn(document, nil); err != nil {
		return nil, err
	}
	return document, document.Validate(context.Background())
}
