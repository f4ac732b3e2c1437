package store

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// callChoice is a filter, and who asks, in the terms of the call log's tables.
type callChoice struct {
	Reader
	ctx context.Context
	// scopes is a query of the IDs of those that are both visible and chosen.
	scopes *gorm.DB
	task   string
	// server and tool are 0 for any, and noName for one that no call has.
	server, tool int64
	outcomes     []outcomeCode
	// since and until are in microseconds.
	since, until int64
}

const noName = -1

// endOfTime is later than any call, and leaves room to add to it.
const endOfTime = math.MaxInt64 / 2

func (r Reader) chooseCalls(ctx context.Context, visible TaskVisibility, filter model.CallFilter) (*callChoice, error) {
	c := &callChoice{Reader: r, ctx: ctx, task: filter.Task, outcomes: mapped(filter.Outcomes(), codeOf)}
	ofTasks := model.TaskFilter{Project: filter.Project, Environment: filter.Environment, User: filter.User}
	scopes := visible.apply(r.query(ctx).Table("call_scopes").Select("id"))
	c.scopes = r.store.db.whereEqual(scopes, taskFilters(ofTasks), true).Session(&gorm.Session{})
	// Times are stored in whole microseconds, so a bound between two rounds up.
	c.since, c.until = filter.Since.Add(time.Microsecond-1).UnixMicro(), endOfTime
	if !filter.Until.IsZero() {
		c.until = filter.Until.Add(time.Microsecond - 1).UnixMicro()
	}
	if filter.Server == "" && filter.Tool == "" {
		return c, nil
	}
	ids, err := nameIDs(r.query(ctx), []string{filter.Server, filter.Tool})
	if filter.Server != "" {
		c.server = cmp.Or(ids[filter.Server], noName)
	}
	if filter.Tool != "" {
		c.tool = cmp.Or(ids[filter.Tool], noName)
	}
	return c, err
}

// keepChosen removes the tallies of other servers, tools and outcomes.
func (c *callChoice) keepChosen(list []kindTally) []kindTally {
	if c.server == 0 && c.tool == 0 && len(c.outcomes) == 0 {
		return list
	}
	kept := list[:0]
	for i := range list {
		if sum := &list[i]; (c.server == 0 || c.server == sum.server) && (c.tool == 0 || c.tool == sum.tool) &&
			(len(c.outcomes) == 0 || slices.Contains(c.outcomes, sum.outcome)) {
			kept = append(kept, *sum)
		}
	}
	return kept
}

func (c *callChoice) hasTime(time int64) bool { return c.since <= time && time < c.until }

// seeksNotOK reports whether the indexes serve that leave out the calls which went well, and so most calls.
func (c *callChoice) seeksNotOK() bool {
	return c.task == "" && len(c.outcomes) > 0 && !slices.Contains(c.outcomes, codeOf(model.CallOK))
}

// index returns the one that holds the fewest runs which are not chosen. All but that of tasks lead to one scope's
// runs in the order of time.
func (c *callChoice) index() string {
	index := "call_runs_by_scope"
	switch {
	case c.task != "":
		index = "call_runs_by_task"
	case c.server != 0 && c.tool != 0 && !c.seeksNotOK():
		index = "call_runs_by_server_and_tool"
	case c.tool != 0:
		index = "call_runs_by_tool"
	case c.server != 0:
		index = "call_runs_by_server"
	}
	if c.seeksNotOK() {
		index += "_not_ok"
	}
	return index
}

// indexedRuns starts a query of the chosen runs, of any scope. SQLite has no statistics by which to pick the index.
func (c *callChoice) indexedRuns() *gorm.DB {
	if c.store.db.postgres {
		return c.whereChosen(c.query(c.ctx).Table("call_runs"))
	}
	return c.whereChosen(c.query(c.ctx).Table("call_runs INDEXED BY " + c.index()))
}

// whereChosen applies all of the choice but its scopes and until.
func (c *callChoice) whereChosen(runs *gorm.DB) *gorm.DB {
	runs = whereSet(runs, "task_id", c.task).Where("newest >= ?", c.since)
	if c.server != 0 {
		runs = runs.Where("server_id = ?", c.server)
	}
	if c.tool != 0 {
		runs = runs.Where("tool_id = ?", c.tool)
	}
	if len(c.outcomes) > 0 {
		runs = runs.Where("outcome IN ?", c.outcomes)
	}
	if c.seeksNotOK() {
		runs = runs.Where("outcome <> 0") // The index's own condition, which a parameter does not prove.
	}
	return runs
}

// describe turns stored calls into the model's. It leaves out any that has just been pruned.
func (r Reader) describe(ctx context.Context, stored []runCall) ([]model.Call, error) {
	if len(stored) == 0 {
		return []model.Call{}, nil
	}
	var ids []int64
	scopes := map[int64]*callScope{}
	for _, call := range stored {
		scopes[call.run.ScopeID], ids = nil, append(ids, call.run.ServerID, call.run.ToolID)
	}
	rows, err := all[callScope](r.query(ctx).Where("id IN ?", slices.Collect(maps.Keys(scopes))))
	if err != nil {
		return nil, err
	}
	for _, scope := range rows {
		scopes[scope.ID] = scope
	}
	names, err := textByID(r.query(ctx), "call_names", "name", ids)
	if err != nil {
		return nil, err
	}
	calls := make([]model.Call, 0, len(stored))
	for _, call := range stored {
		run, scope := call.run, scopes[call.run.ScopeID]
		if scope == nil {
			continue
		}
		calls = append(calls, model.Call{
			ID: call.id(), Time: time.UnixMicro(call.time).UTC(), TaskID: run.TaskID,
			Project: scope.Project, Environment: scope.Environment, User: scope.UserEmail,
			Server: names[run.ServerID], Tool: names[run.ToolID], Outcome: run.Outcome.outcome(), Reason: run.Reason,
			DurationMs: float64(call.duration) / 1000,
		})
	}
	return calls, nil
}
