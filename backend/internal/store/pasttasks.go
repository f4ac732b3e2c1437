package store

import (
	"context"

	"loadout/internal/model"
)

// AddPastTasks stores finished tasks for the demo, and gives each an ID of the time of its launch.
// Their snapshots must be stored already. No token opens them.
func (s *Store) AddPastTasks(ctx context.Context, tasks []*model.Task) error {
	rows := mapped(tasks, func(task *model.Task) taskRow {
		task.ID = idAt(tickAt(task.CreatedAt))
		row := (&Launch{Task: task}).row()
		row.FinishedAt = task.FinishedAt
		return row
	})
	return s.inTx(ctx, Runtime, func(tx *Tx) error { return insert(tx, rows) })
}
