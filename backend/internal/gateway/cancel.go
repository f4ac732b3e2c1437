package gateway

import (
	"context"
	"sync/atomic"
	"time"

	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

// Up to 2025-11-25 a client cancels a request with a notification, and stays connected. The server then owes no
// answer, so nothing but the gateway will end that request.

// noticeWait is how long a cancelled request stays open for its server to take the notification.
const noticeWait = time.Second

// requestName tells one of a task's requests from the others.
type requestName struct {
	node, ref, session string
	id                 wire.ID
}

func (c *call) nameOf(id wire.ID) requestName {
	return requestName{c.live.Node, c.route.ref, c.session, id}
}

func (n requestName) key(live *tasks.Live) tasks.CallKey {
	return live.CallKey("request", n.ref, n.session, string(n.id))
}

// cancellable is an open request that a notification can name.
type cancellable struct {
	requestName
	cancel context.CancelCauseFunc
	// cancelled says that one has.
	cancelled atomic.Bool

	// since is the revision after which another replica's signal is meant for it. Only recheck uses signalKey.
	since     int64
	signalKey tasks.CallKey
}

func (r *cancellable) end() { r.cancel(errCancelled) }

// allowCancelling lets a notification find the request. A batch stays open for its other answers.
func (c *call) allowCancelling() {
	if len(c.pending) == 1 && c.pending[0].ID != "" {
		c.cancellable.requestName = c.nameOf(c.pending[0].ID)
		c.cancellable.cancel = c.cancel
		c.await(&c.cancellable)
	}
}

// cancelOthers acts on the notifications of cancellation in the request. The requests that they name end with this
// call, so that the server hears why before it loses them.
func (c *call) cancelOthers() {
	for _, message := range c.pending {
		if message.Cancels == "" || c.legacy {
			continue
		}
		if other := c.cancelRequest(c.nameOf(message.Cancels)); other != nil {
			c.cancels = append(c.cancels, time.AfterFunc(noticeWait, other.end))
		}
	}
}

// tellTimedOut tells the server that the gateway has given up on the call's requests.
// Since 2026-07-28 the end of their connection says so.
func (c *call) tellTimedOut() {
	if c.header.Get(wire.VersionHeader) >= wire.StatelessRevision {
		return
	}
	var notices [][]byte
	for _, id := range c.awaited() {
		notices = append(notices, wire.Cancellation(id, timedOutReason))
	}
	c.notifier().post(c.ctx, notices...)
}

func (x *exchange) await(request *cancellable) {
	request.since = x.open.service.Revision()
	x.awaited.Store(request)
}

// cancelRequest marks and returns a request of the task, or else tells the other replicas.
func (x *exchange) cancelRequest(name requestName) *cancellable {
	x.open.mu.Lock()
	request := x.siblings.markCancelled(name)
	x.open.mu.Unlock()
	if request == nil {
		x.open.service.SignalOutcome(x.live, name.key(x.live), model.CallCancelled)
	}
	return request
}

// markCancelled finds the one request that has a name. Without a session two of a task's clients may use the same ID,
// and then neither request is touched.
func (t *taskRequests) markCancelled(name requestName) (found *cancellable) {
	for x := range t.exchanges {
		if request := x.awaited.Load(); request != nil && request.requestName == name && !request.cancelled.Load() {
			if found != nil {
				return nil
			}
			found = request
		}
	}
	if found != nil {
		found.cancelled.Store(true)
	}
	return found
}

// hearCancellations ends the task's requests whose notification went to another replica.
func (o *openRequests) hearCancellations(task *taskRequests) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for x := range task.exchanges {
		request := x.awaited.Load()
		if request == nil {
			continue
		}
		if request.signalKey == "" {
			request.signalKey = request.key(x.live)
		}
		if o.service.Signalled(request.since, request.signalKey, model.CallCancelled) &&
			task.markCancelled(request.requestName) == request {
			request.end()
		}
	}
}
