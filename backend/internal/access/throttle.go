package access

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"loadout/internal/model"
)

// allowance is a number of wrong passwords, of which one is restored every so often.
type allowance struct {
	key   string
	burst int
	every time.Duration
}

// strangerAllowances are those of a client of which only the address is known.
// The first is the tight one, so that a stranger elsewhere cannot easily lock a person out.
func strangerAllowances(email, address string) []allowance {
	return []allowance{
		{model.DigestOf(email, address), 10, time.Minute},
		{model.DigestOf(email, ""), 100, 10 * time.Second},
		{model.DigestOf("", address), 100, time.Second},
	}
}

// ownAllowance is that of a client that has proved itself before. Nobody else can use it up.
func ownAllowance(client string) []allowance { return []allowance{{client, 10, time.Minute}} }

var errThrottled = model.Errorf(model.KindRateLimited, "rate_limited",
	"There have been too many failed attempts. Wait a minute and try again.")

// throttle allowances failed password attempts on this replica.
type throttle struct {
	// checks bounds the attempts whose outcome is not counted yet, so that parallel guesses cannot outrun a limit.
	checks   *semaphore.Weighted
	mu       sync.Mutex
	limiters *simplelru.LRU[string, *rate.Limiter]
}

func newThrottle() *throttle {
	limiters, _ := simplelru.NewLRU[string, *rate.Limiter](65536, nil) // The size is positive.
	return &throttle{checks: semaphore.NewWeighted(parallelHashes), limiters: limiters}
}

// attempt runs a check unless one of the allowances is used up, and counts it against them all if it fails.
func (t *throttle) attempt(
	ctx context.Context, allowances []allowance, check func() (bool, error),
) (ok bool, err error) {
	if err := t.checks.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer t.checks.Release(1)
	if t.exhausted(allowances) {
		return false, errThrottled
	}
	if ok, err = check(); !ok && err == nil {
		t.count(allowances)
	}
	return ok, err
}

func (t *throttle) exhausted(allowances []allowance) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, allowance := range allowances {
		if limiter, ok := t.limiters.Get(allowance.key); ok && limiter.Tokens() < 1 {
			return true
		}
	}
	return false
}

func (t *throttle) count(allowances []allowance) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, allowance := range allowances {
		limiter, ok := t.limiters.Get(allowance.key)
		if !ok {
			limiter = rate.NewLimiter(rate.Every(allowance.every), allowance.burst)
			t.limiters.Add(allowance.key, limiter)
		}
		limiter.Reserve() // Unlike Allow, it can run up a debt.
	}
}
