package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

// LoggedCall is a call with the key of the server that it went to.
type LoggedCall struct {
	model.Call
	ServerKey string
}

// callBatch holds many calls in one row, which costs a busy gateway far less than a row for each.
type callBatch struct {
	TaskID string       `gorm:"primaryKey"`
	ID     string       `gorm:"primaryKey"`
	Calls  []model.Call `gorm:"serializer:json"`
}

func (callBatch) TableName() string { return "call_batches" }

const callsPerBatch = 250

type callTotal struct {
	ServerKey     string `gorm:"primaryKey"`
	Minute        int64  `gorm:"primaryKey;autoIncrement:false"`
	Calls, Errors int
	DurationMs    float64
}

func (callTotal) TableName() string { return "call_totals" }

// CallRows is some calls as they are stored. Making them once lets a write whose outcome is unknown be repeated.
type CallRows struct {
	batches []callBatch
	totals  []callTotal
}

// NewCallRows prepares calls for LogCalls.
func NewCallRows(calls []LoggedCall) *CallRows {
	return &CallRows{batchCalls(calls), totalCalls(calls)}
}

// LogCalls adds calls to their tasks' timelines and their servers' totals, unless it has done so before.
func (s *Store) LogCalls(ctx context.Context, rows *CallRows) error {
	sums := map[string]any{}
	for _, column := range []string{"calls", "errors", "duration_ms"} {
		sums[column] = gorm.Expr("call_totals." + column + " + excluded." + column)
	}
	addUp := clause.OnConflict{
		Columns: []clause.Column{{Name: "server_key"}, {Name: "minute"}}, DoUpdates: clause.Assignments(sums),
	}
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		if err := insertNew(tx, rows.batches...); err != nil || tx.writes == 0 {
			return err
		}
		return insert(tx, rows.totals, addUp)
	})
}

func batchCalls(calls []LoggedCall) []callBatch {
	byTask := map[string][]model.Call{}
	for _, call := range calls {
		byTask[call.TaskID] = append(byTask[call.TaskID], call.Call)
	}
	var batches []callBatch
	for taskID, calls := range byTask {
		slices.SortStableFunc(calls, func(a, b model.Call) int { return a.Time.Compare(b.Time) })
		for chunk := range slices.Chunk(calls, callsPerBatch) {
			batches = append(batches, callBatch{taskID, NewID(), chunk})
		}
	}
	return batches
}

// totalCalls sums calls by server and minute, in order of those so that two replicas cannot deadlock.
func totalCalls(calls []LoggedCall) []callTotal {
	totals := map[callTotal]callTotal{}
	for _, call := range calls {
		key := callTotal{ServerKey: call.ServerKey, Minute: call.Time.Unix() / 60}
		total := cmp.Or(totals[key], key)
		total.Calls++
		total.DurationMs += call.DurationMs
		if call.Outcome.IsError() {
			total.Errors++
		}
		totals[key] = total
	}
	return slices.SortedFunc(maps.Values(totals), func(a, b callTotal) int {
		return cmp.Or(strings.Compare(a.ServerKey, b.ServerKey), cmp.Compare(a.Minute, b.Minute))
	})
}

// Calls lists a task's calls, oldest first. A call's ID is its batch's and its position there.
func (r Reader) Calls(ctx context.Context, taskID string, query model.PageQuery) (model.Page[model.Call], error) {
	const batchesPerRead = 32
	var calls []model.Call
	matches, searched := query.Matcher(), 0
	from, _, _ := strings.Cut(query.Cursor, ".")
	for comparison := ">="; len(calls) <= query.Size(); comparison = ">" {
		rest := r.query(ctx).Where("task_id = ? AND id "+comparison+" ?", taskID, from)
		batches, err := all[callBatch](rest.Order("id").Limit(batchesPerRead))
		if err != nil {
			return model.Page[model.Call]{}, err
		}
		for _, batch := range batches {
			from = batch.ID
			for i, call := range batch.Calls {
				call.ID = fmt.Sprintf("%s.%03d", batch.ID, i)
				if call.ID <= query.Cursor {
					continue
				}
				if matches(call.Server + " " + call.Tool) {
					calls = append(calls, call)
				}
				if searched++; searched == searchWindow && len(calls) <= query.Size() {
					return model.Page[model.Call]{Items: calls, NextCursor: call.ID}, nil
				}
			}
		}
		if len(batches) < batchesPerRead {
			break
		}
	}
	return model.PageOf(calls, query, func(call model.Call) string { return call.ID }), nil
}

// CallStats sums up a server's calls over the last period, in equal buckets of which the last holds the present.
func (r Reader) CallStats(ctx context.Context, serverKey string, period time.Duration) (model.CallStats, error) {
	const buckets = 60
	width := max(int64(period/time.Minute)/buckets, 1)
	start := (model.Now().Unix()/60/width - buckets + 1) * width
	const inPeriod = "server_key = ? AND minute >= ? AND minute < ?"
	totals, err := all[callTotal](r.query(ctx).Where(inPeriod, serverKey, start, start+buckets*width))

	stats := model.CallStats{BucketSeconds: int(width * 60), Buckets: make([]model.CallBucket, buckets)}
	for i := range stats.Buckets {
		stats.Buckets[i].Time = time.Unix((start+int64(i)*width)*60, 0).UTC()
	}
	for _, total := range totals {
		bucket := &stats.Buckets[(total.Minute-start)/width]
		durationMs := bucket.MeanDurationMs*float64(bucket.Calls) + total.DurationMs
		bucket.Calls += total.Calls
		bucket.MeanDurationMs = durationMs / float64(bucket.Calls)
		bucket.Errors += total.Errors
	}
	return stats, err
}
