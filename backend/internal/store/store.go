package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"
	"weak"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"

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
	// Log, unless nil, is told of an upgrade of the schema.
	Log *slog.Logger
}

// Store is the database of one installation, as one process sees it. It is safe for concurrent use.
type Store struct {
	Reader
	db        *database
	keys      keySource
	seed      string
	revisions revisions
	// silent says that the last sync got no answer.
	silent atomic.Bool
	// replicaID tells this process from other replicas, and from its own earlier runs.
	replicaID string
	// replicaHost is where it serves.
	replicaHost   string
	lastHeartbeat time.Time

	syncs      *batcher[struct{}]
	heartbeats *batcher[struct{}]
	launches   *batcher[*pendingLaunch]
	finishes   *batcher[*pendingFinish]

	cachePool *CachePool
	// toolWrites lets one test write its tools at a time.
	toolWrites *semaphore.Weighted

	configs     *Cache[string, config]
	packages    *Cache[packageKey, *resolve.Package]
	tests       *Cache[string, resolve.Tests]
	health      *Cache[string, resolve.Failures]
	connections *Cache[model.Owner, resolve.Connections]
	people      *Cache[string, resolve.Person]
	snapshots   *Cache[string, *model.Snapshot]
	names       *Cache[struct{}, *nameIndex]
	// servers spares the reload after an edit from decoding the servers that were not edited.
	// It keeps none alive: the configurations that have them do, and are weighed.
	servers *lru.Cache[serverVersion, weak.Pointer[model.Server]]
	// storedSnapshots remembers at which revision a snapshot was known to be in the database.
	storedSnapshots *lru.Cache[string, int64]
}

// Open connects, migrates the schema and checks the keys.
func Open(ctx context.Context, options Options) (*Store, error) {
	s := newStore()
	var err error
	if s.db, err = connect(ctx, options); err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	if err := s.start(ctx, options); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func newStore() *Store {
	s := &Store{replicaID: NewID()}
	s.Reader = Reader{store: s}
	s.toolWrites = semaphore.NewWeighted(1)
	s.cachePool = NewCachePool(cachedBytes)
	s.configs = NewWeightedCache[string](s.cachePool, func(c config) int { return c.weight }).favoured()
	s.packages = NewWeightedCache[packageKey](s.cachePool, BySize[*resolve.Package])
	s.tests = NewWeightedCache[string](s.cachePool, BySize[resolve.Tests])
	s.health = NewWeightedCache[string](s.cachePool, BySize[resolve.Failures])
	s.connections = NewWeightedCache[model.Owner](s.cachePool, BySize[resolve.Connections])
	s.people = NewWeightedCache[string](s.cachePool, BySize[resolve.Person])
	s.snapshots = NewWeightedCache[string](s.cachePool, (*model.Snapshot).Weight)
	s.names = NewWeightedCache[struct{}](s.cachePool, (*nameIndex).weight)
	s.servers, _ = lru.New[serverVersion, weak.Pointer[model.Server]](16384) // These sizes are positive.
	s.storedSnapshots, _ = lru.New[string, int64](16384)
	return s
}

func (s *Store) start(ctx context.Context, options Options) error {
	s.syncs = newBatcher(monitorTimeout, s.syncBatch)
	s.heartbeats = newBatcher(queryTimeout, s.heartbeatBatch)
	s.launches = newBatcher(queryTimeout, s.launchBatch)
	s.finishes = newBatcher(queryTimeout, s.finishBatch)
	if err := s.db.migrate(ctx, cmp.Or(options.Log, slog.New(slog.DiscardHandler))); err != nil {
		return err
	}
	if err := s.startMonitor(ctx); err != nil {
		return err
	}
	return s.unlock(ctx, options.Keys)
}

// Close releases the connections. Nothing may use the store afterwards.
func (s *Store) Close() error {
	s.syncs.close()
	s.heartbeats.close()
	s.launches.close()
	s.finishes.close()
	return s.db.close()
}
