package access

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/store"
)

// Rule says why a caller may not do something, or nil if they may.
type Rule func(*Caller) error

// Needs is the rule that the caller holds one of the permissions at a place.
func Needs(place model.Place, permissions ...model.Permission) Rule {
	return func(caller *Caller) error { return caller.Require(place, permissions...) }
}

// Anyone is the rule for what concerns only the caller's own account.
func Anyone(*Caller) error { return nil }

// Change is an authorized transaction and the events that it will be audited with.
type Change struct {
	*store.Tx
	// Caller is nil when the actor is no user.
	Caller *Caller
	actor  string
	events []model.AuditEvent
}

// errNothingToKeep rolls back a dry run, and any change that recorded no event.
var errNothingToKeep = errors.New("nothing to keep")

// Change applies a change if the rule allows it. What apply writes is kept only together with the events that it records.
func (s *Service) Change(ctx context.Context, caller *Caller, rule Rule, apply func(*Change) error) error {
	// Those who are refused do not wait for a turn.
	if err := rule(caller); err != nil {
		return err
	}
	return s.ChangeAs(ctx, caller.User.Email, caller.Request, func(change *Change) (err error) {
		// A grant may have been taken away during the wait.
		if change.Caller, err = s.Refresh(ctx, caller); err != nil {
			return err
		}
		if err := rule(change.Caller); err != nil {
			return err
		}
		return apply(change)
	})
}

// SystemActor is the actor of what Loadout does by itself.
const SystemActor = "system"

// ChangeAs applies a change for an actor that grants do not govern: Loadout itself, a task, or someone who is signing in.
func (s *Service) ChangeAs(ctx context.Context, actor string, request Request, apply func(*Change) error) error {
	err := s.store.Write(ctx, func(tx *store.Tx) error {
		change := &Change{Tx: tx, actor: actor}
		if err := apply(change); err != nil {
			return err
		}
		if request.DryRun || len(change.events) == 0 {
			return errNothingToKeep
		}
		for i := range change.events {
			change.events[i].RequestID = request.ID
		}
		return tx.Audit(change.events...)
	})
	if errors.Is(err, errNothingToKeep) {
		return nil
	}
	return err
}

// Subject is what an event is about.
type Subject struct {
	// Noun starts the action, as in "server.update".
	Noun  string
	Name  string
	Place model.Place
}

// Record adds an event.
func (c *Change) Record(subject Subject, verb string, changes ...model.Change) {
	c.events = append(c.events, model.AuditEvent{
		Actor: c.actor, Action: subject.Noun + "." + verb, Target: subject.Name,
		Project: subject.Place.Project, Environment: subject.Place.Environment, Changes: changes,
	})
}

// RecordDiff adds an event that shows how a spec changed, where nil stands for none. It reports false, and adds nothing, if it did not change.
func (c *Change) RecordDiff(subject Subject, before, after any) bool {
	verb := "update"
	switch {
	case before == nil:
		verb = "create"
	case after == nil:
		verb = "delete"
	case len(model.Diff(before, after)) == 0:
		return false
	}
	c.Record(subject, verb, model.Diff(credential.MaskSpec(before), credential.MaskSpec(after))...)
	return true
}

// Create stores a new row, and records what it was created from.
func (c *Change) Create(subject Subject, row store.Row, spec any) error {
	c.RecordDiff(subject, nil, spec)
	return c.Save(row)
}

// Update stores a row, which still has its old stamp, and records how its spec changed. With no difference it does nothing.
func (c *Change) Update(subject Subject, row store.Row, before, after any) error {
	if err := c.Expect(row.Stamped()); err != nil || !c.RecordDiff(subject, before, after) {
		return err
	}
	return c.Save(row)
}

// Put creates a row if before is nil, and otherwise updates it.
func Put[Spec any](c *Change, subject Subject, row store.Row, before, after *Spec) error {
	if before != nil {
		return c.Update(subject, row, before, after)
	}
	if err := c.Expect(nil); err != nil {
		return err
	}
	return c.Create(subject, row, after)
}

// Removing checks that the caller knows a thing as it is now, and records that it is deleted.
func (c *Change) Removing(subject Subject, stamp *model.Stamp, spec any) error {
	c.RecordDiff(subject, spec, nil)
	return c.Expect(stamp)
}

// Remove deletes a row that nothing hangs from.
func (c *Change) Remove(subject Subject, row store.Row, spec any) error {
	if err := c.Removing(subject, row.Stamped(), spec); err != nil {
		return err
	}
	return c.Delete(row)
}

// ETag returns the entity tag of a thing.
func ETag(stamp *model.Stamp) string { return `"` + strconv.FormatInt(stamp.Revision, 10) + `"` }

// Expect fails if the caller asked to change a thing only in a state that it is no longer in. A nil stamp means that
// the thing does not exist, which is revision 0.
func (c *Change) Expect(stamp *model.Stamp) error {
	if c.Caller == nil || c.Caller.Request.IfMatch == "" {
		return nil
	}
	current := ETag(cmp.Or(stamp, &model.Stamp{}))
	for tag := range strings.SplitSeq(c.Caller.Request.IfMatch, ",") {
		// Proxies that compress replies make tags weak.
		if tag = strings.TrimPrefix(strings.TrimSpace(tag), "W/"); tag == current || tag == "*" && stamp != nil {
			return nil
		}
	}
	return model.Errorf(model.KindStale, "stale", "Someone created, changed or deleted this since you last looked. Read it again, and redo your edit.")
}

// Finish gives active tasks their final status, and records it for each.
func (c *Change) Finish(status model.TaskStatus, tasks ...*model.Task) error {
	verb := map[model.TaskStatus]string{model.Ended: "end", model.Revoked: "revoke", model.Expired: "expire"}[status]
	for _, task := range tasks {
		c.Record(Subject{"task", task.ID, task.Place()}, verb, model.Change{Field: "status", Before: model.Active, After: status})
	}
	return c.FinishTasks(status, tasks...)
}
