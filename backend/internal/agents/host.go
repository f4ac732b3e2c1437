package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// Host is what only the machine that runs the agent knows. The zero Host is a fresh container.
type Host struct {
	// Root is the file system, from "/".
	Root fs.FS
	Env  map[string]string
	// WorkDir is the absolute folder that the agent starts in.
	WorkDir string
	// Args are the user's own arguments to the agent.
	Args []string
	// Launcher is the path of the loadout binary. By default the agent looks for it in PATH.
	Launcher string
	// ApproveTools lets the agent call the tools of the task's servers without asking.
	ApproveTools bool
}

// folder returns the folder that a variable names or, if it is unset, a folder in the user's home.
// With no home it returns "", in which nothing is ever found.
func (h Host) folder(variable, inHome string) string {
	if dir := h.Env[variable]; dir != "" {
		return resolve(h.WorkDir, dir)
	}
	return within(h.Env["HOME"], inHome)
}

func within(dir, name string) string {
	if dir == "" {
		return ""
	}
	return path.Join(dir, name)
}

func resolve(dir, file string) string {
	if path.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(dir, file)
}

// workDir returns the folder that the agent will work in, which one of its own flags may name.
func (h Host) workDir(flags ...string) string {
	for i, arg := range h.Args {
		if flag, value, joined := strings.Cut(arg, "="); joined && slices.Contains(flags, flag) {
			return resolve(h.WorkDir, value)
		}
		if slices.Contains(flags, arg) && i+1 < len(h.Args) {
			return resolve(h.WorkDir, h.Args[i+1])
		}
	}
	return h.WorkDir
}

// repository lists the folders from the root of dir's repository down to dir. Outside a repository it starts at "/".
func (h Host) repository(dir string) []string {
	if dir == "" {
		return nil
	}
	if dir == "/" || h.isRepository(dir) {
		return []string{dir}
	}
	return append(h.repository(path.Dir(dir)), dir)
}

func (h Host) isRepository(dir string) bool { return h.has(path.Join(dir, ".git")) }

func (h Host) has(file string) bool {
	if h.Root == nil || file == "" {
		return false
	}
	_, err := fs.Stat(h.Root, rooted(file))
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

func (h Host) list(dir string) []string {
	if !h.has(dir) {
		return nil
	}
	entries, _ := fs.ReadDir(h.Root, rooted(dir)) // The agent could not list it either.
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

func rooted(file string) string { return path.Join(".", file) }

// load decodes a settings file, if it exists and is not blank. A file that cannot be read may hide a server, so that is an error.
func (h Host) load(file string, decode func([]byte, any) error, into any) error {
	if !h.has(file) {
		return nil
	}
	data, err := fs.ReadFile(h.Root, rooted(file))
	if data = bytes.TrimPrefix(data, []byte("\uFEFF")); err == nil && len(bytes.TrimSpace(data)) > 0 {
		err = decode(data, into)
	}
	if err != nil {
		return fmt.Errorf("cannot tell which MCP servers %s adds, so correct or remove it: %w", file, err)
	}
	return nil
}

// settings reads a TOML file, or a JSON file that may have comments. A missing file has no settings.
func (h Host) settings(file string) (object, error) {
	decode := decodeJSON
	if path.Ext(file) == ".toml" {
		decode = toml.Unmarshal
	}
	var settings object
	err := h.load(file, decode, &settings)
	return table(settings), err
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
		settings, err := h.settings(file)
		if err != nil {
			return nil, err
		}
		names = append(names, keys(table(settings[key]))...)
	}
	return names, nil
}

// table returns the value if it is an object, and otherwise an empty one.
func table(value any) object {
	if existing, _ := value.(object); existing != nil {
		return existing
	}
	return object{}
}

// section returns the object under a key, adding it if need be.
func section(settings object, key string) object {
	inner := table(settings[key])
	settings[key] = inner
	return inner
}

func keys(settings object) []string { return slices.Sorted(maps.Keys(settings)) }
