package agents

import (
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"slices"

	"loadout/internal/jsonc"

	"github.com/tailscale/hujson"
)

// mergedConfig merges OpenCode's files as OpenCode does. It keeps the order of keys, because the last permission rule
// that matches wins, and the spelling of strings, because an escape decides whether {env:…} is replaced.
type mergedConfig struct{ root hujson.Value }

func newMergedConfig() *mergedConfig {
	// OpenCode rewrites a file that has no $schema.
	root, _ := hujson.Parse([]byte("{\n\"$schema\": \"https://opencode.ai/config.json\"\n}"))
	return &mergedConfig{root}
}

var relativeFile = regexp.MustCompile(`\{file:([^/~}][^}]*)\}`)

// addFile merges a file in, without some of its keys. Its {file:…} references go on working from elsewhere.
func (c *mergedConfig) addFile(host Host, file string, without ...string) error {
	return host.load(file, func(data []byte, _ any) error {
		return c.add(relativeFile.ReplaceAllFunc(data, func(reference []byte) []byte {
			quoted := hujson.String(path.Dir(file) + "/")
			return slices.Concat([]byte("{file:"), quoted[1:len(quoted)-1], reference[len("{file:"):])
		}), without...)
	}, nil)
}

func (c *mergedConfig) add(data []byte, without ...string) error {
	layer, fault := jsonc.Parse(string(data))
	if fault != nil {
		return fault
	}
	layer.Minimize()
	top, ok := layer.Value.(*hujson.Object)
	if !ok {
		return errors.New("it is not a JSON object")
	}
	timeout := layer.Find("/mcp/timeout")
	top.Members = slices.DeleteFunc(top.Members, func(member hujson.ObjectMember) bool {
		return slices.Contains(without, key(member))
	})
	// That setting lies among the servers, and does not go with them.
	if timeout != nil && slices.Contains(without, "mcp") && isTimeoutSetting(decoded(timeout)) {
		top.Members = append(top.Members, objectOf("mcp", objectOf("timeout", timeout.Value)).Members...)
	}
	for i, member := range top.Members {
		// This short form would be replaced, not extended, by the rules of a later layer.
		if action, ok := member.Value.Value.(hujson.Literal); ok && key(member) == "permission" {
			top.Members[i].Value.Value = objectOf("*", action)
		}
	}
	merge(&c.root, layer, "")
	return nil
}

func objectOf(name string, value hujson.ValueTrimmed) *hujson.Object {
	member := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(name)}, Value: hujson.Value{Value: value}}
	return &hujson.Object{Members: []hujson.ObjectMember{member}}
}

func decoded(minimized *hujson.Value) (value any) {
	_ = json.Unmarshal(minimized.Pack(), &value) // It has been parsed once already.
	return value
}

// joinedLists are extended by a later layer. Any other list is replaced.
var joinedLists = []string{"instructions", "permissions", "policies"}

func merge(into *hujson.Value, layer hujson.Value, name string) {
	switch existing := into.Value.(type) {
	case *hujson.Object:
		if added, ok := layer.Value.(*hujson.Object); ok {
			mergeMembers(existing, added)
			return
		}
	case *hujson.Array:
		if added, ok := layer.Value.(*hujson.Array); ok && slices.Contains(joinedLists, name) {
			existing.Elements = append(existing.Elements, added.Elements...)
			return
		}
	}
	*into = layer
}

func mergeMembers(into, layer *hujson.Object) {
	positions := make(map[string]int, len(into.Members))
	for i, member := range into.Members {
		positions[key(member)] = i
	}
	for _, member := range layer.Members {
		if i, ok := positions[key(member)]; ok {
			merge(&into.Members[i].Value, member.Value, key(member))
		} else {
			into.Members = append(into.Members, member)
		}
	}
}

func key(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

func (c *mergedConfig) has(name string) bool { return c.root.Find("/"+name) != nil }

func (c *mergedConfig) String() string { return encode(json.RawMessage(c.root.Pack())) }
