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
