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

// keepHouse does the server's own chores until ctx ends.
func (s *Server) keepHouse(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() { s.repeat(ctx, heartbeat, heartbeat, "announce this replica", s.announce) })
	loops.Go(func() { s.repeat(ctx, 0, time.Hour, "prune old records", s.prune) })
	loops.Wait()

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = s.store.Withdraw(ctx, s.id) // Silence soon says the same.
}

func (s *Server) repeat(ctx context.Context, delay, interval time.Duration, chore string, do func(context.Context) error) {
	for ; pause(ctx, delay) == nil; delay = interval {
		if err := do(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("could not "+chore, "error", err)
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
