// Package budget shares a number of bytes among the requests that hold them in memory.
//
// A request takes a Loan in the name of its holders, such as a user and a task. No holder gets more than its share,
// so some is always left for the others. Whatever fits is granted at once, so a small loan never queues behind a
// large one. The rest wait, for a bounded time, and those whose holders have least go first.
//
// A loan states the most that it may come to, and may then grow step by step as data arrives. Each step is granted
// only while there is room for all the rest. So the loan that grew last can always finish, and loans never
// deadlock, though none of them takes more than it has use for.
//
// The budgets of a process draw on one Pool, which bounds their sum.
package budget

import (
	"errors"
	"slices"
	"sync"
	"time"
)

// ErrFull says that no room came free in time.
var ErrFull = errors.New("the memory budget is used up")

// modestBytes is what any user may hold of a budget that has room, whoever waits and however full its pool is.
const modestBytes = 1 << 20

// Config sizes a Budget, in bytes.
type Config struct {
	Size int
	// Shares has the most that one holder may have, for each kind of holder, in the order in which a loan names them.
	// Fairness goes by the first kind, and then by the next.
	Shares []int
	// Wait is how long one Grow may wait.
	Wait time.Duration
	// Stall is how long a loan that can be evicted may stand still while another waits for its room.
	// Zero evicts none.
	Stall time.Duration
	// Overdue is how long a loan waits before those who hold something already may no longer overtake it.
	// Zero lets them for ever.
	Overdue time.Duration
	// Pool, unless nil, must have room too. The first kind of holder is then a user.
	Pool *Pool
}

// Budget is safe for concurrent use. It does no work in the background.
type Budget struct {
	config Config

	mu   sync.Mutex
	used int
	// held has the bytes of each holder that has any, by kind.
	held []map[string]int
	// waiting is in order of arrival.
	waiting   []*waiter
	evictable map[*Loan]struct{}
}

// New returns a budget of which nothing is used.
func New(config Config) *Budget {
	b := &Budget{config: config, evictable: map[*Loan]struct{}{}}
	for range config.Shares {
		b.held = append(b.held, map[string]int{})
	}
	if config.Pool != nil {
		config.Pool.budgets = append(config.Pool.budgets, b)
	}
	return b
}

// Used returns the bytes that all loans hold.
func (b *Budget) Used() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// whole stands for the budget itself where a kind of holder is expected.
const whole = -1

// others returns what the other loans of one of a loan's holders have.
func (b *Budget) others(l *Loan, kind int) int {
	if kind == whole {
		return b.used - l.size
	}
	return b.held[kind][l.holders[kind]] - l.size
}

// shortfall returns how much those others must give back before the loan could reach its limit.
// A loan that is larger than a share goes when it has that share to itself.
func (b *Budget) shortfall(l *Loan, kind int) int {
	share := b.config.Size
	if kind != whole {
		share = b.config.Shares[kind]
	}
	return b.others(l, kind) - max(0, share-l.limit)
}

func (b *Budget) fits(l *Loan, size int) bool {
	return b.hasRoom(l) && b.lacks(l, size) <= 0 && !b.overtakes(l, size)
}

// overtakes reports whether a new loan would take room that an overdue one waits for. Without this, small loans that
// overlap would keep out a large one for ever.
func (b *Budget) overtakes(l *Loan, size int) bool {
	if b.config.Overdue == 0 || l.size > 0 || b.others(l, 0) == 0 || b.isModest(l, size) {
		return false
	}
	for _, w := range b.waiting {
		if w.loan == l || time.Since(w.since) < b.config.Overdue {
			break
		}
		// One that waits for its own holder's share is nothing to the others.
		if w.loan.holders[0] == l.holders[0] || b.shortfall(w.loan, 0) <= 0 {
			return true
		}
	}
	return false
}

func (b *Budget) isModest(l *Loan, size int) bool { return b.others(l, 0)+size <= modestBytes }

func (b *Budget) hasRoom(l *Loan) bool {
	for kind := whole; kind < len(b.held); kind++ {
		if b.shortfall(l, kind) > 0 {
			return false
		}
	}
	return true
}

func (b *Budget) resize(l *Loan, size int) {
	change := size - l.size
	l.size = size
	b.used += change
	if b.config.Pool != nil {
		b.config.Pool.lent.Add(int64(change))
	}
	for kind, held := range b.held {
		if total := held[l.holders[kind]] + change; total > 0 {
			held[l.holders[kind]] = total
		} else {
			delete(held, l.holders[kind])
		}
	}
	if l.evict != nil {
		l.moved = time.Now()
	}
}

// compare puts first the loan whose holders have less besides it.
func (b *Budget) compare(x, y *Loan) int {
	for kind := range b.held {
		if difference := b.others(x, kind) - b.others(y, kind); difference != 0 {
			return difference
		}
	}
	return 0
}

// waiter is a Grow that found no room.
type waiter struct {
	loan    *Loan
	size    int
	since   time.Time
	granted chan struct{}
}

// wake grants what now fits. Among equals the oldest goes first, unless the room is that of an evicted loan:
// those who queued up with that one are likely to stall as it did.
func (b *Budget) wake(newestFirst bool) {
	for {
		var next *waiter
		for _, w := range b.waiting {
			if !b.fits(w.loan, w.size) {
				continue
			}
			if next == nil {
				next = w
			} else if order := b.compare(w.loan, next.loan); order < 0 || order == 0 && newestFirst {
				next = w
			}
		}
		if next == nil {
			return
		}
		b.dequeue(next)
		b.resize(next.loan, next.size)
		close(next.granted)
	}
}

func (b *Budget) dequeue(w *waiter) {
	w.loan.waits = false
	b.waiting = slices.DeleteFunc(b.waiting, func(other *waiter) bool { return other == w })
}
