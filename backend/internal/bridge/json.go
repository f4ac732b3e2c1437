package bridge

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type (
	// value is JSON as its sender wrote it.
	value = jsontext.Value
	// object is a JSON object that the bridge writes.
	object = map[string]any
)

var emptyObject = value("{}")

// jsonOptions pass on whatever JavaScript can write, such as half a surrogate pair.
var jsonOptions = json.JoinOptions(
	json.Deterministic(true),
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.PreserveRawStrings(true),
)

func encode(v any) value {
	data, _ := json.Marshal(v, jsonOptions) // It is our own, or has been read as JSON.
	return data
}

// decode returns what it could read. What has the wrong type counts as missing.
func decode[T any](data value) (decoded T) {
	_ = json.Unmarshal(data, &decoded, jsonOptions)
	return decoded
}

func membersOf(data value) map[string]value { return decode[map[string]value](data) }

// with returns an object, which may be missing, with some members set. A nil removes its member.
func with(data value, changes object) value {
	members := object{}
	for name, member := range membersOf(data) {
		members[name] = member
	}
	for name, member := range changes {
		if members[name] = member; member == nil {
			delete(members, name)
		}
	}
	return encode(members)
}

// path leads to values inside JSON, by the names of members.
type path []string

// each stands in a path for all the elements of an array.
const each = "[]"

// find yields where each member of an object with some name starts and ends or, for each, the elements of an array.
// It only scans, since most of a message is passed on unread.
func find(data value, name string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		isObject := data.Kind() == '{'
		if !isObject && (data.Kind() != '[' || name != each) {
			return
		}
		decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsonOptions)
		_, _ = decoder.ReadToken() // It is the bracket.
		for {
			isWanted := true
			if isObject {
				key, err := decoder.ReadToken()
				if err != nil || key.Kind() != '"' {
					return
				}
				isWanted = key.String() == name
			}
			child, err := decoder.ReadValue()
			if end := int(decoder.InputOffset()); err != nil || isWanted && !yield(end-len(child), end) {
				return
			}
		}
	}
}

// get returns the value at a path that goes through no array, or nil. Of a repeated member the last counts, as in
// JavaScript.
func (p path) get(data value) value {
	for _, name := range p {
		var member value
		for start, end := range find(data, name) {
			member = data[start:end:end]
		}
		data = member
	}
	return data
}

func (p path) text(data value) string { return decode[string](p.get(data)) }

// edit replaces the values that there are at the path, and keeps all else byte for byte.
func (p path) edit(data value, change func(value) value) value {
	if len(p) == 0 {
		return change(data)
	}
	var edited value
	copied := 0
	for start, end := range find(data, p[0]) {
		old := data[start:end:end]
		if changed := p[1:].edit(old, change); !bytes.Equal(changed, old) {
			edited, copied = append(append(edited, data[copied:start]...), changed...), end
		}
	}
	if edited == nil {
		return data
	}
	return append(edited, data[copied:]...)
}

// editText replaces the strings that there are at the path.
func (p path) editText(data value, change func(string) string) value {
	return p.edit(data, func(old value) value {
		if old.Kind() != '"' {
			return old
		}
		text := decode[string](old)
		if changed := change(text); changed != text {
			return encode(changed)
		}
		return old
	})
}

func (p path) setText(data value, text string) value {
	return p.editText(data, func(string) string { return text })
}
