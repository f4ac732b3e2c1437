package model

import (
	"sync/atomic"
	"time"
)

// clockTolerance is how far from the database's clock this one may be, beyond what the reading of it leaves open.
const clockTolerance = 100 * time.Millisecond

// clock is what Now goes by once it has been set.
var clock atomic.Pointer[setting]

// setting is a time, and the moment at which it was that time. The host's clock may jump without moving it.
type setting struct{ was, at time.Time }

// Now is the time for all that is stored, expires or is pruned: the database's, which all replicas share. It has the
// precision that both databases store, so that a value compares equal after a round trip.
func Now() time.Time { return At(time.Now()) }

// At returns what Now was at a moment that time.Now gave.
func At(moment time.Time) time.Time {
	if set := clock.Load(); set != nil {
		moment = set.was.Add(moment.Sub(set.at))
	}
	return moment.UTC().Truncate(time.Microsecond)
}

// SetClock makes Now follow a clock that, asked at some moment, has just answered with a time.
func SetClock(answer, asked time.Time) {
	at, now := time.Now(), Now()
	if now.Before(answer.Add(-clockTolerance)) || now.After(answer.Add(at.Sub(asked)+clockTolerance)) {
		clock.Store(&setting{answer, at})
	} else {
		clock.CompareAndSwap(nil, &setting{now, at})
	}
}
