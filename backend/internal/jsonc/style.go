package jsonc

import (
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

// Members is an object to write, with its keys in order.
type Members []Member

// Member is a key and its value: a string, a []string or Members.
type Member struct {
	Key   string
	Value any
}

// style is how a text lays out its members. The zero style writes them on one line.
type style struct {
	lineEnd, indent string
	// step is what each level adds to the indent.
	step string
}

var indentedKey = regexp.MustCompile(`(?m)^([ \t]+)"`)

func styleOf(text string) style {
	found := style{lineEnd: LineEnd(text), step: "  "}
	if match := indentedKey.FindStringSubmatch(text); match != nil {
		found.step = match[1]
	}
	return found
}

// LineEnd returns what ends the lines of text.
func LineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (s style) member(member Member) string {
	return s.lineEnd + s.indent + s.value(member.Key) + ": " + s.value(member.Value)
}

func (s style) value(value any) string {
	var items []string
	switch value := value.(type) {
	case Members:
		inner := s
		inner.indent += s.step
		for _, member := range value {
			items = append(items, inner.member(member))
		}
		return "{" + strings.Join(items, ",") + s.lineEnd + s.indent + "}"
	case []string:
		for _, item := range value {
			items = append(items, s.value(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	default:
		return string(hujson.String(value.(string)))
	}
}
