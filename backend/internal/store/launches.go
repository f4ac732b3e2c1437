package store

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

// Launch is a task, with its frozen snapshot, that is waiting to be stored.
type Launch struct {
	Task *model.Task
	// AsOf is a revision from before anything that the launch depends on was read.
	AsOf int64

	stored bool
}

// Launch stores a task durably. It reports false, and stores nothing, if the access rules or the
// configuration changed after AsOf or the idempotency key was taken: the launch must then be worked out again.
func (s *Store) Launch(ctx context.Context, launch Launch) (bool, error) {
	if err := s.launches.do(ctx, &launch); err != nil {
		return false, err
	}
	return launch.stored, nil
}

// Launch stores a task as part of a change, where nothing can overtake it.
func (tx *Tx) Launch(_ context.Context, launch Launch) (bool, error) {
	if err := insertSnapshots(tx.db, map[string]*model.Snapshot{launch.Task.Snapshot.Digest: launch.Task.Snapshot}); err != nil {
		return false, err
	}
	err := insertTasks(tx.db, []*Launch{&launch})
	return launch.stored, err
}

func (s *Store) insertLaunches(ctx context.Context, launches []*Launch) error {
	var revision int64
	snapshots := map[string]*model.Snapshot{}
	err := s.writer.WithContext(ctx).Transaction(func(db *gorm.DB) error {
		// With the lock held no change is in flight, so the revisions read next stay true until the commit.
		if err := s.lock(db, true); err != nil {
			return err
		}
		if err := s.syncOn(db); err != nil {
			return err
		}
		revision = s.Revision()
		launches = slices.DeleteFunc(launches, func(launch *Launch) bool {
			task := launch.Task
			return !s.Unchanged(launch.AsOf, AccessTopic, TokensTopic, UserTopic(task.User), UserTopic(task.LaunchedBy)) ||
				!s.Unchanged(launch.AsOf, ConfigTopics(task.Project)...)
		})
		for _, launch := range launches {
			if known, ok := s.storedSnapshots.Get(launch.Task.Snapshot.Digest); !ok || !s.Unchanged(known, snapshotsTopic) {
				snapshots[launch.Task.Snapshot.Digest] = launch.Task.Snapshot
			}
		}
		if err := insertSnapshots(db, snapshots); err != nil {
			return err
		}
		return insertTasks(db, launches)
	})
	if err == nil {
		for digest := range snapshots {
			s.storedSnapshots.Add(digest, revision)
		}
	}
	return err
}

func insertTasks(db *gorm.DB, launches []*Launch) error {
	if len(launches) == 0 {
		return nil
	}
	// Taking idempotency keys in one order keeps two replicas from deadlocking.
	slices.SortFunc(launches, func(a, b *Launch) int { return strings.Compare(a.Task.IdempotencyKey, b.Task.IdempotencyKey) })
	tasks, ids := make([]*model.Task, len(launches)), make([]string, len(launches))
	for i, launch := range launches {
		tasks[i], ids[i] = launch.Task, launch.Task.ID
	}
	if launches[len(launches)-1].Task.IdempotencyKey != "" {
		// Being ready for a conflict costs every row, so it waits for a key that could have one.
		db = db.Clauses(clause.OnConflict{DoNothing: true}).Session(&gorm.Session{})
	}
	result := db.Create(tasks)
	if result.Error != nil {
		return result.Error
	}
	if int(result.RowsAffected) < len(tasks) {
		if err := db.Model(&model.Task{}).Where("id IN ?", slices.Clone(ids)).Pluck("id", &ids).Error; err != nil {
			return err
		}
	}
	for _, launch := range launches {
		launch.stored = slices.Contains(ids, launch.Task.ID)
	}
	return nil
}
