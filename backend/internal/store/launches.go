package store

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

// Basis is what a write in a batch was worked out from. The batch stores it only if that still holds.
type Basis struct {
	// Topics cover all that was read, and AsOf is a revision from before any of it was.
	Topics []Topic
	AsOf   int64
}

func (s *Store) holds(basis Basis) bool { return s.Unchanged(basis.AsOf, basis.Topics...) }

// Launch is a new task, with its frozen snapshot, and what is never shown of it.
type Launch struct {
	Task      *model.Task
	TokenHash string
	// RenewerHash is that of the exchanged token that launches a task with a lease, or empty.
	RenewerHash string
	// IdempotencyKey is a digest of the caller and their key, or empty. RequestDigest goes with it.
	IdempotencyKey, RequestDigest string
	Basis
}

func (l *Launch) row() taskRow {
	t := l.Task
	return taskRow{
		ID: t.ID, Status: t.Status, Project: t.Project, Environment: t.Environment, Agent: t.Agent, Label: t.Label,
		UserEmail: t.User, UserID: t.UserID, LaunchedBy: t.LaunchedBy, LaunchedByID: t.LaunchedByID,
		SnapshotDigest: t.SnapshotDigest, CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt,
		TokenHash: l.TokenHash, IdempotencyKey: l.IdempotencyKey, RequestDigest: l.RequestDigest,
		LeaseSeconds: t.LeaseSeconds, LeaseExpiresAt: t.LeaseExpiresAt, RenewerHash: l.RenewerHash,
	}
}

type pendingLaunch struct {
	Launch
	stored bool
}

// Launch stores a task durably, in one commit with those of concurrent callers. It reports false, and stores nothing,
// if one of the launch's topics has changed or its idempotency key is taken.
func (s *Store) Launch(ctx context.Context, launch Launch) (stored bool, err error) {
	pending := &pendingLaunch{Launch: launch}
	if err := s.launches.do(ctx, pending); err != nil {
		return false, err
	}
	return pending.stored, nil
}

// Launch stores a task that was worked out within this transaction, where no change can overtake it.
// It reports false if the idempotency key is taken.
func (tx *Tx) Launch(launch Launch) (stored bool, err error) {
	if err := tx.configure(); err != nil {
		return false, err
	}
	tx.holdLaunches()
	pending := &pendingLaunch{Launch: launch}
	_, err = tx.insertLaunches([]*pendingLaunch{pending})
	if err == nil {
		err = tx.flush()
	}
	return pending.stored, err
}

func (s *Store) launchBatch(ctx context.Context, launches []*pendingLaunch) error {
	var (
		revision  int64
		snapshots []*model.Snapshot
	)
	err := s.inTx(ctx, batch, func(tx *Tx) (err error) {
		// A change that must see these tasks has either committed, and shows here, or waits for this commit.
		tx.shareLock(launchLock)
		if _, err := tx.sync(); err != nil {
			return err
		}
		revision = s.Revision()
		overtaken := func(l *pendingLaunch) bool { return !s.holds(l.Basis) }
		snapshots, err = tx.insertLaunches(slices.DeleteFunc(launches, overtaken))
		return err
	})
	if err != nil {
		return err
	}
	for _, snapshot := range snapshots {
		s.storedSnapshots.Add(snapshot.Digest, revision)
	}
	return nil
}

// insertLaunches stores tasks with those of their snapshots that may be new, which it returns.
func (tx *Tx) insertLaunches(launches []*pendingLaunch) ([]*model.Snapshot, error) {
	tx.insertTasks(launches)
	withNewSnapshot := slices.DeleteFunc(slices.Clone(launches), tx.store.hasStoredSnapshot)
	if len(withNewSnapshot) == 0 {
		return nil, nil
	}
	// A launch whose key is taken must leave no snapshot behind, since only a task's removal takes one away.
	if err := tx.flush(); err != nil {
		return nil, err
	}
	stored := slices.DeleteFunc(withNewSnapshot, func(l *pendingLaunch) bool { return !l.stored })
	snapshots := mapped(stored, func(l *pendingLaunch) *model.Snapshot { return l.Task.Snapshot })
	return snapshots, tx.insertSnapshots(snapshots)
}

func (s *Store) hasStoredSnapshot(launch *pendingLaunch) bool {
	storedAt, ok := s.storedSnapshots.Get(launch.Task.SnapshotDigest)
	return ok && s.Unchanged(storedAt, snapshotsTopic)
}

// insertTasks queues the rows of launches. Once that has run, each launch says whether it was stored.
func (tx *Tx) insertTasks(launches []*pendingLaunch) {
	if len(launches) == 0 {
		return
	}
	// Taking idempotency keys in one order keeps two batches from deadlocking.
	slices.SortFunc(launches, func(a, b *pendingLaunch) int {
		return strings.Compare(a.IdempotencyKey, b.IdempotencyKey)
	})
	db := tx.build().Clauses(clause.Returning{Columns: []clause.Column{{Name: "id"}}})
	if launches[len(launches)-1].IdempotencyKey != "" {
		// Being ready for a conflict costs every row, so it waits for a key that could have one.
		db = db.Clauses(clause.OnConflict{DoNothing: true})
	}
	tx.queue("insert tasks", db.Create(mapped(launches, (*pendingLaunch).row)), func(row cursor) error {
		var id string
		err := row.Scan(&id)
		for _, launch := range launches {
			launch.stored = launch.stored || launch.Task.ID == id
		}
		tx.writes++
		return err
	})
}
