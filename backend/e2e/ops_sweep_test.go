//go:build e2e

package e2e

import (
	"database/sql"
	"errors"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/servertest"
	"loadout/internal/store"
)

func (s opsShop) count(from string) (rows int) {
	s.t.Helper()
	db := s.DB()
	defer db.Close()
	require.NoError(s.t, db.QueryRow("SELECT count(*) FROM "+from).Scan(&rows))
	return rows
}

func TestAChangeThatReachesManyTasksHoldsUpNoLaunchAndOutlivesItsReplica(t *testing.T) {
	t.Parallel()
	const revoked = "tasks WHERE status = 'revoked'"
	for name, change := range map[string]func(s opsShop, user *servertest.Client) (route string, body any, done string){
		"revocation": func(_ opsShop, user *servertest.Client) (string, any, string) {
			return "POST /task-revocations", model.Revocation{User: user.Email}, revoked
		},
		"disabled user": func(_ opsShop, user *servertest.Client) (string, any, string) {
			return "PUT /users/" + user.ID, model.UserSpec{Email: user.Email, Disabled: new(true)}, revoked
		},
		"removed grant": func(s opsShop, user *servertest.Client) (string, any, string) {
			return "DELETE /grants/" + opsList[model.Grant](s.Admin, "/grants", "user="+user.Email)[0].ID, nil, revoked
		},
		"deleted project": func(s opsShop, user *servertest.Client) (string, any, string) {
			s.Admin.Must(http.StatusOK, "POST /task-revocations", model.Revocation{User: user.Email})
			return "DELETE " + opsProject, nil, "tasks WHERE project = 'shop (deleted)'"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
			s.Admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": "blog"})
			user := s.Member("developer", opsPlace)
			s.CopyTask(user.Launch("shop", opsRequest).ID, 999)
			route, body, done := change(s, user)

			// It gets as far as this task, in whichever order it goes.
			holder, err := s.DB().Begin()
			require.NoError(t, err)
			_, err = holder.Exec("SELECT 1 FROM tasks WHERE label = 'copy 500' FOR UPDATE")
			require.NoError(t, err)
			go func() { _, _ = s.Admin.Try(route, body) }() // It is never answered.
			opsAwait(t, "the change to wait", func() bool { return s.count("pg_locks WHERE NOT granted") > 0 })
			assert.Equal(t, 400, s.count(done))
			s.Admin.Launch("blog", opsRequest)

			s.Kill()
			require.NoError(t, holder.Rollback())
			s.Restart()
			// No change comes before it is done, so none can bring a task back.
			s.Admin.Must(http.StatusCreated, "POST /grants", jsonObject{"user": user.Email, "role": "developer", "project": "blog"})
			assert.Equal(t, 1000, s.count(done))
			assert.Equal(t, 1000, s.count("audit_events WHERE action = 'task.revoke' AND actor = '"+servertest.AdminEmail+"'"))
		})
	}
}

// lockTask keeps others from a task's row until the returned transaction ends.
func (s opsShop) lockTask(id string) *sql.Tx {
	s.t.Helper()
	holder, err := s.DB().Begin()
	require.NoError(s.t, err)
	_, err = holder.Exec("SELECT 1 FROM tasks WHERE id = $1 FOR UPDATE", id)
	require.NoError(s.t, err)
	return holder
}

