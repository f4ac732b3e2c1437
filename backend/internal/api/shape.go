package api

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"loadout/internal/model"
)

// prune returns parsed JSON without the parts that do not fit a type, and records a fault for each.
// The decoder stops at the first such part; this runs only after it has, to find the others.
func prune(faults *model.Faults, field string, value any, want reflect.Type) any {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if value == nil || want.Kind() == reflect.Interface {
		return value
	}
	if expected := kindOf(want); expected != describe(value) {
		faults.Addf(field, "must be %s", expected)
		return nil
	}
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = prune(faults, model.Index(field, i), value[i], want.Elem())
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			path := strings.TrimPrefix(field+"."+name, ".")
			if member := memberType(want, name); member != nil {
				value[name] = prune(faults, path, value[name], member)
			} else {
				faults.Addf(path, "is not a field here; check its spelling and letter case")
				delete(value, name)
			}
		}
	}
	return value
}

func memberType(object reflect.Type, name string) reflect.Type {
	if object.Kind() == reflect.Map {
		return object.Elem()
	}
	for field := range object.Fields() {
		if field.Anonymous {
			if member := memberType(field.Type, name); member != nil {
				return member
			}
		} else if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); tag == name && tag != "-" && field.IsExported() {
			return field.Type
		}
	}
	return nil
}

func kindOf(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.String || t == reflect.TypeFor[time.Time]():
		return "a string"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.Struct || kind == reflect.Map:
		return "an object"
	default:
		return "a whole number"
	}
}

func describe(value any) string {
	if number, ok := value.(float64); ok && (number != math.Trunc(number) || math.Abs(number) > 1<<53) {
		return "some other number"
	}
	return kindOf(reflect.TypeOf(value))
}
