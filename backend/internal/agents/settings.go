package agents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// load decodes a settings file, if it exists and is not blank.
// A file that cannot be read may hide a server, so that is an error.
func (h Host) load(file string, decode func([]byte, any) error, into any) error {
	if !h.exists(file) {
		return nil
	}
	data, err := fs.ReadFile(h.Root, fsPath(file))
	if data = bytes.TrimPrefix(data, []byte("\uFEFF")); err == nil && len(bytes.TrimSpace(data)) > 0 {
		err = decode(data, into)
	}
	if err != nil {
		return fmt.Errorf("cannot tell which MCP servers %s adds, so correct or remove it: %w", file, err)
	}
	return nil
}

// readSettings reads a TOML file, or a JSON file that may have comments. A missing file has no settings.
func (h Host) readSettings(file string) (object, error) {
	decode := decodeJSON
	if path.Ext(file) == ".toml" {
		decode = toml.Unmarshal
	}
	var settings object
	err := h.load(file, decode, &settings)
	return asObject(settings), err
}

func decodeJSON(data []byte, into any) error {
	standard, err := hujson.Standardize(append(data, '\n')) // A last line may be a comment.
	if err != nil {
		return err
	}
	return json.Unmarshal(standard, into)
}

// serverNames lists the servers that settings files define under a key.
func (h Host) serverNames(key string, files ...string) ([]string, error) {
	var names []string
	for _, file := range files {
		settings, err := h.readSettings(file)
		if err != nil {
			return nil, err
		}
		names = append(names, sortedKeys(asObject(settings[key]))...)
	}
	return names, nil
}

// asObject returns the value if it is an object, and otherwise an empty one.
func asObject(value any) object {
	if existing, _ := value.(object); existing != nil {
		return existing
	}
	return object{}
}

// ensureObject returns the object under a key, adding it if need be.
func ensureObject(settings object, key string) object {
	inner := asObject(settings[key])
	settings[key] = inner
	return inner
}

func sortedKeys(settings object) []string { return slices.Sorted(maps.Keys(settings)) }
