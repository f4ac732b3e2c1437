// Package store keeps Loadout's data in SQLite or PostgreSQL, and its configuration in memory.
//
// Three rules make both fast and simple:
//
//   - Changes take turns. Write holds one installation-wide lock, so a change can check the current
//     state with ordinary reads, and nothing can commit between its check and its own commit.
//   - Every change raises the revision of a topic: access, the platform, one project. Sync learns of
//     other replicas' changes in one query, and a Cache entry is good until its topics rise.
//   - A launch does not take a turn. It is computed from memory and inserted together with others,
//     under a shared lock, provided that its topics have not risen meanwhile.
package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"gorm.io/gorm"

	"loadout/internal/keyring"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// Options says where the data is and how to decrypt it.
type Options struct {
	// URL is a postgres:// URL. If it is empty, SQLitePath is used.
	URL        string
	SQLitePath string
	// Keys returns the encryption keys. It may make a new one only if the database is fresh.
	Keys func(fresh bool) (*keyring.Keyring, error)
}

// Store is safe for concurrent use.
type Store struct {
	*database
	keys      keySource
	seed      string
	revisions revisions

	syncs    *batcher[struct{}]
	launches *batcher[*Launch]

	platform  *Cache[struct{}, *resolve.Platform]
	projects  *Cache[string, *resolve.Project]
	packages  *Cache[packageKey, *resolve.Package]
	snapshots *Cache[string, *model.Snapshot]
	// servers spares the reload after an edit from decoding the servers that were not edited.
	servers *lru.Cache[serverVersion, *model.Server]
	// storedSnapshots remembers at which revision a snapshot was known to be in the database.
	storedSnapshots *lru.Cache[string, int64]
}

// Open connects, migrates the schema and checks the keys.
func Open(ctx context.Context, options Options) (_ *Store, err error) {
	db, err := connect(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	s := &Store{database: db}
	s.storedSnapshots, _ = lru.New[string, int64](16384) // These sizes are positive.
	s.servers, _ = lru.New[serverVersion, *model.Server](16384)
	s.syncs = newBatcher(1, s.syncBatch)
	s.launches = newBatcher(db.writers(), s.insertLaunches)
	s.platform = NewCache[struct{}, *resolve.Platform](s, 1)
	s.projects = NewCache[string, *resolve.Project](s, 2048)
	s.packages = NewCache[packageKey, *resolve.Package](s, 512)
	s.snapshots = NewWeighedCache[string](s, SnapshotBudget, (*model.Snapshot).Weight)
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	if err := db.migrate(ctx); err != nil {
		return nil, err
	}
	if err := s.unlock(ctx, options.Keys); err != nil {
		return nil, err
	}
	return s, s.Sync(ctx)
}

// Close releases the connections. Nothing may use the store afterwards.
func (s *Store) Close() error {
	s.syncs.close()
	s.launches.close()
	return s.close()
}

// NewID returns a unique ID. IDs sort by the time of their making.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// IsID reports whether s could have come from NewID.
func IsID(s string) bool { return uuid.Validate(s) == nil }

// read starts a query that sees what has been committed.
func (s *Store) read(ctx context.Context) *gorm.DB { return s.reader.WithContext(ctx) }

// first runs a query for one row, and returns nil if there is none.
func first[T any](query *gorm.DB) (*T, error) {
	var rows []T
	if err := query.Limit(1).Find(&rows).Error; err != nil || len(rows) == 0 {
		return nil, err
	}
	return &rows[0], nil
}

// all runs a query for any number of rows.
func all[T any](query *gorm.DB) ([]*T, error) {
	var rows []*T
	err := query.Find(&rows).Error
	return rows, err
}

// one runs a query for a row that the caller named.
func one[T any](query *gorm.DB, noun, name string) (*T, error) {
	row, err := first[T](query)
	if row == nil && err == nil {
		return nil, model.NotFound(noun, name)
	}
	return row, err
}
