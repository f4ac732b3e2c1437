package store

import (
	"context"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

type taskRow struct {
	ID                       string
	Status                   model.TaskStatus
	Project, Environment     string
	Agent                    model.Agent
	Label                    string
	UserEmail, UserID        string
	LaunchedBy, LaunchedByID string
	SnapshotDigest           string
	CreatedAt                time.Time `gorm:"autoCreateTime:false"`
	ExpiresAt                time.Time
	FinishedAt               *time.Time
	TokenHash                string
	IdempotencyKey           string
	RequestDigest            string
	LeaseSeconds             int
	LeaseExpiresAt           *time.Time
	RenewerHash              string
}

func (taskRow) TableName() string { return "tasks" }

// task returns the task as it stands now, which the stored status may not show.
func (r *taskRow) task() *model.Task {
	if r == nil {
		return nil
	}
	task := &model.Task{
		ID: r.ID, Status: r.Status, Project: r.Project, Environment: r.Environment, Agent: r.Agent, Label: r.Label,
		User: r.UserEmail, UserID: r.UserID, LaunchedBy: r.LaunchedBy, LaunchedByID: r.LaunchedByID,
		SnapshotDigest: r.SnapshotDigest, CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, FinishedAt: r.FinishedAt,
		LeaseSeconds: r.LeaseSeconds, LeaseExpiresAt: r.LeaseExpiresAt,
	}
	task.Settle(model.Now())
	return task
}

func allTasks(query *gorm.DB) ([]*model.Task, error) {
	rows, err := all[taskRow](query)
	return mapped(rows, (*taskRow).task), err
}

// Task returns a task by ID, without its snapshot.
func (r Reader) Task(ctx context.Context, id string) (*model.Task, error) {
	row, err := one[taskRow](r.query(ctx).Where("id = ?", id), "task", id)
	return row.task(), err
}

// TaskByKey returns the task that took an idempotency key, or nil, and the digest of the request that launched it.
func (r Reader) TaskByKey(ctx context.Context, key string) (task *model.Task, requestDigest string, err error) {
	row, err := first[taskRow](r.query(ctx).Where("idempotency_key = ? AND idempotency_key <> ''", key))
	if row == nil {
		return nil, "", err
	}
	return row.task(), row.RequestDigest, nil
}

// TaskByToken returns the task of an ID if the token with a hash opens it, and otherwise nil.
func (r Reader) TaskByToken(ctx context.Context, id, hash string) (*model.Task, error) {
	const opens = "id = @id AND " +
		"(token_hash = @hash OR EXISTS (SELECT 1 FROM task_tokens WHERE task_id = @id AND hash = @hash))"
	row, err := first[taskRow](r.query(ctx).Where(opens, map[string]any{"id": id, "hash": hash}))
	return row.task(), err
}

// TaskTokenHash returns the hash of the token that a task was launched with.
func (r Reader) TaskTokenHash(ctx context.Context, id string) (string, error) {
	row, err := one[taskRow](r.query(ctx).Select("token_hash").Where("id = ?", id), "task", id)
	if err != nil {
		return "", err
	}
	return row.TokenHash, nil
}

type taskTokenRow struct{ TaskID, Hash string }

func (taskTokenRow) TableName() string { return "task_tokens" }

// AddTaskToken lets a further token open a task.
func (tx *Tx) AddTaskToken(taskID, hash string) error {
	return insert(tx, []taskTokenRow{{taskID, hash}})
}

// LockTask returns a task by ID, and keeps others from changing it until the transaction ends.
func (tx *Tx) LockTask(id string) (*model.Task, error) {
	if err := tx.requireTasks(); err != nil {
		return nil, err
	}
	row, err := one[taskRow](tx.locking(forUpdate).Where("id = ?", id), "task", id)
	return row.task(), err
}

// ExtendTask moves the expiry of a task that has been locked.
func (tx *Tx) ExtendTask(task *model.Task, expiresAt time.Time) error {
	tx.touch(TaskTopic(task.ID))
	task.ExpiresAt = expiresAt
	return tx.wrote("extend a task", tx.db.Exec("UPDATE tasks SET expires_at = ? WHERE id = ?", expiresAt, task.ID))
}

// Deadline is a time at which an unfinished task is due a final status.
type Deadline struct {
	Status model.TaskStatus
	// It comes some grace after the time in a column.
	column string
	grace  time.Duration
}

// The end of a task's life, and that of the time in which its lapsed lease can be taken up.
var (
	Expiry      = Deadline{model.Expired, "expires_at", 0}
	Abandonment = Deadline{model.Ended, "lease_expires_at", model.MaxLapse}
)

func (d Deadline) hasPassed() clause.Expr {
	return gorm.Expr("finished_at IS NULL AND "+d.column+" <= ?", model.Now().Add(-d.grace))
}

// HasOverdueTasks reports whether some task is past a deadline while its stored status is still active.
func (r Reader) HasOverdueTasks(ctx context.Context, deadline Deadline) (bool, error) {
	return exists[taskRow](r.query(ctx).Where(deadline.hasPassed()))
}

// LockOverdueTasks returns some of those tasks. It waits for any that another transaction is about to finish.
func (tx *Tx) LockOverdueTasks(deadline Deadline) ([]*model.Task, error) {
	if err := tx.requireTasks(); err != nil {
		return nil, err
	}
	overdue := deadline.hasPassed()
	soonest := tx.db.Table("tasks").Where(overdue).Select("id").Order(deadline.column + ", id").Limit(SweepStep)
	// The condition is repeated for a row that changes during the wait. coalesce keeps the planner to the primary key.
	return allTasks(tx.locking(forUpdate).Where("id IN (?) AND coalesce(?, false)", soonest, overdue).Order("id"))
}
