package worker

import (
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// freeBytes is the size up to which a message needs no loan.
const freeBytes = 4 << 10

// newMessageBudget is for the messages on their way to or from a process. Its holders are a user and a task, and each
// share leaves one of the largest size to the others.
func newMessageBudget(pool *budget.Pool) *budget.Budget {
	const largest = model.MaxMessageBytes
	return budget.New(budget.Config{
		Size: 4 * largest, Shares: []int{3 * largest, 2 * largest},
		Wait: time.Minute, Stall: 10 * time.Second, Pool: pool,
	})
}

// newLoan returns an empty loan for a line of the command's.
func (p *process) newLoan() *budget.Loan {
	p.mu.Lock()
	defer p.mu.Unlock()
	loan := p.worker.messages.Loan(model.MaxMessageBytes, p.owner.User, p.owner.TaskID)
	loan.OnStall(p.evict)
	return loan
}

func (p *process) evict() { p.end(errStalled) }
