//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/access"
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

func TestAReplicaWithAWrongClockGoesByTheDatabases(t *testing.T) {
	t.Parallel()
	// A process cannot be given a clock of its own, so the database and its records move the other way instead.
	for name, shift := range map[string]time.Duration{"ahead": -400 * 24 * time.Hour, "behind": 400 * 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startOpsShop(t, startDirectCluster(t, "postgres").newDatabase())
			launch := func() model.Task { return s.Admin.Launch("shop", opsRequest) }
			active, ended, old := launch(), launch(), launch()
			s.Admin.Must(http.StatusOK, "POST /tasks/"+ended.ID+"/end", nil)
			s.Admin.Must(http.StatusOK, "POST /tasks/"+old.ID+"/end", nil)

			moved := fmt.Sprintf(" + interval '%.0f hours'", shift.Hours())
			s.alterDatabase("search_path = public, pg_catalog",
				"CREATE FUNCTION public.now() RETURNS timestamptz STABLE RETURN pg_catalog.now()"+moved,
				"UPDATE tokens SET expires_at = expires_at"+moved,
				"UPDATE tasks SET expires_at = expires_at"+moved+", finished_at = finished_at"+moved,
				"UPDATE tasks SET finished_at = finished_at - interval '400 days' WHERE id = '"+old.ID+"'")
			opsAwait(t, "pruning", func() bool { return s.Admin.Do("GET /tasks/"+old.ID, nil).Status == http.StatusNotFound })

			s.Admin.Must(http.StatusOK, "GET /tasks/"+ended.ID, nil)
			assert.Len(t, opsList[model.Task](s.Admin, "/tasks", "status=active"), 1)
			s.With(active.Token).Must(http.StatusOK, "GET /tasks/self/config", nil)

			// What it stores is in the database's time too, or others would take it for old, or keep it too long.
			task := launch()
			assert.WithinDuration(t, time.Now().Add(shift), task.CreatedAt, time.Minute)
			assert.WithinDuration(t, task.CreatedAt, time.Unix(uuid.MustParse(task.ID).Time().UnixTime()), time.Minute)

			s.addWiki(startOpsWiki(t, func() {}), "key")
			task = launch()
			s.wikiKey(task)
			var calls []model.Call
			opsAwait(t, "the call log", func() bool {
				calls = opsList[model.Call](s.Admin, "/tasks/"+task.ID+"/calls", "")
				return len(calls) > 0
			})
			assert.WithinDuration(t, task.CreatedAt, calls[0].Time, time.Minute)

			// It knows that there is another replica to tell of a cancelled call.
			s.Replica()
			cancel := `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
			opsSend(t, http.DefaultClient, "POST "+s.URL+"/mcp/"+task.ID+"/wiki", cancel, "Authorization", "Bearer "+task.Token,
				"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
			opsAwait(t, "the signal", func() bool { return s.count("revisions WHERE topics LIKE '%signal/%'") > 0 })
		})
	}
}

func TestTheDatabasesDefaultIsolationDoesNotMatter(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	s.alterDatabase("default_transaction_isolation = 'repeatable read'")
	leaver := s.Member("developer", opsPlace).On(s.Replica())
	leaver.Launch("shop", opsRequest)

	// The launch's transaction begins before the change that it waits for commits.
	core := s.Core()
	var launch func() *servertest.Reply
	require.NoError(t, core.Access.Change(t.Context(), core.Caller(s.Admin), func(change access.Change) error {
		_, err := core.Access.UpdateUser(t.Context(), change, leaver.ID, model.UserSpec{Email: leaver.Email, Disabled: new(true)})
		launch = opsBlocked(s, leaver, opsLaunch, opsRequest)
		return err
	}))
	assert.Equal(t, http.StatusUnauthorized, launch().Status)
}
