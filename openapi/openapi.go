// Package openapi lets the server embed the API's document, which "make generate" writes from the handlers' annotations.
package openapi

import _ "embed"

// Document is the OpenAPI 3 document, as JSON.
//
//go:embed openapi.json
var Document []byte
