package budget

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// looksPerStall is how often a waiter looks for stalled leases within Config.Stall.
const looksPerStall = 10

// OnStall lets the lease be evicted if it stands still for Config.Stall while another waits for its room.
// evict is then called once, on another goroutine, perhaps just after Release. It must not block, and must lead to
// Release: the bytes count until then.
func (l *Lease) OnStall(evict func()) {
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	l.evict, l.moved = evict, time.Now()
	b.evictable[l] = struct{}{}
}

// Pin undoes OnStall, for a lease that no longer depends on a peer.
func (l *Lease) Pin() {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	delete(l.budget.evictable, l)
}

// Progress says that the lease is not standing still. Growing says so too.
func (l *Lease) Progress() {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	l.moved = time.Now()
}

// SetPatience replaces Config.Stall for a lease that is more or less of a loss than others. It counts as progress.
func (l *Lease) SetPatience(patience time.Duration) {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	l.patience, l.moved = patience, time.Now()
}

// evictFor evicts as many stalled leases as are in a waiting one's way.
func (b *Budget) evictFor(l *Lease) {
	// The narrowest share goes first, since what is freed there is freed in the whole too.
	for kind := len(b.held) - 1; kind >= whole; kind-- {
		b.evict(func() []*Lease { return b.inTheWay(l, kind) })
	}
}

// evictStalled evicts every lease that has stalled.
func (b *Budget) evictStalled() {
	b.evict(func() []*Lease {
		return slices.DeleteFunc(slices.Collect(maps.Keys(b.evictable)), func(l *Lease) bool { return !l.hasStalled() })
	})
}

// evict picks its victims under the lock, and tells them outside it.
func (b *Budget) evict(pick func() []*Lease) {
	var evictions []func()
	b.mu.Lock()
	for _, victim := range pick() {
		victim.evicted = true
		evictions = append(evictions, victim.evict)
	}
	b.mu.Unlock()
	for _, evict := range evictions {
		evict()
	}
}

func (l *Lease) hasStalled() bool {
	return !l.waits && !l.evicted && l.size > 0 && time.Since(l.moved) >= l.patience
}

// inTheWay picks the stalled leases that would make up a shortfall, from the holders who have most.
func (b *Budget) inTheWay(l *Lease, kind int) []*Lease {
	shortfall := b.shortfall(l, kind)
	if shortfall <= 0 || !l.waits {
		return nil
	}
	var stalled []*Lease
	for other := range b.evictable {
		switch {
		case other.waits || kind != whole && other.holders[kind] != l.holders[kind]:
		case other.evicted:
			shortfall -= other.size
		case other.hasStalled():
			stalled = append(stalled, other)
		}
	}
	slices.SortFunc(stalled, func(x, y *Lease) int { return cmp.Or(b.compare(y, x), y.size-x.size) })
	picked := 0
	for ; picked < len(stalled) && shortfall > 0; picked++ {
		shortfall -= stalled[picked].size
	}
	return stalled[:picked]
}
