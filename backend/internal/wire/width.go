package wire

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// maxKeys bounds the keys of an object and of those around it. Finding a repeat takes some 70 bytes for each.
const maxKeys = 250_000

var errTooWide = errors.New("an object has over 250,000 keys")

// checkWidth refuses JSON that would take many times its size to read strictly. It leaves other faults to the reader.
func checkWidth(data []byte) error {
	if len(data) <= maxKeys || bytes.Count(data, []byte(":")) <= maxKeys {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), lenientOptions)
	for keys := int64(0); keys <= maxKeys; {
		// An object's length counts its keys and its values.
		within, length := decoder.StackIndex(decoder.StackDepth())
		switch token, err := decoder.ReadToken(); {
		case err != nil:
			return nil //nolint:nilerr // The strict reader stops here too.
		case token.Kind() == '}':
			keys -= length / 2
		case within == '{' && length%2 == 0:
			keys++
		}
	}
	return errTooWide
}
