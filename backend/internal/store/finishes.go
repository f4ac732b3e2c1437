package store

import (
	"context"
	"errors"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

// FinishTasks gives a final status to those of the tasks that still lack one, and returns them, updated in place.
// They must come from a query of this transaction.
func (tx *Tx) FinishTasks(status model.TaskStatus, tasks ...*model.Task) ([]*model.Task, error) {
	for chunk := range slices.Chunk(tasks, idsPerStatement) {
		tx.queueFinish(status, chunk, forUpdate)
	}
	if err := tx.flush(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(tasks), func(task *model.Task) bool { return !tx.finished[task] }), nil
}

// queueFinish queues the statement that finishes tasks. As it runs, it updates those that it finds active.
func (tx *Tx) queueFinish(status model.TaskStatus, tasks []*model.Task, lock clause.Locking) {
	var finishedAt any = tx.Now()
	if status == model.Expired {
		finishedAt = gorm.Expr("expires_at")
	}
	byID := make(map[string]*model.Task, len(tasks))
	ids := mapped(tasks, func(task *model.Task) string {
		byID[task.ID] = task
		return task.ID
	})
	// coalesce keeps the planner to the primary key. The index by status holds every task that has been active lately.
	const activeAmong = "id IN ? AND coalesce(status = 'active', false)"
	active := tx.build().Clauses(lock).Table("tasks").Select("id").Where(activeAmong, ids)
	if lock == forUpdate {
		active = active.Order("id") // Those who wait for several tasks must all take them in one order.
	}
	const update = "UPDATE tasks SET status = ?, finished_at = ? WHERE id IN (?) RETURNING id"
	tx.queue("finish tasks", tx.build().Raw(update, status, finishedAt, active), func(row cursor) error {
		var id string
		if err := row.Scan(&id); err != nil {
			return err
		}
		task := byID[id]
		if task.Status = status; status != model.Expired {
			task.FinishedAt = new(tx.Now())
		}
		tx.writes++
		tx.touch(TaskTopic(id))
		tx.finished[task] = true
		return nil
	})
}

// Finish is the end of an active task, with its audit event.
type Finish struct {
	Task   model.Task
	Status model.TaskStatus
	Event  model.AuditEvent
	Basis
}

type pendingFinish struct {
	Finish
	done bool
}

// FinishTask stores the end of a task in one commit with those of concurrent callers, and returns the finished task.
// It returns nil, and stores nothing, if the task is already finished, if another transaction has locked it, since a
// batch waits for no single row, or if the basis of some end in the batch no longer holds.
func (s *Store) FinishTask(ctx context.Context, finish Finish) (*model.Task, error) {
	pending := &pendingFinish{Finish: finish}
	switch err := s.finishes.do(ctx, pending); {
	case errors.Is(err, errOvertaken):
		return nil, nil
	case err != nil || !pending.done:
		return nil, err
	default:
		return &pending.Task, nil
	}
}

var errOvertaken = errors.New("a change has overtaken the batch")

func (s *Store) finishBatch(ctx context.Context, finishes []*pendingFinish) error {
	byStatus := map[model.TaskStatus][]*model.Task{}
	for _, pending := range finishes {
		byStatus[pending.Status] = append(byStatus[pending.Status], &pending.Task)
	}
	return s.inTx(ctx, batch, func(tx *Tx) error {
		for status, tasks := range byStatus {
			tx.queueFinish(status, tasks, forUpdateIfFree)
		}
		// Checking afterwards saves a round trip, and it is rare that a task or its user changes just as it ends.
		if _, err := tx.sync(); err != nil {
			return err
		}
		var events []model.AuditEvent
		for _, pending := range finishes {
			if pending.done = tx.finished[&pending.Task]; !pending.done {
				continue
			}
			if !s.holds(pending.Basis) {
				return errOvertaken
			}
			events = append(events, pending.Event)
		}
		tx.Audit(events...)
		return nil
	})
}
