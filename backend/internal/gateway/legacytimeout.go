package gateway

import (
	"context"
	"slices"

	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

// A legacy server takes a call on one connection and answers on another, which another replica may hold. So a call
// that has a tool timeout waits in the call log, where any replica can settle it. If none has in time, the replica that
// sent it cancels it, and brings the error to the task's stream as it would a refusal.

// maxTimedBytes bounds what a waiting call keeps of what the task and the server chose.
const maxTimedBytes = 8 << 10

// timesElsewhere reports whether the call is part of a legacy session whose tool calls have a timeout.
func (c *call) timesElsewhere() bool { return c.endpoint != "" && c.route.toolTimeout > 0 }

func (c *call) timedKey(id wire.ID) tasks.CallKey {
	return c.live.CallKey("timed", c.route.ref, c.endpoint, id.Key())
}

// startTimers is run before the request is sent, since an answer can overtake the reply to it.
func (c *call) startTimers() {
	if !c.timesElsewhere() {
		return
	}
	for i := range c.pending {
		request := &c.pending[i]
		if request.Cancels != "" {
			c.route.calls.SettleCall(c.live, c.timedKey(request.Cancels), model.CallCancelled, "")
		}
		if !request.IsCall() || request.ID == "" || len(request.ID)+len(c.endpoint)+len(c.cookies) > maxTimedBytes {
			continue
		}
		id, live, server := request.ID, c.live, c.notifier()
		c.timed = append(c.timed, id)
		entry, f := c.logEntry(request, model.CallSent), c.route.toolTimedOut()
		entry.Reason = f.reason
		c.route.calls.AwaitCall(c.live, c.timedKey(id), c.route.id, entry,
			c.route.toolTimeout, func() {
				server.route.logFailure(live.Task.ID, f)
				server.route.status.RecordFailure(live, server.route.id, f.asStatus())
				// The error goes first, or the task would get the server's own word of a cancellation.
				server.post(context.Background(), f.rpc().WrapInPing(id))
				server.post(context.Background(), wire.Cancellation(id, timedOutReason))
			})
	}
}

// settleTimed gives a request its outcome if it is waiting in the call log, and reports whether it is.
func (c *call) settleTimed(id wire.ID, outcome model.Outcome, reason string) bool {
	if !slices.Contains(c.timed, id) {
		return false
	}
	if outcome != model.CallSent {
		c.route.calls.SettleCall(c.live, c.timedKey(id), outcome, reason)
	}
	return true
}

// stopTimer notes an answer on a legacy stream.
func (c *call) stopTimer(answer wire.Reply) {
	if !c.timesElsewhere() || answer.ID == "" {
		return
	}
	outcome := model.CallOK
	if answer.Failed {
		outcome = model.CallError
	}
	c.route.calls.SettleCall(c.live, c.timedKey(answer.ID), outcome, "")
}
