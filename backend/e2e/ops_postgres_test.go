//go:build e2e

package e2e

import (
	"database/sql"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/servertest"
)

// opsCluster is a PostgreSQL server of one test's own, which listens only on a socket.
type opsCluster struct {
	t         *testing.T
	dir, user string
	owner     *syscall.Credential
	running   *exec.Cmd
	// pooled says that Loadout reaches the cluster through PgBouncer.
	pooled bool
}

func postgresTool(t *testing.T, name string) string {
	t.Helper()
	if bin, err := exec.Command("pg_config", "--bindir").Output(); err == nil {
		if path, err := exec.LookPath(filepath.Join(strings.TrimSpace(string(bin)), name)); err == nil {
			return path
		}
	}
	path, err := exec.LookPath(name)
	require.NoError(t, err, "install the PostgreSQL server: apt-get install postgresql, or brew install postgresql")
	return path
}

// startOpsCluster starts the PostgreSQL of pg_config. With LOADOUT_TEST_PGBOUNCER set, it is behind PgBouncer.
func startOpsCluster(t *testing.T, superuser string) *opsCluster {
	t.Helper()
	c := startDirectCluster(t, superuser)
	if os.Getenv("LOADOUT_TEST_PGBOUNCER") != "" {
		c.startPgBouncer(20)
	}
	return c
}

func startDirectCluster(t *testing.T, superuser string) *opsCluster {
	t.Helper()
	dir, err := os.MkdirTemp("", "pg") //nolint:usetesting // A socket's path must be short, and another user must reach it.
	require.NoError(t, err)
	c := &opsCluster{t: t, dir: dir, user: superuser}
	t.Cleanup(func() {
		c.crash()
		require.NoError(t, os.RemoveAll(dir))
	})
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		nobody, err := user.Lookup("nobody")
		require.NoError(t, err)
		id, err := strconv.Atoi(nobody.Uid)
		require.NoError(t, err)
		require.NoError(t, os.Chown(dir, id, -1))
		c.owner = &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
	}
	output, err := c.command("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C", "--username="+superuser).CombinedOutput()
	require.NoError(t, err, "%s", output)
	c.start()
	return c
}

func (c *opsCluster) command(tool string, args ...string) *exec.Cmd {
	command := exec.Command(postgresTool(c.t, tool), append([]string{"-D", filepath.Join(c.dir, "data")}, args...)...)
	command.Dir, command.SysProcAttr = c.dir, &syscall.SysProcAttr{Credential: c.owner}
	return command
}

func (c *opsCluster) url() string {
	return "postgres:///postgres?" + url.Values{"host": {c.dir}, "user": {c.user}}.Encode()
}

// newDatabase returns the URL that Loadout is given.
func (c *opsCluster) newDatabase() string {
	database := servertest.NewPostgresDatabase(c.t, c.url())
	if c.pooled {
		database += pgBouncerPort
	}
	return database
}

// exec runs statements in the cluster's own database.
func (c *opsCluster) exec(statements ...string) {
	c.t.Helper()
	db, err := sql.Open("pgx", c.url())
	require.NoError(c.t, err)
	defer db.Close()
	for _, statement := range statements {
		_, err := db.Exec(statement)
		require.NoError(c.t, err, statement)
	}
}

func (c *opsCluster) start() {
	c.t.Helper()
	// Only processes die in these tests, so what the kernel has taken is safe.
	c.running = c.command("postgres", "-k", c.dir, "-c", "listen_addresses=", "-c", "fsync=off")
	require.NoError(c.t, c.running.Start())
	db, err := sql.Open("pgx", c.url())
	require.NoError(c.t, err)
	defer db.Close()
	opsAwait(c.t, "PostgreSQL to start", func() bool { return db.Ping() == nil })
}

// stop shuts down as a restart does, and crash as a failure does.
func (c *opsCluster) stop()  { c.end(syscall.SIGINT) }
func (c *opsCluster) crash() { c.end(syscall.SIGQUIT) }

func (c *opsCluster) end(signal os.Signal) {
	if c.running != nil {
		require.NoError(c.t, c.running.Process.Signal(signal))
		_ = c.running.Wait() // A crash has no clean status.
		c.running = nil
	}
}

// opsAwait polls in the test's own goroutine, so that the condition may fail the test.
func opsAwait(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waited a minute for %s", what)
	}
}

// onEachDatabase runs a test twice. newDatabase returns the URL of an empty database, which for SQLite is "".
func onEachDatabase(t *testing.T, test func(t *testing.T, newDatabase func() string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, func() string { return "" })
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, startOpsCluster(t, "postgres").newDatabase)
	})
}
