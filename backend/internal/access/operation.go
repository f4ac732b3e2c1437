package access

import (
	"errors"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/store"
)

// Operation is one authorized step of a change. It reads and writes through the change's transaction, and must account
// for itself: it records an event, or says that it changed nothing.
type Operation struct {
	*store.Tx
	// Caller is nil when the actor is no user.
	Caller *Caller

	actor        string
	precondition precondition
	approvable   DestinationFilter
	events       []model.AuditEvent
	// launched says that a task's row stands for an event.
	launched  bool
	unchanged bool
}

// These are faults of a use case. Rolling back in silence would report them as success.
var (
	errUnaudited   = errors.New("an operation wrote without recording an audit event")
	errUnaccounted = errors.New("an operation neither recorded an audit event nor said that it changed nothing")
)

// Approvable is the change's DestinationFilter. Without one, all pass.
func (op *Operation) Approvable(place model.Place, secret string, destinations []string) []string {
	if op.approvable == nil {
		return destinations
	}
	return op.approvable(place, secret, destinations)
}

func (op *Operation) run(request Request, apply func(*Operation) error) error {
	writesBefore := op.Writes()
	if err := apply(op); err != nil {
		return err
	}
	switch {
	case len(op.events) > 0 || op.launched:
	case op.Writes() > writesBefore:
		return errUnaudited
	case !op.unchanged:
		return errUnaccounted
	}
	for i := range op.events {
		op.events[i].RequestID = request.ID
	}
	op.Audit(op.events...)
	return nil
}

// Subject is what an event is about.
type Subject struct {
	// Noun starts the action, as in "server.update".
	Noun  string
	Name  string
	Place model.Place
	// Owner is what it belongs to, where the name does not say.
	Owner string
}

func (s Subject) event(actor, verb string, changes ...model.Change) model.AuditEvent {
	return model.AuditEvent{
		Actor: actor, Action: s.Noun + "." + verb, Target: s.Name, Owner: s.Owner,
		Project: s.Place.Project, Environment: s.Place.Environment, Changes: changes,
	}
}

// Record adds an event.
func (op *Operation) Record(subject Subject, verb string, changes ...model.Change) {
	op.events = append(op.events, subject.event(op.actor, verb, changes...))
}

// Unchanged says that things already were as the operation would leave them.
func (op *Operation) Unchanged() { op.unchanged = true }

// RecordCreate adds the event of a new thing, which shows its spec.
func (op *Operation) RecordCreate(subject Subject, spec any) {
	op.recordDiff(subject, "create", nil, spec)
}

// RecordDelete adds the event of a thing's removal, provided that the thing meets the operation's precondition.
func (op *Operation) RecordDelete(subject Subject, stamp model.Stamp, spec any) error {
	op.recordDiff(subject, "delete", spec, nil)
	return op.Expect(&stamp)
}

// RecordUpdate adds an event that shows how a spec changed, provided that the thing, which still has its old stamp,
// meets the operation's precondition. It reports false, and calls Unchanged instead, if the specs are alike.
func (op *Operation) RecordUpdate(subject Subject, stamp model.Stamp, before, after any) (changed bool, err error) {
	if err := op.Expect(&stamp); err != nil {
		return false, err
	}
	changes := credential.Diff(before, after)
	if len(changes) == 0 {
		op.Unchanged()
		return false, nil
	}
	op.Record(subject, "update", changes...)
	return true, nil
}

// RecordPut is RecordUpdate for a thing that may not exist yet, in which case before is nil.
func RecordPut[Spec any](
	op *Operation, subject Subject, stamp model.Stamp, before, after *Spec,
) (changed bool, err error) {
	if before != nil {
		return op.RecordUpdate(subject, stamp, before, after)
	}
	if err := op.Expect(nil); err != nil {
		return false, err
	}
	op.RecordCreate(subject, after)
	return true, nil
}

func (op *Operation) recordDiff(subject Subject, verb string, before, after any) {
	op.Record(subject, verb, credential.Diff(before, after)...)
}
