package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

// Launch stores a task with its frozen snapshot, and returns it with its token.
// A repeat by the same caller with the same idempotency key returns the same task.
func (s *Service) Launch(
	ctx context.Context, caller *access.Caller, project string, request model.LaunchRequest, idempotencyKey string,
) (*model.Task, error) {
	if caller.Request.DryRun {
		return nil, model.Invalid("dryRun", "to see what a launch would give, use launch-preview")
	}
	l := s.newLaunch(project, request, idempotencyKey)
	task, err := l.run(ctx, caller)
	if refused, ok := errors.AsType[*model.Error](err); ok && refused.Unresolved != nil {
		s.metrics.CountRefusal(refused.Unresolved)
	}
	if err != nil {
		return nil, err
	}
	if l.isNew {
		s.metrics.CountLaunch(task.Snapshot)
	}
	task.Warnings = s.warnings(ctx, caller, task.Snapshot)
	return task, nil
}

// LaunchIn is Launch as an operation of a longer change, whose configuration the task then gets.
func (s *Service) LaunchIn(
	ctx context.Context, change access.Change, project string, request model.LaunchRequest, idempotencyKey string,
) (*model.Task, error) {
	return s.newLaunch(project, request, idempotencyKey).runIn(ctx, change)
}

// launch is one request for a task, through all its attempts.
type launch struct {
	*Service
	place          model.Place
	request        *model.LaunchRequest
	idempotencyKey string
	// isNew says that the outcome is no earlier request's task.
	isNew bool
}

func (s *Service) newLaunch(project string, request model.LaunchRequest, idempotencyKey string) *launch {
	return &launch{Service: s, place: placeOf(project, &request), request: &request, idempotencyKey: idempotencyKey}
}

func (l *launch) run(ctx context.Context, caller *access.Caller) (task *model.Task, err error) {
	// The first attempt goes by memory, and takes the key to be new. Storing the task checks both.
	if task, err := l.attempt(ctx, caller); task != nil || err != nil && !model.IsRefusal(err) {
		return task, err
	}
	if err := l.store.Sync(ctx); err != nil {
		return nil, err
	}
	if caller, err = l.access.Refresh(ctx, caller); err != nil {
		return nil, err
	}
	earlier, err := l.earlierTask(ctx, caller)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		return earlier, l.access.ChangeAs(ctx, caller.Actor(), store.Runtime, func(op *access.Operation) error {
			return addToken(op, earlier)
		})
	}
	if task, err := l.attempt(ctx, caller); task != nil || err != nil {
		return task, err
	}
	// Changes keep overtaking this launch, so it becomes one of them.
	err = l.access.Change(ctx, caller, func(change access.Change) (err error) {
		task, err = l.runIn(ctx, change)
		return err
	})
	return task, err
}

// attempt stores a new task in a batch. It returns nil if a change overtook it or its key is taken.
func (l *launch) attempt(ctx context.Context, caller *access.Caller) (*model.Task, error) {
	asOf := l.store.Revision()
	caller, err := l.access.Refresh(ctx, caller)
	if err != nil {
		return nil, err
	}
	prepared, err := l.prepare(ctx, caller)
	if err != nil {
		return nil, err
	}
	prepared.AsOf = asOf
	if l.isNew, err = l.store.Launch(ctx, prepared); !l.isNew {
		return nil, err
	}
	l.remember(prepared.Task, prepared.TokenHash, asOf)
	return prepared.Task, nil
}

func (l *launch) runIn(ctx context.Context, change access.Change) (*model.Task, error) {
	return access.Do(ctx, change, access.Anyone, func(op *access.Operation) (*model.Task, error) {
		// A launch in a batch may take the key until this one has tried to, so it is looked up again after that.
		for {
			earlier, err := l.earlierTask(ctx, op.Caller)
			if err != nil {
				return nil, err
			}
			if earlier != nil {
				return earlier, addToken(op, earlier)
			}
			prepared, err := l.prepare(ctx, op.Caller)
			if err != nil {
				return nil, err
			}
			if l.isNew, err = op.Launch(prepared); l.isNew || err != nil {
				return prepared.Task, err
			}
		}
	})
}

