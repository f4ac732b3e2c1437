//go:build e2e

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func (s opsShop) probe(path string) servertest.Reply {
	return opsSend(s.t, http.DefaultClient, "GET "+s.URL+path, "")
}

func (s opsShop) awaitReady() {
	s.t.Helper()
	opsAwait(s.t, "readiness", func() bool { return s.probe("/readyz").Status == http.StatusOK })
}

// requireOutage requires that writes and readiness fail, and name a cause.
func (s opsShop) requireOutage(cause string) {
	s.t.Helper()
	login := model.Login{Email: servertest.AdminEmail, Password: servertest.AdminPassword}
	for route, body := range map[string]any{"POST /projects": jsonObject{"name": "lost"}, opsLaunch: opsRequest, "POST /auth/login": login} {
		require.Contains(s.t, s.Admin.Must(http.StatusServiceUnavailable, route, body).Body, cause, route)
	}
	s.requireNotReady(cause)
}

func (s opsShop) requireNotReady(cause string) {
	s.t.Helper()
	ready := s.probe("/readyz")
	require.Equal(s.t, http.StatusServiceUnavailable, ready.Status)
	require.Contains(s.t, ready.Body, cause)
}

func TestAPostgresRestartGives503AndThenRecovery(t *testing.T) {
	t.Parallel()
	cluster := startOpsCluster(t, "postgres")
	s := startOpsShop(t, cluster.newDatabase())
	s.addWiki(startOpsWiki(t, func() {}), "wiki-key")
	s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))

	for i, interrupt := range []func(){cluster.stop, cluster.crash} {
		task := s.Admin.Launch("shop", opsRequest)
		session := opsConnect(t, http.DefaultTransport, s.URL, task, "wiki")
		interrupt()
		assert.Equal(t, "wiki-key", opsWhoami(t, session), "the gateway rides out a short outage")
		s.Admin.Must(http.StatusServiceUnavailable, opsLaunch, opsRequest)
		s.Admin.Must(http.StatusServiceUnavailable, "PUT "+opsEnv+"/secrets/token", opsVersion(i+2))
		s.Admin.Must(http.StatusServiceUnavailable, "GET /projects", nil)
		s.With("").Must(http.StatusServiceUnavailable, "POST /auth/login", model.Login{Email: s.Admin.Email, Password: "any password"})
		s.With(task.Token).Must(http.StatusServiceUnavailable, "GET /tasks/self/config", nil)
		assert.Equal(t, []int{http.StatusOK, http.StatusServiceUnavailable}, []int{s.probe("/healthz").Status, s.probe("/readyz").Status})

		cluster.start()
		s.awaitReady()
		s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(i+2))
		requireOpens(t, s.Server, task)
		requireOpens(t, s.Server, s.Admin.Launch("shop", opsRequest))
		opsAwait(t, "the call to be logged", func() bool { return len(opsList[model.Call](s.Admin, "/tasks/"+task.ID+"/calls", "")) == 1 })
	}
}

func TestAFailedWriteIsAnErrorAndLeavesNothing(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, newDatabase func() string) {
		s := startOpsShop(t, newDatabase())
		s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))
		// A deferred key fails the commit itself, after every statement has succeeded.
		trap := `CREATE TABLE trap (id TEXT REFERENCES snapshots (digest) DEFERRABLE INITIALLY DEFERRED);`
		arm, disarm := "CREATE TRIGGER trap_%s AFTER INSERT ON %[1]s BEGIN INSERT INTO trap VALUES (NEW.id); END;", "DROP TRIGGER trap_%s;"
		if s.DatabaseURL != "" {
			trap += `CREATE FUNCTION spring() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO trap VALUES (NEW.id); RETURN NEW; END';`
			arm, disarm = "CREATE TRIGGER trap AFTER INSERT ON %s FOR EACH ROW EXECUTE FUNCTION spring();", "DROP TRIGGER trap ON %s;"
		}
		db := s.DB()
		_, err := db.Exec(trap + fmt.Sprintf(arm, "audit_events") + fmt.Sprintf(arm, "tasks"))
		require.NoError(t, err)

		for route, body := range map[string]any{
			opsLaunch: opsRequest, "PUT " + opsEnv + "/secrets/token": opsVersion(2), "POST " + opsEnv + "/mcp-servers": jsonObject{"name": "docs", "url": unusedURL},
		} {
			assert.NotRegexp(t, "(?i)trap|constraint|sql", s.Admin.Must(http.StatusInternalServerError, route, body).Body)
		}
		assert.Empty(t, opsList[model.Task](s.Admin, "/tasks", ""))
		assert.Empty(t, opsList[model.Server](s.Admin, opsEnv+"/mcp-servers", ""))

		_, err = db.Exec(fmt.Sprintf(disarm, "audit_events") + fmt.Sprintf(disarm, "tasks"))
		require.NoError(t, err)
		task := s.Admin.Launch("shop", opsRequest)
		assert.Equal(t, 1, task.Snapshot.Secrets[0].Version)
		requireOpens(t, s.Server, task)
	})
}

