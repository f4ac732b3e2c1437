package api

import (
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// shape is the kind of JSON value that a Go type takes.
type shape struct {
	// kinds holds each jsontext.Kind that may start the value.
	kinds string
	// name completes "must be".
	name string
}

func (s shape) startsWith(kind jsontext.Kind) bool {
	return strings.IndexByte(s.kinds, byte(kind)) >= 0
}

func shapeOf(t reflect.Type) shape {
	switch t.Kind() {
	case reflect.Pointer:
		return shapeOf(t.Elem())
	case reflect.String:
		return shape{`"`, "a string"}
	case reflect.Bool:
		return shape{"tf", "true or false"}
	case reflect.Slice:
		return shape{"[", "a list"}
	case reflect.Struct, reflect.Map:
		if t == reflect.TypeFor[time.Time]() {
			return shape{`"`, "an RFC 3339 time"}
		}
		return shape{"{", "an object"}
	case reflect.Float32, reflect.Float64:
		return shape{"0", "a number"}
	default:
		return shape{"0", "a whole number"}
	}
}

func isRawJSON(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// structField locates a field, which may be in an embedded struct.
type structField struct {
	name  string
	index []int
}

// structFields holds a struct's fields by their names in JSON.
type structFields map[string]structField

var fieldsByType sync.Map

func fieldsOf(t reflect.Type) structFields {
	if known, ok := fieldsByType.Load(t); ok {
		return known.(structFields)
	}
	fields := structFields{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			for _, inner := range fieldsOf(field.Type) {
				fields.add(inner.name, slices.Concat(field.Index, inner.index))
			}
		case field.IsExported() && name != "" && name != "-":
			fields.add(name, field.Index)
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// add keeps, of two fields with one name, the one that is embedded less deeply.
func (f structFields) add(name string, index []int) {
	if other, taken := f[name]; !taken || len(index) < len(other.index) {
		f[name] = structField{name, index}
	}
}
