package model_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

// Trust approves a digest, so a field that the digest ignores could be changed without a review.
func TestEveryFieldOfADefinitionChangesItsDigest(t *testing.T) {
	assert.Empty(t, ignoredFields(t, (*model.Definition).Digest), "Definition.Digest must cover these when they are set")
}

func TestAFieldThatADigestIgnoresIsFound(t *testing.T) {
	type extended struct {
		model.Definition
		Folder string
		TLS    *struct{ Verify bool }
		Ports  []int
		Params map[string]string
	}
	assert.Equal(t,
		[]string{".Folder", ".TLS", ".TLS.Verify", ".Ports[]", ".Ports[]", ".Params{}", ".Params{key}", ".Params{value}"},
		ignoredFields(t, func(e *extended) string { return e.Digest() }))
}

// ignoredFields sets each field of a T in turn, at any depth, and lists those that bring no digest of their own.
func ignoredFields[T any](t *testing.T, digest func(*T) string) (ignored []string) {
	seen := map[string]bool{digest(new(T)): true}
	for _, v := range variantsOf(t, reflect.TypeFor[T]()) {
		sum := digest(new(v.value.Interface().(T)))
		if seen[sum] {
			ignored = append(ignored, v.path)
		}
		seen[sum] = true
	}
	return ignored
}

// variant is a value that differs from its type's zero value only at path.
type variant struct {
	path  string
	value reflect.Value
}

func variantsOf(t *testing.T, typ reflect.Type) (variants []variant) {
	add := func(path string, set func(reflect.Value)) {
		value := reflect.New(typ).Elem()
		set(value)
		variants = append(variants, variant{path, value})
	}
	// An element or a pointer that is merely there is a difference too.
	withZero := func(inner reflect.Type) []variant {
		return append([]variant{{"", reflect.Zero(inner)}}, variantsOf(t, inner)...)
	}
	switch zero := reflect.Zero(typ); {
	case typ.Kind() == reflect.String:
		add("", func(v reflect.Value) { v.SetString("x") })
	case typ.Kind() == reflect.Bool:
		add("", func(v reflect.Value) { v.SetBool(true) })
	case zero.CanInt() || zero.CanUint() || zero.CanFloat():
		add("", func(v reflect.Value) { v.Set(reflect.ValueOf(1).Convert(typ)) })
	case typ.Kind() == reflect.Struct:
		for field := range typ.Fields() {
			require.True(t, field.IsExported(), "%s.%s cannot be set, so it cannot be shown to count", typ, field.Name)
			for _, inner := range variantsOf(t, field.Type) {
				add("."+field.Name+inner.path, func(v reflect.Value) { v.FieldByIndex(field.Index).Set(inner.value) })
			}
		}
	case typ.Kind() == reflect.Pointer:
		for _, inner := range withZero(typ.Elem()) {
			add(inner.path, func(v reflect.Value) {
				v.Set(reflect.New(typ.Elem()))
				v.Elem().Set(inner.value)
			})
		}
	case typ.Kind() == reflect.Slice:
		for _, inner := range withZero(typ.Elem()) {
			add("[]"+inner.path, func(v reflect.Value) { v.Set(reflect.Append(v, inner.value)) })
		}
	case typ.Kind() == reflect.Map:
		addEntry := func(path string, key, element reflect.Value) {
			add(path, func(v reflect.Value) {
				v.Set(reflect.MakeMap(typ))
				v.SetMapIndex(key, element)
			})
		}
		noKey, noElement := reflect.Zero(typ.Key()), reflect.Zero(typ.Elem())
		addEntry("{}", noKey, noElement)
		for _, key := range variantsOf(t, typ.Key()) {
			addEntry("{key}"+key.path, key.value, noElement)
		}
		for _, element := range variantsOf(t, typ.Elem()) {
			addEntry("{value}"+element.path, noKey, element.value)
		}
	default:
		require.Failf(t, "unknown kind", "teach variantsOf to vary a %s", typ)
	}
	return variants
}
