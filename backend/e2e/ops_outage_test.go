//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestAPostgresRestartGives503AndThenRecovery(t *testing.T) {
	t.Parallel()
	cluster := startOpsCluster(t, "postgres")
	s := startOpsShop(t, cluster.newDatabase())
	s.addWiki(startOpsWiki(t, func() {}), "wiki-key")
	s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))
	status := func(path string) int { return opsSend(t, http.DefaultClient, "GET "+s.URL+path, "").Status }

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
		assert.Equal(t, []int{http.StatusOK, http.StatusServiceUnavailable}, []int{status("/healthz"), status("/readyz")})

		cluster.start()
		// Each pooled connection may fail once more before it is replaced.
		opsAwait(t, "recovery", func() bool {
			reply := s.Admin.Do("PUT "+opsEnv+"/secrets/token", opsVersion(i+2))
			require.Contains(t, []int{http.StatusOK, http.StatusServiceUnavailable}, reply.Status, reply.Body)
			return reply.Status == http.StatusOK
		})
		assert.Equal(t, http.StatusOK, status("/readyz"))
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

	// The revocation has the configuration and launch locks by the time that it waits for the task's row.
	holder, err := paused.DB().Begin()
	require.NoError(t, err)
	_, err = holder.Exec("SELECT 1 FROM tasks FOR UPDATE")
	require.NoError(t, err)
	revocation := model.Revocation{User: servertest.AdminEmail}
	stalled := opsBlocked(paused, paused.Admin, "POST /task-revocations", revocation)
	require.NoError(t, syscall.Kill(paused.PID(), syscall.SIGSTOP))
	resume := func() { _ = syscall.Kill(paused.PID(), syscall.SIGCONT) }
	defer resume()
	_, err = syscall.Wait4(paused.PID(), nil, syscall.WUNTRACED, nil) // Its threads take a moment to stop.
	require.NoError(t, err)
	require.NoError(t, holder.Rollback())

	other.Launch("shop", opsRequest)
	other.Must(http.StatusOK, "POST /task-revocations", revocation)
	resume()
	assert.Equal(t, http.StatusServiceUnavailable, stalled().Status)
	assert.Equal(t, model.Revoked, servertest.Get[model.Task](paused.Admin, "/tasks/"+task.ID).Status)
}

func TestAReplacedSQLiteFileStopsTheServerWriting(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, "")
	path := filepath.Join(s.DataDir, "loadout.db")
	require.NoError(t, os.Rename(path, path+".old"))
	require.NoError(t, os.WriteFile(path, nil, 0o600))

	for route, body := range map[string]any{"POST /projects": jsonObject{"name": "lost"}, opsLaunch: opsRequest} {
		assert.Contains(t, s.Admin.Must(http.StatusServiceUnavailable, route, body).Body, "SQLite file")
	}
	ready, err := http.Get(s.URL + "/readyz")
	require.NoError(t, err)
	defer ready.Body.Close()
	assert.Equal(t, http.StatusServiceUnavailable, ready.StatusCode)
}
