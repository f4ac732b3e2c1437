package probe

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// handshakeResult is the result of initialize or of server/discover.
type handshakeResult struct {
	Revision     string         `json:"protocolVersion"`
	Revisions    jsontext.Value `json:"supportedVersions"`
	Capabilities struct {
		Tools        jsontext.Value `json:"tools"`
		Prompts      jsontext.Value `json:"prompts"`
		Resources    jsontext.Value `json:"resources"`
		Completions  jsontext.Value `json:"completions"`
		Logging      jsontext.Value `json:"logging"`
		Extensions   jsontext.Value `json:"extensions"`
		Experimental jsontext.Value `json:"experimental"`
	} `json:"capabilities"`
	Server jsontext.Value `json:"serverInfo"`
	Meta   struct {
		Server jsontext.Value `json:"io.modelcontextprotocol/serverInfo"`
	} `json:"_meta"`
}

// revisions reads a list of any sensible length. A longer one would take many times its text.
func (i *handshakeResult) revisions() (revisions []string) {
	const maxBytes = 64 << 10
	if len(i.Revisions) <= maxBytes {
		_ = json.Unmarshal(i.Revisions, &revisions, lenientJSON) // Anything else names none.
	}
	return revisions
}

// describe fills in how the server introduced itself.
func (s *session) describe(result *model.TestResult) {
	result.LatencyMs, result.ProtocolVersion = s.latency.Milliseconds(), s.hello.Revision
	for _, server := range []jsontext.Value{s.hello.Server, s.hello.Meta.Server} {
		var info model.ServerInfo
		if wire.IsObject(server) && json.Unmarshal(server, &info, lenientJSON) == nil {
			result.ServerInfo = &model.ServerInfo{
				Name:    s.sanitizer.excerpt(info.Name),
				Title:   s.sanitizer.excerpt(info.Title),
				Version: s.sanitizer.excerpt(info.Version),
			}
		}
	}
	add := func(name string, offered bool) {
		if offered {
			result.Capabilities = append(result.Capabilities, name)
		}
	}
	capabilities := &s.hello.Capabilities
	add("tools", wire.IsObject(capabilities.Tools))
	add("prompts", wire.IsObject(capabilities.Prompts))
	add("resources", wire.IsObject(capabilities.Resources))
	add("completions", wire.IsObject(capabilities.Completions))
	add("logging", wire.IsObject(capabilities.Logging))
	add("extensions", hasMembers(capabilities.Extensions))
	add("experimental", hasMembers(capabilities.Experimental))
}

func hasMembers(value jsontext.Value) bool {
	return wire.IsObject(value) && value[1:].Kind() == '"'
}
