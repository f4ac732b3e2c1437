//go:build e2e

package e2e

import (
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// upgradeFromSchema1 runs a test on each database, once a statement has changed the released data and a server has started on it.
func upgradeFromSchema1(t *testing.T, statement string, env []string, test func(*testing.T, opsShop, fixtureSecrets)) {
	for name, database := range map[string]string{"sqlite": "", "postgres": startOpsCluster(t, "postgres").newDatabase()} {
		t.Run(name, func(t *testing.T) {
			s, secrets := restoreFixture(t, filepath.Join(fixtures, "1", name), database)
			_, err := s.DB().Exec(statement)
			require.NoError(t, err)
			s.Env = append(s.Env, env...)
			s.Restart()
			test(t, s, secrets)
		})
	}
}

func TestTheUpgradeRevokesTasksWhoseUserHadLostTheirGrant(t *testing.T) {
	t.Parallel()
	upgradeFromSchema1(t, "DELETE FROM grants WHERE team = 'devs'", nil, func(t *testing.T, s opsShop, secrets fixtureSecrets) {
		s.Admin.Must(http.StatusCreated, "POST /grants", jsonObject{"team": "devs", "role": "developer", "project": "shop"})
		s.With(secrets.TaskToken).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
		assert.Equal(t, model.Revoked, servertest.Get[model.Task](s.Admin, "/tasks/"+secrets.TaskID).Status)
		assert.Len(t, opsList[model.AuditEvent](s.Admin, "/audit-events", "action=task.revoke"), 1)
	})
}

func TestTheUpgradeGivesThoseWhoUsedSingleSignOnSevenDays(t *testing.T) {
	t.Parallel()
	provider, err := mockoidc.Run()
	require.NoError(t, err)
	defer provider.Server.Close()
	env := []string{"LOADOUT_OIDC_ISSUER=" + provider.Issuer(), "LOADOUT_OIDC_CLIENT_ID=" + provider.ClientID}
	link := "INSERT INTO identities SELECT '" + provider.Issuer() + "', '1', id FROM users WHERE email = 'dev@example.com'"

	upgradeFromSchema1(t, link, env, func(t *testing.T, s opsShop, secrets fixtureSecrets) {
		var standing *model.SingleSignOn
		for start := time.Now(); standing == nil || standing.Deadline == nil; time.Sleep(20 * time.Millisecond) {
			require.Less(t, time.Since(start), 20*time.Second, "they were given no deadline")
			standing = opsList[model.User](s.Admin, "/users", "q=dev@")[0].SingleSignOn
		}
		assert.WithinDuration(t, time.Now().Add(7*24*time.Hour), *standing.Deadline, time.Hour)
		s.With(secrets.TaskToken).Must(http.StatusOK, "GET /tasks/self/config", nil)
		s.Login("dev@example.com", servertest.AdminPassword)
		assert.Nil(t, opsList[model.User](s.Admin, "/users", "q=admin@")[0].SingleSignOn)
	})
}
