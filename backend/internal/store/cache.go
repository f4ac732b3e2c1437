package store

import (
	"context"
	"math"
	"slices"
	"sync"

	"loadout/internal/model"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache holds values until one of their topics changes, or room is needed.
// Values are shared between callers, who must not modify them. Errors are not kept.
type Cache[K comparable, V any] struct {
	weigh      func(V) int
	pool       *CachePool
	isFavoured bool

	mu      sync.Mutex
	entries *simplelru.LRU[K, *cacheEntry[V]]
	used    int
}

type cacheEntry[V any] struct {
	// asOf is a revision at which the value was known to be current.
	asOf int64
	// load returns the value. It may wait for the database until loaded is set.
	load   func() (V, error)
	loaded bool
	weight int
}

// Loader reads the value of a cache entry.
type Loader[V any] func(context.Context, Reader) (V, error)

// NewCache returns a cache of at most count values.
func NewCache[K comparable, V any](count int) *Cache[K, V] {
	return NewWeightedCache[K](NewCachePool(count), func(V) int { return 1 })
}

// NewWeightedCache returns a cache for values whose size is up to users. Their weights count towards a pool.
func NewWeightedCache[K comparable, V any](pool *CachePool, weigh func(V) int) *Cache[K, V] {
	c := &Cache[K, V]{weigh: weigh, pool: pool}
	makeRoom := func(_ K, evicted *cacheEntry[V]) { c.addWeight(-evicted.weight) }
	c.entries, _ = simplelru.NewLRU(math.MaxInt, makeRoom) // The size is positive.
	pool.add(c)
	return c
}

// Get returns the value for key as a reader sees it: as new as the last Sync, with the writes of the reader's
// transaction, if it has one. Concurrent callers share one load.
func (c *Cache[K, V]) Get(ctx context.Context, from Reader, key K, load Loader[V], topics ...Topic) (V, error) {
	if from.tx != nil {
		return c.getInTx(ctx, from, key, load, topics)
	}
	c.mu.Lock()
	if entry := c.current(from, key, topics); entry != nil {
		c.mu.Unlock()
		return entry.load()
	}
	entry := &cacheEntry[V]{asOf: from.store.Revision(), load: sync.OnceValues(func() (V, error) {
		// Others may be waiting for this load, so it must outlive a caller who hangs up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
		defer cancel()
		return load(ctx, from)
	})}
	c.replace(key, entry)
	c.mu.Unlock()

	value, err := entry.load()
	defer c.pool.trim()
	c.mu.Lock()
	defer c.mu.Unlock()
	switch newest, _ := c.entries.Peek(key); {
	case newest != entry:
	case err != nil:
		c.entries.Remove(key)
	default:
		c.charge(entry, value)
	}
	return value, err
}

// getInTx shares nothing that the transaction has written, since that may yet be undone. Nor does it wait for
// another's load, which may be waiting for a connection while this one holds a lock.
func (c *Cache[K, V]) getInTx(ctx context.Context, from Reader, key K, load Loader[V], topics []Topic) (V, error) {
	if slices.ContainsFunc(topics, func(topic Topic) bool { return from.tx.touched[topic] }) {
		return load(ctx, from)
	}
	c.mu.Lock()
	entry := c.current(from, key, topics)
	usable := entry != nil && entry.loaded
	c.mu.Unlock()
	if usable {
		return entry.load()
	}
	asOf := from.store.Revision()
	value, err := load(ctx, from)
	if err == nil {
		c.Put(key, value, asOf)
	}
	return value, err
}

// Put adds a value that has been committed, and that was read or written after the revision asOf.
func (c *Cache[K, V]) Put(key K, value V, asOf int64) {
	entry := &cacheEntry[V]{asOf: asOf, load: func() (V, error) { return value, nil }}
	defer c.pool.trim()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replace(key, entry)
	c.charge(entry, value)
}

// Remove drops the value for key, if there is one.
func (c *Cache[K, V]) Remove(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
}

// current returns the entry for key, unless there is none or it is stale.
func (c *Cache[K, V]) current(from Reader, key K, topics []Topic) *cacheEntry[V] {
	entry, ok := c.entries.Get(key)
	if !ok {
		return nil
	}
	head, ok := from.store.revisions.unchanged(entry.asOf, topics)
	if !ok {
		return nil
	}
	entry.asOf = head // An entry that is in use never falls behind the horizon.
	return entry
}

func (c *Cache[K, V]) replace(key K, entry *cacheEntry[V]) {
	c.entries.Remove(key) // Adding over it would not give its room back.
	c.entries.Add(key, entry)
}

// charge counts an entry that has its value. The pool must be trimmed afterwards.
func (c *Cache[K, V]) charge(entry *cacheEntry[V], value V) {
	entry.loaded, entry.weight = true, c.weigh(value)
	c.addWeight(entry.weight)
}

func (c *Cache[K, V]) addWeight(weight int) {
	c.used += weight
	c.pool.used.Add(int64(weight))
}

// BySize weighs a value by the memory that it and its entry take.
func BySize[V any](value V) int {
	const entryBytes = 512
	return entryBytes + model.SizeOf(value)
}
