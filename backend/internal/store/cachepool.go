package store

import (
	"sync"
	"sync/atomic"
)

// cachedBytes is what all the caches whose values can be large may hold together.
const cachedBytes = 96 << 20

// CachePool is the memory that some caches share. When it is full the heaviest gives way, so a cache can use what the
// others leave, and cannot crowd them out.
type CachePool struct {
	limit int
	used  atomic.Int64

	mu     sync.Mutex
	caches []pooledCache
}

type pooledCache interface {
	weight() int
	removeOldest()
}

// CachePool returns the pool for caches of values whose size is up to users.
func (s *Store) CachePool() *CachePool { return s.cachePool }

func (p *CachePool) add(cache pooledCache) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.caches = append(p.caches, cache)
}

// trim removes values until the rest fit. The caller must not hold the lock of any cache.
func (p *CachePool) trim() {
	isOver := func() bool { return p.used.Load() > int64(p.limit) }
	if !isOver() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for isOver() {
		heaviest, most := p.caches[0], 0
		for _, cache := range p.caches {
			if weight := cache.weight(); weight > most {
				heaviest, most = cache, weight
			}
		}
		heaviest.removeOldest()
	}
}

func (c *Cache[K, V]) weight() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.used
}

func (c *Cache[K, V]) removeOldest() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.RemoveOldest()
}
