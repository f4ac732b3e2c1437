//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/keyring"
	"loadout/internal/servertest"
)

// pgBouncerPort ends the URL of a database that is reached through PgBouncer. It names a socket in the cluster's folder.
const pgBouncerPort = "&port=6432"

// unpooled returns the URL by which a test itself looks at a database.
func unpooled(database string) string { return strings.TrimSuffix(database, pgBouncerPort) }

// startPgBouncer puts PgBouncer in transaction mode before the cluster, with some connections for each database.
func (c *opsCluster) startPgBouncer(poolSize int) {
	t := c.t
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	require.NoError(t, err, "install PgBouncer: apt-get install pgbouncer")
	settings := filepath.Join(c.dir, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(settings, fmt.Appendf(nil, `[databases]
* = host=%[1]s user=%[2]s
[pgbouncer]
unix_socket_dir = %[1]s
auth_type = any
pool_mode = transaction
default_pool_size = %[3]d
server_login_retry = 1
`, c.dir, c.user, poolSize), 0o644))

	command := exec.Command(program, settings)
	command.SysProcAttr = &syscall.SysProcAttr{Credential: c.owner}
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		require.NoError(t, command.Process.Kill())
		_ = command.Wait() // It was killed.
	})
	opsAwait(t, "PgBouncer to start", func() bool {
		conn, err := net.Dial("unix", filepath.Join(c.dir, ".s.PGSQL.6432"))
		return err == nil && conn.Close() == nil
	})
	c.pooled = true
}

// startSmallPool returns a cluster that lends two connections to all replicas together.
func startSmallPool(t *testing.T) *opsCluster {
	t.Helper()
	cluster := startDirectCluster(t, "postgres")
	cluster.startPgBouncer(2)
	return cluster
}

func TestReplicasStartTogetherAndServeThroughAPoolOfTwo(t *testing.T) {
	t.Parallel()
	settings := []string{"LOADOUT_DATABASE_URL=" + startSmallPool(t).newDatabase(), "LOADOUT_ENCRYPTION_KEYS=" + keyring.Generate()}
	servertest.Binary(t)
	var (
		replicas []*servertest.Server
		running  sync.WaitGroup
	)
	for range 3 {
		replica := servertest.Prepare(t, true, settings...)
		replicas = append(replicas, replica)
		running.Go(func() { assert.NoError(t, replica.Run()) })
	}
	running.Wait()
	require.False(t, t.Failed())

	admin := replicas[0].Login(servertest.AdminEmail, servertest.AdminPassword)
	for i := range 12 {
		admin, name := admin.On(replicas[i%3]), fmt.Sprint("p", i)
		env := "/projects/" + name + "/environments/default"
		running.Go(func() {
			send := func(route string, body any) {
				if reply, err := admin.Try(route, body); assert.NoError(t, err) {
					assert.Less(t, reply.Status, http.StatusBadRequest, "%s: %s", route, reply.Body)
				}
			}
			send("POST /projects", jsonObject{"name": name})
			for version := range 5 {
				// Each rotation empties the cache, so that the next transaction has to read the project itself.
				send("PUT "+env+"/secrets/token", jsonObject{"value": fmt.Sprint("v", version), "exposeAs": "T", "availableFor": []string{"tasks", "build"}})
				send("POST "+env+"/build-secrets", nil)
				send("POST /projects/"+name+"/launch", opsRequest)
				send("POST /task-revocations", jsonObject{"project": name, "secret": "token"})
			}
		})
	}
	running.Wait()
}
