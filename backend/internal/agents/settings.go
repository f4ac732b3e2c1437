package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"

	"loadout/internal/jsonc"

	"github.com/pelletier/go-toml/v2"
)

// load decodes a settings file, if it exists and is not blank.
// A file that cannot be read may hide a server, so that is an error.
func (h Host) load(file string, decode func([]byte, any) error, into any) error {
	if !h.exists(file) {
		return nil
	}
	data, err := h.read(file)
	if err == nil && len(bytes.TrimSpace(data)) > 0 {
		err = decode(data, into)
	}
	if err != nil {
		return fmt.Errorf("cannot tell which MCP servers %s adds, so correct or remove it: %w", file, err)
	}
	return nil
}

// read is bounded, since the file may have come with a clone of anyone's repository.
func (h Host) read(file string) ([]byte, error) {
	const maxBytes = 16 << 20
	opened, err := h.Root.Open(fsPath(file))
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, maxBytes+1))
	switch {
	case len(data) > maxBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxBytes>>20)
	case jsonc.HasTooManyBrackets(string(data)):
		return nil, errors.New("it has too many brackets to be an agent's settings")
	}
	return bytes.TrimPrefix(data, []byte("\uFEFF")), err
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
	parsed, fault := jsonc.Parse(string(data))
	if fault != nil {
		return fault
	}
	parsed.Standardize()
	return json.Unmarshal(parsed.Pack(), into)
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
