package importer

import (
	"strings"

	"github.com/tailscale/hujson"

	"loadout/internal/jsonc"
)

func (b block) decodeJSON() (value, error) {
	before, after := "", ""
	if strings.HasPrefix(strings.TrimSpace(b.text), `"`) {
		// Instructions often show only the member to paste into a file.
		before, after = "{", "\n}"
	}
	parsed, fault := jsonc.Parse(before + b.text + after)
	if fault == nil {
		return fromJSON(parsed, len(before)-b.start), nil
	}
	if fault.Line == 1 {
		fault.Column -= len(before)
	}
	return value{}, b.faultAt(b.offsetOf(fault.Line, fault.Column), "cannot read the JSON: "+fault.Cause)
}

func fromJSON(parsed hujson.Value, shift int) value {
	v := value{offset: parsed.StartOffset - shift}
	switch content := parsed.Value.(type) {
	case *hujson.Object:
		v.kind, v.children = object, make([]value, len(content.Members))
		for i, member := range content.Members {
			v.children[i] = fromJSON(member.Value, shift)
			v.children[i].key = fromJSON(member.Name, shift).text
		}
	case *hujson.Array:
		v.kind, v.children = list, make([]value, len(content.Elements))
		for i, element := range content.Elements {
			v.children[i] = fromJSON(element, shift)
		}
	case hujson.Literal:
		if content.Kind() != 'n' {
			v.kind, v.text = scalar, content.String()
		}
	}
	return v
}

// offsetOf turns the JSON parser's line and byte column into an offset.
func (b block) offsetOf(line, column int) int {
	offset := 0
	for text := range strings.Lines(b.text) {
		if line--; line <= 0 {
			break
		}
		offset += len(text)
	}
	return offset + column - 1
}
