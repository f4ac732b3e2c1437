//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// alterDatabase restarts the server with a setting of its database changed, after running some statements there.
func (s opsShop) alterDatabase(setting string, statements ...string) {
	s.t.Helper()
	s.Stop()
	alter := `DO $do$ BEGIN EXECUTE format($$ALTER DATABASE %I SET ` + setting + `$$, current_database()); END $do$`
	for _, statement := range append(statements, alter) {
		_, err := s.DB().Exec(statement)
		require.NoError(s.t, err, statement)
	}
	s.Restart()
}

func TestAReplicaWhoseClockIsAheadDestroysNothing(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	launch := func() model.Task { return s.Admin.Launch("shop", opsRequest) }
	active, other, ended, old := launch(), launch(), launch(), launch()
	s.Admin.Must(http.StatusOK, "POST /tasks/"+ended.ID+"/end", nil)
	s.Admin.Must(http.StatusOK, "POST /tasks/"+old.ID+"/end", nil)

	// A process cannot be given a clock of its own, so the database and its tasks go 400 days back instead.
	s.alterDatabase("search_path = public, pg_catalog",
		`CREATE FUNCTION public.now() RETURNS timestamptz STABLE RETURN pg_catalog.now() - interval '400 days'`,
		`UPDATE tasks SET expires_at = expires_at - interval '400 days', finished_at = finished_at - interval '400 days'`,
		`UPDATE tasks SET finished_at = finished_at - interval '400 days' WHERE id = '`+old.ID+`'`)
	opsAwait(t, "pruning", func() bool { return s.Admin.Do("GET /tasks/"+old.ID, nil).Status == http.StatusNotFound })

	s.Admin.Must(http.StatusOK, "GET /tasks/"+ended.ID, nil)
	s.Admin.Must(http.StatusOK, "GET /tasks?status=active", nil) // This stores the expiry of those that are due.
	stored := func(task model.Task) (status model.TaskStatus) {
		require.NoError(t, s.DB().QueryRow("SELECT status FROM tasks WHERE id = $1", task.ID).Scan(&status))
		return status
	}
	assert.Equal(t, model.Active, stored(active))

	// What it takes for expired is still served elsewhere, so revoking must reach that too.
	s.Admin.Must(http.StatusOK, "POST /tasks/"+active.ID+"/revoke", nil)
	assert.Equal(t, model.Expired, stored(active))
	s.Admin.Must(http.StatusOK, "POST /task-revocations", model.Revocation{User: servertest.AdminEmail})
	assert.Equal(t, model.Revoked, stored(other))
}

func TestTheDatabasesDefaultIsolationDoesNotMatter(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	s.alterDatabase("default_transaction_isolation = 'repeatable read'")
	leaver := s.Member("developer", opsPlace).On(s.Replica())
	leaver.Launch("shop", opsRequest)

	// The launch's transaction begins while the change that it waits for is itself held up by a task's row.
	holder, err := s.DB().Begin()
	require.NoError(t, err)
	_, err = holder.Exec("SELECT 1 FROM tasks FOR UPDATE")
	require.NoError(t, err)
	disable := opsBlocked(s, s.Admin, "PUT /users/"+leaver.ID, model.UserSpec{Email: leaver.Email, Disabled: new(true)})
	launch := opsBlocked(s, leaver, opsLaunch, opsRequest)
	require.NoError(t, holder.Rollback())

	require.Equal(t, http.StatusOK, disable().Status)
	assert.Equal(t, http.StatusUnauthorized, launch().Status)
}
