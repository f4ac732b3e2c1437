package store

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"loadout/internal/model"
)

// Activity sums up the chosen calls of the visible tasks. The query must have its defaults.
func (r Reader) Activity(
	ctx context.Context, visible TaskVisibility, query model.ActivityQuery,
) (activity model.Activity, err error) {
	release, err := r.reserveHistory(ctx)
	if err != nil {
		return activity, err
	}
	defer release()
	var width time.Duration
	query.Since, query.Until, width = query.Buckets()
	choice, err := r.chooseCalls(ctx, visible, query.CallFilter)
	if err != nil {
		return activity, err
	}
	chart := newChart(query, width)
	if err := choice.eachTally(width, chart.add); err != nil {
		return activity, err
	}
	calls := chart.callsByID()
	names, err := r.seriesNames(ctx, query.By, slices.Collect(maps.Keys(calls)))
	return chart.activity(topNames(calls, names), names), err
}

// eachTally visits all the chosen calls, in tallies that each lie within one bucket of a width.
func (c *callChoice) eachTally(width time.Duration, visit func(scope, time int64, tallies []kindTally)) error {
	var (
		run     callRun
		packed  sql.RawBytes
		tallies []kindTally
	)
	fitting := slices.IndexFunc(sumWidths, func(sum time.Duration) bool { return width%sum == 0 })
	if fitting < 0 || c.task != "" {
		runs := c.indexedRuns().Select("scope_id, newest, server_id, tool_id, outcome, calls").
			Where("scope_id IN (?) AND newest < ?", c.scopes, c.until)
		return each("read calls", runs, func() {
			run.Calls = packed
			tallies = append(tallies[:0], run.tally())
			visit(run.ScopeID, run.Newest, tallies)
		}, &run.ScopeID, &run.Newest, &run.ServerID, &run.ToolID, (*int64)(&run.Outcome), &packed)
	}
	var key sumKey
	sums := c.query(c.ctx).Table("call_sums").
		Where("width = ? AND scope_id IN (?)", sumWidths[fitting].Microseconds(), c.scopes).
		Where("start >= ? AND start < ?", c.since, c.until)
	if !c.store.db.postgres {
		// The index has them by scope and the file by time. In the file's order, no page is read twice.
		sums = c.query(c.ctx).Table("call_sums").Where("rowid IN (?)", sums.Select("rowid"))
	}
	sums = sums.Select("scope_id, start, tallies")
	return each("read the sums of calls", sums, func() {
		tallies = unpackTallies(tallies[:0], packed)
		visit(key.ScopeID, key.Start, c.keepChosen(tallies))
	}, &key.ScopeID, &key.Start, &packed)
}

// seriesNames returns the names of some servers or tools, or the users of some scopes.
func (r Reader) seriesNames(ctx context.Context, by model.Dimension, ids []int64) (map[int64]string, error) {
	if by == model.ByUser {
		return textByID(r.query(ctx), "call_scopes", "user_email", ids)
	}
	return textByID(r.query(ctx), "call_names", "name", ids)
}
