package access

import (
	"context"
	"errors"
	"slices"

	"loadout/internal/model"
	"loadout/internal/store"
)

// begin starts a transaction, once the sweeps of earlier changes are out of its way.
func (s *Service) begin(ctx context.Context, mode store.Mode) (*store.Transaction, error) {
	for {
		transaction, err := s.store.Begin(ctx, mode)
		if !errors.Is(err, store.ErrSweepPending) {
			return transaction, err
		}
		if err := s.Sweep(ctx); err != nil {
			return nil, err
		}
	}
}

// Sweep does what committed changes have left to be done. Each change does that itself before it returns, and the
// service's owner must call it regularly for those that could not.
func (s *Service) Sweep(ctx context.Context) error {
	if err := s.sweeping.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.sweeping.Release(1)
	sweeps, err := s.store.Sweeps(ctx)
	if err != nil {
		return err
	}
	for _, sweep := range sweeps {
		if sweep.Deleted != nil {
			err = s.store.DetachHistory(ctx, sweep)
		} else {
			err = s.revokeChosen(ctx, sweep)
		}
		if err == nil {
			err = s.store.EndSweep(ctx, sweep)
		}
		if err != nil && !errors.Is(err, store.ErrSweepDone) {
			return err
		}
	}
	return nil
}

func (s *Service) revokeChosen(ctx context.Context, sweep store.Sweep) error {
	if err := s.store.Sync(ctx); err != nil { // The change may be another replica's.
		return err
	}
	actor := Actor{Name: sweep.Actor, Request: Request{ID: sweep.RequestID}}
	return s.store.EachChosenTask(ctx, *sweep.Revoke, func(tasks []*model.Task) (err error) {
		if sweep.Revoke.Unauthorized {
			if tasks, err = s.unauthorized(ctx, tasks); err != nil {
				return err
			}
		}
		for step := range slices.Chunk(tasks, store.SweepStep) {
			err := s.ChangeAs(ctx, actor, store.Tasks, func(op *Operation) (err error) {
				if err = op.LockSweep(sweep); err == nil {
					_, err = op.FinishTasks(model.Revoked, step...)
				}
				return err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// unauthorized returns the tasks whose users can no longer launch where those run.
// Their tokens are refused anyway, but only until someone gives the permission again.
func (s *Service) unauthorized(ctx context.Context, tasks []*model.Task) (found []*model.Task, err error) {
	for _, task := range tasks {
		member, err := s.Member(ctx, s.store.Reader, task.User)
		if err != nil && !model.IsKind(err, model.KindNotFound) {
			return nil, err
		}
		if !member.MayRun(task) {
			found = append(found, task)
		}
	}
	return found, nil
}
