package server

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

const (
	// heartbeat is how often a server says that it is running, and looks for a rotated key file.
	heartbeat = 5 * time.Second
	// breather is the pause between the turns of a long job, in which others get theirs.
	breather = 20 * time.Millisecond
)

// keepHouse does the server's chores until ctx ends. Its last act is to write the call log.
func (s *Server) keepHouse(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { s.repeat(ctx, 250*time.Millisecond, "follow other replicas' changes", s.store.Sync) })
	loops.Go(func() { s.repeat(ctx, 500*time.Millisecond, "write the call log", s.tasks.FlushCalls) })
	loops.Go(func() { s.repeat(ctx, 5*time.Second, "expire tasks", s.tasks.Expire) })
	loops.Go(func() {
		if pause(ctx, heartbeat) == nil { // Listen has just announced it.
			s.repeat(ctx, heartbeat, "announce this replica", s.announce)
		}
	})
	loops.Go(func() { s.repeat(ctx, time.Hour, "prune old records", s.prune) })
	loops.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if err := s.tasks.FlushCalls(ctx); err != nil {
		s.log.Error("could not write the call log", "error", err)
	}
	_ = s.store.Withdraw(ctx, s.id) // Silence soon says the same.
}

// repeat does a chore now and after every interval, and logs only when it starts or stops failing.
func (s *Server) repeat(ctx context.Context, interval time.Duration, chore string, do func(context.Context) error) {
	for failing := false; ; {
		err := do(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Error("could not "+chore, "error", err)
		} else if err == nil && failing {
			s.log.Info("can " + chore + " again")
		}
		if failing = err != nil; pause(ctx, interval) != nil {
			return
		}
	}
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

func (s *Server) announce(ctx context.Context) error {
	host, _ := os.Hostname() // It only helps an operator to find this replica.
	return errors.Join(s.store.FollowKeys(ctx), s.store.Announce(ctx, s.id, host))
}

// prune removes what is past its retention, in short turns. Replicas that prune together share the work.
func (s *Server) prune(ctx context.Context) error {
	pins, err := s.store.Pins(ctx)
	retention := store.Retention{Tasks: daysAgo(s.settings.TaskRetentionDays), Audit: daysAgo(s.settings.AuditRetentionDays), Pins: pins}
	for err == nil {
		var pruned store.Pruned
		err = s.access.ChangeAs(ctx, access.SystemActor, access.Request{}, func(change *access.Change) (err error) {
			if pruned, err = change.Prune(retention); len(pruned) > 0 {
				change.Record(access.Subject{Noun: "retention", Name: "old records"}, "prune", model.Diff(pruned, nil)...)
			}
			return err
		})
		if err != nil || len(pruned) == 0 {
			break
		}
		err = pause(ctx, breather)
	}
	return err
}

// daysAgo returns the start of a retention period. No record is older than that of 0 days.
func daysAgo(days int) time.Time {
	if days == 0 {
		return time.Unix(0, 0).UTC()
	}
	return model.Now().AddDate(0, 0, -days)
}
