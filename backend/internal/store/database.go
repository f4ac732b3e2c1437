package store

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"gorm.io/driver/postgres"
	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

// The connections to PostgreSQL, beside the monitor's. Each kind of work has its own, so that none waits behind
// another for one.
const (
	readerConnections = 7
	// Searches, and other lists of tasks and events, may each take only some of the readers' connections.
	searchConnections  = 2
	historyConnections = 3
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

const (
	// queryTimeout bounds each wait for the database: for a connection, a lock or a statement.
	queryTimeout = 10 * time.Second
	// bulkTimeout takes its place for the few reads that go through a whole table.
	bulkTimeout = 10 * time.Minute
)

// bounded gives queryTimeout to a context that has no deadline of its own.
func bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, queryTimeout)
}

// database is the connection pools, and all that differs between SQLite and PostgreSQL.
type database struct {
	reader, writer         *gorm.DB
	readerPool, writerPool *sql.DB
	monitor                monitor
	postgres               bool
	// connections is for PostgreSQL, and file for SQLite.
	connections connections
	file        *sqliteFile
	// builder makes statements without running them.
	builder *gorm.DB
	// shares holds the writer connections that are free for each mode but batch, of which each kind runs one at a time.
	shares map[Mode]*semaphore.Weighted
	// searches and histories do the same for readers.
	searches, histories *semaphore.Weighted
	// outOfSpace says that a write has failed for want of room, and no large one has succeeded since.
	outOfSpace atomic.Bool
}

func connect(ctx context.Context, options Options) (*database, error) {
	db := &database{postgres: options.URL != ""}
	db.searches, db.histories = semaphore.NewWeighted(searchConnections), semaphore.NewWeighted(historyConnections)
	db.shares = map[Mode]*semaphore.Weighted{
		Configuration: semaphore.NewWeighted(1),
		Tasks:         semaphore.NewWeighted(tasksConnections),
		Runtime:       semaphore.NewWeighted(runtimeConnections),
	}
	db.monitor.connections = &db.connections
	var err error
	writers := 1
	if db.postgres {
		writers, err = writerConnections, db.openPostgres(ctx, options.URL)
	} else {
		err = db.openSQLite(options.SQLitePath)
	}
	if err != nil {
		return nil, err
	}
	db.monitor.pool.SetMaxOpenConns(1)
	// The writer goes first, as it is the one to create a SQLite file's journal.
	if db.writer, err = db.wrap(ctx, db.writerPool, writers); err == nil {
		db.reader, err = db.wrap(ctx, db.readerPool, readerConnections)
	}
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	db.builder = db.writer.Session(&gorm.Session{DryRun: true, Context: context.Background()})
	db.builder.CreateBatchSize = 0 // One call must make one statement.
	db.builder.DefaultContextTimeout = 0
	return db, nil
}

func (db *database) wrap(ctx context.Context, pool *sql.DB, size int) (*gorm.DB, error) {
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	ctx, cancel := bounded(ctx)
	defer cancel()
	if err := pool.PingContext(ctx); err != nil {
		return nil, err
	}
	dialector := sqlite.New(sqlite.Config{Conn: pool})
	if db.postgres {
		dialector = postgres.New(postgres.Config{Conn: pool})
	}
	return gorm.Open(outageAware{dialector, db}, &gorm.Config{
		Logger: logger.Discard, SkipDefaultTransaction: true, DisableAutomaticPing: true,
		TranslateError: true, CreateBatchSize: rowsPerInsert,
		DefaultContextTimeout: queryTimeout, DefaultTransactionTimeout: queryTimeout,
	})
}

// reserve waits for one of a share of the connections. With no share, it does not wait.
func reserve(ctx context.Context, share *semaphore.Weighted) (release func(), err error) {
	if share == nil {
		return func() {}, nil
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	if err := share.Acquire(ctx, 1); err != nil {
		return nil, asOutage(err)
	}
	return func() { share.Release(1) }, nil
}

func (db *database) close() error {
	if errors.Is(db.checkFile(), errFileReplaced) {
		return nil // Closing would write the old file's journal into the new one.
	}
	return errors.Join(db.monitor.pool.Close(), db.readerPool.Close(), db.writerPool.Close(), db.file.close())
}
