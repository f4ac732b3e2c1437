package store

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"loadout/internal/model"
)

// chart gathers tallies into buckets of time.
type chart struct {
	query model.ActivityQuery
	width time.Duration
	// buckets each have a cell for the ID of each server, tool or scope.
	buckets []map[int64]*chartCell
}

func newChart(query model.ActivityQuery, width time.Duration) *chart {
	c := &chart{query, width, make([]map[int64]*chartCell, query.Until.Sub(query.Since)/width)}
	for i := range c.buckets {
		c.buckets[i] = map[int64]*chartCell{}
	}
	return c
}

type chartCell struct {
	tally
	errors int64
}

func (c *chartCell) add(more chartCell) { c.tally, c.errors = c.plus(more.tally), c.errors+more.errors }

func (c *chartCell) meanMs() float64 { return float64(c.duration) / 1000 / float64(max(c.calls, 1)) }

// isErrorCode is model.Outcome.IsError for each code.
var isErrorCode = mapped(storedOutcomes, model.Outcome.IsError)

// add takes some tallies of one scope that lie in the bucket of a time.
func (c *chart) add(scope, time int64, tallies []kindTally) {
	cells := c.buckets[(time-c.query.Since.UnixMicro())/c.width.Microseconds()]
	byServer, byTool := c.query.By == model.ByServer, c.query.By == model.ByTool
	var (
		cell   *chartCell
		cellID int64
	)
	for i := range tallies {
		sum, id := &tallies[i], scope
		if byServer {
			id = sum.server
		} else if byTool {
			id = sum.tool
		}
		if cell == nil || id != cellID { // Those of one server or tool are packed together.
			if cell, cellID = cells[id], id; cell == nil {
				cell = &chartCell{}
				cells[id] = cell
			}
		}
		if cell.tally = cell.plus(sum.tally); isErrorCode[sum.outcome] {
			cell.errors += sum.calls
		}
	}
}

// callsByID counts the calls of the whole period.
func (c *chart) callsByID() map[int64]int64 {
	calls := map[int64]int64{}
	for _, cells := range c.buckets {
		for id, cell := range cells {
			calls[id] += cell.calls
		}
	}
	return calls
}

// topNames returns the names that have the most calls.
func topNames(callsByID map[int64]int64, names map[int64]string) []string {
	calls := map[string]int64{}
	for id, count := range callsByID {
		calls[names[id]] += count
	}
	// No filter could lead to the calls that name no tool. A count is 0 if its calls have been pruned.
	maps.DeleteFunc(calls, func(name string, count int64) bool { return name == "" || count == 0 })
	top := slices.SortedFunc(maps.Keys(calls), func(a, b string) int {
		return cmp.Or(cmp.Compare(calls[b], calls[a]), strings.Compare(a, b))
	})
	return top[:min(len(top), model.MaxSeries)]
}

func (c *chart) activity(top []string, names map[int64]string) model.Activity {
	total, rest := make([]chartCell, len(c.buckets)), make([]chartCell, len(c.buckets))
	named := map[string][]chartCell{}
	for _, name := range top {
		named[name] = make([]chartCell, len(c.buckets))
	}
	for i, cells := range c.buckets {
		for id, cell := range cells {
			sums, ok := named[names[id]]
			if !ok {
				sums = rest
			}
			sums[i].add(*cell)
			total[i].add(*cell)
		}
	}
	activity := model.Activity{
		Since: c.query.Since, Until: c.query.Until, BucketSeconds: int(c.width.Seconds()), By: c.query.By,
		Total:  c.series("", total),
		Series: mapped(top, func(name string) model.ActivitySeries { return c.series(name, named[name]) }),
	}
	if others := c.series("", rest); others.Calls > 0 {
		activity.Rest = &others
	}
	return activity
}

func (c *chart) series(name string, sums []chartCell) model.ActivitySeries {
	var whole chartCell
	buckets := make([]model.CallBucket, len(sums))
	for i, sum := range sums {
		whole.add(sum)
		buckets[i] = model.CallBucket{
			Time:  c.query.Since.Add(time.Duration(i) * c.width),
			Calls: int(sum.calls), Errors: int(sum.errors), MeanDurationMs: sum.meanMs(),
		}
	}
	return model.ActivitySeries{
		Name: name, Calls: int(whole.calls), Errors: int(whole.errors), MeanDurationMs: whole.meanMs(),
		Buckets: buckets,
	}
}
