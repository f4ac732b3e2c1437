package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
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
func openStore(ctx context.Context, settings *Settings, log *slog.Logger) (*store.Store, error) {
	if settings.DatabaseURL == "" {
		if err := os.MkdirAll(settings.DataDir, 0o700); err != nil {
			return nil, fmt.Errorf("create LOADOUT_DATA_DIR: %w", err)
		}
	}
	options := settings.storeOptions(settings.keys)
	options.Log = log
	return store.Open(ctx, options)
}

func (s *Settings) storeOptions(keys func(fresh bool) (*keyring.Keyring, error)) store.Options {
	return store.Options{URL: s.DatabaseURL, SQLitePath: s.sqlitePath(), Keys: keys}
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
			return nil, fmt.Errorf("the database is encrypted and %s is missing: "+
				"restore that file, or set LOADOUT_ENCRYPTION_KEYS to the key", source)
		case errors.Is(err, os.ErrNotExist):
			list = keyring.Generate()
			if err := writeKeys(source, list); err != nil {
				return nil, err
			}
		case err != nil:
			return nil, fmt.Errorf("read the encryption key: %w", err)
		default:
			list = string(content)
		}
	}
	keys, err := keyring.Parse(list)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return keys, nil
}
