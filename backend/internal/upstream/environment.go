package upstream

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"loadout/internal/model"
)

var inherited = []string{
	"PATH", "LANG", "LANGUAGE",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
}

// IsInherited reports whether a stdio server gets this variable of its host:
// what it needs in order to find programs, read text and download packages.
func IsInherited(name string) bool {
	return slices.Contains(inherited, name) || strings.HasPrefix(name, "LC_")
}

type variables map[string]string

func environment(home string, rows []model.Pair) variables {
	env := variables{"HOME": home}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); IsInherited(name) {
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

// removeHome also removes read-only folders, such as Go's module cache.
// A leftover in the temporary folder is no reason to fail a test, so errors are dropped.
func removeHome(home string) {
	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(home)
}
