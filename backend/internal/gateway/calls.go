package gateway

import (
	"slices"
	"strings"
	"time"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// settle notes that a pending message has its answer.
func (x *exchange) settle(answer wire.Reply) {
	if !answer.IsAnswer {
		return
	}
	// An error may have a null ID, and the ID of a large answer may not have been seen.
	i := slices.IndexFunc(x.pending, func(request wire.Request) bool {
		return request.ID != "" && (request.ID == answer.ID || answer.ID == "")
	})
	if i < 0 {
		return
	}
	outcome := model.CallOK
	if answer.Failed {
		outcome = model.CallError
	}
	x.record(&x.pending[i], outcome)
	if x.pending = slices.Delete(x.pending, i, i+1); len(x.pending) == 0 {
		x.liftDeadline()
	}
}

// settleAll gives every pending message the same outcome.
func (x *exchange) settleAll(outcome model.Outcome) {
	for i := range x.pending {
		x.record(&x.pending[i], outcome)
	}
	x.pending = nil
	x.liftDeadline()
}

// awaited lists the IDs that the client expects answers to.
func (x *exchange) awaited() []wire.ID {
	var ids []wire.ID
	for _, request := range x.pending {
		if request.ID != "" {
			ids = append(ids, request.ID)
		}
	}
	return ids
}

func (x *exchange) record(request *wire.Request, outcome model.Outcome) {
	if !request.IsCall() {
		return
	}
	x.gateway.tasks.RecordCall(x.route.id, model.Call{
		TaskID: x.live.Task.ID, Time: x.started, Server: x.route.ref, Tool: excerpt(request.Name),
		Outcome: outcome, DurationMs: float64(time.Since(x.started).Microseconds()) / 1000,
	})
}

// excerpt makes text from a task or a server fit to store and to quote.
func excerpt(text string) string {
	if len(text) > model.MaxLabelBytes {
		text = text[:model.MaxLabelBytes] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "")
}
