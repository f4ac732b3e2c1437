package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"loadout/internal/access"
	"loadout/internal/keyring"
	"loadout/internal/privatefile"
	"loadout/internal/store"
)

const sameSettings = "run this with the server's own LOADOUT_ settings"

// openExisting opens the store of an installation that has been started before. It never makes a new one or a key.
func openExisting(ctx context.Context, settings *Settings) (*store.Store, error) {
	if err := settings.checkSQLiteExists(); err != nil {
		return nil, err
	}
	return store.Open(ctx, settings.storeOptions(func(fresh bool) (*keyring.Keyring, error) {
		if fresh {
			return nil, errors.New("no server has used this database; " + sameSettings)
		}
		return settings.keys(false)
	}))
}

func (s *Settings) checkSQLiteExists() error {
	if _, err := os.Stat(s.sqlitePath()); err != nil && s.DatabaseURL == "" {
		return fmt.Errorf("find the database: %w; %s", err, sameSettings)
	}
	return nil
}

// ResetPassword gives a person a new password, whether or not servers are running.
func ResetPassword(ctx context.Context, settings Settings, email, password string) error {
	data, err := openExisting(ctx, &settings)
	if err != nil {
		return err
	}
	return errors.Join(access.New(data).ResetPassword(ctx, email, password), data.Close())
}

// Backup copies the SQLite database to a new private file, whether or not a server is running. The copy holds no key.
func Backup(ctx context.Context, settings Settings, path string) error {
	if settings.DatabaseURL != "" {
		return errors.New("this copies SQLite; back up PostgreSQL with: " +
			"pg_dump --format=custom --file=loadout.dump DATABASE_URL")
	}
	if err := settings.checkSQLiteExists(); err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists; name a new file", path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("find the backup's folder: %w", err)
	}
	return privatefile.ReplaceDurably(path, func(file *os.File) error {
		return store.CopySQLite(ctx, settings.sqlitePath(), file.Name())
	})
}
