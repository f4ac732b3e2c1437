package wire

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// ID is a JSON-RPC ID as JSON text, in one spelling, so that a reply's ID equals its request's
// however the server writes it. The zero ID stands for none.
type ID string

func idOf(value jsontext.Value) ID {
	if kind := value.Kind(); kind != '"' && kind != '0' {
		return ""
	}
	if !bytes.ContainsAny(value, `\.eE`) {
		return ID(value)
	}
	value = value.Clone()
	_ = value.Canonicalize(jsonOptions, jsontext.CanonicalizeRawInts(false)) // It has been read once, so it is valid.
	return ID(value)
}
