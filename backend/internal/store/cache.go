package store

import (
	"context"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Cache holds a bounded number of values, each until one of its topics changes.
// Values are shared between callers, who must not modify them. Errors are not kept.
type Cache[K comparable, V any] struct {
	store   *Store
	mu      sync.Mutex
	entries *lru.Cache[K, *cacheEntry[V]]
}

type cacheEntry[V any] struct {
	// asOf is a revision from before the load began, so the value is at least that new.
	asOf int64
	load func() (V, error)
}

// NewCache returns a cache of at most size values.
func NewCache[K comparable, V any](store *Store, size int) *Cache[K, V] {
	return &Cache[K, V]{store: store, entries: newLRU[K, *cacheEntry[V]](size)}
}

func newLRU[K comparable, V any](size int) *lru.Cache[K, V] {
	cache, err := lru.New[K, V](size)
	if err != nil {
		panic(err) // Sizes are positive constants.
	}
	return cache
}

// Get returns the value for key, as new as the last Sync. Concurrent callers share one load.
func (c *Cache[K, V]) Get(ctx context.Context, key K, load func(context.Context) (V, error), topics ...Topic) (V, error) {
	c.mu.Lock()
	entry, ok := c.entries.Get(key)
	if !ok || !c.store.Unchanged(entry.asOf, topics...) {
		entry = &cacheEntry[V]{asOf: c.store.Revision(), load: sync.OnceValues(func() (V, error) {
			// Others may be waiting for this load, so it must outlive a caller who hangs up.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
			defer cancel()
			return load(ctx)
		})}
		c.entries.Add(key, entry)
	}
	c.mu.Unlock()

	value, err := entry.load()
	if err != nil {
		c.entries.Remove(key)
	}
	return value, err
}
