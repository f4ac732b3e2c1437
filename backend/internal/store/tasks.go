package store

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"loadout/internal/model"
)

var tasksByID = order{column: "id", descending: true, searched: "label || ' ' || id"}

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

// TaskReach is which tasks a user may see or act on.
type TaskReach struct {
	User *model.User
	// Any is where every task is within reach, Own where the user's own are, and Launched where those are that they launched for others.
	Any, Own, Launched model.Reach
}

func (r TaskReach) apply(db *gorm.DB) *gorm.DB {
	if r.Any.Everywhere {
		return db
	}
	anyTask, anyArgs := within(r.Any)
	own, ownArgs := within(r.Own)
	launched, launchedArgs := within(r.Launched)
	return db.Where(
		anyTask+" OR (user_email = ? AND user_id = ? AND "+own+") OR (launched_by = ? AND launched_by <> user_email AND launched_by_id = ? AND "+launched+")",
		slices.Concat(anyArgs, []any{r.User.Email, r.User.ID}, ownArgs, []any{r.User.Email, r.User.ID}, launchedArgs)...)
}

// Tasks lists the tasks within reach, newest first.
func (s *Store) Tasks(ctx context.Context, reach TaskReach, filter model.TaskFilter, query model.PageQuery) (model.Page[*model.Task], error) {
	now := model.Now()
	db := whereTask(reach.apply(s.read(ctx)), filter, now)
	tasks, err := page(db, tasksByID, query, func(task *model.Task) string { return task.ID })
	for _, task := range tasks.Items {
		task.Settle(now)
	}
	return tasks, err
}

func whereTask(db *gorm.DB, filter model.TaskFilter, now time.Time) *gorm.DB {
	db = whereSet(whereSet(db, "project", filter.Project), "environment", filter.Environment)
	db = whereSet(db, "user_email", model.NormalEmail(filter.User))
	db = whereUses(db, serverUse, filter.Server)
	// The literal statuses let both databases use the partial indexes.
	switch filter.Status {
	case "":
		return db
	case model.Active:
		return db.Where("status = 'active' AND expires_at > ?", now)
	case model.Expired:
		return db.Where("(status <> 'active' AND status = 'expired') OR (status = 'active' AND expires_at <= ?)", now)
	default:
		return db.Where("status <> 'active' AND status = ?", filter.Status)
	}
}

func whereUses(db *gorm.DB, kind, name string) *gorm.DB {
	if name == "" {
		return db
	}
	return db.Where("snapshot_digest IN (SELECT digest FROM snapshot_uses WHERE kind = ? AND name = ?)", kind, model.Fold(name))
}

// ActiveTasks returns the active tasks inside a reach that a revocation chooses.
func (s *Store) ActiveTasks(ctx context.Context, reach model.Reach, choice model.Revocation) ([]*model.Task, error) {
	filter := model.TaskFilter{Project: choice.Project, Environment: choice.Environment, Server: choice.Server, User: choice.User, Status: model.Active}
	db := whereUses(whereTask(whereWithin(s.read(ctx), reach), filter, model.Now()), secretUse, choice.Secret)
	if choice.StaleOnly {
		db = db.Where(`EXISTS (SELECT 1 FROM snapshot_uses u JOIN ciphertexts c ON c.id = u.version_id
			WHERE u.digest = tasks.snapshot_digest AND u.kind = ? AND u.name = ? AND c.retired)`, secretUse, model.Fold(choice.Secret))
	}
	return all[model.Task](db.Order("id DESC"))
}

// CountActiveTasks counts the active tasks of a project or an environment.
func (s *Store) CountActiveTasks(ctx context.Context, place model.Place) (count int64, err error) {
	filter := model.TaskFilter{Project: place.Project, Environment: place.Environment, Status: model.Active}
	err = whereTask(s.read(ctx).Model(&model.Task{}), filter, model.Now()).Count(&count).Error
	return count, err
}

// OverdueTasks returns some of the tasks whose time is up but whose stored status is still active.
func (s *Store) OverdueTasks(ctx context.Context) ([]*model.Task, error) {
	const batch = 1000
	return all[model.Task](s.read(ctx).Where("status = 'active' AND expires_at <= ?", model.Now()).Limit(batch))
}

// FinishTasks gives active tasks their final status, and updates them in place.
func (tx *Tx) FinishTasks(status model.TaskStatus, tasks ...*model.Task) error {
	const idsPerStatement = 1000
	tx.sweep = true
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
	}
	return nil
}

// ExtendTask moves a task's expiry.
func (tx *Tx) ExtendTask(task *model.Task, expiresAt time.Time) error {
	tx.raise(TaskTopic(task.ID))
	task.ExpiresAt = expiresAt
	return tx.db.Exec("UPDATE tasks SET expires_at = ? WHERE id = ?", expiresAt, task.ID).Error
}