// prepare authorizes the launch and works out its task.
func (l *launch) prepare(ctx context.Context, caller *access.Caller) (store.Launch, error) {
	user, err := l.authorize(ctx, caller, l.place, l.request)
	if err != nil {
		return store.Launch{}, err
	}
	plan, err := l.plan(ctx, caller, user, l.place, l.request)
	if err != nil {
		return store.Launch{}, err
	}
	if !plan.OK {
		return store.Launch{}, refusal(plan.Unresolved)
	}
	now := model.Now()
	task := &model.Task{
		ID: store.NewID(), Status: model.Active, Label: l.request.Label,
		Project: l.place.Project, Environment: l.place.Environment, Agent: plan.Snapshot.Agent,
		User: user.Email, UserID: user.ID, LaunchedBy: caller.User.Email, LaunchedByID: caller.User.ID,
		SnapshotDigest: plan.Snapshot.Digest, Snapshot: plan.Snapshot,
		CreatedAt: now, ExpiresAt: now.Add(lifetime(l.request.TTLSeconds)), LeaseSeconds: l.request.LeaseSeconds,
	}
	prepared := store.Launch{Task: task}
	if task.LeaseExpiresAt = task.LeaseFrom(now); task.LeaseExpiresAt != nil {
		prepared.RenewerHash = caller.ExchangedHash()
	}
	prepared.Topics = slices.Concat(caller.Topics(), store.PlanTopics(l.place, user.ID))
	if user.ID != caller.User.ID {
		prepared.Topics = append(prepared.Topics, store.UserTopic(user.Email))
	}
	task.Token, prepared.TokenHash = newToken(task.ID)
	prepared.IdempotencyKey, prepared.RequestDigest = l.digests(caller)
	return prepared, nil
}

// digests returns what is stored of the idempotency key and of the request, if there is a key.
func (l *launch) digests(caller *access.Caller) (key, request string) {
	if l.idempotencyKey == "" {
		return "", ""
	}
	return model.DigestOf(caller.User.ID, l.idempotencyKey), l.request.Digest(l.place.Project)
}

// earlierTask returns the task, with its snapshot, that the same request has launched before, or nil.
func (l *launch) earlierTask(ctx context.Context, caller *access.Caller) (*model.Task, error) {
	key, request := l.digests(caller)
	if key == "" {
		return nil, nil
	}
	if _, err := l.authorize(ctx, caller, l.place, l.request); err != nil {
		return nil, err
	}
	task, itsRequest, err := caller.Data.TaskByKey(ctx, key)
	if task == nil {
		return nil, err
	}
	if itsRequest != request {
		return nil, model.Errorf(model.KindConflict, "idempotency_conflict",
			"You used this Idempotency-Key for a different launch. Use a new key.")
	}
	return withSnapshot(ctx, caller.Data, task)
}

// addToken gives an unfinished task a further token, since the first cannot be shown again.
func addToken(op *access.Operation, task *model.Task) error {
	if task.Status.IsFinal() {
		op.Unchanged()
		return nil
	}
	var hash string
	task.Token, hash = newToken(task.ID)
	op.Record(access.TaskSubject(task), "token")
	return op.AddTaskToken(task.ID, hash)
}

func placeOf(project string, request *model.LaunchRequest) model.Place {
	return model.Place{Project: project, Environment: cmp.Or(request.Environment, model.DefaultEnvironment)}
}

func lifetime(ttlSeconds int64) time.Duration {
	return cmp.Or(time.Duration(ttlSeconds)*time.Second, model.DefaultTaskTTL)
}

func refusal(unresolved []model.Omission) error {
	ref, reason := unresolved[0].Ref, unresolved[0].Reasons[0]
	err := model.Errorf(model.KindConflict, "launch_refused",
		"The launch needs %s, which is unavailable. %s %s", ref, reason.Message, reason.Remedy)
	if others := len(unresolved) - 1; others > 0 {
		err.Detail += fmt.Sprintf(" It also lacks %s.", model.Plural(others, "other required ref"))
	}
	err.Unresolved = unresolved
	return err
}
