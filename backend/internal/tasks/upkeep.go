package tasks

import (
	"context"
	"sync"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
)

// Run follows other replicas' changes, writes the call log and expires tasks, until ctx ends. Its last act is to write the call log.
func (s *Service) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { s.every(ctx, 250*time.Millisecond, "follow changes", s.store.Sync) })
	loops.Go(func() { s.every(ctx, 500*time.Millisecond, "write the call log", s.flushCalls) })
	loops.Go(func() { s.every(ctx, 5*time.Second, "expire tasks", s.expire) })
	loops.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := s.flushCalls(ctx); err != nil {
		s.log.Error("could not write the call log", "error", err)
	}
}

// every repeats a chore, and logs only when it starts or stops failing.
func (s *Service) every(ctx context.Context, interval time.Duration, chore string, do func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := do(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Error("could not "+chore, "error", err)
		} else if err == nil && failing {
			s.log.Info("can " + chore + " again")
		}
		failing = err != nil
	}
}

// expire stores the status of tasks whose time is up, which releases the secret versions that they pinned.
// Their tokens stopped working on time, whenever this runs.
func (s *Service) expire(ctx context.Context) error {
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
