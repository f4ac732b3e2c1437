package model

import (
	"reflect"
	"time"
)

// SizeOf estimates the bytes of memory that a value keeps alive. What it reaches twice counts twice,
// and it must not reach itself.
func SizeOf(value any) int { return sizeBehind(reflect.ValueOf(&value).Elem()) }

// sizeBehind returns the size of what a value points to, without that of the value.
func sizeBehind(v reflect.Value) (size int) {
	switch v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return 0
		}
		return int(v.Elem().Type().Size()) + sizeBehind(v.Elem())
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			return 0 // Its location is shared.
		}
		for i := range v.NumField() { //nolint:modernize // Fields also describes each, which is slow.
			size += sizeBehind(v.Field(i))
		}
	case reflect.Slice:
		element := v.Type().Elem()
		size = v.Cap() * int(element.Size())
		for i := 0; i < v.Len() && element.Kind() != reflect.Uint8; i++ {
			size += sizeBehind(v.Index(i))
		}
	case reflect.Map:
		return sizeOfMap(v)
	}
	return size
}

func sizeOfMap(v reflect.Value) int {
	// A map has slots in groups of eight, and grows by doubling.
	const header, group = 48, 8
	if v.Len() == 0 {
		return header
	}
	size := header + max(group, 2*v.Len())*int(v.Type().Key().Size()+v.Type().Elem().Size())
	for entry := v.MapRange(); entry.Next(); {
		size += sizeBehind(entry.Key()) + sizeBehind(entry.Value())
	}
	return size
}

// QuotedLen returns the length of a text as a JSON string, without its quotes.
func QuotedLen(text string) int {
	size := len(text)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '\n' || c == '\r' || c == '\t' || c == '\b' || c == '\f':
			size++
		case c < ' ':
			size += len(`u0000`)
		}
	}
	return size
}
