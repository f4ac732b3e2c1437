//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// operatorsShell returns a way to run blocks in one folder, with the server's settings and an admin's token.
func operatorsShell(s opsShop) func(block string, env ...string) string {
	programs := filepath.Dir(servertest.Binary(s.t)) + ":" + filepath.Dir(postgresTool(s.t, "pg_dump"))
	d := newDesk(s.t, s.Env...)
	d.env = append(d.env, "PATH="+programs+":"+os.Getenv("PATH"), "LOADOUT_TOKEN="+s.Admin.Token)
	return func(block string, env ...string) string {
		command := d.command("bash", "-euo", "pipefail", "-c", block)
		command.Env = append(append(env, "LOADOUT_URL="+s.URL), command.Env...)
		result := d.run(command)
		require.Zero(s.t, result.status, "%s\n%s\n%s", block, result.stdout, result.stderr)
		return result.stdout
	}
}

func TestTheOperationsPageWorksAsWritten(t *testing.T) {
	blocks := shellBlocks(t, "operations.md")
	require.Len(t, blocks, 6)
	backup, dump, restore, restoreDump, rotate, scrape := blocks[0], blocks[1], blocks[2], blocks[3], blocks[4], blocks[5]
	onEachDatabase(t, func(t *testing.T, newDatabase func() string) {
		s := startOpsShop(t, unpooled(newDatabase()))
		run, kept := operatorsShell(s), s.Admin.Launch("shop", opsRequest)
		if s.DatabaseURL == "" {
			assert.Contains(t, readManual(t, "docs/operations.md"), run(backup))
		} else {
			run(dump)
		}
		s.Admin.Launch("shop", opsRequest)
		assert.Contains(t, run(scrape), `loadout_launches_total{agent="claude"} 2`)

		s.Stop()
		if s.DatabaseURL == "" {
			run(restore)
		} else {
			s.DatabaseURL = unpooled(newDatabase())
			run(restoreDump, "NEW_DATABASE_URL="+s.DatabaseURL)
			s.Env = append(s.Env, "LOADOUT_DATABASE_URL="+s.DatabaseURL)
		}
		assert.Contains(t, operatorsShell(s)(rotate), "retired-")
		s.Restart()
		tasks := opsList[model.Task](s.Admin, "/tasks", "")
		require.Len(t, tasks, 1)
		assert.Equal(t, kept.ID, tasks[0].ID)
	})
}

func TestTheAPIPageWorksAsWritten(t *testing.T) {
	t.Parallel()
	blocks, run := shellBlocks(t, "api.md"), operatorsShell(startOpsShop(t, ""))
	require.Len(t, blocks, 4)
	assert.Equal(t, "billing\n", run(blocks[0]))
	assert.Contains(t, run(blocks[1]), "Invoices")
	ids := strings.Fields(run(blocks[2]))
	assert.Equal(t, []string{ids[0], ids[0]}, ids)
	assert.Contains(t, run(blocks[3]), `"position"`)
}
