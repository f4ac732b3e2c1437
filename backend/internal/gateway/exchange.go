package gateway

import (
	"context"
	"net/http"
	"time"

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
	// ctx ends when the client hangs up or the exchange is cut.
	ctx    context.Context
	cancel context.CancelCauseFunc

	// These are guarded by open.mu. An endless exchange is a stream that no answer will end.
	isCut, isEndless bool
}

func (x *exchange) caller() caller {
	return caller{live: x.live, largeSlots: x.siblings.largeSlots, beforeEndless: x.markEndless}
}

func (x *exchange) markEndless() error { return x.open.markEndless(x) }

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
	x.cancel(nil)
}
