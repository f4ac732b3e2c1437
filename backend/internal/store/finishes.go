package store

import (
	"context"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

// FinishTasks gives a final status to those of the tasks that still lack one, and returns them, updated in place.
// They must come from a query of this transaction.
func (tx *Tx) FinishTasks(status model.TaskStatus, tasks ...*model.Task) ([]*model.Task, error) {
	var finished []*model.Task
	for chunk := range slices.Chunk(tasks, idsPerStatement) {
		done, err := tx.finish(status, chunk, forUpdate)
		if err != nil {
			return nil, err
		}
		finished = append(finished, done...)
	}
	return finished, nil
}

func (tx *Tx) finish(status model.TaskStatus, tasks []*model.Task, lock clause.Locking) ([]*model.Task, error) {
	var finishedAt any = tx.Now()
	if status == model.Expired {
		finishedAt = gorm.Expr("expires_at")
	}
	byID := make(map[string]*model.Task, len(tasks))
	ids := mapped(tasks, func(task *model.Task) string {
		byID[task.ID] = task
		return task.ID
	})
	active := tx.locking(lock).Table("tasks").Select("id").Where("id IN ? AND status = 'active'", ids)
	const statement = "UPDATE tasks SET status = ?, finished_at = ? WHERE id IN (?) RETURNING id"
	ids, err := tx.returning("finish tasks", statement, status, finishedAt, active)
	slices.Sort(ids)
	return mapped(ids, func(id string) *model.Task {
		task := byID[id]
		if task.Status = status; status != model.Expired {
			task.FinishedAt = new(tx.Now())
		}
		tx.touch(TaskTopic(id))
		tx.releasedSnapshots = append(tx.releasedSnapshots, task.SnapshotDigest)
		return task
	}), err
}

type pendingFinish struct {
	// task is a copy, since the caller may have stopped waiting by the time that it is updated.
	task   model.Task
	status model.TaskStatus
	event  model.AuditEvent
	done   bool
}

// FinishTask gives an active task its final status and records the event, in one commit with those of concurrent
// callers. It returns the finished task. It returns nil, and stores nothing, if the task is already finished or another
// transaction has locked it: a batch waits for no single row.
func (s *Store) FinishTask(
	ctx context.Context, task *model.Task, status model.TaskStatus, event model.AuditEvent,
) (*model.Task, error) {
	pending := &pendingFinish{task: *task, status: status, event: event}
	if err := s.finishes.do(ctx, pending); err != nil || !pending.done {
		return nil, err
	}
	return &pending.task, nil
}

func (s *Store) finishBatch(ctx context.Context, finishes []*pendingFinish) error {
	byStatus := map[model.TaskStatus][]*model.Task{}
	for _, pending := range finishes {
		byStatus[pending.status] = append(byStatus[pending.status], &pending.task)
	}
	return s.inTx(ctx, batch, func(tx *Tx) error {
		for status, tasks := range byStatus {
			if _, err := tx.finish(status, tasks, forUpdateIfFree); err != nil {
				return err
			}
		}
		var events []model.AuditEvent
		for _, pending := range finishes {
			if pending.done = pending.task.Status != model.Active; pending.done {
				events = append(events, pending.event)
			}
		}
		return tx.Audit(events...)
	})
}
