package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

// callTotal is the use of one saved server in one minute, by anyone.
type callTotal struct {
	ServerKey     string `gorm:"primaryKey"`
	Minute        int64  `gorm:"primaryKey;autoIncrement:false"`
	Calls, Errors int
	DurationMs    float64
}

func (callTotal) TableName() string { return "call_totals" }

func (tx *Tx) addCallTotals(totals callTotals) error {
	sums := map[string]any{}
	for _, column := range []string{"calls", "errors", "duration_ms"} {
		sums[column] = gorm.Expr("call_totals." + column + " + excluded." + column)
	}
	addUp := clause.OnConflict{
		Columns: []clause.Column{{Name: "server_key"}, {Name: "minute"}}, DoUpdates: clause.Assignments(sums),
	}
	// In the order of their key, as a sweep deletes them, so that the two cannot deadlock.
	return insert(tx, slices.SortedFunc(maps.Values(totals), func(a, b callTotal) int {
		return cmp.Or(strings.Compare(a.ServerKey, b.ServerKey), cmp.Compare(a.Minute, b.Minute))
	}), addUp)
}

// callTotals holds each total under one that has only its key.
type callTotals map[callTotal]callTotal

func (totals callTotals) add(calls []*LoggedCall) {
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
		stats.Calls += total.Calls
		stats.Errors += total.Errors
	}
	return stats, err
}
