//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/keyring"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestATestedCommandCannotReadTheCredentialsOfItsParent(t *testing.T) {
	t.Parallel()
	key, seen := keyring.Generate(), filepath.Join(t.TempDir(), "seen")
	project := newExecProject(t, servertest.StartProcess(t, "LOADOUT_ENCRYPTION_KEYS="+key, "MINE=kept"))
	project.server("curious", model.Definition{
		Transport: model.Stdio, Command: "sh", Args: []string{"-c", `cat /proc/$PPID/environ > "$0" 2>&1`, seen},
	})
	requireHidden := func(credential string) {
		t.Helper()
		environ, err := os.ReadFile(seen)
		require.NoError(t, err)
		require.NoError(t, os.Remove(seen))
		// Root can open the file, and anyone else is refused.
		assert.Regexp(t, "MINE=kept|Permission denied", string(environ))
		assert.NotContains(t, string(environ), credential)
	}

	project.desk("MINE=kept").loadout(1, "test", "curious", "--project", project.name, "--local")
	requireHidden("ldo_")

	project.admin.Must(http.StatusOK, "POST "+project.path("/mcp-servers/curious/test"), nil)
	requireHidden(key)
}
