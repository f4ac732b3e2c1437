package gateway

import (
	"net/http"
	"slices"
	"time"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// silenceLimit is how long a server may work on a request without starting its reply. One that answers in plain JSON
// says nothing until a tool is done, so it is generous. Tests shorten it.
var silenceLimit = 30 * time.Minute

// setDeadline decides how long the server has to answer. A stream may be quiet for days, so there the client gives up.
func (x *exchange) setDeadline() {
	switch {
	case x.takesNoWork():
		x.failAfter(x.route.connection.Timeout, "Check it, or raise its startup timeout")
	case x.request.Method == http.MethodPost && !slices.ContainsFunc(x.pending, wire.Request.IsSubscription):
		x.failAfter(silenceLimit, "Check it. A tool that needs longer must answer on an event stream")
	}
}

// takesNoWork reports whether a healthy server would answer at once, and so has only its startup timeout.
func (x *exchange) takesNoWork() bool {
	switch x.request.Method {
	case http.MethodGet:
		return x.route.connection.Transport == model.SSE // It owes its endpoint.
	case http.MethodDelete:
		return true
	default:
		return !slices.ContainsFunc(x.pending, func(request wire.Request) bool { return !request.IsQuick() })
	}
}

func (x *exchange) failAfter(limit time.Duration, remedy string) {
	x.deadline = time.AfterFunc(limit, func() {
		x.cancel(x.upstreamFailure("timeout", "did not answer within %s. %s", limit, remedy))
	})
}

// replyStarted lifts the limit on silence. What takes no work must still be answered in time.
func (x *exchange) replyStarted() {
	if x.deadline != nil && !x.takesNoWork() {
		x.liftDeadline()
	}
}

func (x *exchange) liftDeadline() {
	if x.deadline != nil {
		x.deadline.Stop()
	}
}
