package tasks

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

// requireControl fails unless the caller is the task's user, its launcher or a holder of tasks:revoke_any.
func requireControl(caller *access.Caller, task *model.Task) error {
	if !caller.SeesTask(task) {
		return model.NotFound("task", task.ID)
	}
	if caller.MayRun(task) || caller.LaunchedFor(task) {
		return nil
	}
	return caller.Require(task.Place(), model.RevokeAnyTask)
}

// End ends a task whose work is done. A task that is already finished stays as it is.
func (s *Service) End(ctx context.Context, caller *access.Caller, id string) (*model.Task, error) {
	return s.finishFor(ctx, caller, id, model.Ended)
}

// Revoke ends a task that must not go on. A task that is already finished stays as it is.
func (s *Service) Revoke(ctx context.Context, caller *access.Caller, id string) (*model.Task, error) {
	return s.finishFor(ctx, caller, id, model.Revoked)
}

func (s *Service) finishFor(
	ctx context.Context, caller *access.Caller, id string, status model.TaskStatus,
) (*model.Task, error) {
	task, err := caller.Data.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := requireControl(caller, task); err != nil {
		return nil, err
	}
	return s.finish(ctx, caller.Actor(), task, status)
}

// EndSelf lets a task end itself with its token.
func (s *Service) EndSelf(ctx context.Context, request access.Request, token, id string) (*model.Task, error) {
	// Nearly every task ends this way, so the first attempt goes by memory, and the batch checks that.
	asOf := s.store.Revision()
	if live, err := s.Admit(ctx, token); err == nil && live.is(id) && live.Node == "" {
		basis := store.Basis{AsOf: asOf, Topics: live.topics()}
		ended, err := s.access.FinishInBatch(ctx, live.actor(request), live.Task, model.Ended, basis)
		if err != nil {
			return nil, err
		}
		if ended != nil {
			return withSnapshot(ctx, s.store.Reader, ended)
		}
	}
	live, err := s.admitNow(ctx, token, id)
	if err != nil {
		return nil, err
	}
	if live.Node != "" {
		return nil, errNodeCannotEnd
	}
	return s.finish(ctx, live.actor(request), live.Task, model.Ended)
}

// finish gives a task that has just been read its final status: in a batch or, if its row is locked, by itself.
func (s *Service) finish(
	ctx context.Context, actor access.Actor, task *model.Task, status model.TaskStatus,
) (*model.Task, error) {
	finished, err := s.access.FinishInBatch(ctx, actor, task, status, store.Basis{})
	if finished == nil && err == nil {
		err = s.access.ChangeAs(ctx, actor, store.Tasks, func(op *access.Operation) (err error) {
			if finished, err = op.LockTask(task.ID); err != nil {
				return err
			}
			return finishLocked(op, finished, status)
		})
	}
	if err != nil {
		return nil, err
	}
	return withSnapshot(ctx, s.store.Reader, finished)
}

func finishLocked(op *access.Operation, task *model.Task, status model.TaskStatus) error {
	switch task.Status {
	case model.Active, model.Lapsed:
	case model.Expired:
		status = model.Expired // Only this replica's clock may say so yet, and the others must not go on serving it.
	default:
		op.Unchanged()
		return nil
	}
	_, err := op.FinishTasks(status, task)
	return err
}

// FinishIn is End or Revoke, by the status, as an operation of a longer change.
func (s *Service) FinishIn(
	ctx context.Context, change access.Change, id string, status model.TaskStatus,
) (*model.Task, error) {
	return s.changeTask(ctx, change, id, func(op *access.Operation, task *model.Task) error {
		return finishLocked(op, task, status)
	})
}

// Extend moves an unfinished task's expiry later, and never earlier. It needs only a TaskChange.
func (s *Service) Extend(
	ctx context.Context, change access.Change, id string, extension model.Extension,
) (*model.Task, error) {
	return s.changeTask(ctx, change, id, func(op *access.Operation, task *model.Task) error {
		var faults model.Faults
		if faults.TTL(extension.TTLSeconds); len(faults) > 0 {
			return faults.Err()
		}
		if task.Status.IsFinal() {
			return model.Errorf(model.KindConflict, "task_finished",
				"The task is %s, so it cannot be extended. Launch a new one.", task.Status)
		}
		expiresAt := op.Now().Add(lifetime(extension.TTLSeconds))
		if !expiresAt.After(task.ExpiresAt) {
			op.Unchanged()
			return nil
		}
		moved := model.Change{Field: "expiresAt", Before: task.ExpiresAt, After: expiresAt}
		op.Record(access.TaskSubject(task), "extend", moved)
		return op.ExtendTask(task, expiresAt)
	})
}

// changeTask runs an operation on a task that the caller controls, with its row locked.
func (s *Service) changeTask(
	ctx context.Context, change access.Change, id string, apply func(*access.Operation, *model.Task) error,
) (*model.Task, error) {
	controls := func(caller *access.Caller) error {
		task, err := caller.Data.Task(ctx, id)
		if err != nil {
			return err
		}
		return requireControl(caller, task)
	}
	return access.Do(ctx, change, controls, func(op *access.Operation) (*model.Task, error) {
		task, err := op.LockTask(id)
		if err != nil {
			return nil, err
		}
		if err := apply(op, task); err != nil {
			return nil, err
		}
		return withSnapshot(ctx, op.Reader, task)
	})
}

// Expire finishes the tasks whose time is up, or whose lease has been lapsed for too long, which releases the secret
// versions that they pinned. Their tokens stopped working on time, whenever this runs.
func (s *Service) Expire(ctx context.Context) error {
	if err := s.finishOverdue(ctx, store.Expiry); err != nil {
		return err
	}
	return s.finishOverdue(ctx, store.Abandonment)
}

func (s *Service) finishOverdue(ctx context.Context, deadline store.Deadline) error {
	for {
		if overdue, err := s.store.HasOverdueTasks(ctx, deadline); err != nil || !overdue {
			return err
		}
		err := s.access.ChangeAs(ctx, access.System, store.Tasks, func(op *access.Operation) error {
			overdue, err := op.LockOverdueTasks(deadline)
			if err != nil {
				return err
			}
			_, err = op.FinishTasks(deadline.Status, overdue...)
			return err
		})
		if err != nil {
			return err
		}
	}
}
