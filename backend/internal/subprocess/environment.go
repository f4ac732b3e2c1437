package subprocess

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"loadout/internal/model"
)

type variables map[string]string

func environment(home string, rows []model.Pair) variables {
	env := variables{"HOME": home}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if value, ok := inherit(name, value); ok {
			env[name] = value
		}
	}
	for _, row := range rows {
		env[row.Name] = row.Value
	}
	return env
}

func (v variables) list() []string {
	list := make([]string, 0, len(v))
	for name, value := range v {
		list = append(list, name+"="+value)
	}
	return list
}

// FindCommand searches the child's PATH, which a row may have set. exec.LookPath would search ours.
func FindCommand(command, searchPath string) (string, error) {
	if strings.Contains(command, "/") {
		return command, nil
	}
	for _, dir := range filepath.SplitList(searchPath) {
		if path, err := exec.LookPath(filepath.Join(dir, command)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", &exec.Error{Name: command, Err: exec.ErrNotFound}
}
