package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strings"
	"time"

	"loadout/internal/model"
)

// Activity sums up the chosen calls of the visible tasks. The query must have its defaults.
func (r Reader) Activity(
	ctx context.Context, visible TaskVisibility, query model.ActivityQuery,
) (activity model.Activity, err error) {
	release, err := r.reserveFor(ctx, order{history: true}, model.PageQuery{})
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
	chart := &chart{query: query, width: width, cells: map[int64]map[int64]*chartCell{}}
	if err := choice.eachTally(width, chart.add); err != nil {
		return activity, err
	}
	names, err := r.seriesNames(ctx, query.By, slices.Collect(maps.Keys(chart.cells)))
	return chart.activity(names), err
}

// eachTally visits all the chosen calls, in tallies that each lie within one bucket of a width.
func (c *callChoice) eachTally(width time.Duration, visit func(scope, time int64, kind callKind, sum tally)) error {
	var (
		run    callRun
		packed sql.RawBytes
	)
	fitting := slices.IndexFunc(sumWidths, func(sum time.Duration) bool { return width%sum == 0 })
	if fitting < 0 || c.task != "" {
		runs := c.indexedRuns().Select("scope_id, newest, server_id, tool_id, outcome, calls").
			Where("scope_id IN (?) AND newest < ?", c.scopes, c.until)
		return each("read calls", runs, func() {
			run.Calls = packed
			kind, sum := run.tally()
			visit(run.ScopeID, run.Newest, kind, sum)
		}, &run.ScopeID, &run.Newest, &run.ServerID, &run.ToolID, (*int64)(&run.Outcome), &packed)
	}
	var key sumKey
	sums := c.query(c.ctx).Table("call_sums").Select("scope_id, start, tallies").
		Where("width = ? AND scope_id IN (?)", sumWidths[fitting].Microseconds(), c.scopes).
		Where("start >= ? AND start < ?", c.since, c.until)
	return each("read the sums of calls", sums, func() {
		for kind, sum := range unpackTallies(varints(packed)) {
			if c.has(kind) {
				visit(key.ScopeID, key.Start, kind, sum)
			}
		}
	}, &key.ScopeID, &key.Start, &packed)
}

// seriesNames returns the names of some servers or tools, or the users of some scopes.
func (r Reader) seriesNames(ctx context.Context, by model.Dimension, ids []int64) (map[int64]string, error) {
	if by == model.ByUser {
		return textByID(r.query(ctx), "call_scopes", "user_email", ids)
	}
	return textByID(r.query(ctx), "call_names", "name", ids)
}

// chart gathers tallies by the ID of their server, tool or scope, and then by the number of their bucket.
type chart struct {
	query model.ActivityQuery
	width time.Duration
	cells map[int64]map[int64]*chartCell
}

type chartCell struct {
	tally
	errors int64
}

func (c *chartCell) add(more chartCell) { c.tally, c.errors = c.plus(more.tally), c.errors+more.errors }

func (c *chartCell) meanMs() float64 { return float64(c.duration) / 1000 / float64(max(c.calls, 1)) }

func (c *chart) add(scope, time int64, kind callKind, sum tally) {
	id := scope
	switch c.query.By {
	case model.ByServer:
		id = kind.server
	case model.ByTool:
		id = kind.tool
	case model.ByUser:
	}
	buckets := c.cells[id]
	if buckets == nil {
		buckets = map[int64]*chartCell{}
		c.cells[id] = buckets
	}
	bucket := (time - c.query.Since.UnixMicro()) / c.width.Microseconds()
	cell := buckets[bucket]
	if cell == nil {
		cell = &chartCell{}
		buckets[bucket] = cell
	}
	cell.tally = cell.plus(sum)
	if kind.outcome.outcome().IsError() {
		cell.errors += sum.calls
	}
}

func (c *chart) activity(names map[int64]string) model.Activity {
	calls := map[string]int64{}
	for id, buckets := range c.cells {
		for _, cell := range buckets {
			calls[names[id]] += cell.calls
		}
	}
	// No filter could lead to the calls that name no tool. A count is 0 if its calls have been pruned.
	maps.DeleteFunc(calls, func(name string, count int64) bool { return name == "" || count == 0 })
	top := slices.SortedFunc(maps.Keys(calls), func(a, b string) int {
		return cmp.Or(cmp.Compare(calls[b], calls[a]), strings.Compare(a, b))
	})
	top = top[:min(len(top), model.MaxSeries)]

	activity := model.Activity{
		Since: c.query.Since, Until: c.query.Until, BucketSeconds: int(c.width.Seconds()), By: c.query.By,
		Total: c.series("", func(int64) bool { return true }),
		Series: mapped(top, func(name string) model.ActivitySeries {
			return c.series(name, func(id int64) bool { return names[id] == name })
		}),
	}
	if rest := c.series("", func(id int64) bool { return !slices.Contains(top, names[id]) }); rest.Calls > 0 {
		activity.Rest = &rest
	}
	return activity
}

func (c *chart) series(name string, includes func(id int64) bool) model.ActivitySeries {
	var whole chartCell
	sums := make([]chartCell, c.query.Until.Sub(c.query.Since)/c.width)
	for id, buckets := range c.cells {
		if includes(id) {
			for bucket, cell := range buckets {
				sums[bucket].add(*cell)
				whole.add(*cell)
			}
		}
	}
	series := model.ActivitySeries{
		Name: name, Calls: int(whole.calls), Errors: int(whole.errors), MeanDurationMs: whole.meanMs(),
		Buckets: make([]model.CallBucket, len(sums)),
	}
	for i, sum := range sums {
		series.Buckets[i] = model.CallBucket{
			Time:  c.query.Since.Add(time.Duration(i) * c.width),
			Calls: int(sum.calls), Errors: int(sum.errors), MeanDurationMs: sum.meanMs(),
		}
	}
	return series
}
