package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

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
	return store.Open(ctx, store.Options{URL: settings.DatabaseURL, SQLitePath: filepath.Join(settings.DataDir, databaseFile), Keys: settings.keys})
}

// keys returns the configured keys, or those in the data folder. It makes a key only for a fresh database.
func (s *Settings) keys(fresh bool) (*keyring.Keyring, error) {
	list, source := s.EncryptionKeys, "LOADOUT_ENCRYPTION_KEYS"
	if list == "" {
		source = filepath.Join(s.DataDir, keyFile)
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
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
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