func TestALateSweepSparesTheTasksThatCameAfterItsChange(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	earlier := s.Admin.Launch("shop", opsRequest)
	holder := s.lockTask(earlier.ID)
	go func() { _, _ = s.Admin.Try("POST /task-revocations", model.Revocation{User: servertest.AdminEmail}) }() // It is never answered.
	opsAwait(t, "the sweep to wait", func() bool { return s.count("pg_locks WHERE NOT granted") > 0 })
	later := s.Admin.Launch("shop", opsRequest)

	s.Kill()
	require.NoError(t, holder.Rollback())
	s.Restart()
	opsAwait(t, "the sweep to end", func() bool { return s.count("sweeps") == 0 })
	s.With(earlier.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	s.With(later.Token).Must(http.StatusOK, "GET /tasks/self/config", nil)
}

func TestATaskThatIsExtendedAtItsLastMomentEscapesNoSweep(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	task, core := s.Admin.Launch("shop", opsRequest), s.Core()
	s.Stop()
	db, extension, swept := s.DB(), make(chan *sql.Tx, 1), make(chan error, 1)
	go func() {
		swept <- core.Access.ChangeAs(t.Context(), access.System, store.Configuration, func(op *access.Operation) error {
			op.Unchanged()
			// The task's time is up between the change and its sweep, while an extension has yet to commit.
			_, lapsed := db.Exec("UPDATE tasks SET expires_at = $1", op.Now().Add(time.Microsecond))
			holder := s.lockTask(task.ID)
			_, extended := holder.Exec("UPDATE tasks SET expires_at = now() + interval '1 hour'")
			extension <- holder
			return errors.Join(lapsed, extended, op.RevokeLater(store.TaskChoice{In: model.PlaceSet{Everywhere: true}}))
		})
	}()
	opsAwait(t, "the sweep to end or wait", func() bool { return len(swept)+s.count("pg_locks WHERE NOT granted") > 0 })
	require.NoError(t, errors.Join((<-extension).Commit(), <-swept))
	assert.Equal(t, 1, s.count("tasks WHERE status = 'revoked'"))
}

func TestExpiryAndASweepTakeTasksInTheSameOrder(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	first, second, core := s.Admin.Launch("shop", opsRequest), s.Admin.Launch("shop", opsRequest), s.Core()
	s.Stop()
	// The second comes first by its expiry, and in the table.
	for i, task := range []model.Task{second, first} {
		_, err := s.DB().Exec("UPDATE tasks SET expires_at = $1 WHERE id = $2", model.Now().Add(time.Duration(i-5)*time.Second), task.ID)
		require.NoError(t, err)
	}
	for name, take := range map[string]func(op *access.Operation) error{
		"expiry": func(op *access.Operation) error {
			op.Unchanged()
			_, err := op.LockOverdueTasks(store.Expiry)
			return err
		},
		"sweep": func(op *access.Operation) error {
			_, err := op.FinishTasks(model.Revoked, &second, &first)
			return err
		},
	} {
		holder := s.lockTask(first.ID)
		taken, dryRun := make(chan error, 1), access.Actor{Request: access.Request{DryRun: true}}
		go func() {
			taken <- core.Access.ChangeAs(t.Context(), dryRun, store.Tasks, func(op *access.Operation) error { return take(op) })
		}()
		opsAwait(t, name+" to wait", func() bool { return s.count("pg_locks WHERE NOT granted") > 0 })
		assert.Equal(t, 1, s.count("(SELECT 1 FROM tasks FOR UPDATE SKIP LOCKED) free"), "%s holds the second while it waits for the first", name)
		require.NoError(t, errors.Join(holder.Rollback(), <-taken))
	}
}

func TestAnUpgradeRevokesTheTasksWhoseUsersHadLostTheirGrant(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, newDatabase func() string) {
		database, name := newDatabase(), "postgres"
		if database == "" {
			name = "sqlite"
		}
		s, secrets := restoreFixture(t, filepath.Join(fixtures, "1", name), unpooled(database))
		_, err := s.DB().Exec("DELETE FROM grants WHERE team = 'devs'")
		require.NoError(t, err)
		s.Restart()
		s.Admin.Must(http.StatusCreated, "POST /grants", jsonObject{"team": "devs", "role": "developer", "project": "shop"})
		s.With(secrets.TaskToken).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
		assert.Equal(t, model.Revoked, servertest.Get[model.Task](s.Admin, "/tasks/"+secrets.TaskID).Status)
	})
}
