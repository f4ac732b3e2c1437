package bridge

import (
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

// get returns the value at a path that goes through no array, or nil.
func (p path) get(data value) value {
	for _, name := range p {
		data = membersOf(data)[name]
	}
	return data
}

func (p path) text(data value) string { return decode[string](p.get(data)) }

// edit replaces the values that there are at the path.
func (p path) edit(data value, change func(value) value) value {
	if len(p) == 0 {
		return change(data)
	}
	if p[0] == each && data.Kind() == '[' {
		elements := decode[[]value](data)
		for i, element := range elements {
			elements[i] = p[1:].edit(element, change)
		}
		return encode(elements)
	}
	members := membersOf(data)
	member, ok := members[p[0]]
	if !ok {
		return data
	}
	members[p[0]] = p[1:].edit(member, change)
	return encode(members)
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
