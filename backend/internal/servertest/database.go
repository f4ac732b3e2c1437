package servertest

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"loadout/internal/model"

	_ "github.com/jackc/pgx/v5/stdlib" // For the tests' own look at PostgreSQL.
	"github.com/stretchr/testify/require"
)

// newDatabase returns the URL of an empty PostgreSQL database, or "" when the tests run on SQLite.
func newDatabase(t testing.TB) string {
	t.Helper()
	if server := os.Getenv("LOADOUT_TEST_DATABASE_URL"); server != "" {
		return NewPostgresDatabase(t, server)
	}
	return ""
}

// NewPostgresDatabase creates a database for the length of the test, and returns its URL.
func NewPostgresDatabase(t testing.TB, server string) string {
	t.Helper()
	address, err := url.Parse(server)
	require.NoError(t, err)
	name := "loadout_" + strings.ToLower(rand.Text())
	run := func(statement string) {
		db, err := sql.Open("pgx", server)
		require.NoError(t, err)
		defer db.Close()
		_, err = db.Exec(statement)
		require.NoError(t, err)
	}
	run("CREATE DATABASE " + name)
	t.Cleanup(func() { run("DROP DATABASE " + name + " WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// DB opens the installation's database directly, to inspect or damage it. Both databases take $1 as a parameter.
func (s *Server) DB() *sql.DB {
	s.t.Helper()
	driver, source := "pgx", s.DatabaseURL
	if source == "" {
		path := filepath.Join(s.DataDir, "loadout.db")
		driver, source = "sqlite", "file:"+path+"?_time_format=sqlite&_pragma=busy_timeout(10000)"
	}
	db, err := sql.Open(driver, source)
	require.NoError(s.t, err)
	s.t.Cleanup(func() { require.NoError(s.t, db.Close()) })
	return db
}

// CopyTask stores many copies of a task, faster than launching them would. They are older than any real one, and
// labelled "copy 1" and up from the oldest. It can be called once.
func (s *Server) CopyTask(id string, copies int) {
	s.t.Helper()
	db := s.DB()
	_, err := db.Exec(fmt.Sprintf(`
		WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < %d)
		INSERT INTO tasks SELECT '00000000-0000-7000-8000-' || (100000000000 + n), status, project, environment, agent,
			'copy ' || n, user_email, user_id, launched_by, launched_by_id, snapshot_digest,
			created_at, expires_at, finished_at, token_hash, '', '', lease_seconds, lease_expires_at, ''
		FROM counter CROSS JOIN tasks WHERE id = $1`, copies), id)
	require.NoError(s.t, err)
	if s.DatabaseURL != "" {
		_, err = db.Exec("VACUUM ANALYZE tasks") // PostgreSQL would have done this by itself as the rows arrived.
		require.NoError(s.t, err)
	}
}

// AgeLease moves a task's lease back, as if it had gone unrenewed for that much longer. It also extends the task to
// 31 days, which makes every replica read it again.
func (s *Server) AgeLease(id string, by time.Duration) {
	s.t.Helper()
	until := Get[model.Task](s.Admin, "/tasks/"+id).LeaseExpiresAt
	require.NotNil(s.t, until, "the task has no lease")
	_, err := s.DB().Exec("UPDATE tasks SET lease_expires_at = $1 WHERE id = $2", until.Add(-by), id)
	require.NoError(s.t, err)
	s.Admin.Do("POST /tasks/"+id+"/extend", model.Extension{TTLSeconds: 31 * 24 * 3600}) // It may have ended already.
}
