package budget

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// looksPerStall is how often a waiter looks for stalled loans within Config.Stall.
const looksPerStall = 10

// OnStall lets the loan be evicted if it stands still for Config.Stall while another waits for its room.
// evict is then called once, on another goroutine, perhaps just after Release. It must not block, and must lead to
// Release: the bytes count until then.
func (l *Loan) OnStall(evict func()) {
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	l.evict, l.moved = evict, time.Now()
	b.evictable[l] = struct{}{}
}

// Pin undoes OnStall, for a loan that no longer depends on a peer.
func (l *Loan) Pin() {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	delete(l.budget.evictable, l)
}

// Progress says that the loan is not standing still. Growing says so too.
func (l *Loan) Progress() {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	l.moved = time.Now()
}

// SetPatience replaces Config.Stall for a loan that is more or less of a loss than others. It counts as progress.
func (l *Loan) SetPatience(patience time.Duration) {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	l.patience, l.moved = patience, time.Now()
}

// evictFor evicts as many stalled loans as are in a waiting one's way.
func (b *Budget) evictFor(l *Loan) {
	// The narrowest share goes first, since what is freed there is freed in the whole too.
	for kind := len(b.held) - 1; kind >= whole; kind-- {
		b.evict(func() []*Loan { return b.inTheWay(l, kind) })
	}
}

// evictStalled evicts every loan that has stalled.
func (b *Budget) evictStalled() {
	b.evict(func() []*Loan {
		return slices.DeleteFunc(slices.Collect(maps.Keys(b.evictable)), func(l *Loan) bool { return !l.hasStalled() })
	})
}

// evict picks its victims under the lock, and tells them outside it.
func (b *Budget) evict(pick func() []*Loan) {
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

func (l *Loan) hasStalled() bool {
	return !l.waits && !l.evicted && l.size > 0 && time.Since(l.moved) >= l.patience
}

// inTheWay picks the stalled loans that would make up a shortfall, from the holders who have most.
func (b *Budget) inTheWay(l *Loan, kind int) []*Loan {
	shortfall := b.shortfall(l, kind)
	if shortfall <= 0 || !l.waits {
		return nil
	}
	var stalled []*Loan
	for other := range b.evictable {
		switch {
		case other.waits || kind != whole && other.holders[kind] != l.holders[kind]:
		case other.evicted:
			shortfall -= other.size
		case other.hasStalled():
			stalled = append(stalled, other)
		}
	}
	slices.SortFunc(stalled, func(x, y *Loan) int { return cmp.Or(b.compare(y, x), y.size-x.size) })
	picked := 0
	for ; picked < len(stalled) && shortfall > 0; picked++ {
		shortfall -= stalled[picked].size
	}
	return stalled[:picked]
}
