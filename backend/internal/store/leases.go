package store

import (
	"context"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// RenewLease starts a task's lease afresh, unless by now it has lapsed or the task has finished. It touches no topic,
// so whoever remembers a lease must read it again before taking it for lapsed.
func (s *Store) RenewLease(ctx context.Context, task *model.Task) (renewed bool, err error) {
	err = s.inTx(ctx, Tasks, func(tx *Tx) error {
		// coalesce keeps the planner to the primary key.
		const update = `UPDATE tasks SET lease_expires_at = ?
			WHERE id = ? AND coalesce(status = 'active' AND lease_expires_at > ?, false)`
		until := task.LeaseFrom(tx.Now())
		result := tx.db.Exec(update, until, task.ID, tx.Now())
		if renewed = result.RowsAffected > 0; renewed {
			task.LeaseExpiresAt = until
		}
		return tx.wrote("renew a lease", result)
	})
	return renewed, err
}

// ResumeTask starts afresh the lapsed lease of a task that has been locked.
func (tx *Tx) ResumeTask(task *model.Task) error {
	tx.touch(TaskTopic(task.ID))
	task.Status, task.LeaseExpiresAt = model.Active, task.LeaseFrom(tx.Now())
	const update = "UPDATE tasks SET lease_expires_at = ? WHERE id = ?"
	return tx.wrote("resume a task", tx.db.Exec(update, task.LeaseExpiresAt, task.ID))
}

// TaskByRenewer returns the task of an ID if the exchanged token with a hash launched it, and otherwise nil.
func (r Reader) TaskByRenewer(ctx context.Context, id, hash string) (*model.Task, error) {
	row, err := first[taskRow](r.query(ctx).Where("id = ? AND renewer_hash = ?", id, hash))
	return row.task(), err
}

// whereLease tells active tasks from lapsed ones, which are stored alike.
func whereLease(db *gorm.DB, status model.TaskStatus) *gorm.DB {
	switch status {
	case model.Active:
		return db.Where("coalesce(lease_expires_at > ?, true)", model.Now())
	case model.Lapsed:
		return db.Where("id IN (SELECT id FROM tasks WHERE finished_at IS NULL AND lease_expires_at <= ?)", model.Now())
	default:
		return db
	}
}
