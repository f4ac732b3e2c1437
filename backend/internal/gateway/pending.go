package gateway

import (
	"slices"
	"time"

	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

// settle notes that a pending message has its answer.
func (c *call) settle(answer wire.Reply) {
	if !answer.IsAnswer {
		c.settleJob(answer.Job)
		return
	}
	c.noteAnswer(answer)
	i := slices.IndexFunc(c.pending, func(request wire.Request) bool {
		return answer.ID != "" && request.ID == answer.ID
	})
	if i < 0 { // Only now, since a batch may hold both 1 and "1".
		i = slices.IndexFunc(c.pending, func(request wire.Request) bool { return answer.Answers(request.ID) })
	}
	if i < 0 {
		c.stopTimer(answer)
		return
	}
	switch request := &c.pending[i]; {
	case !request.IsCall():
		c.settleJob(request.JobAfter(answer))
	case answer.Failed:
		c.record(request, model.CallError, "")
	case answer.Job.ID != "" && c.timed == nil:
		c.route.calls.DeferCall(c.live, c.jobKey(answer.Job), c.route.id, c.logEntry(request, model.CallSent))
		c.settleJob(answer.Job)
	default:
		c.record(request, model.CallOK, "")
	}
	c.pending = slices.Delete(c.pending, i, i+1)
	if len(c.pending) == 0 {
		c.liftDeadline()
	}
}

// settleAny is settle for an answer that may lack its ID: an error that is all of a reply, or a large answer whose ID
// has not been seen.
func (c *call) settleAny(answer wire.Reply) {
	if answer.IsAnswer && answer.ID == "" {
		if awaited := c.awaited(); len(awaited) > 0 {
			answer.ID = awaited[0]
		}
	}
	c.settle(answer)
}

// settleJob passes on the outcome of a job to the call that began it.
func (c *call) settleJob(job wire.Job) {
	if job.ID != "" && job.Outcome != "" {
		c.route.calls.SettleCall(c.live, c.jobKey(job), job.Outcome, "")
	}
}

func (c *call) jobKey(job wire.Job) tasks.CallKey { return c.live.CallKey("job", c.route.ref, job.ID) }

// settleAll gives every pending message the same outcome, with the reason of the failure behind it, if any.
func (c *call) settleAll(outcome model.Outcome, reason string) {
	for i := range c.pending {
		c.record(&c.pending[i], outcome, reason)
	}
	c.pending = nil
	c.liftDeadline()
}

// awaited lists the IDs that the client expects answers to.
func (c *call) awaited() []wire.ID {
	var ids []wire.ID
	for _, request := range c.pending {
		if request.ID != "" {
			ids = append(ids, request.ID)
		}
	}
	return ids
}

func (c *call) record(request *wire.Request, outcome model.Outcome, reason string) {
	if !request.IsCall() {
		return
	}
	// Servers answer a cancelled request with an error, or by ending its stream.
	if outcome != model.CallOK && c.cancellable.cancelled.Load() {
		outcome = model.CallCancelled
	}
	if !c.settleTimed(request.ID, outcome, reason) {
		entry := c.logEntry(request, outcome)
		entry.Reason = reason
		c.route.calls.RecordCall(c.route.id, entry)
	}
}

func (c *call) logEntry(request *wire.Request, outcome model.Outcome) model.Call {
	return model.Call{
		TaskID:     c.live.Task.ID,
		Time:       c.started,
		Server:     c.route.ref,
		Tool:       excerpt(request.Name),
		Outcome:    outcome,
		DurationMs: float64(time.Since(c.started).Microseconds()) / 1000,
	}
}
