// Package apijson says how the API's replies are written, for those who encode one ahead of time. It is pure.
package apijson

import (
	"io"
	"reflect"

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

// Encoded writes a T that has been encoded with Options.
type Encoded[T any] struct {
	Write func(io.Writer) error
	// Bytes is the memory that Write keeps alive.
	Bytes int
}

// Encode writes the JSON.
func (e Encoded[T]) Encode(to io.Writer) error { return e.Write(to) }

// Size returns e.Bytes.
func (e Encoded[T]) Size() int { return e.Bytes }

// Type returns the type that the JSON has.
func (Encoded[T]) Type() reflect.Type { return reflect.TypeFor[T]() }
