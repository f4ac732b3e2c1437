package wire

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/model"
)

// reviewed is the part of a tool that a pin covers. Stored pins depend on it, so it must never change form.
// A member that is null or empty counts as absent, because server libraries differ in which they write.
type reviewed struct {
	Name         string         `json:"name"`
	Title        jsontext.Value `json:"title,omitempty"`
	Description  jsontext.Value `json:"description,omitempty"`
	InputSchema  jsontext.Value `json:"inputSchema,omitempty"`
	OutputSchema jsontext.Value `json:"outputSchema,omitempty"`
	Annotations  jsontext.Value `json:"annotations,omitempty"`
	// Meta is left out of pins of the first version.
	Meta jsontext.Value `json:"_meta,omitempty"`
}

// canonical returns the tool as canonical JSON (RFC 8785), with a given output schema.
func (r reviewed) canonical(outputSchema jsontext.Value) ([]byte, error) {
	r.OutputSchema = outputSchema
	return canonicalJSON(r)
}

func canonicalJSON(value any) (jsontext.Value, error) {
	text, err := json.Marshal(value, jsonOptions)
	if err == nil {
		err = (*jsontext.Value)(&text).Canonicalize(jsonOptions)
	}
	return text, err
}

// Pinnable is a tool as pins see it.
type Pinnable struct {
	// Digest is what a new pin of the tool holds. It is the same whichever revision of MCP the tool was listed in.
	Digest string
	// Definition is all that Digest covers, as canonical JSON.
	Definition []byte

	tool   reviewed
	output schemaForms
}

// ReadPinnable takes one tool of a tools/list reply as the server sent it: decoding and encoding it first would add
// or lose members.
func ReadPinnable(tool []byte) (*Pinnable, error) {
	p := &Pinnable{}
	err := json.Unmarshal(tool, &p.tool, jsonOptions)
	if err != nil {
		return nil, err
	}
	if p.output, err = formsOf(p.tool.OutputSchema); err != nil {
		return nil, err
	}
	if p.Definition, err = p.tool.canonical(p.output.natural); err != nil {
		return nil, err
	}
	// Wrapping loses detail, so only the wrapped form can be reached from both.
	hashed := p.Definition
	if p.output.wrapped != nil && !p.output.acceptsAnything() {
		if hashed, err = p.tool.canonical(p.output.wrapped); err != nil {
			return nil, err
		}
	}
	p.Digest = model.PinOf(hashed)
	return p, nil
}

// OlderDigests returns the pins of the first version that hold for the tool. Those leave out _meta, and were made of
// whichever form of the output schema was listed.
func (p *Pinnable) OlderDigests() []string {
	tool, forms := p.tool, []jsontext.Value{p.output.natural}
	tool.Meta = nil
	if p.output.wrapped != nil {
		forms = append(forms, p.output.wrapped)
	}
	var digests []string
	for _, schema := range forms {
		if text, err := tool.canonical(schema); err == nil {
			digests = append(digests, model.DigestBytes(text))
		}
	}
	return digests
}

// Matches reports whether a pin of any version holds for the tool.
func (p *Pinnable) Matches(pin string) bool {
	return pin == p.Digest || !model.IsCurrentPin(pin) && slices.Contains(p.OlderDigests(), pin)
}
