package jsonc

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

// Object is an object in a text. Each edit returns the whole new text, and leaves the Object as it was.
type Object struct {
	text string
	// start and end are the offsets of its braces.
	start, end int
	members    []hujson.ObjectMember
}

// Open returns the object that text holds, or the one that a path of keys leads to from there. That is nil if a key
// is missing. A key of the path that is given twice is an error, since readers differ on which one counts.
func Open(text string, path ...string) (*Object, error) {
	root, fault := Parse(text)
	if fault != nil {
		return nil, fault
	}
	object, err := objectOf(text, &root, "the file")
	for _, key := range path {
		if object == nil {
			break
		}
		var value *hujson.Value
		if value, err = object.get(key); value == nil {
			return nil, err
		}
		object, err = objectOf(text, value, key)
	}
	return object, err
}

func objectOf(text string, value *hujson.Value, name string) (*Object, error) {
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		return nil, ErrorAt(text, value.StartOffset, "%s must hold an object, in { }", name)
	}
	return &Object{text, value.StartOffset, value.EndOffset - 1, object.Members}, nil
}

// index is -1 for a missing key.
func (o *Object) index(key string) (int, error) {
	found := -1
	for i, member := range o.members {
		if member.Name.Value.(hujson.Literal).String() != key {
			continue
		}
		if found >= 0 {
			return -1, ErrorAt(o.text, member.Name.StartOffset, "%s is given twice; keep one", key)
		}
		found = i
	}
	return found, nil
}

func (o *Object) get(key string) (*hujson.Value, error) {
	i, err := o.index(key)
	if i < 0 {
		return nil, err
	}
	return &o.members[i].Value, nil
}

// Get decodes the value of a key, as encoding/json does into an any.
func (o *Object) Get(key string) (decoded any, found bool, err error) {
	value, err := o.get(key)
	if value == nil {
		return nil, false, err
	}
	standard := value.Clone()
	standard.Minimize()
	if json.Unmarshal(standard.Pack(), &decoded) != nil {
		return nil, true, ErrorAt(o.text, value.StartOffset, "%s has too large a number, or nests too deeply", key)
	}
	return decoded, true, nil
}

// Before returns the text in front of the object.
func (o *Object) Before() string { return o.text[:o.start] }

// Cleared returns the text with nothing between the object's braces.
func (o *Object) Cleared() string { return o.text[:o.start+1] + o.text[o.end:] }

// Set gives a key a value: a string, a []string or Members. A new key goes first, where it needs no comma on another
// member's line.
func (o *Object) Set(key string, value any) (string, error) {
	old, err := o.get(key)
	if err != nil {
		return "", err
	}
	at, style := o.opening()
	if old != nil {
		return o.text[:old.StartOffset] + style.value(value) + o.text[old.EndOffset:], nil
	}
	added := style.member(Member{key, value})
	if len(o.members) > 0 {
		added += ","
	} else if at == o.end && style.lineEnd != "" {
		added += style.lineEnd + indentAt(o.text, o.start)
	}
	return o.text[:at] + added + o.text[at:], nil
}

// restOfLine matches the space and comments up to a line's end or the next token.
var restOfLine = regexp.MustCompile(`^(?:[ \t]|/\*(?s:.*?)\*/|//[^\r\n]*)*`)

// opening returns where a first member goes, and the style of the object's members.
func (o *Object) opening() (int, style) {
	inside := o.start + 1
	at := inside + len(restOfLine.FindString(o.text[inside:]))
	// An empty pair of braces is opened up, unless it shares its line with more than its key.
	opensUp := inside == o.end && !strings.ContainsAny(lineBefore(o.text, o.start), "{,")
	if !opensUp && !startsWithLineEnd(o.text[at:]) {
		return inside, style{}
	}
	style := styleOf(o.text)
	style.indent = indentAt(o.text, o.start) + style.step
	if len(o.members) > 0 {
		style.indent = indentAt(o.text, o.members[0].Name.StartOffset)
	}
	return at, style
}

// Delete removes a key with its value, its comma and, if it has them to itself, its lines. It undoes Set.
func (o *Object) Delete(key string) (string, error) {
	i, err := o.index(key)
	if i < 0 {
		return o.text, err
	}
	member := o.members[i]
	before, after := o.text[:member.Name.StartOffset], o.text[member.Value.EndOffset:]
	// hujson marks a last member that has a comma by an AfterExtra that is not nil.
	if gap := len(member.Value.AfterExtra); i < len(o.members)-1 || member.Value.AfterExtra != nil {
		after = after[:gap] + after[gap+1:]
	} else if i > 0 {
		previous := o.members[i-1].Value
		comma := previous.EndOffset + len(previous.AfterExtra)
		before = before[:comma] + before[comma+1:]
	}
	above, startsLine := strings.CutSuffix(strings.TrimRight(before, " \t"), "\n")
	if startsLine && startsWithLineEnd(after) {
		before = strings.TrimSuffix(above, "\r")
	}
	return before + after, nil
}

func startsWithLineEnd(text string) bool {
	return strings.HasPrefix(text, "\n") || strings.HasPrefix(text, "\r\n")
}

func lineBefore(text string, offset int) string {
	return text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
}

func indentAt(text string, offset int) string {
	line := lineBefore(text, offset)
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
