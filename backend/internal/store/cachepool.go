package store

import (
	"sync"
	"sync/atomic"

	"loadout/internal/budget"
)

// cachedBytes is the most that all the caches whose values can be large may hold together.
const cachedBytes = 128 << 20

// CachePool is the memory that some caches share. When it is full the heaviest gives way, so a cache can use what the
// others leave, and cannot crowd them out.
type CachePool struct {
	limit, used atomic.Int64
	// loads, unless nil, pays for large values until they are in a cache.
	loads *budget.Budget

	mu     sync.Mutex
	caches []pooledCache
}

type pooledCache interface {
	// evictionWeight is the weight by which the pool chooses who gives way.
	evictionWeight() int
	removeOldest()
}

// NewCachePool returns a pool whose weights add up to at most limit.
func NewCachePool(limit int) *CachePool {
	p := &CachePool{}
	p.SetLimit(limit)
	return p
}

// CachePool returns the pool for caches of values whose size is up to users.
func (s *Store) CachePool() *CachePool { return s.cachePool }

// Used returns the weight of all that the pool holds.
func (p *CachePool) Used() int { return int(p.used.Load()) }

// Limit returns the most that the pool may hold.
func (p *CachePool) Limit() int { return int(p.limit.Load()) }

// SetLimit removes values until the rest are within a new limit.
func (p *CachePool) SetLimit(limit int) {
	p.limit.Store(int64(limit))
	p.trim()
}

func (p *CachePool) add(cache pooledCache) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.caches = append(p.caches, cache)
}

// trim removes values until the rest fit. The caller must not hold the lock of any cache.
func (p *CachePool) trim() {
	isOver := func() bool { return p.Used() > p.Limit() }
	if !isOver() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for isOver() {
		heaviest, most := p.caches[0], 0
		for _, cache := range p.caches {
			if evictionWeight := cache.evictionWeight(); evictionWeight > most {
				heaviest, most = cache, evictionWeight
			}
		}
		heaviest.removeOldest()
	}
}

// favoured makes a cache give way only once it is four times as heavy as any other. It is for configuration, which a
// change would otherwise have to load again while it holds its lock.
func (c *Cache[K, V]) favoured() *Cache[K, V] {
	c.isFavoured = true
	return c
}

func (c *Cache[K, V]) evictionWeight() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isFavoured {
		return (c.used + 3) / 4
	}
	return c.used
}

func (c *Cache[K, V]) removeOldest() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.RemoveOldest()
}
