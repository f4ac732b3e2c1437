package store

import (
	"context"
	"errors"
	"fmt"
)

// CopySQLite writes a SQLite database, as of one moment, into an empty file. Servers go on writing meanwhile.
// It does not migrate, so a newer Loadout can back up the data before it first serves it.
func CopySQLite(ctx context.Context, source, destination string) error {
	db, err := connect(ctx, Options{SQLitePath: source})
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	if _, err = db.writerPool.ExecContext(ctx, "VACUUM INTO ?", destination); err != nil {
		err = fmt.Errorf("copy the database: %w", err)
	}
	return errors.Join(err, db.close())
}
