package store

import (
	"context"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// LoggedCall is a call with the key of the server that it went to. Its place and user are taken from its task.
type LoggedCall struct {
	model.Call
	ServerKey string
}

const (
	// callsPerBatch keeps a call's place in its batch to three digits.
	callsPerBatch = 250
	// runsPerWrite is about the most that one transaction adds, since on SQLite launches wait for it.
	runsPerWrite = 1000
)

// CallRows is some calls as they are stored. Making them once lets a write whose outcome is unknown be repeated.
type CallRows struct{ writes []*callWrite }

// callWrite is the whole batches of one transaction.
type callWrite struct {
	runs   []*namedRun
	totals callTotals
}

// namedRun is a run that has yet to get its IDs.
type namedRun struct {
	callRun
	server, tool string
}

// NewCallRows prepares calls for LogCalls. They may be of any time, but their tasks must be stored by then.
func NewCallRows(calls []LoggedCall) *CallRows {
	var tasks []string
	byTask := map[string][]*LoggedCall{}
	for i := range calls {
		task := calls[i].TaskID
		if byTask[task] == nil {
			tasks = append(tasks, task)
		}
		byTask[task] = append(byTask[task], &calls[i])
	}
	rows := &CallRows{}
	var write *callWrite
	for _, task := range tasks {
		slices.SortStableFunc(byTask[task], func(a, b *LoggedCall) int { return a.Time.Compare(b.Time) })
		for batch := range slices.Chunk(byTask[task], callsPerBatch) {
			if write == nil || len(write.runs) >= runsPerWrite {
				write = &callWrite{totals: callTotals{}}
				rows.writes = append(rows.writes, write)
			}
			write.runs = append(write.runs, runsOf(task, NewID(), batch)...)
			write.totals.add(batch)
		}
	}
	return rows
}

// runsOf divides a batch, whose calls are oldest first.
func runsOf(task, batch string, calls []*LoggedCall) (runs []*namedRun) {
	type kind struct {
		second               int64
		server, tool, reason string
		outcome              model.Outcome
	}
	byKind := map[kind]*namedRun{}
	for place, call := range calls {
		key := kind{call.Time.Unix(), call.Server, call.Tool, call.Reason, call.Outcome}
		run := byKind[key]
		if run == nil {
			row := callRun{TaskID: task, Batch: batch, Outcome: codeOf(call.Outcome), Reason: call.Reason}
			run = &namedRun{row, call.Server, call.Tool}
			byKind[key], runs = run, append(runs, run)
		}
		run.add(place, &call.Call)
	}
	return runs
}

// LogCalls adds calls to the log and to their servers' totals, unless it has done so before.
func (s *Store) LogCalls(ctx context.Context, rows *CallRows) error {
	for _, write := range rows.writes {
		err := s.inTx(ctx, Runtime, func(tx *Tx) error {
			added, err := addRuns(tx.db, write.runs)
			if len(added) == 0 {
				return err
			}
			if err := newSumChanges(+1).add(added).write(tx.db); err != nil {
				return err
			}
			return tx.addCallTotals(write.totals)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// lockCallLog lets one transaction at a time change the log, and returns the last ID that a run has been given.
func lockCallLog(db *gorm.DB) (lastRun int64, err error) {
	return readCallLog(db.Clauses(forUpdate))
}

func readCallLog(db *gorm.DB) (lastRun int64, err error) {
	err = each("read the call log's position", db.Table("call_log").Select("last_run"), func() {}, &lastRun)
	return lastRun, err
}

// addRuns stores the runs whose tasks exist, unless it has done so before, and returns them.
// Their sums are left to the caller.
func addRuns(db *gorm.DB, runs []*namedRun) (added []*callRun, err error) {
	lastRun, err := lockCallLog(db)
	if err != nil {
		return nil, err
	}
	var tasks, names []string
	for _, run := range runs {
		tasks, names = append(tasks, run.TaskID), append(names, run.server, run.tool)
	}
	scopes, err := ensureScopes(db, slices.Compact(tasks))
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(slices.Clone(runs), func(run *namedRun) bool { return scopes[run.TaskID] == 0 })
	if len(runs) == 0 {
		return nil, nil
	}
	stored, err := exists[callRun](db.Where("task_id = ? AND batch = ?", runs[0].TaskID, runs[0].Batch))
	if err != nil || stored {
		return nil, err
	}
	ids, err := ensureNames(db, model.SortedSet(names))
	if err != nil {
		return nil, err
	}
	rows := mapped(runs, func(run *namedRun) *callRun {
		lastRun++
		run.ID, run.ScopeID, run.ServerID, run.ToolID = lastRun, scopes[run.TaskID], ids[run.server], ids[run.tool]
		return &run.callRun
	})
	if err := db.Create(rows).Error; err != nil {
		return nil, fmt.Errorf("insert calls: %w", err)
	}
	if err := db.Exec("UPDATE call_log SET last_run = ?", lastRun).Error; err != nil {
		return nil, fmt.Errorf("move the call log's position: %w", err)
	}
	return rows, nil
}

// removeCalls deletes up to limit runs of some tasks, with all that only those needed, and returns how many.
func (tx *Tx) removeCalls(tasks []string, limit int) (int, error) {
	if _, err := lockCallLog(tx.db); err != nil {
		return 0, err
	}
	runs, err := all[callRun](tx.db.Where("task_id IN ?", tasks).Limit(limit))
	if err != nil || len(runs) == 0 {
		return 0, err
	}
	if err := tx.wrote("prune calls", tx.db.Delete(runs)); err != nil {
		return 0, err
	}
	if err := newSumChanges(-1).add(runs).write(tx.db); err != nil {
		return 0, err
	}
	return len(runs), tx.removeUnused(runs)
}
