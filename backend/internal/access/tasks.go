package access

import (
	"context"

	"loadout/internal/model"
	"loadout/internal/store"
)

// The writes of tasks that must be audited are here, since taking a user's access away finishes their tasks too.

// TaskSubject returns a task as the subject of an event.
func TaskSubject(task *model.Task) Subject {
	return Subject{Noun: "task", Name: task.ID, Place: task.Place()}
}

var finishVerbs = map[model.TaskStatus]string{model.Ended: "end", model.Revoked: "revoke", model.Expired: "expire"}

func finishEvent(actor string, task *model.Task, status model.TaskStatus) model.AuditEvent {
	change := model.Change{Field: "status", Before: model.Active, After: status}
	return TaskSubject(task).event(actor, finishVerbs[status], change)
}

// Launch stores a task, whose row is the event. It reports false if the idempotency key is taken.
func (op *Operation) Launch(launch store.Launch) (stored bool, err error) {
	op.launched, err = op.Tx.Launch(launch)
	return op.launched, err
}

// FinishTasks gives a final status to those of the tasks that still lack one, records it for each, and returns them.
func (op *Operation) FinishTasks(status model.TaskStatus, tasks ...*model.Task) ([]*model.Task, error) {
	finished, err := op.Tx.FinishTasks(status, tasks...)
	for _, task := range finished {
		op.events = append(op.events, finishEvent(op.actor, task, status))
	}
	if len(finished) == 0 {
		op.Unchanged()
	}
	return finished, err
}

// MayRun reports whether the member is the task's user, and may still launch where it runs. A zero Member may not.
func (m *Member) MayRun(task *model.Task) bool {
	return m.User != nil && m.User.ID == task.UserID && !m.User.IsSuspended() &&
		m.Can(model.CreateTasks, task.Place())
}

// LaunchedFor reports whether the member launched the task for someone else, and still may.
func (m *Member) LaunchedFor(task *model.Task) bool {
	return task.LaunchedByID == m.User.ID && m.Can(model.LaunchForOthers, task.Place())
}

// SeesTask reports whether the caller may read a task.
func (c *Caller) SeesTask(task *model.Task) bool {
	return c.SeesTasks(task.Place(), task.UserID == c.User.ID) || c.LaunchedFor(task)
}

// TaskVisibility is SeesTask for a list.
func (c *Caller) TaskVisibility() store.TaskVisibility {
	return store.TaskVisibility{
		User:     c.User,
		Any:      c.PlacesWith(showAnyTask...),
		Own:      c.PlacesWith(showOwnTasks...),
		Launched: c.PlacesWith(model.LaunchForOthers),
	}
}

// FinishInBatch finishes an active task with its event, in one commit with others, for an actor who has been allowed
// to. It returns nil if a batch cannot do that, and the task then takes an operation.
func (s *Service) FinishInBatch(
	ctx context.Context, actor Actor, task *model.Task, status model.TaskStatus, basis store.Basis,
) (*model.Task, error) {
	if actor.Request.DryRun || task.Status.IsFinal() {
		return nil, nil
	}
	event := finishEvent(actor.Name, task, status)
	event.RequestID = actor.Request.ID
	return s.store.FinishTask(ctx, store.Finish{Task: *task, Status: status, Event: event, Basis: basis})
}
