package access

import (
	"context"

	"loadout/internal/model"
	"loadout/internal/store"
)

// Rule says why a caller may not do something, or nil if they may.
type Rule func(*Caller) error

// Needs is the rule that the caller holds one of the permissions at a place.
func Needs(place model.Place, permissions ...model.Permission) Rule {
	return func(caller *Caller) error { return caller.Require(place, permissions...) }
}

// The rules for what a user brings to every project: connections, values and delegations. Those can be seen and taken
// back with no grant left, but not with a token that is limited to other work.
var (
	SeesOwn    = needsOfToken(model.ViewProjects, model.CreateTasks)
	ChangesOwn = needsOfToken(model.CreateTasks)
)

func needsOfToken(permissions ...model.Permission) Rule {
	return func(caller *Caller) error {
		if caller.limit&setOf(permissions) != 0 {
			return nil
		}
		return model.Errorf(model.KindForbidden, "forbidden",
			"This token is limited to other work. Use one that includes %s.", permissions[0])
	}
}

// Anyone is the rule for what concerns only the caller's own account, or is checked once it has been read.
func Anyone(*Caller) error { return nil }

// Change is a sequence of operations that commit together or not at all. It belongs to one goroutine.
type Change struct {
	*changeState
	// These are for the operations that are given this copy of the change.
	precondition precondition
	approvable   DestinationFilter
}

type changeState struct {
	service *Service
	caller  *Caller
	// begin is called by the first operation that is allowed, so those who are refused wait for no lock.
	begin       func() (*store.Transaction, error)
	transaction *store.Transaction
	// failure is the error of the first operation that failed, which may have left half of its writes.
	failure error
}

// Change lets compose run operations that may change configuration and grants. It commits them if all succeed,
// unless the request is a dry run. Such changes run one at a time, so compose must not wait for the network.
func (s *Service) Change(ctx context.Context, caller *Caller, compose func(Change) error) error {
	return s.change(ctx, store.Configuration, caller, compose)
}

// RuntimeChange is Change for operations that only keep records of what is going on. It waits for no other change.
func (s *Service) RuntimeChange(ctx context.Context, caller *Caller, compose func(Change) error) error {
	return s.change(ctx, store.Runtime, caller, compose)
}

// TaskChange is RuntimeChange for operations that change a task or read a secret's current value.
// It waits only for the changes that launches wait for.
func (s *Service) TaskChange(ctx context.Context, caller *Caller, compose func(Change) error) error {
	return s.change(ctx, store.Tasks, caller, compose)
}

func (s *Service) change(ctx context.Context, mode store.Mode, caller *Caller, compose func(Change) error) error {
	state := &changeState{service: s, caller: caller}
	state.begin = func() (*store.Transaction, error) { return s.begin(ctx, mode) }
	defer func() {
		if state.transaction != nil {
			state.transaction.Rollback()
		}
	}()
	if err := compose(Change{changeState: state}); err != nil {
		return err
	}
	if state.failure != nil || state.transaction == nil {
		return state.failure
	}
	return s.commit(ctx, state.transaction, caller.Actor())
}

// commit leaves a dry run, and a change that changed nothing, to be rolled back.
func (s *Service) commit(ctx context.Context, transaction *store.Transaction, actor Actor) error {
	if err := transaction.Tx.CheckConfigSize(ctx); err != nil {
		return err
	}
	if actor.Request.DryRun {
		return nil
	}
	sweeps, err := transaction.Tx.SaveSweeps(actor.Name, actor.Request.ID)
	if err != nil || transaction.Tx.Writes() == 0 {
		return err
	}
	if err := actor.Request.claim(transaction.Tx); err != nil {
		return err
	}
	if err := transaction.Commit(); err != nil || !sweeps {
		return err
	}
	return s.Sweep(context.WithoutCancel(ctx)) // The change is made, whether or not its caller still waits.
}

// IfMatch returns the change for an operation whose subject must have one of the entity tags of an If-Match header.
// With no tags, any state will do.
func (c Change) IfMatch(tags string) Change {
	c.precondition = precondition(tags)
	return c
}

// DestinationFilter returns those of some destinations that may be approved for a secret.
type DestinationFilter func(place model.Place, secret string, destinations []string) []string

// Approving returns the change for operations that approve, by the way, only the destinations that a filter passes.
func (c Change) Approving(filter DestinationFilter) Change {
	c.approvable = filter
	return c
}

// Prepare runs an operation's slow work, if the rule allows it, before Do takes a lock.
// If it fails, so does the whole change.
func (c Change) Prepare(ctx context.Context, rule Rule, work func(*Caller) error) error {
	if c.failure != nil {
		return c.failure
	}
	var caller *Caller
	if caller, c.failure = c.authorize(ctx, rule); c.failure == nil {
		c.failure = work(caller)
	}
	return c.failure
}

// authorize returns the caller, as the operations so far have left them, if the rule allows them.
func (c Change) authorize(ctx context.Context, rule Rule) (caller *Caller, err error) {
	caller = c.caller
	if c.transaction != nil {
		caller, err = c.service.caller(ctx, c.transaction.Tx.Reader, caller.credential.Hash, caller.Request)
		if err != nil {
			return nil, err
		}
	}
	return caller, caller.Check(rule)
}

// Do runs an operation if the rule allows it. If it fails, so does the whole change.
func (c Change) Do(ctx context.Context, rule Rule, apply func(*Operation) error) error {
	if c.failure == nil {
		c.failure = c.do(ctx, rule, apply)
	}
	return c.failure
}

// Do is Change.Do for an operation that has a result.
func Do[T any](ctx context.Context, change Change, rule Rule, apply func(*Operation) (T, error)) (result T, err error) {
	err = change.Do(ctx, rule, func(op *Operation) (err error) {
		result, err = apply(op)
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	return result, nil
}

func (c Change) do(ctx context.Context, rule Rule, apply func(*Operation) error) (err error) {
	if c.transaction == nil {
		if err := c.caller.Check(rule); err != nil {
			return err
		}
		if c.transaction, err = c.begin(); err != nil {
			return err
		}
	}
	// A grant may have been taken away during the wait for the lock, or given by an earlier operation.
	caller, err := c.authorize(ctx, rule)
	if err != nil {
		return err
	}
	op := &Operation{
		Tx: c.transaction.Tx, Caller: caller, actor: caller.User.Email,
		precondition: c.precondition, approvable: c.approvable,
	}
	return op.run(caller.Request, apply)
}

// Actor is someone whom grants do not govern: Loadout itself, a task, or a person who is signing in.
type Actor struct {
	Name    string
	Request Request
}

// System is the actor of what Loadout does by itself.
var System = Actor{Name: "system"}

// ChangeAs runs one operation for an actor, as a change of its own.
func (s *Service) ChangeAs(ctx context.Context, actor Actor, mode store.Mode, apply func(*Operation) error) error {
	transaction, err := s.begin(ctx, mode)
	if err != nil {
		return err
	}
	defer transaction.Rollback()
	op := &Operation{Tx: transaction.Tx, actor: actor.Name}
	if err := op.run(actor.Request, apply); err != nil {
		return err
	}
	return s.commit(ctx, transaction, actor)
}
