package store

import (
	"context"
	"time"

	"loadout/internal/model"
)

// Signal is a brief word from one replica to the others. It travels as a topic of the revision log, and has no data.
// It may be lost, so it is only for what can be done without.
type Signal string

func (s Signal) topic() Topic { return Topic("signal/" + s) }

// Signal sends signals, unless this replica is alone.
func (s *Store) Signal(ctx context.Context, signals []Signal) error {
	running, err := all[replicaRow](s.query(ctx).Where("seen_at >= ?", model.Now().Add(-time.Hour)).Limit(2))
	if err != nil || len(running) < 2 {
		return err
	}
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		for _, signal := range signals {
			tx.touch(signal.topic())
		}
		return nil
	})
}

// Signalled reports whether a signal is known to have been sent after a revision.
func (s *Store) Signalled(since int64, signal Signal) bool {
	s.revisions.mu.RLock()
	defer s.revisions.mu.RUnlock()
	topic := signal.topic()
	return max(s.revisions.newer[topic], s.revisions.older[topic]) > since
}
