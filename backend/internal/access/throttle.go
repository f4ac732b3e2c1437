package access

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"loadout/internal/model"
)

// throttle limits failed password attempts on this replica.
type throttle struct {
	mu       sync.Mutex
	limiters *simplelru.LRU[string, *rate.Limiter]
}

func newThrottle() *throttle {
	limiters, _ := simplelru.NewLRU[string, *rate.Limiter](65536, nil) // The size is positive.
	return &throttle{limiters: limiters}
}

// attempt counts an attempt as failed until forgive is called, so that parallel guesses cannot outrun the limit.
func (t *throttle) attempt(email, address string) (forgive func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	var taken []*rate.Reservation
	forgive = func() {
		for _, reservation := range taken {
			reservation.CancelAt(now)
		}
	}
	// The first limit is the tight one, so that a stranger elsewhere cannot easily lock a person out.
	for _, limit := range []struct {
		key   string
		burst int
		every time.Duration
	}{
		{model.DigestOf(email, address), 10, time.Minute},
		{model.DigestOf(email, ""), 100, 10 * time.Second},
		{model.DigestOf("", address), 100, time.Second},
	} {
		limiter, ok := t.limiters.Get(limit.key)
		if !ok {
			limiter = rate.NewLimiter(rate.Every(limit.every), limit.burst)
			t.limiters.Add(limit.key, limiter)
		}
		reservation := limiter.ReserveN(now, 1)
		if taken = append(taken, reservation); reservation.DelayFrom(now) > 0 {
			forgive()
			return nil, model.Errorf(model.KindRateLimited, "rate_limited",
				"There have been too many failed attempts. Wait a minute and try again.")
		}
	}
	return forgive, nil
}