func TestSIGTERMFinishesRequestsInFlight(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, "")
	called, answer := make(chan struct{}), make(chan struct{})
	s.addWiki(startOpsWiki(t, func() {
		close(called)
		select {
		case <-answer:
		case <-t.Context().Done():
		}
	}), "wiki-key")
	task := s.Admin.Launch("shop", opsRequest)
	session, answered := opsConnect(t, http.DefaultTransport, s.URL, task, "wiki"), make(chan error, 1)
	go func() {
		_, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"})
		answered <- err
	}()
	<-called
	const body = `{"name": "late"}`
	upload := s.dial("POST /api/v1/projects", s.Admin.Token, fmt.Sprintf("Content-Length: %d\r\nExpect: 100-continue\r\n\r\n", len(body)))
	require.Equal(t, http.StatusContinue, upload.status())

	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.Stop()
	}()
	opsAwait(t, "the port to close", func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		return err != nil || conn.Close() != nil
	})
	require.NoError(t, syscall.Kill(s.PID(), 0), "the server is still running")
	upload.send(body)
	assert.Equal(t, http.StatusCreated, upload.status())
	close(answer)
	assert.NoError(t, <-answered)
	<-stopped

	s.Restart()
	s.Admin.Must(http.StatusOK, "GET /projects/late", nil)
	assert.Len(t, opsList[model.Call](s.Admin, "/tasks/"+task.ID+"/calls", ""), 1, "the call log was written on the way out")
}

func TestAPausedReplicaLosesItsLocks(t *testing.T) {
	t.Parallel()
	paused := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())
	other := paused.Admin.On(paused.Replica())
	task := other.Launch("shop", opsRequest)

	// The revocation holds locks of its own by the time that it waits for the task's row.
	holder, err := paused.DB().Begin()
	require.NoError(t, err)
	_, err = holder.Exec("SELECT 1 FROM tasks FOR UPDATE")
	require.NoError(t, err)
	revocation := model.Revocation{User: servertest.AdminEmail}
	stalled := opsBlocked(paused, paused.Admin, "POST /task-revocations", revocation)
	resume := paused.pause()
	require.NoError(t, holder.Rollback())

	other.Launch("shop", opsRequest)
	other.Must(http.StatusOK, "POST /task-revocations", revocation)
	other.Must(http.StatusCreated, "POST /projects", jsonObject{"name": "other"})
	resume()
	assert.Equal(t, http.StatusServiceUnavailable, stalled().Status)
	assert.Equal(t, model.Revoked, servertest.Get[model.Task](paused.Admin, "/tasks/"+task.ID).Status)
}

func TestAReplicaThatStallsWithinAStatementLosesItsLocks(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, startOpsCluster(t, "postgres").newDatabase())

	// This is what PostgreSQL sees of a replica that is paused while a large result is on its way.
	stalled, err := pgconn.Connect(t.Context(), s.DatabaseURL+"&application_name=loadout")
	require.NoError(t, err)
	defer stalled.Conn().Close()
	const configurationLock, launchLock = 0x10ad0071, 0x10ad0073
	lock := fmt.Sprintf("BEGIN; SELECT pg_advisory_xact_lock(%d), pg_advisory_xact_lock(%d)", configurationLock, launchLock)
	require.NoError(t, stalled.Exec(t.Context(), lock).Close())
	stalled.Exec(t.Context(), "SELECT repeat('x', 1000) FROM generate_series(1, 20000)")

	assert.Equal(t, http.StatusCreated, opsBlocked(s, s.Admin, opsLaunch, opsRequest)().Status)
}

func TestAReplacedSQLiteFileStopsTheServerWriting(t *testing.T) {
	t.Parallel()
	read := func(t *testing.T, path string) []byte {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		return content
	}
	for name, replace := range map[string]func(s opsShop, path string) (content []byte){
		"moved away": func(s opsShop, path string) []byte {
			require.NoError(s.t, os.Rename(path, path+".old"))
			return []byte{}
		},
		"under a backup": func(s opsShop, path string) []byte {
			s.admin(0, "backup", path+".backup")
			return read(s.t, path+".backup")
		},
		"under an earlier copy": func(s opsShop, path string) []byte {
			s.Stop()
			earlier := read(s.t, path)
			s.Restart()
			s.Restart()
			return earlier
		},
		"under another installation's": func(s opsShop, _ string) []byte {
			other := startOpsShop(s.t, "")
			other.Stop()
			return read(s.t, filepath.Join(other.DataDir, "loadout.db"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startOpsShop(t, "")
			path := filepath.Join(s.DataDir, "loadout.db")
			content := replace(s, path)
			require.NoError(t, os.WriteFile(path, content, 0o600))
			s.requireOutage("SQLite file")
			s.Stop()
			assert.True(t, bytes.Equal(content, read(t, path)), "the new file was written to")
		})
	}
}

func TestARemovedSQLiteJournalStopsTheServerWriting(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, "")
	require.NoError(t, os.Remove(filepath.Join(s.DataDir, "loadout.db-wal")))
	s.requireOutage("journal")
	s.Stop()
	s.Restart()
	s.Admin.Must(http.StatusOK, "GET "+opsProject, nil)
}

func TestASQLiteFileBehindALinkIsNoReplacement(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, "")
	s.Stop()
	path, elsewhere := filepath.Join(s.DataDir, "loadout.db"), filepath.Join(t.TempDir(), "moved.db")
	require.NoError(t, errors.Join(os.Rename(path, elsewhere), os.Symlink(elsewhere, path)))
	s.Restart()
	s.admin(0, "backup", elsewhere+".backup")
	s.Admin.Launch("shop", opsRequest)
}

func TestACheckpointByAnotherProgramIsNoReplacement(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, "")
	db := s.DB()
	for range 3 {
		s.Admin.Launch("shop", opsRequest)
		s.awaitReady()
		_, err := db.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
		require.NoError(t, err)
	}
	_, err := db.Exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	require.NoError(t, err)
	s.Admin.Launch("shop", opsRequest)
}
