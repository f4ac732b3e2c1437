package gateway

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"loadout/internal/budget"
	"loadout/internal/tasks"
)

// exchange is a client's request from its admission until its reply is written.
// It is what another goroutine needs in order to cut the request short.
type exchange struct {
	open   *openRequests
	writer http.ResponseWriter
	live   *tasks.Live
	route  *route

	// siblings are the open requests of the same task.
	siblings *taskRequests
	// ctx ends when the client hangs up, the exchange is cut, or its call ends.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// isSpare says that it is past the task's limit, and so may carry only what helps other requests to end.
	isSpare bool

	// holders are the user, the task and the upstream host. loan has the size bytes that it holds to its end.
	holders [3]string
	loan    *budget.Loan
	size    int

	// waits counts the starts and ends of its waits for room or for the client, and so is odd during one.
	waits atomic.Uint32
	// awaited is its request, if that can be cancelled.
	awaited atomic.Pointer[cancellable]

	// These are guarded by open.mu. An endless exchange is a stream that no answer will end.
	isCut, isEndless bool
	// lastWaits is waits when memory was last rebalanced. backlog is held while it has not changed since.
	lastWaits uint32
	backlog   *budget.Loan
}

// reserve takes the room that any request needs.
func (x *exchange) reserve(r *http.Request) error {
	size := requestBytes + len(r.RequestURI) + headerBytes(r.Header)
	x.holders = [...]string{x.live.Task.User, x.live.Task.ID, x.route.url.Host}
	x.loan = x.open.memory.open.Loan(size+callReserve, x.holders[:]...)
	if !x.charge(size) {
		return errBusy
	}
	return nil
}

// holdRoute makes the first request on a heavy route pay for it, since the cache may drop a route that is in use.
func (x *exchange) holdRoute() bool {
	r := x.route
	if size := min(r.totalWeight(), maxRouteBytes); r.users == 0 && size > usualRouteBytes {
		if r.loan = x.open.memory.open.Loan(size+callReserve, x.holders[:]...); !r.loan.TryGrow(size) {
			return false
		}
	}
	r.users++
	return true
}

func (x *exchange) releaseRoute() {
	if x.route.users--; x.route.users == 0 {
		x.route.loan.Release()
	}
}

func (x *exchange) charge(bytes int) bool {
	if bytes > 0 && !x.loan.TryGrow(x.size+bytes) {
		return false
	}
	x.size += bytes
	return true
}

func (x *exchange) newLoan(of room, limit int) (loan *budget.Loan) {
	switch memory := x.open.memory; of {
	case smallRoom:
		loan = memory.open.Loan(limit, x.holders[:]...)
	case largeRoom:
		loan = memory.large.Loan(limit, append(x.holders[:], x.live.Task.ID+"/"+x.route.ref)...)
	case scratchRoom:
		loan = memory.scratch.Loan(limit, x.live.Task.User)
	}
	loan.OnStall(x.evict)
	return loan
}

func (x *exchange) grow(ctx context.Context, loan *budget.Loan, size int) error {
	x.waits.Add(1)
	defer x.waits.Add(1)
	return loan.Grow(ctx, size)
}

func (x *exchange) evict() { x.open.cutOne(x, errEvicted) }

func (x *exchange) markEndless() error {
	trial := x.open.memory.open.Loan(streamReserve, x.holders[:]...)
	defer trial.Release()
	if !trial.TryGrow(1) {
		return errBusy
	}
	return x.open.markEndless(x)
}

// cutGrace is how long a client that is being cut off has to read the reason.
const cutGrace = 250 * time.Millisecond

// cut ends the exchange from another goroutine. The deadlines free a handler whose client has stalled.
func (x *exchange) cut(cause *failure) {
	if x.isCut {
		return
	}
	x.isCut = true
	x.cancel(cause)
	controller := http.NewResponseController(x.writer)
	deadline := time.Now().Add(cutGrace)
	_ = controller.SetReadDeadline(deadline) // A connection that takes no deadline is closed already.
	_ = controller.SetWriteDeadline(deadline)
}

func (x *exchange) close() {
	x.open.remove(x)
	x.loan.Release()
	x.cancel(nil)
}
