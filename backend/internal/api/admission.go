package api

import (
	"errors"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// budgets bound the memory of the requests in flight, and keep one user from taking all of it.
// A request waits for each only while it holds none of those below, so they cannot deadlock.
type budgets struct {
	// bodies is for large bodies, from their first byte until the reply is sent.
	bodies *budget.Budget
	// work is for what use cases claim, and for large replies.
	work *budget.Budget
	// changes counts those of the handlers that queue for the configuration lock, which serves them in order.
	// With few for each user, nobody waits behind another's backlog.
	changes *budget.Budget
	// handlers counts those that are running, which bounds all that is too small to claim.
	handlers *budget.Budget
}

const (
	bodyBytes, bodyShare = 40 << 20, 16 << 20
	workBytes, workShare = 96 << 20, 32 << 20
	// stall is how long a client may hold room that another waits for, without sending or reading.
	stall = 2 * time.Second
)

func newBudgets(pool *budget.Pool) budgets {
	return budgets{
		bodies: budget.New(budget.Config{
			Size: bodyBytes, Shares: []int{bodyShare}, Wait: 15 * time.Second, Stall: stall, Pool: pool,
		}),
		work: budget.New(budget.Config{
			Size: workBytes, Shares: []int{workShare}, Wait: 20 * time.Second, Stall: stall, Overdue: stall, Pool: pool,
		}),
		changes:  budget.New(budget.Config{Size: 8, Shares: []int{2}, Wait: 30 * time.Second}),
		handlers: budget.New(budget.Config{Size: 256, Shares: []int{64}, Wait: 20 * time.Second}),
	}
}

// maxAttempts is how often a handler runs for one request. Each run learns more of what it needs.
const maxAttempts = 6

var errBusy = model.Errorf(model.KindRateLimited, "busy",
	"Loadout has no room for this request while others, probably your own, are in flight. "+
		"Send fewer large ones at once, read their replies, and try again.")

// holder returns whose share of the budgets the request takes.
func (r *request) holder() string {
	if r.caller != nil {
		return r.caller.User.ID
	}
	return r.taskToken
}

// release gives back what the request holds of the budgets.
func (r *request) release() {
	r.bodyLoan.Release()
	if r.account != nil {
		r.account.Close()
	}
}

// answer runs the handler and sends its reply, within the budgets.
// A handler claims memory before it changes anything, so one that finds no room can run again once there is.
func (r *request) answer() error {
	if r.route.audience == public {
		return r.attempt() // These take small bodies, and give small replies.
	}
	r.ctx, r.account = r.api.budgets.work.Open(r.ctx, r.holder())
	for range maxAttempts {
		err := r.attempt()
		if shortage, ok := errors.AsType[budget.ShortageError](err); ok {
			if err := r.account.Await(r.ctx, shortage.Bytes); err != nil {
				return err
			}
		} else if !errors.Is(err, errPageTooLarge) {
			return err
		}
	}
	return errBusy
}

func (r *request) attempt() error {
	reply, err := r.handle()
	if err != nil {
		return err
	}
	return r.reply(reply)
}

// handle runs the handler once there is room for it.
func (r *request) handle() (any, error) {
	if r.route.audience == public {
		return r.route.handle(r)
	}
	if r.route.configures {
		slot := r.api.budgets.changes.Loan(1, r.holder())
		if err := slot.Grow(r.ctx, 1); err != nil {
			return nil, err
		}
		defer slot.Release()
	}
	slot := r.api.budgets.handlers.Loan(1, r.holder())
	if err := slot.Grow(r.ctx, 1); err != nil {
		return nil, err
	}
	defer slot.Release()
	r.conn.Protect()
	defer r.conn.Unprotect()
	if err := budget.Claim(r.ctx, r.route.cost); err != nil {
		return nil, err
	}
	return r.route.handle(r)
}
