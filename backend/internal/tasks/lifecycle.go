package tasks

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
)

func taskSubject(task *model.Task) access.Subject {
	return access.Subject{Noun: "task", Name: task.ID, Place: task.Place()}
}

// End ends a task whose work is done. A task that is already finished stays as it is.
func (s *Service) End(ctx context.Context, caller *access.Caller, id string) (*model.Task, error) {
	return s.change(ctx, caller, id, func(change *access.Change, task *model.Task) error { return finish(change, model.Ended, task) })
}

// Revoke ends a task that must not go on. A task that is already finished stays as it is.
func (s *Service) Revoke(ctx context.Context, caller *access.Caller, id string) (*model.Task, error) {
	return s.change(ctx, caller, id, func(change *access.Change, task *model.Task) error { return finish(change, model.Revoked, task) })
}

// EndSelf lets a task end itself with its token.
func (s *Service) EndSelf(ctx context.Context, request access.Request, token, id string) (task *model.Task, err error) {
	live, err := s.admitNow(ctx, token, id)
	if err != nil {
		return nil, err
	}
	err = s.access.ChangeAs(ctx, "task:"+live.Task.ID, request, func(change *access.Change) (err error) {
		if task, err = s.store.Task(ctx, live.Task.ID); err != nil {
			return err
		}
		task.Snapshot = live.Snapshot
		return finish(change, model.Ended, task)
	})
	return task, err
}

func finish(change *access.Change, status model.TaskStatus, task *model.Task) error {
	if task.Status != model.Active {
		return nil
	}
	return change.Finish(status, task)
}

// Extend moves an active task's expiry later. It never shortens a task's life.
func (s *Service) Extend(ctx context.Context, caller *access.Caller, id string, extension model.Extension) (*model.Task, error) {
	return s.change(ctx, caller, id, func(change *access.Change, task *model.Task) error {
		var faults model.Faults
		if faults.TTL(extension.TTLSeconds); len(faults) > 0 {
			return faults.Err()
		}
		if task.Status != model.Active {
			return model.Errorf(model.KindConflict, "task_finished", "The task is %s, so it cannot be extended. Launch a new one.", task.Status)
		}
		expiresAt := change.Now().Add(lifetime(extension.TTLSeconds))
		if !expiresAt.After(task.ExpiresAt) {
			return nil
		}
		change.Record(taskSubject(task), "extend", model.Change{Field: "expiresAt", Before: task.ExpiresAt, After: expiresAt})
		return change.ExtendTask(task, expiresAt)
	})
}

// change applies a change to a task, for its user, its launcher or a holder of tasks:revoke_any.
func (s *Service) change(ctx context.Context, caller *access.Caller, id string, apply func(*access.Change, *model.Task) error) (*model.Task, error) {
	task, err := s.visible(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	controls := func(caller *access.Caller) error {
		if task.UserID == caller.User.ID && caller.Can(model.CreateTasks, task.Place()) || launchedFor(caller, task) {
			return nil
		}
		return caller.Require(task.Place(), model.RevokeAnyTask)
	}
	err = s.access.Change(ctx, caller, controls, func(change *access.Change) (err error) {
		if task, err = s.Task(ctx, change.Caller, id); err != nil {
			return err
		}
		return apply(change, task)
	})
	return task, err
}

// Expire stores the status of tasks whose time is up, which releases the secret versions that they pinned.
// Their tokens stopped working on time, whenever this runs.
func (s *Service) Expire(ctx context.Context) error {
	for {
		if overdue, err := s.store.OverdueTasks(ctx); err != nil || len(overdue) == 0 {
			return err
		}
		err := s.access.ChangeAs(ctx, access.SystemActor, access.Request{}, func(change *access.Change) error {
			// Another replica may have been first.
			overdue, err := s.store.OverdueTasks(ctx)
			if err != nil {
				return err
			}
			return change.Finish(model.Expired, overdue...)
		})
		if err != nil {
			return err
		}
	}
}
