package store

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// Task returns a task by ID.
func (s *Store) Task(ctx context.Context, id string) (*model.Task, error) {
	task, err := one[model.Task](s.read(ctx).Where("id = ?", id), "task", id)
	if err == nil {
		task.Settle(model.Now())
	}
	return task, err
}

// TaskByKey returns the task that took an idempotency key, or nil.
func (s *Store) TaskByKey(ctx context.Context, key string) (*model.Task, error) {
	task, err := first[model.Task](s.read(ctx).Where("idempotency_key = ? AND idempotency_key <> ''", key))
	if task != nil {
		task.Settle(model.Now())
	}
	return task, err
}

type taskToken struct{ TaskID, Hash string }

// AddTaskToken lets a further token open a task.
func (tx *Tx) AddTaskToken(taskID, hash string) error {
	return tx.db.Create(&taskToken{taskID, hash}).Error
}

// HasTaskToken reports whether a hash was given to AddTaskToken.
func (s *Store) HasTaskToken(ctx context.Context, taskID, hash string) (bool, error) {
	token, err := first[taskToken](s.read(ctx).Where("task_id = ? AND hash = ?", taskID, hash))
	return token != nil, err
}

// OverdueTasks returns some of the tasks whose time is up but whose stored status is still active.
func (s *Store) OverdueTasks(ctx context.Context) ([]*model.Task, error) {
	const batch = 1000
	return all[model.Task](s.read(ctx).Where("finished_at IS NULL AND expires_at <= ?", model.Now()).Order("expires_at").Limit(batch))
}

// FinishTasks gives active tasks their final status, and updates them in place.
func (tx *Tx) FinishTasks(status model.TaskStatus, tasks ...*model.Task) error {
	const idsPerStatement = 1000
	var finishedAt any = tx.now
	if status == model.Expired {
		finishedAt = gorm.Expr("expires_at")
	}
	for chunk := range slices.Chunk(tasks, idsPerStatement) {
		ids := make([]string, len(chunk))
		for i, task := range chunk {
			tx.raise(TaskTopic(task.ID))
			ids[i], task.Status, task.FinishedAt = task.ID, status, &tx.now
		}
		if err := tx.db.Exec("UPDATE tasks SET status = ?, finished_at = ? WHERE id IN ?", status, finishedAt, ids).Error; err != nil {
			return err
		}
		if err := tx.destroyUnused("id IN (SELECT version_id FROM snapshot_uses WHERE digest IN (SELECT snapshot_digest FROM tasks WHERE id IN ?))", ids); err != nil {
			return err
		}
	}
	return nil
}

// ExtendTask moves a task's expiry.
func (tx *Tx) ExtendTask(task *model.Task, expiresAt time.Time) error {
	tx.raise(TaskTopic(task.ID))
	task.ExpiresAt = expiresAt
	return tx.db.Exec("UPDATE tasks SET expires_at = ? WHERE id = ?", expiresAt, task.ID).Error
}
