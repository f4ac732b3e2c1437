//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func runPostgresTool(t *testing.T, tool string, args ...string) {
	t.Helper()
	output, err := exec.Command(postgresTool(t, tool), args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// The steps are those of docs/operations.md.
func TestABackupTakenUnderLoadRestores(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, newDatabase func() string) {
		v := fillOpsVault(startOpsShop(t, newDatabase()), 1)
		backup := filepath.Join(t.TempDir(), "it's a backup")
		race := startOpsRace(t, v.Admin, v.Admin)
		race.awaitMore(t)
		before := v.Admin.Launch("shop", opsRequest)
		if v.DatabaseURL == "" {
			v.admin(0, "backup", backup)
			assert.Contains(t, v.admin(1, "backup", backup).stderr, "already exists")
			info, err := os.Stat(backup)
			require.NoError(t, err)
			assert.Equal(t, os.FileMode(0o600), info.Mode())
		} else {
			assert.Contains(t, v.admin(1, "backup", backup).stderr, "pg_dump")
			runPostgresTool(t, "pg_dump", "--format=custom", "--file="+backup, v.DatabaseURL)
		}
		race.stop()
		after := v.Admin.Launch("shop", opsRequest)
		retired := v.rotateKeyWhileStopped()

		if v.DatabaseURL == "" {
			live, err := filepath.Glob(filepath.Join(v.DataDir, "loadout.db*"))
			require.NoError(t, err)
			for _, path := range live {
				require.NoError(t, os.Remove(path))
			}
			require.NoError(t, os.Rename(backup, filepath.Join(v.DataDir, "loadout.db")))
		} else {
			v.DatabaseURL = newDatabase()
			runPostgresTool(t, "pg_restore", "--no-owner", "--single-transaction", "--dbname="+v.DatabaseURL, backup)
			v.Env = append(v.Env, "LOADOUT_DATABASE_URL="+v.DatabaseURL)
		}
		assert.ErrorContains(t, v.Run(), "another key")
		require.NoError(t, os.Rename(retired, filepath.Join(v.DataDir, "encryption.key")))
		v.Restart()

		v.tasks = append(v.tasks, before)
		v.requireWhole()
		assert.NotContains(t, opsAudited(v.Admin, model.LaunchAction), after.ID)
	})
}

// rotateKeyWhileStopped stops the server, rotates its key file, and returns the file of the old key.
func (s opsShop) rotateKeyWhileStopped() string {
	s.Stop()
	return s.rotateKey().RetiredFiles[0]
}
