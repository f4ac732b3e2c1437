package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// pipeline is a transaction's connection. A statement whose outcome can wait is queued, and PostgreSQL gets all that is
// queued in one round trip. Statements still run one by one and in order, and one that fails stops the rest.
// Round trips are most of what a small batch costs.
//
// It is a gorm.ConnPool, so that GORM's own statements take their place behind those in the queue.
type pipeline struct {
	db *database
	// Conn is nil until the first statement is sent.
	*sql.Conn
	queued []statement
	// inTransaction says that something has been sent, and not committed.
	inTransaction bool
}

type statement struct {
	// doing says what the statement is for, should it fail.
	doing string
	sql   string
	args  []any
	// scan, unless nil, is called for each row that the statement returns.
	scan func(cursor) error
}

// cursor is what the rows of pgx and of database/sql have in common.
type cursor interface {
	Next() bool
	Scan(into ...any) error
	Err() error
}

func (s statement) read(rows cursor) error {
	for rows.Next() {
		if s.scan == nil {
			continue
		}
		if err := s.scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// flush runs what is queued.
func (p *pipeline) flush(ctx context.Context) error {
	statements := p.queued
	if len(statements) == 0 {
		return nil
	}
	p.queued = nil
	ctx, cancel := bounded(ctx)
	defer cancel()
	// Until a statement has run, the connection may be one that a restart left behind, and another can take its place.
	// A commit may have run with no word of it coming back.
	repeatable := p.Conn == nil && statements[len(statements)-1].sql != commitSQL
	done, err := p.sendAll(ctx, statements)
	if repeatable && done == 0 && errors.Is(asOutage(err), ErrUnavailable) {
		p.release()
		p.db.connections.retire()
		done, err = p.sendAll(ctx, statements)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", statements[min(done, len(statements)-1)].doing, p.db.diagnose(err))
	}
	return nil
}

const commitSQL = "COMMIT"

// commit runs what is queued, and ends the transaction.
func (p *pipeline) commit(ctx context.Context) error {
	p.queued = append(p.queued, statement{doing: "commit", sql: commitSQL})
	err := p.flush(ctx)
	p.inTransaction = err != nil
	return err
}

// sendAll returns how many of the statements succeeded.
func (p *pipeline) sendAll(ctx context.Context, statements []statement) (done int, err error) {
	if p.Conn == nil {
		if p.Conn, err = p.db.writerPool.Conn(ctx); err != nil {
			return 0, err
		}
	}
	p.inTransaction = true
	if p.db.postgres {
		return p.sendTogether(ctx, statements)
	}
	return p.sendEach(ctx, statements)
}

func (p *pipeline) sendTogether(ctx context.Context, statements []statement) (done int, err error) {
	var batch pgx.Batch
	for _, s := range statements {
		batch.Queue(s.sql, s.args...).Query(func(rows pgx.Rows) error {
			if err := s.read(rows); err != nil {
				return err
			}
			done++
			return nil
		})
	}
	err = p.Raw(func(conn any) error { return conn.(*stdlib.Conn).Conn().SendBatch(ctx, &batch).Close() })
	return done, err
}

func (p *pipeline) sendEach(ctx context.Context, statements []statement) (done int, err error) {
	for done, s := range statements {
		if err := p.send(ctx, s); err != nil {
			return done, err
		}
	}
	return len(statements), nil
}

func (p *pipeline) send(ctx context.Context, s statement) error {
	if s.scan == nil {
		_, err := p.Conn.ExecContext(ctx, s.sql, s.args...)
		return err
	}
	rows, err := p.Conn.QueryContext(ctx, s.sql, s.args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return s.read(rows)
}

// ExecContext runs a statement after those that are queued.
func (p *pipeline) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if err := p.flush(ctx); err != nil {
		return nil, err
	}
	return p.Conn.ExecContext(ctx, query, args...)
}

// QueryContext runs a query after the statements that are queued.
func (p *pipeline) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := p.flush(ctx); err != nil {
		return nil, err
	}
	return p.Conn.QueryContext(ctx, query, args...)
}

// QueryRowContext has no way to return the queue's error. Only gorm.DB.Row calls it, which this package does not use.
func (p *pipeline) QueryRowContext(context.Context, string, ...any) *sql.Row {
	panic("store: a transaction cannot use Row")
}

// release rolls back what is open, and gives the connection back. One that may still be open is not used again.
func (p *pipeline) release() {
	if p.Conn == nil {
		return
	}
	if p.inTransaction {
		ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
		defer cancel()
		if _, err := p.Conn.ExecContext(ctx, "ROLLBACK"); err != nil {
			_ = p.Raw(func(any) error { return driver.ErrBadConn })
		}
	}
	_ = p.Close() // It fails only if the connection has been dropped.
	p.Conn = nil
}
