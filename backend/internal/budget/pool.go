package budget

import (
	"context"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// What a replica may keep alive. The rest can always be brought down to its floor, so the largest loan always fits.
const (
	// headroom is for the largest loan, which is 64 MiB, with the eighth that it must leave free.
	headroom = 72 << 20
	// CacheFloor fits the largest project.
	CacheFloor = 64 << 20
	// OpenFloor is for the gateway's open requests.
	OpenFloor = 32 << 20
	// WaitingFloor is for connections that are idle, anonymous or waiting for their client.
	WaitingFloor = 24 << 20
	// maxRest is as much as counts of what nobody accounts for: small caches, password hashes and requests of less
	// than FreeBytes.
	maxRest = 96 << 20

	// Ceiling is 288 MiB.
	Ceiling = headroom + CacheFloor + OpenFloor + WaitingFloor + maxRest
)

const (
	// freePerHeld says that a user must leave one byte of the pool free for every so many that they hold of a budget.
	// So as it fills, those who hold most are refused first.
	freePerHeld = 8
	// slack is kept free for the loans that cannot wait for room.
	slack = 12 << 20
)

// Pool is the memory of a whole process. Each part has a size that suits it when it is the only busy one, and the pool
// keeps them within Ceiling together: a loan grows only into what is free, and caches give way to leave headroom.
//
// Its parts must all be added before any is used.
type Pool struct {
	budgets []*Budget
	caches  []pooledCache
	// lent is what the budgets hold, and rest what the last collection found alive beyond all that is counted.
	lent, rest atomic.Int64
	shortage   atomic.Int64
}

// Cache is memory that can be given up at any time.
type Cache interface {
	Used() int
	Limit() int
	SetLimit(bytes int)
}

type pooledCache struct {
	Cache
	least, most int
}

// AddCache lets the pool lower a cache's limit, as far as least.
func (p *Pool) AddCache(cache Cache, least int) {
	p.caches = append(p.caches, pooledCache{cache, least, cache.Limit()})
}

// Shortage returns how many bytes are wanted that the caches cannot give.
func (p *Pool) Shortage() int { return int(p.shortage.Load()) }

func (p *Pool) counted() int {
	counted := int(p.lent.Load())
	for _, cache := range p.caches {
		counted += cache.Used()
	}
	return counted
}

func (p *Pool) free() int { return Ceiling - p.counted() - int(p.rest.Load()) }

// lacks returns how much more must be free in the budget's pool for a loan to grow to size.
func (b *Budget) lacks(l *Loan, size int) int {
	if b.config.Pool == nil || b.isModest(l, size) {
		return 0
	}
	return l.limit - l.size + (b.others(l, 0)+l.limit)/freePerHeld - b.config.Pool.free()
}

// Run balances the pool until the context ends.
func (p *Pool) Run(ctx context.Context) {
	samples := []metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
	}
	var (
		lastCycle   uint64
		lastCounted int
	)
	for ticks := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		metrics.Read(samples)
		counted := p.counted()
		if cycle := samples[0].Value.Uint64(); cycle != lastCycle {
			// The collection ran at some time since the last look.
			rest := int(samples[1].Value.Uint64()+samples[2].Value.Uint64()) - max(counted, lastCounted)
			p.rest.Store(int64(min(max(rest, 0), maxRest)))
			lastCycle = cycle
		}
		lastCounted = counted
		p.balance()
	}
}

// balance takes memory back: from the caches, and if that is not enough from loans that have stalled.
func (p *Pool) balance() {
	for _, cache := range p.caches {
		cache.SetLimit(min(max(cache.Used()+p.free()-headroom, cache.least), cache.most))
	}
	shortage := max(0, slack-p.free())
	for _, b := range p.budgets {
		shortage = max(shortage, b.wakeAndMeasure())
	}
	p.shortage.Store(int64(shortage))
	if shortage > 0 {
		for _, b := range p.budgets {
			b.evictStalled()
		}
	}
}

// wakeAndMeasure grants what other parts have made room for, and returns the most that the pool lacks for a loan
// that waits only for it.
func (b *Budget) wakeAndMeasure() (shortage int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wake(false)
	for _, w := range b.waiting {
		if b.hasRoom(w.loan) {
			shortage = max(shortage, b.lacks(w.loan, w.size))
		}
	}
	return shortage
}
