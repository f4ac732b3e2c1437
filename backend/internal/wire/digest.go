package wire

import (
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
}

// ToolDigest returns the digest that pins a tool, and the canonical JSON (RFC 8785) that it is the hash of.
// It takes one tool of a tools/list reply as the server sent it: decoding and encoding it first would add or
// lose members.
func ToolDigest(tool []byte) (digest string, canonical []byte, err error) {
	var covered reviewed
	if err := json.Unmarshal(tool, &covered, jsonOptions); err != nil {
		return "", nil, err
	}
	if canonical, err = json.Marshal(covered, jsonOptions); err != nil {
		return "", nil, err
	}
	if err := (*jsontext.Value)(&canonical).Canonicalize(jsonOptions); err != nil {
		return "", nil, err
	}
	return model.DigestBytes(canonical), canonical, nil
}
