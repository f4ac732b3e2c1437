package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	_ "modernc.org/sqlite" // The SQLite driver that needs no C compiler.

	"loadout/internal/model"
)

const (
	readerConnections = 8
	// queryTimeout bounds the work that no single request owns.
	queryTimeout = 10 * time.Second
)

// database is the connection pools, and all that differs between SQLite and PostgreSQL.
type database struct {
	// Readers have their own connections, so a change can read while it holds the lock.
	reader, writer         *gorm.DB
	readerPool, writerPool *sql.DB
	postgres               bool
}

func connect(ctx context.Context, options Options) (*database, error) {
	db := &database{postgres: options.URL != ""}
	var err error
	if db.postgres {
		err = db.openPostgres(options.URL)
	} else {
		err = db.openSQLite(options.SQLitePath)
	}
	if err != nil {
		return nil, err
	}
	// The writer goes first, as it is the one to create a SQLite file's journal.
	if db.writer, err = db.wrap(ctx, db.writerPool, db.writers()); err == nil {
		db.reader, err = db.wrap(ctx, db.readerPool, readerConnections)
	}
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	return db, nil
}

// writers returns how many connections write. On PostgreSQL, one batch of launches is sent while another commits.
func (db *database) writers() int {
	if db.postgres {
		return 2
	}
	return 1
}

func (db *database) openPostgres(address string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return errors.New("the database URL is not a valid postgres:// URL") // The cause could quote a password.
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	db.readerPool, db.writerPool = stdlib.OpenDB(*config), stdlib.OpenDB(*config)
	return nil
}

func (db *database) openSQLite(path string) error {
	// SQLite would create the file readable by everyone, and gives its journal the file's mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	address := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_time_format=sqlite&_pragma=busy_timeout(10000)"
	db.writerPool, err = sql.Open("sqlite", address+
		"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_pragma=secure_delete(FAST)"+
		// Launches in many projects touch many index pages. 32 MB of cache and of journal let those be read and written back less often.
		"&_pragma=cache_size(-32768)&_pragma=wal_autocheckpoint(8192)")
	if err != nil {
		return err
	}
	db.readerPool, err = sql.Open("sqlite", address+"&_pragma=query_only(1)")
	return err
}

func (db *database) wrap(ctx context.Context, pool *sql.DB, size int) (*gorm.DB, error) {
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	if err := pool.PingContext(ctx); err != nil {
		return nil, err
	}
	dialector := sqlite.New(sqlite.Config{Conn: pool})
	if db.postgres {
		dialector = postgres.New(postgres.Config{Conn: pool})
	}
	return gorm.Open(outageAware{dialector}, &gorm.Config{
		Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true, TranslateError: true, CreateBatchSize: 500,
	})
}

func (db *database) close() error { return errors.Join(db.readerPool.Close(), db.writerPool.Close()) }

// Advisory locks of PostgreSQL. The numbers are arbitrary.
const (
	changeLock    = 0x10ad0071
	migrationLock = 0x10ad0072
)

// lock takes the change lock until tx ends. SQLite's one writer has it from the start of its transaction.
func (db *database) lock(tx *gorm.DB, shared bool) error {
	switch {
	case !db.postgres:
		return nil
	case shared:
		return tx.Exec("SELECT pg_advisory_xact_lock_shared(?)", changeLock).Error
	default:
		return tx.Exec("SELECT pg_advisory_xact_lock(?)", changeLock).Error
	}
}

// unindexed keeps SQLite, which has no statistics to go by, from choosing a column's index over a better one.
func (db *database) unindexed(column string) string {
	if db.postgres {
		return column
	}
	return "+" + column
}

// view runs several queries on the data of one moment.
func (db *database) view(ctx context.Context, queries func(*gorm.DB) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if db.postgres {
		options.Isolation = sql.LevelRepeatableRead
	}
	return db.reader.WithContext(ctx).Transaction(queries, options)
}

// ErrUnavailable means that the database could not be reached.
var ErrUnavailable = model.Errorf(model.KindUnavailable, "unavailable", "Loadout cannot reach its database. Try again shortly.")

// outageAware makes GORM report a lost database as ErrUnavailable.
type outageAware struct{ gorm.Dialector }

func (outageAware) Translate(err error) error {
	if isOutage(err) && !errors.Is(err, ErrUnavailable) {
		return fmt.Errorf("%w (%w)", ErrUnavailable, err)
	}
	return err
}

func isOutage(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The classes of connection failure, exhausted resources and operator intervention.
		return strings.HasPrefix(refusal.Code, "08") || strings.HasPrefix(refusal.Code, "53") || strings.HasPrefix(refusal.Code, "57")
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}
