package gateway

import (
	"cmp"
	"slices"
)

// rebalance keeps the memory of open requests within what the replica can spare.
func (o *openRequests) rebalance() {
	excess := o.memory.excess()
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, task := range o.byTask {
		for x := range task.exchanges {
			x.chargeBacklog()
		}
	}
	if excess > 0 {
		o.shed(excess)
	}
}

// chargeBacklog makes an exchange that is blocked pay for what its server can send meanwhile, or else cuts it.
func (x *exchange) chargeBacklog() {
	waits := x.waits.Load()
	blocked := waits%2 == 1 && waits == x.lastWaits
	x.lastWaits = waits
	switch {
	case !blocked:
		x.backlog.Release()
		x.backlog = nil
	case x.backlog == nil:
		x.backlog = x.open.memory.open.Loan(backlogBytes+streamReserve, x.holders[:]...)
		if !x.backlog.TryGrow(backlogBytes) {
			x.cut(errEvicted)
		}
	}
}

// shed cuts requests of the users who have most, until excess bytes are on their way back. Of each user's, streams go
// first, since their clients open them again and lose nothing.
func (o *openRequests) shed(excess int) {
	byUser := map[string][]*exchange{}
	for _, task := range o.byTask {
		for x := range task.exchanges {
			if x.isCut {
				excess -= x.weight()
			} else {
				byUser[x.live.Task.User] = append(byUser[x.live.Task.User], x)
			}
		}
	}
	type candidate struct {
		*exchange
		// rank is how many of its user's requests would outlast it.
		rank int
	}
	var candidates []candidate
	for _, exchanges := range byUser {
		rank := 0
		for _, endless := range []bool{false, true} {
			for _, x := range exchanges {
				if x.isEndless == endless {
					candidates, rank = append(candidates, candidate{x, rank}), rank+1
				}
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.rank, a.rank) })
	for ; excess > 0 && len(candidates) > 0; candidates = candidates[1:] {
		candidates[0].cut(errShed)
		excess -= candidates[0].weight()
	}
}

// weight is about what the end of the exchange would give back.
func (x *exchange) weight() int {
	if x.backlog != nil {
		return requestBytes + backlogBytes + smallBytes
	}
	return requestBytes
}
