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

const callsPerBatch = 250

type callTotal struct {
	ServerKey     string `gorm:"primaryKey"`
	Minute        int64  `gorm:"primaryKey;autoIncrement:false"`
	Calls, Errors int
	DurationMs    float64
}

// LogCalls adds calls to their tasks' timelines and their servers' totals. It takes no turn, as nothing depends on them.
func (s *Store) LogCalls(ctx context.Context, calls []LoggedCall) error {
	return s.writer.WithContext(ctx).Transaction(func(db *gorm.DB) error {
		if err := insertNew(db, batchCalls(calls)); err != nil {
			return err
		}
		add := map[string]any{}
		for _, column := range []string{"calls", "errors", "duration_ms"} {
			add[column] = gorm.Expr("call_totals." + column + " + excluded." + column)
		}
		key := []clause.Column{{Name: "server_key"}, {Name: "minute"}}
		return db.Clauses(clause.OnConflict{Columns: key, DoUpdates: clause.Assignments(add)}).Create(totalCalls(calls)).Error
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
func (s *Store) Calls(ctx context.Context, taskID string, query model.PageQuery) (model.Page[model.Call], error) {
	const batchesPerRead = 32
	var calls []model.Call
	from, _, _ := strings.Cut(query.Cursor, ".")
	for comparison := ">="; len(calls) <= query.Size(); comparison = ">" {
		batches, err := all[callBatch](s.read(ctx).Where("task_id = ? AND id "+comparison+" ?", taskID, from).Order("id").Limit(batchesPerRead))
		if err != nil {
			return model.Page[model.Call]{}, err
		}
		for _, batch := range batches {
			from = batch.ID
			for i, call := range batch.Calls {
				call.ID = fmt.Sprintf("%s.%03d", batch.ID, i)
				if call.ID > query.Cursor && strings.Contains(model.Fold(call.Server+" "+call.Tool), model.Fold(query.Q)) {
					calls = append(calls, call)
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
func (s *Store) CallStats(ctx context.Context, serverKey string, period time.Duration) (model.CallStats, error) {
	const buckets = 60
	width := max(int64(period/time.Minute)/buckets, 1)
	start := (time.Now().Unix()/60/width - buckets + 1) * width
	totals, err := all[callTotal](s.read(ctx).Where("server_key = ? AND minute >= ? AND minute < ?", serverKey, start, start+buckets*width))

	stats := model.CallStats{BucketSeconds: int(width * 60), Buckets: make([]model.CallBucket, buckets)}
	for i := range stats.Buckets {
		stats.Buckets[i].Time = time.Unix((start+int64(i)*width)*60, 0).UTC()
	}
	for _, total := range totals {
		bucket := &stats.Buckets[(total.Minute-start)/width]
		bucket.MeanDurationMs = (bucket.MeanDurationMs*float64(bucket.Calls) + total.DurationMs) / float64(bucket.Calls+total.Calls)
		bucket.Calls += total.Calls
		bucket.Errors += total.Errors
	}
	return stats, err
}
