//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const endConnections = `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
	WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`

// pause stops the server's process, as a debugger or a frozen virtual machine would.
func (s opsShop) pause() (resume func()) {
	s.t.Helper()
	pid := s.PID()
	require.NoError(s.t, syscall.Kill(pid, syscall.SIGSTOP))
	resume = sync.OnceFunc(func() { assert.NoError(s.t, syscall.Kill(pid, syscall.SIGCONT)) })
	s.t.Cleanup(resume)
	_, err := syscall.Wait4(pid, nil, syscall.WUNTRACED, nil) // Its threads take a moment to stop.
	require.NoError(s.t, err)
	return resume
}

// backUp copies the cluster as it is, and returns the means to put it back to that moment.
func (c *opsCluster) backUp() (restore func()) {
	data, saved := filepath.Join(c.dir, "data"), filepath.Join(c.dir, "saved")
	c.stop()
	output, err := exec.Command("cp", "-a", data, saved).CombinedOutput()
	require.NoError(c.t, err, "%s", output)
	c.start()
	return func() {
		c.crash()
		require.NoError(c.t, os.RemoveAll(data))
		require.NoError(c.t, os.Rename(saved, data))
		c.start()
	}
}

// copyTables is backUp for a restore that ends no connection.
func (s opsShop) copyTables() (restore func()) {
	db := s.DB()
	forEachTable := func(statement string) {
		_, err := db.Exec(`SET LOCAL session_replication_role = replica; DO $$ DECLARE name text; BEGIN
			FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'replicas' LOOP
				EXECUTE format('` + statement + `', name);
			END LOOP; END $$`)
		require.NoError(s.t, err)
	}
	forEachTable("CREATE SCHEMA IF NOT EXISTS saved; CREATE TABLE saved.%1$I AS TABLE %1$I")
	return func() { forEachTable("DELETE FROM %1$I; INSERT INTO %1$I TABLE saved.%1$I") }
}

func TestAReplicaNoticesThatItsDatabaseWentBackInTime(t *testing.T) {
	t.Parallel()
	for name, given := range map[string]struct {
		restart bool
		// further is how many commits another replica makes before this one looks.
		further int
	}{
		"after a restart": {true, 0}, "and caught up": {true, 20}, "in place": {false, 0}, "in place, and caught up": {false, 20},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster := startOpsCluster(t, "postgres")
			s := startOpsShop(t, cluster.newDatabase())
			other := opsShop{s.Replica(), t}
			leaver := s.Member("developer", opsPlace)
			task := s.Admin.Launch("shop", opsRequest)
			var restore func()
			if given.restart {
				restore = cluster.backUp()
				s.awaitReady()
			} else {
				restore = s.copyTables()
			}

			const docs = opsEnv + "/mcp-servers/docs"
			s.Admin.Must(http.StatusCreated, "POST "+opsEnv+"/mcp-servers", jsonObject{"name": "docs", "url": "https://lost.example.com"})
			s.Admin.Must(http.StatusOK, "GET "+docs, nil)
			lost := s.Member("developer", opsPlace)
			for i := range 6 {
				s.Admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": fmt.Sprint("lost", i)})
			}
			for _, user := range []*servertest.Client{lost, leaver} {
				user.Must(http.StatusOK, "GET /me", nil)
			}
			s.With(task.Token).Must(http.StatusOK, "GET /tasks/self/config", nil)

			resume := s.pause()
			restore()
			other.awaitReady()
			other.Admin.Must(http.StatusCreated, "POST "+opsEnv+"/mcp-servers", jsonObject{"name": "docs", "url": "https://kept.example.com"})
			other.Admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/revoke", nil)
			other.Admin.Must(http.StatusNoContent, "DELETE /users/"+leaver.ID, nil)
			for i := range given.further {
				other.Admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": fmt.Sprint("kept", i)})
			}
			resume()
			s.awaitReady()

			s.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
			leaver.Must(http.StatusUnauthorized, "GET /me", nil)
			lost.Must(http.StatusUnauthorized, "GET /me", nil)
			assert.Equal(t, "https://kept.example.com", servertest.Get[model.Server](s.Admin, docs).URL)
			s.Admin.Launch("shop", opsRequest)
		})
	}
}

func TestLaunchesThatAFailoverLostAreForgotten(t *testing.T) {
	t.Parallel()
	cluster := startOpsCluster(t, "postgres")
	s := startOpsShop(t, cluster.newDatabase())
	s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))
	restore := cluster.backUp()
	s.awaitReady()
	lost := s.Admin.Launch("shop", opsRequest)
	requireOpens(t, s.Server, lost)

	restore()
	opsAwait(t, "the task to be forgotten", func() bool {
		return s.With(lost.Token).Do("GET /tasks/self/config", nil).Status == http.StatusUnauthorized
	})
	again := s.Admin.Launch("shop", opsRequest)
	requireOpens(t, s.Replica(), again) // Its snapshot had to be stored again.
}

func TestConnectionsThatWereCutFailNoRequest(t *testing.T) {
	t.Parallel()
	cluster := startDirectCluster(t, "postgres")
	s := startOpsShop(t, cluster.newDatabase())
	for i := range 3 {
		s.Admin.Launch("shop", opsRequest)
		s.Admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": fmt.Sprint("p", i)})
		s.Admin.Must(http.StatusOK, "GET /tasks", nil)
		resume := s.pause()
		cluster.exec(endConnections)
		resume()
	}
}

func TestReadOnlyConnectionsGive503AndAreReplaced(t *testing.T) {
	t.Parallel()
	cluster := startDirectCluster(t, "postgres")
	database := cluster.newDatabase()
	s := startOpsShop(t, database)
	address, err := url.Parse(database)
	require.NoError(t, err)
	alter := "ALTER DATABASE " + strings.TrimPrefix(address.Path, "/")

	// The setting holds for the connections that are made under it, for as long as they last.
	cluster.exec(alter+" SET default_transaction_read_only = on", endConnections)
	opsAwait(t, "readiness to show it", func() bool { return strings.Contains(s.probe("/readyz").Body, "read-only") })
	s.requireOutage("read-only")
	s.Admin.Must(http.StatusOK, "GET /projects", nil)

	cluster.exec(alter + " RESET default_transaction_read_only")
	s.awaitReady()
	s.Admin.Launch("shop", opsRequest)
}

func TestAURLWithTwoHostsFollowsThePrimary(t *testing.T) {
	t.Parallel()
	first, second := startDirectCluster(t, "postgres"), startDirectCluster(t, "postgres")
	second.stop()
	require.NoError(t, os.RemoveAll(filepath.Join(second.dir, "data")))
	output, err := second.command("pg_basebackup", "--dbname="+first.url(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync").CombinedOutput()
	require.NoError(t, err, "%s", output)
	second.start()
	first.exec("ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()")

	// The standby comes first in the URL.
	s := startOpsShop(t, "postgres:///postgres?user=postgres&host="+second.dir+","+first.dir)
	s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))
	task := s.Admin.Launch("shop", opsRequest)

	first.crash()
	s.requireNotReady("database")
	second.exec("SELECT pg_promote()")
	s.awaitReady()
	requireOpens(t, s.Server, task)
	s.Admin.Launch("shop", opsRequest)
}

// freeze stops every process of the cluster, which so keeps its connections and answers none.
func (c *opsCluster) freeze() (thaw func()) {
	postmaster := c.running.Process.Pid
	require.NoError(c.t, syscall.Kill(postmaster, syscall.SIGSTOP))
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", postmaster))
	signal := func(signal syscall.Signal) {
		for child := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(child)
			_ = syscall.Kill(pid, signal) // It may just have ended.
		}
		assert.NoError(c.t, syscall.Kill(postmaster, signal))
	}
	signal(syscall.SIGSTOP)
	thaw = sync.OnceFunc(func() { signal(syscall.SIGCONT) })
	c.t.Cleanup(thaw)
	require.NoError(c.t, err)
	return thaw
}

func TestAFrozenDatabaseGives503AndThenRecovery(t *testing.T) {
	t.Parallel()
	cluster := startOpsCluster(t, "postgres")
	s := startOpsShop(t, cluster.newDatabase())
	s.Admin.Launch("shop", opsRequest)
	thaw := cluster.freeze()

	// These are sent before the server knows, and the others after.
	var early sync.WaitGroup
	login := model.Login{Email: servertest.AdminEmail, Password: servertest.AdminPassword}
	for route, body := range map[string]any{opsLaunch: opsRequest, "POST /auth/login": login} {
		early.Go(func() {
			if reply, err := s.Admin.Try(route, body); assert.NoError(t, err) {
				assert.Equal(t, http.StatusServiceUnavailable, reply.Status, route)
			}
		})
	}
	s.requireNotReady("frozen")
	s.requireOutage("frozen")
	early.Wait()

	thaw()
	s.awaitReady()
	s.Admin.Launch("shop", opsRequest)
}
