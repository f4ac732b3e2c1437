package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

// Launch stores a task with its frozen snapshot, and returns it with its token.
// A repeat by the same caller with the same idempotency key returns the same task.
func (s *Service) Launch(ctx context.Context, caller *access.Caller, project string, request model.LaunchRequest, idempotencyKey string) (*model.Task, error) {
	if caller.Request.DryRun {
		return nil, model.Invalid("dryRun", "to see what a launch would give, use launch-preview")
	}
	l := launch{Service: s, caller: caller, place: placeOf(project, &request), request: &request}
	if idempotencyKey != "" {
		l.key, l.requestDigest = model.DigestOf(caller.User.ID, idempotencyKey), request.Digest(project)
	}

	// The first attempt goes by memory. Storing a task checks that memory, and any other outcome must be confirmed.
	if task, err := l.attempt(ctx, s.store.Launch); task != nil && task.Token != "" || err != nil && !model.IsRefusal(err) {
		return l.finish(ctx, task, err)
	}
	if err := s.store.Sync(ctx); err != nil {
		return nil, err
	}
	if task, err := l.attempt(ctx, s.store.Launch); task != nil || err != nil {
		return l.finish(ctx, task, err)
	}
	// Changes keep overtaking this launch, so it takes a turn among them.
	var task *model.Task
	err := s.store.Write(ctx, func(tx *store.Tx) (err error) {
		task, err = l.attempt(ctx, tx.Launch)
		return err
	})
	return l.finish(ctx, task, err)
}

// launch is one request for a task, through all its attempts.
type launch struct {
	*Service
	caller             *access.Caller
	place              model.Place
	request            *model.LaunchRequest
	key, requestDigest string
}

// attempt returns the new task, the task that already has the key, or nil if a change overtook it.
func (l *launch) attempt(ctx context.Context, insert func(context.Context, store.Launch) (bool, error)) (*model.Task, error) {
	asOf := l.store.Revision()
	caller, err := l.access.Refresh(ctx, l.caller)
	if err != nil {
		return nil, err
	}
	user, err := l.authorize(ctx, caller, l.place, l.request)
	if err != nil {
		return nil, err
	}
	if l.key != "" {
		if earlier, err := l.store.TaskByKey(ctx, l.key); earlier != nil || err != nil {
			return earlier, err
		}
	}
	plan, err := l.plan(ctx, user, l.place, l.request)
	if err != nil {
		return nil, err
	}
	if !plan.OK {
		return nil, refusal(plan.Unresolved)
	}
	task := l.newTask(user, plan.Snapshot)
	if stored, err := insert(ctx, store.Launch{Task: task, AsOf: asOf}); !stored || err != nil {
		return nil, err
	}
	return task, nil
}

func (l *launch) newTask(user *model.User, snapshot *model.Snapshot) *model.Task {
	now := model.Now()
	task := &model.Task{
		ID: store.NewID(), Status: model.Active, Project: l.place.Project, Environment: l.place.Environment, Agent: snapshot.Agent,
		Label: l.request.Label, User: user.Email, UserID: user.ID, LaunchedBy: l.caller.User.Email, LaunchedByID: l.caller.User.ID,
		SnapshotDigest: snapshot.Digest, Snapshot: snapshot, CreatedAt: now, ExpiresAt: now.Add(lifetime(l.request.TTLSeconds)),
		IdempotencyKey: l.key, RequestDigest: l.requestDigest,
	}
	task.Token, task.TokenHash = newToken(task.ID)
	return task
}

// finish counts the outcome of the last attempt. If that found an earlier request's task, it adds the snapshot
// and, while the task is active, a further token.
func (l *launch) finish(ctx context.Context, task *model.Task, err error) (*model.Task, error) {
	if refused, ok := errors.AsType[*model.Error](err); ok && refused.Unresolved != nil {
		l.metrics.CountRefusal(refused.Unresolved)
	}
	if err != nil {
		return nil, err
	}
	if task.Token != "" {
		l.metrics.CountLaunch(task.Snapshot)
		return task, nil
	}
	if task.RequestDigest != l.requestDigest {
		return nil, model.Errorf(model.KindConflict, "idempotency_conflict", "You used this Idempotency-Key for a different launch. Use a new key.")
	}
	if task.Snapshot, err = l.store.Snapshot(ctx, task.SnapshotDigest); err != nil || task.Status != model.Active {
		return task, err
	}
	return task, l.access.Change(ctx, l.caller, access.Anyone, func(change *access.Change) error {
		var hash string
		task.Token, hash = newToken(task.ID)
		change.Record(taskSubject(task), "token")
		return change.AddTaskToken(task.ID, hash)
	})
}

func placeOf(project string, request *model.LaunchRequest) model.Place {
	return model.Place{Project: project, Environment: cmp.Or(request.Environment, model.DefaultEnvironment)}
}

func lifetime(ttlSeconds int64) time.Duration {
	return cmp.Or(time.Duration(ttlSeconds)*time.Second, model.DefaultTaskTTL)
}

func refusal(unresolved []model.Omission) error {
	first := unresolved[0]
	err := model.Errorf(model.KindConflict, "launch_refused", "The launch needs %s, which is unavailable. %s %s", first.Ref, first.Reasons[0].Message, first.Reasons[0].Remedy)
	if others := len(unresolved) - 1; others > 0 {
		err.Detail += fmt.Sprintf(" It also lacks %s.", model.Plural(others, "other required ref"))
	}
	err.Unresolved = unresolved
	return err
}
