package tasks

import (
	"context"
	"errors"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

const (
	// lapseRecheck is how often a token whose lease has lapsed may cost a query.
	lapseRecheck = time.Second
	// resumeWait is how long AwaitAdmission waits, for at most maxAwaiting requests at a time.
	resumeWait  = 2 * time.Second
	maxAwaiting = 64
)

var errLapsed = model.Errorf(model.KindUnauthenticated, model.LeaseLapsed,
	"This task's lease has lapsed: the process that launched it was killed, is suspended, or cannot reach Loadout. "+
		"The token works again if the lease is renewed within a day.")

// RenewLease starts a task's lease afresh, and returns the task without its snapshot. A finished task stays as it is.
func (s *Service) RenewLease(ctx context.Context, caller *access.Caller, id string) (*model.Task, error) {
	task, err := caller.Data.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	// A login suffices even where the launch took a confirmation, so the grants are then judged without its limit.
	isTheirs := caller.User.ID == task.UserID || caller.User.ID == task.LaunchedByID
	switch {
	case isTheirs && (access.ChangesOwn(caller) == nil || caller.LaunchedFor(task)):
		return s.renewAs(ctx, caller.Actor(), task)
	case caller.SeesTask(task):
		return nil, errNotRenewer
	default:
		return nil, model.NotFound("task", id)
	}
}

var errNotRenewer = model.Errorf(model.KindForbidden, "forbidden",
	"Only the task's user or its launcher can renew its lease, and only while they may launch it.")

// RenewLeaseAfterExchange is RenewLease for an exchanged token that has ended. It still renews the leases of the tasks
// that it launched, since a job can outlast the only OIDC token that it is given.
func (s *Service) RenewLeaseAfterExchange(
	ctx context.Context, request access.Request, token, id string,
) (*model.Task, error) {
	task, err := s.store.TaskByRenewer(ctx, id, access.HashToken(token))
	if err != nil {
		return nil, err
	}
	if task == nil {
		return nil, access.ErrBadCredential
	}
	return s.renewAs(ctx, access.Actor{Name: task.LaunchedBy, Request: request}, task)
}

// renewAs renews for the task's user or launcher.
func (s *Service) renewAs(ctx context.Context, actor access.Actor, task *model.Task) (*model.Task, error) {
	if task.Status.IsFinal() {
		return task, nil
	}
	member, err := s.access.Member(ctx, s.store.Reader, actor.Name)
	if err != nil {
		return nil, err
	}
	if !member.MayRun(task) && !member.LaunchedFor(task) {
		return nil, errNotRenewer
	}
	if task.LeaseExpiresAt == nil {
		return nil, model.Errorf(model.KindConflict, "no_lease",
			"The task was launched without leaseSeconds, so it has no lease to renew.")
	}
	if task.Status == model.Active {
		if renewed, err := s.store.RenewLease(ctx, task); renewed || err != nil {
			return task, err
		}
	}
	err = s.access.ChangeAs(ctx, actor, store.Tasks, func(op *access.Operation) (err error) {
		if task, err = op.LockTask(task.ID); err != nil {
			return err
		}
		return resume(op, task)
	})
	return task, err
}

// resume takes up the lease of a locked task, if it is still lapsed and not for too long.
func resume(op *access.Operation, task *model.Task) error {
	if task.Status != model.Lapsed {
		op.Unchanged()
		return nil
	}
	if op.Now().Sub(*task.LeaseExpiresAt) >= model.MaxLapse {
		return finishLocked(op, task, model.Ended)
	}
	op.Record(access.TaskSubject(task), "resume",
		model.Change{Field: "status", Before: model.Lapsed, After: model.Active},
		model.Change{Field: "leaseExpiresAt", Before: *task.LeaseExpiresAt, After: *task.LeaseFrom(op.Now())})
	return op.ResumeTask(task)
}

// withCurrentLease reads a task again if the lease that is remembered of it is past, since a renewal tells no cache.
func (s *Service) withCurrentLease(ctx context.Context, known *admittedTask, token string) (*admittedTask, error) {
	now := model.Now()
	if !known.task.HasLapsed(now) || known.task.Status == model.Lapsed && now.Sub(known.readAt) < lapseRecheck {
		return known, nil
	}
	known.forget.Do(func() { s.admitted.Remove(access.HashToken(token)) })
	return s.admittedBy(ctx, token)
}

// AwaitAdmission is Admit, but gives a lapsed lease a moment to be taken up. An agent wakes together with the process
// that renews its lease, and may give a server up for good after one refusal.
func (s *Service) AwaitAdmission(ctx context.Context, token string) (*Live, error) {
	live, err := s.Admit(ctx, token)
	if !errors.Is(err, errLapsed) {
		return live, err
	}
	defer s.awaiting.Add(-1)
	if s.awaiting.Add(1) > maxAwaiting {
		return nil, err
	}
	for deadline := time.Now().Add(resumeWait); errors.Is(err, errLapsed) && time.Now().Before(deadline); {
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(50 * time.Millisecond):
		}
		live, err = s.Admit(ctx, token)
	}
	return live, err
}
