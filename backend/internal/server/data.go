package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"loadout/internal/keyring"
	"loadout/internal/store"
)

// The files in the data folder.
const (
	databaseFile = "loadout.db"
	keyFile      = "encryption.key"
)

// openStore opens the database that the settings name, with its keys.
func openStore(ctx context.Context, settings *Settings) (*store.Store, error) {
	if settings.DatabaseURL == "" {
		if err := os.MkdirAll(settings.DataDir, 0o700); err != nil {
			return nil, fmt.Errorf("create LOADOUT_DATA_DIR: %w", err)
		}
	}
	return store.Open(ctx, store.Options{URL: settings.DatabaseURL, SQLitePath: settings.sqlitePath(), Keys: settings.keys})
}

func (s *Settings) sqlitePath() string { return filepath.Join(s.DataDir, databaseFile) }

func (s *Settings) keyPath() string { return filepath.Join(s.DataDir, keyFile) }

// keys returns the configured keys, or those in the data folder. It makes a key only for a fresh database.
func (s *Settings) keys(fresh bool) (*keyring.Keyring, error) {
	list, source := s.EncryptionKeys, "LOADOUT_ENCRYPTION_KEYS"
	if list == "" {
		source = s.keyPath()
		content, err := os.ReadFile(source)
		switch {
		case errors.Is(err, os.ErrNotExist) && !fresh:
			return nil, fmt.Errorf("the database is encrypted and %s is missing: restore that file, or set LOADOUT_ENCRYPTION_KEYS to the key", source)
		case errors.Is(err, os.ErrNotExist):
			content = []byte(keyring.Generate() + "\n")
			err = writeDurably(source, content)
		}
		if err != nil {
			return nil, err
		}
		list = string(content)
	}
	keys, err := keyring.Parse(list)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return keys, nil
}

// writeDurably replaces a private file so that it survives a power cut whole: nothing may be encrypted with a key that could still be lost.
func writeDurably(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return fillDurably(path, func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
}

// fillDurably gives fill an empty private file, which takes the place of path only once it is whole and on disk.
func fillDurably(path string, fill func(*os.File) error) error {
	dir := filepath.Dir(path)
	file, err := os.CreateTemp(dir, ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(fill(file), keepOwner(file, path), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// keepOwner gives a file the owner of the one that it replaces, so that the server can still read what root has rewritten.
func keepOwner(file *os.File, replaced string) error {
	var old unix.Stat_t
	if os.Geteuid() == 0 && unix.Stat(replaced, &old) == nil {
		return file.Chown(int(old.Uid), int(old.Gid))
	}
	return nil
}
