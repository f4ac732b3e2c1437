package gateway

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

// exchange is one request and its reply. It belongs to the handler's goroutine, but for what cut uses.
type exchange struct {
	gateway *Gateway
	writer  http.ResponseWriter
	request *http.Request
	started time.Time

	live  *tasks.Live
	route *route
	// siblings are the open requests of the same task.
	siblings *taskRequests
	ctx      context.Context
	cancel   context.CancelCauseFunc
	// isCut is guarded by the lock of openRequests.
	isCut bool
	// endless, under the same lock, marks a stream that no answer will end.
	endless bool
	// deadline runs while the server owes an answer within a limit.
	deadline *time.Timer

	// destination is the server's URL, or the endpoint that a legacy server named.
	destination *url.URL
	legacy      bool
	// session is the server's own session ID and, without one, lastEvent its ID of the event to resume after.
	session, lastEvent string
	body               []byte
	// pending holds the client's messages that are neither answered nor logged yet.
	pending []wire.Request

	held heldMessage
}

func (x *exchange) serve() error {
	if err := x.admit(); err != nil {
		return err
	}
	if err := x.readRequest(); err != nil {
		return err
	}
	if err := x.openSession(); err != nil {
		return err
	}
	if err := x.vetCalls(); err != nil {
		return err
	}
	x.forward()
	return nil
}

// lastWords is how long a client that is being cut off has to take the reason.
const lastWords = 250 * time.Millisecond

// cut ends the exchange from another goroutine. The deadlines free a handler whose client has stalled.
func (x *exchange) cut(cause error) {
	if x.isCut {
		return
	}
	x.isCut = true
	x.cancel(cause)
	controller, deadline := http.NewResponseController(x.writer), time.Now().Add(lastWords)
	_ = controller.SetReadDeadline(deadline) // A connection that takes no deadline is closed already.
	_ = controller.SetWriteDeadline(deadline)
}

func (x *exchange) finish() {
	if x.siblings == nil {
		return
	}
	// Whatever else ends an exchange settles its calls, so these lost their client.
	x.settleAll(model.CallCancelled)
	x.release()
	x.gateway.open.remove(x)
	x.cancel(nil)
}
