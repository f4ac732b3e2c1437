// Package envfile reads a secret setting that is given either as NAME or as NAME_FILE, the path of a file with it.
package envfile

import (
	"fmt"
	"os"
	"strings"
)

// Get returns the setting's value, or "" if neither form is set. A file's final line breaks are no part of the value.
func Get(getenv func(string) string, name string) (string, error) {
	value, path := getenv(name), getenv(name+"_FILE")
	if path == "" {
		return value, nil
	}
	if value != "" {
		return "", fmt.Errorf("both %s and %[1]s_FILE are set; keep one", name)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s_FILE: %w", name, err)
	}
	// An empty file must not quietly mean the default: another database, or whoever is signed in.
	if strings.TrimSpace(string(content)) == "" {
		return "", fmt.Errorf("%s_FILE: %s is empty", name, path)
	}
	return strings.TrimRight(string(content), "\r\n"), nil
}
