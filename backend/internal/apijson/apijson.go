// Package apijson says how the API's replies are written, for those who encode one ahead of time. It is pure.
package apijson

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Options writes nil lists as [].
var Options = json.JoinOptions(
	// It omits what encoding/json would, so that clients in Go can share the model.
	jsonv1.OmitEmptyWithLegacySemantics(true),
	json.Deterministic(true),
	jsontext.AllowInvalidUTF8(true),
	// Go values have no duplicate names, so it need not look for them.
	jsontext.AllowDuplicateNames(true),
)

// Encoded is a T that has been encoded with Options.
type Encoded[T any] []byte

// JSON returns the bytes, and a nil pointer to the type that they hold.
func (e Encoded[T]) JSON() (data []byte, of any) { return e, (*T)(nil) }
