package store

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache holds values until one of their topics changes, or room is needed.
// Values are shared between callers, who must not modify them. Errors are not kept.
type Cache[K comparable, V any] struct {
	store *Store
	weigh func(V) int

	mu      sync.Mutex
	entries *simplelru.LRU[K, *cacheEntry[V]]
	room    int
}

type cacheEntry[V any] struct {
	// asOf is a revision from before the load began, so the value is at least that new.
	asOf   int64
	load   func() (V, error)
	weight int
}

// NewCache returns a cache of at most count values.
func NewCache[K comparable, V any](store *Store, count int) *Cache[K, V] {
	return NewWeighedCache[K](store, count, func(V) int { return 1 })
}

// NewWeighedCache returns a cache for values whose size is up to users. Their weights add up to at most budget.
func NewWeighedCache[K comparable, V any](store *Store, budget int, weigh func(V) int) *Cache[K, V] {
	c := &Cache[K, V]{store: store, weigh: weigh, room: budget}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ K, evicted *cacheEntry[V]) { c.room += evicted.weight }) // The size is positive.
	return c
}

// Get returns the value for key, as new as the last Sync. Concurrent callers share one load.
func (c *Cache[K, V]) Get(ctx context.Context, key K, load func(context.Context) (V, error), topics ...Topic) (V, error) {
	c.mu.Lock()
	entry, ok := c.entries.Get(key)
	if ok && c.store.Unchanged(entry.asOf, topics...) {
		c.mu.Unlock()
		return entry.load()
	}
	entry = &cacheEntry[V]{asOf: c.store.Revision(), load: sync.OnceValues(func() (V, error) {
		// Others may be waiting for this load, so it must outlive a caller who hangs up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
		defer cancel()
		return load(ctx)
	})}
	c.entries.Remove(key)
	c.entries.Add(key, entry)
	c.mu.Unlock()

	value, err := entry.load()
	c.settle(key, entry, value, err)
	return value, err
}

// settle makes room for an entry that has been loaded, or drops it if the load failed.
func (c *Cache[K, V]) settle(key K, entry *cacheEntry[V], value V, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if current, _ := c.entries.Peek(key); current != entry {
		return
	}
	if err != nil {
		c.entries.Remove(key)
		return
	}
	entry.weight = c.weigh(value)
	for c.room -= entry.weight; c.room < 0; {
		c.entries.RemoveOldest()
	}
}
