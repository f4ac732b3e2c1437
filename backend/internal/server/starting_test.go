package server_test

import (
	"database/sql"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/servertest"
)

func TestASlowStartIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	origin := s.URL
	status := func(path string) int {
		reply, err := http.Get(origin + path)
		if err != nil {
			return 0
		}
		defer reply.Body.Close()
		return reply.StatusCode
	}
	s.Stop()
	obstacle := holdDatabase(t, s)
	started := make(chan error)
	go func() { started <- s.Run() }()

	require.Eventually(t, func() bool { return status("/healthz") == http.StatusOK }, time.Minute, 10*time.Millisecond)
	alive, err := http.Get(origin + "/healthz")
	require.NoError(t, err)
	defer alive.Body.Close()
	body, _ := io.ReadAll(alive.Body)
	assert.JSONEq(t, `{"status": "ok"}`, string(body), "a probe may look at the body too")
	assert.Equal(t, http.StatusServiceUnavailable, status("/readyz"))
	assert.Equal(t, http.StatusServiceUnavailable, status("/api/v1/me"))

	require.NoError(t, obstacle.Rollback())
	require.NoError(t, <-started)
	assert.Equal(t, http.StatusOK, status("/readyz"))
}

// holdDatabase keeps a server from opening its database until the transaction ends.
func holdDatabase(t *testing.T, s *servertest.Server) *sql.Tx {
	statement := "UPDATE call_log SET last_run = last_run"
	if s.DatabaseURL != "" {
		statement = "LOCK TABLE ciphertexts"
	}
	tx, err := s.DB().Begin()
	require.NoError(t, err)
	_, err = tx.Exec(statement)
	require.NoError(t, err)
	return tx
}
