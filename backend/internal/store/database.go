package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/semaphore"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
	_ "modernc.org/sqlite" // The SQLite driver that needs no C compiler.
)

// The connections to PostgreSQL. Each kind of write has its own, so that none waits behind another for one.
const (
	readerConnections  = 8
	runtimeConnections = 3
	tasksConnections   = 2
	// One more is for changes of configuration, one for batches of launches and one for batches of ends.
	writerConnections = runtimeConnections + tasksConnections + 3
)

// These keep a statement well within both databases' limits on parameters.
const (
	rowsPerInsert   = 500
	idsPerStatement = 1000
)

// queryTimeout bounds the work that no single request owns.
const queryTimeout = 10 * time.Second

// database is the connection pools, and all that differs between SQLite and PostgreSQL.
type database struct {
	reader, writer         *gorm.DB
	readerPool, writerPool *sql.DB
	postgres               bool
	// path and file are those of a SQLite database.
	path string
	file os.FileInfo
	// builder makes statements without running them.
	builder *gorm.DB
	// shares holds the writer connections that are free for each mode but batch, of which each kind runs one at a time.
	shares map[Mode]*semaphore.Weighted
}

func connect(ctx context.Context, options Options) (*database, error) {
	db := &database{postgres: options.URL != "", shares: map[Mode]*semaphore.Weighted{
		Configuration: semaphore.NewWeighted(1),
		Tasks:         semaphore.NewWeighted(tasksConnections),
		Runtime:       semaphore.NewWeighted(runtimeConnections),
	}}
	var err error
	writers := 1
	if db.postgres {
		writers, err = writerConnections, db.openPostgres(options.URL)
	} else {
		err = db.openSQLite(options.SQLitePath)
	}
	if err != nil {
		return nil, err
	}
	// The writer goes first, as it is the one to create a SQLite file's journal.
	if db.writer, err = db.wrap(ctx, db.writerPool, writers); err == nil {
		db.reader, err = db.wrap(ctx, db.readerPool, readerConnections)
	}
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	db.builder = db.writer.Session(&gorm.Session{DryRun: true, Context: context.Background()})
	db.builder.CreateBatchSize = 0 // One call must make one statement.
	return db, nil
}

// reserveWriter waits until a transaction of a mode may take a connection.
func (db *database) reserveWriter(ctx context.Context, mode Mode) (release func(), err error) {
	share := db.shares[mode]
	if share == nil {
		return func() {}, nil
	}
	if err := share.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { share.Release(1) }, nil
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
	db.path = path
	if db.file, err = os.Stat(path); err != nil {
		return err
	}
	address := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_time_format=sqlite&_pragma=busy_timeout(10000)"
	db.writerPool, err = sql.Open("sqlite", address+
		"&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=fullfsync(1)"+ // On macOS, a plain fsync leaves the data in the drive's cache.
		"&_pragma=foreign_keys(1)&_pragma=secure_delete(FAST)"+
		// Launches in many projects touch many index pages. With 32 MB of cache and of journal, those are read and
		// written back less often.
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
		Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true,
		TranslateError: true, CreateBatchSize: rowsPerInsert,
	})
}

func (db *database) close() error { return errors.Join(db.readerPool.Close(), db.writerPool.Close()) }

// unindexed keeps SQLite, which has no statistics to go by, from choosing a column's index over a better one.
func (db *database) unindexed(column string) string {
	if db.postgres {
		return column
	}
	return "+" + column
}
