package api

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/model"
)

// maxEntries is the most that a body's lists and maps hold together. Three bytes of JSON can make an entry
// of hundreds, so the limit on a body's size is no limit on its memory.
const maxEntries = 50_000

// decoder fills a value from JSON in one pass. Where json.Unmarshal stops at the first field with the wrong
// name or type, it notes a fault, leaves that field empty and goes on.
type decoder struct {
	input  bytes.Buffer
	tokens jsontext.Decoder
	// path leads to the value being read.
	path    []step
	name    []byte
	entries int
	faults  model.Faults
}

// step is a member's name, or with an index of 0 or more a place in a list.
type step struct {
	name  string
	index int
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

// errGaveUp ends the pass at a limit.
var errGaveUp = errors.New("too many faults or entries")

// decode fills the struct that body points to, and lists the fields that do not fit it.
// It returns a refusal if it cannot read to the end.
func decode(data []byte, body any) (model.Faults, error) {
	d := decoders.Get().(*decoder)
	if len(data) <= model.MaxSmallBodyBytes {
		defer decoders.Put(d) // It keeps the data alive.
	}
	d.input = *bytes.NewBuffer(data)
	d.tokens.Reset(&d.input)
	d.path, d.entries, d.faults = d.path[:0], 0, nil

	switch err := d.document(reflect.ValueOf(body).Elem()); {
	case err == nil:
		return d.faults, nil
	case errors.Is(err, errGaveUp):
		return nil, d.faults.Err()
	default:
		return nil, unreadable(err)
	}
}

var errNotOneObject = errors.New("not one object")

// unreadable says where the body is wrong and never quotes it, since it may hold a secret.
func unreadable(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return malformed("The body must be one JSON object, with values of the types in /openapi.json.")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return malformed("The body has the field %.100s twice. Keep one.", syntax.JSONPointer)
	default:
		return malformed("The body is not valid JSON in UTF-8, or is nested too deeply: look at byte %d.",
			syntax.ByteOffset)
	}
}

func (d *decoder) document(target reflect.Value) error {
	if kind := d.tokens.PeekKind(); kind != '{' && kind != 'n' {
		return errors.Join(d.tokens.SkipValue(), errNotOneObject)
	}
	if err := d.value(target); err != nil {
		return err
	}
	if _, err := d.tokens.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.Join(err, errNotOneObject)
	}
	return nil
}

// value reads the next value into target, which is still empty.
func (d *decoder) value(target reflect.Value) error {
	if isRawJSON(target.Type()) {
		return json.UnmarshalDecode(&d.tokens, target.Addr().Interface())
	}
	got := d.tokens.PeekKind()
	// A list or object of no fixed type is a read-only part of a reply that was sent back, so it is not worth building.
	isUntyped := target.Kind() == reflect.Interface
	if got == 'n' || isUntyped && (got == '{' || got == '[') {
		return d.tokens.SkipValue()
	} else if isUntyped {
		return d.scalar(target, "a smaller number")
	}
	want := shapeOf(target.Type())
	if !want.startsWith(got) {
		return d.skip("must be " + want.name)
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch {
	case target.Kind() == reflect.Map:
		return d.dictionary(target)
	case got == '{':
		return d.object(target)
	case got == '[':
		return d.list(target)
	case target.Kind() == reflect.String:
		token, err := d.tokens.ReadToken()
		if err == nil {
			target.SetString(token.String())
		}
		return err
	default:
		return d.scalar(target, want.name)
	}
}

func (d *decoder) scalar(target reflect.Value, want string) error {
	err := json.UnmarshalDecode(&d.tokens, target.Addr().Interface())
	if _, unfit := errors.AsType[*json.SemanticError](err); unfit {
		return d.fault("must be " + want)
	}
	return err
}

func (d *decoder) object(target reflect.Value) error {
	fields := fieldsOf(target.Type())
	return d.members(func(name []byte) error {
		if field, known := fields[string(name)]; known {
			d.enter(step{name: field.name, index: -1})
			return d.value(target.FieldByIndex(field.index))
		}
		d.enter(step{name: string(name), index: -1})
		return d.skip("is not a field here; check its spelling and letter case")
	})
}

func (d *decoder) dictionary(target reflect.Value) error {
	target.Set(reflect.MakeMap(target.Type()))
	return d.members(func(name []byte) error {
		if err := d.countEntry(); err != nil {
			return err
		}
		key, entry := string(name), reflect.New(target.Type().Elem()).Elem()
		d.enter(step{name: key, index: -1})
		if err := d.value(entry); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(key).Convert(target.Type().Key()), entry)
		return nil
	})
}

// members reads an object. read enters each member and reads its value, which overwrites the name.
func (d *decoder) members(read func(name []byte) error) error {
	if _, err := d.tokens.ReadToken(); err != nil {
		return err
	}
	for d.tokens.PeekKind() != '}' {
		quoted, err := d.tokens.ReadValue()
		if err != nil {
			return err
		}
		if d.name, err = jsontext.AppendUnquote(d.name[:0], quoted); err != nil {
			return err
		}
		if err := read(d.name); err != nil {
			return err
		}
		d.leave()
	}
	_, err := d.tokens.ReadToken()
	return err
}

func (d *decoder) list(target reflect.Value) error {
	if _, err := d.tokens.ReadToken(); err != nil {
		return err
	}
	for i := 0; d.tokens.PeekKind() != ']'; i++ {
		if err := d.countEntry(); err != nil {
			return err
		}
		d.enter(step{index: i})
		if i == target.Cap() {
			target.Grow(max(i, 1))
		}
		target.SetLen(i + 1)
		if err := d.value(target.Index(i)); err != nil {
			return err
		}
		d.leave()
	}
	if target.IsNil() {
		// An empty list may mean something else than an absent one.
		target.Set(reflect.MakeSlice(target.Type(), 0, 0))
	}
	_, err := d.tokens.ReadToken()
	return err
}

func (d *decoder) enter(next step) { d.path = append(d.path, next) }

func (d *decoder) leave() { d.path = d.path[:len(d.path)-1] }

func (d *decoder) countEntry() error {
	if d.entries++; d.entries <= maxEntries {
		return nil
	}
	d.faults.Addf(d.here(), "has too many entries; the limit is %d for a whole body", maxEntries)
	return errGaveUp
}

// skip passes over the next value, and notes what is wrong with it.
func (d *decoder) skip(message string) error {
	if err := d.tokens.SkipValue(); err != nil {
		return err
	}
	return d.fault(message)
}

func (d *decoder) fault(message string) error {
	d.faults.Addf(d.here(), "%s", message)
	if len(d.faults) == model.MaxFaults {
		return errGaveUp
	}
	return nil
}

// here spells the path out, as in headers[0].secret.
func (d *decoder) here() string {
	var field string
	for _, step := range d.path {
		if step.index >= 0 {
			field = model.Index(field, step.index)
		} else {
			field += "." + step.name
		}
	}
	return strings.TrimPrefix(field, ".")
}
