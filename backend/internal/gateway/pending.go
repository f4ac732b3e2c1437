package gateway

import (
	"slices"
	"time"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// settle notes that a pending message has its answer.
func (c *call) settle(answer wire.Reply) {
	if !answer.IsAnswer {
		return
	}
	// An error may have a null ID, and the ID of a large answer may not have been seen.
	i := slices.IndexFunc(c.pending, func(request wire.Request) bool {
		return request.ID != "" && (request.ID == answer.ID || answer.ID == "")
	})
	if i < 0 {
		return
	}
	outcome := model.CallOK
	if answer.Failed {
		outcome = model.CallError
	}
	c.record(&c.pending[i], outcome)
	c.pending = slices.Delete(c.pending, i, i+1)
	if len(c.pending) == 0 {
		c.liftDeadline()
	}
}

// settleAll gives every pending message the same outcome.
func (c *call) settleAll(outcome model.Outcome) {
	for i := range c.pending {
		c.record(&c.pending[i], outcome)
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

func (c *call) record(request *wire.Request, outcome model.Outcome) {
	if !request.IsCall() {
		return
	}
	c.route.record(model.Call{
		TaskID:     c.live.Task.ID,
		Time:       c.started,
		Server:     c.route.ref,
		Tool:       excerpt(request.Name),
		Outcome:    outcome,
		DurationMs: float64(time.Since(c.started).Microseconds()) / 1000,
	})
}
