package upstream

import (
	"context"
	"sync/atomic"
)

// dialQueue makes the requests to one origin get their connections one at a time.
//
// net/http dials for every request that finds no connection with room, though one HTTP/2 connection would serve
// a hundred of them. A request that does find one passes through at once.
type dialQueue struct {
	lock chan struct{}
	// bypassed says that waiting gains nothing, because the origin speaks HTTP/1 or could not be reached.
	bypassed atomic.Bool
}

// dialTicket is one request's place in a dialQueue.
type dialTicket struct {
	queue *dialQueue
	held  atomic.Bool
}

func (t *dialTicket) take(ctx context.Context, queue *dialQueue) error {
	if t.queue = queue; queue == nil || queue.bypassed.Load() {
		return nil
	}
	select {
	case queue.lock <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	t.held.Store(true)
	if queue.bypassed.Load() {
		t.pass()
	}
	return nil
}

func (t *dialTicket) connected(multiplexed bool) {
	if t.queue != nil {
		t.queue.bypassed.Store(!multiplexed)
		t.pass()
	}
}

func (t *dialTicket) end(unreachable bool) {
	if t.queue != nil && unreachable {
		t.queue.bypassed.Store(true)
	}
	t.pass()
}

func (t *dialTicket) pass() {
	if t.held.Swap(false) {
		<-t.queue.lock
	}
}
