package envfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/envfile"
)

func TestGet(t *testing.T) {
	file := func(content string) string {
		path := filepath.Join(t.TempDir(), "value")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return path
	}
	for name, test := range map[string]struct{ value, path, want, problem string }{
		"neither":      {},
		"the variable": {value: "secret", want: "secret"},
		"the file":     {path: file(" pass word \r\n"), want: " pass word "},
		"both":         {value: "secret", path: file("other"), problem: "both KEY and KEY_FILE are set"},
		"a blank file": {path: file(" \n"), problem: "is empty"},
		"no such file": {path: filepath.Join(t.TempDir(), "missing"), problem: "KEY_FILE: open"},
	} {
		t.Run(name, func(t *testing.T) {
			variables := map[string]string{"KEY": test.value, "KEY_FILE": test.path}
			value, err := envfile.Get(func(name string) string { return variables[name] }, "KEY")
			assert.Equal(t, test.want, value)
			if test.problem == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, test.problem)
			}
		})
	}
}
