package bridge

import (
	"context"
	"time"
)

const (
	shortestPause = 250 * time.Millisecond
	// A person may be waiting for a source or a stream, and both are cheap to ask. A server may be a process to start.
	longestSourcePause = 15 * time.Second
	longestStreamPause = 15 * time.Second
	longestServerPause = time.Minute
	// steadyAfter is how long something must have worked for its next failure to be a new one.
	steadyAfter = 10 * time.Second
)

// backoff spaces out attempts by a quarter of the time that the trouble has lasted. Only wake is for other goroutines.
type backoff struct {
	longest time.Duration
	since   time.Time
	woken   chan struct{}
}

func newBackoff(longest time.Duration) *backoff {
	return &backoff{longest: longest, woken: make(chan struct{}, 1)}
}

// pause waits until the next attempt is due, and returns false if ctx has ended.
func (b *backoff) pause(ctx context.Context) bool {
	if b.since.IsZero() {
		b.since = time.Now()
	}
	select {
	case <-time.After(min(max(time.Since(b.since)/4, shortestPause), b.longest)):
	case <-b.woken:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// wake ends the present pause, or else the next.
func (b *backoff) wake() {
	select {
	case b.woken <- struct{}{}:
	default:
	}
}

// rest says that the trouble is over, and waits for wake. It returns false if ctx has ended.
func (b *backoff) rest(ctx context.Context) bool {
	b.reset()
	select {
	case <-b.woken:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (b *backoff) reset() { b.since = time.Time{} }

// resetIfSteady takes the time at which what has just failed began to work, and reports whether that was long ago.
func (b *backoff) resetIfSteady(began time.Time) bool {
	isSteady := time.Since(began) >= steadyAfter
	if isSteady {
		b.reset()
	}
	return isSteady
}
