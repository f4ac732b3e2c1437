package budget

import (
	"context"
	"time"
)

// Loan is one request's part of a budget. Only one Grow may run at a time, and it must return before Release.
type Loan struct {
	budget  *Budget
	holders []string

	// These are guarded by budget.mu.
	size, limit    int
	evict          func()
	moved          time.Time
	patience       time.Duration
	waits, evicted bool
}

// Loan returns an empty loan that may grow to limit. It takes one holder for each of the budget's shares.
func (b *Budget) Loan(limit int, holders ...string) *Loan {
	if len(holders) != len(b.held) {
		panic("budget: a loan needs one holder for each share")
	}
	return &Loan{budget: b, holders: holders, limit: limit, patience: b.config.Stall}
}

// TryGrow makes the loan hold size bytes in all, if it can without waiting.
func (l *Loan) TryGrow(size int) bool {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	return l.grow(size)
}

func (l *Loan) grow(size int) bool {
	if size <= l.size {
		return true
	}
	l.limit = max(l.limit, size)
	if !l.budget.fits(l, size) {
		return false
	}
	l.budget.resize(l, size)
	return true
}

// Grow makes the loan hold size bytes in all. It fails with ErrFull or the context's cause, and then the loan
// holds what it did before. Growing past the limit raises it, but may wait in vain for a loan that does the same.
func (l *Loan) Grow(ctx context.Context, size int) error {
	b := l.budget
	b.mu.Lock()
	if l.grow(size) {
		b.mu.Unlock()
		return nil
	}
	w := &waiter{loan: l, size: size, since: time.Now(), granted: make(chan struct{})}
	b.waiting, l.waits = append(b.waiting, w), true
	b.mu.Unlock()

	err := b.await(ctx, w)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !l.waits {
		return nil // It was granted, if only as the wait ended.
	}
	b.dequeue(w)
	b.wake(false) // It may have held others back.
	return err
}

func (b *Budget) await(ctx context.Context, w *waiter) error {
	ctx, cancel := context.WithTimeoutCause(ctx, b.config.Wait, ErrFull)
	defer cancel()
	for {
		var again <-chan time.Time
		if b.config.Stall > 0 {
			b.evictFor(w.loan)
			again = time.After(b.config.Stall / looksPerStall)
		}
		select {
		case <-w.granted:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-again:
		}
	}
}

// Shrink gives back all but size bytes.
func (l *Loan) Shrink(size int) {
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if size < l.size {
		b.resize(l, size)
		b.wake(l.evicted)
	}
}

// Release gives back everything, and forgets OnStall. It may be called again, and on a nil loan.
func (l *Loan) Release() {
	if l == nil {
		return
	}
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.evictable, l)
	b.resize(l, 0)
	b.wake(l.evicted)
	l.evict, l.evicted = nil, false
}
