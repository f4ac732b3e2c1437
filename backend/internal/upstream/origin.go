package upstream

import (
	"net/url"
	"sync/atomic"
	"time"
)

// knownOrigins is how many origins a pool remembers. A transport keeps its own in any case.
const knownOrigins = 1024

// origin is what a pool has learnt of one server's connections.
type origin struct {
	// dials is nil if the origin cannot negotiate HTTP/2.
	dials *dialQueue
	// lastClose is the last time that the server closed an idle connection.
	lastClose atomic.Pointer[idleClose]
}

type idleClose struct {
	at    time.Time
	after time.Duration
}

func (p *pool) origin(address *url.URL) *origin {
	fresh := &origin{}
	if address.Scheme == "https" {
		fresh.dials = &dialQueue{lock: make(chan struct{}, 1)}
	}
	if known, ok, _ := p.origins.PeekOrAdd(address.Scheme+"://"+address.Host, fresh); ok {
		return known
	}
	return fresh
}

func (o *origin) noteClose(idle time.Duration) { o.lastClose.Store(&idleClose{time.Now(), idle}) }

// mayClose reports whether a connection has been idle for about as long as the server lets it. A request that crossed
// the close would be reset, and could not be repeated.
//
// The last close may have been a restart. So an early one, which rules out most connections, is soon forgotten.
func (o *origin) mayClose(idle time.Duration) bool {
	const jitter, memory = 2 * time.Millisecond, 100
	last := o.lastClose.Load()
	return last != nil && idle > last.after*2/3-jitter && idle < 2*(last.after+jitter) &&
		time.Since(last.at) < memory*(last.after+jitter)
}
