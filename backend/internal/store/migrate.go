package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate brings the schema up to date. Of replicas that start together, one does the work while the others wait.
func (db *database) migrate(ctx context.Context, log *slog.Logger) error {
	dialect := goose.DialectSQLite3
	if db.postgres {
		dialect = goose.DialectPostgres
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db.writerPool, files, goose.WithAllowOutofOrder(true),
		goose.WithGoMigrations(
			goose.NewGoMigration(3, &goose.GoFunc{RunTx: fillMentions}, nil),
			goose.NewGoMigration(6, &goose.GoFunc{RunTx: db.maskStoredEvents}, nil),
			goose.NewGoMigration(13, &goose.GoFunc{RunTx: db.indexCalls}, nil),
		))
	if err != nil {
		return err
	}
	if db.postgres && !db.hasMigrations(ctx, len(provider.ListSources())) {
		unlock, err := db.lockSchema(ctx)
		if err != nil {
			return fmt.Errorf("wait for another replica to migrate: %w", err)
		}
		defer unlock()
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if current > known {
		return fmt.Errorf("the database has schema version %d, and this Loadout knows only %d: "+
			"run a newer Loadout, or restore a backup", current, known)
	}
	upgrading, began := 0 < current && current < known, time.Now()
	if upgrading {
		log.Info("upgrading the database", "from", current, "to", known)
	}
	if err := db.sortingOnDisk(ctx, func() error { _, err := provider.Up(ctx); return err }); err != nil {
		return fmt.Errorf("migrate the schema: %w", err)
	}
	if upgrading {
		log.Info("upgraded the database", "took", time.Since(began).Round(time.Millisecond))
	}
	return nil
}

// sortingOnDisk runs work that may make an index, for which SQLite's writer would hold all of it in memory.
func (db *database) sortingOnDisk(ctx context.Context, work func() error) error {
	if db.postgres {
		return work()
	}
	_, err := db.writerPool.ExecContext(ctx, "PRAGMA temp_store = FILE")
	if err == nil {
		err = work()
	}
	if err == nil {
		_, err = db.writerPool.ExecContext(ctx, "PRAGMA temp_store = MEMORY")
	}
	return err
}

// hasMigrations spares an ordinary start the lock, which a replica that stalled just then would keep from the others.
func (db *database) hasMigrations(ctx context.Context, count int) bool {
	const applied = "SELECT count(*) FROM " + goose.DefaultTablename + " WHERE version_id > 0"
	counts, err := scan[int]("count migrations", db.reader.WithContext(ctx).Raw(applied))
	return err == nil && counts[0] == count // A new database has no such table.
}

// lockSchema holds no connection while it waits, since the replica that migrates may need a small pool's last one.
func (db *database) lockSchema(ctx context.Context) (unlock func(), err error) {
	for {
		holder, err := db.readerPool.BeginTx(ctx, nil)
		if err != nil {
			return nil, err
		}
		unlock = func() { _ = holder.Rollback() } // Ending the transaction only releases the lock.
		var locked bool
		err = holder.QueryRowContext(ctx, "SELECT pg_try_advisory_xact_lock($1)", int64(migrationLock)).Scan(&locked)
		if locked {
			return unlock, nil
		}
		if unlock(); err != nil {
			return nil, err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
