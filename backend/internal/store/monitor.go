package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"loadout/internal/model"
)

// monitorTimeout is how long the monitor waits before it takes the database for frozen.
const monitorTimeout = 5 * time.Second

// monitor is the connection that reads the revision log and looks after the database. No other work can hold it up.
type monitor struct {
	pool        *sql.DB
	connections *connections
	// entries is selectEntries, prepared, for SQLite. pgx prepares statements by itself.
	entries *sql.Stmt
	// serverStart is when PostgreSQL started, in microseconds.
	serverStart atomic.Int64
}

// query runs a statement that is safe to repeat.
func (m *monitor) query(ctx context.Context, query statement) error {
	rows, err := m.send(ctx, query)
	if errors.Is(asOutage(err), ErrUnavailable) {
		m.connections.retire()
		rows, err = m.send(ctx, query) // The connection may only have outlived a restart.
	}
	if err == nil {
		defer rows.Close()
		err = query.read(rows)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", query.doing, asOutage(err))
	}
	return nil
}

func (m *monitor) send(ctx context.Context, query statement) (*sql.Rows, error) {
	if m.entries != nil && query.sql == selectEntries {
		return m.entries.QueryContext(ctx, query.args...)
	}
	return m.pool.QueryContext(ctx, query.sql, query.args...)
}

// startMonitor comes once the schema is up to date.
func (s *Store) startMonitor(ctx context.Context) (err error) {
	if s.db.postgres {
		err = s.Inspect(ctx)
	} else if err = s.watchFile(ctx); err == nil {
		s.db.monitor.entries, err = s.db.monitor.pool.PrepareContext(ctx, selectEntries)
	}
	if err != nil {
		return err
	}
	return s.Sync(ctx)
}

// Inspect sets this process's clock by PostgreSQL's, notices a restart that a pooler hides, and frees the locks of
// replicas that have stalled. Its owner must call it every second or so.
func (s *Store) Inspect(ctx context.Context) error {
	if !s.db.postgres {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, monitorTimeout)
	defer cancel()
	var now, started time.Time
	read := func(row cursor) error { return row.Scan(&now, &started) }
	monitor, asked := &s.db.monitor, time.Now()
	err := monitor.query(ctx, statement{"read the clock", "SELECT now(), pg_postmaster_start_time()", nil, read})
	if err != nil {
		return err
	}
	model.SetClock(now, asked)
	if monitor.serverStart.Swap(started.UnixMicro()) != started.UnixMicro() {
		s.db.connections.retire()
	}
	return monitor.query(ctx, statement{doing: "end stalled transactions", sql: endStalled})
}

// requireAnswer spares callers the whole wait for a database that has stopped answering.
func (s *Store) requireAnswer(ctx context.Context) error {
	if !s.silent.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	return asOutage(s.syncs.do(ctx, struct{}{}))
}
