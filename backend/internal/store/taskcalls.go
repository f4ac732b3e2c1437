package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"loadout/internal/model"
)

// Calls lists a task's calls, oldest first. A call's ID is its batch's and its place there.
func (r Reader) Calls(ctx context.Context, taskID string, query model.PageQuery) (model.Page[model.Call], error) {
	var calls []model.Call
	matches, searched := query.Matcher(), 0
	from, _, _ := strings.Cut(query.Cursor, ".")
	for comparison, more := ">=", true; more && len(calls) <= query.Size(); comparison = ">" {
		var (
			read []model.Call
			err  error
		)
		if read, from, more, err = r.readBatches(ctx, taskID, comparison, from); err != nil {
			return model.Page[model.Call]{}, err
		}
		for _, call := range read {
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
	return model.PageOf(calls, query, func(call model.Call) string { return call.ID }), nil
}

// readBatches returns the calls of a task's next few batches, the last of those, and whether more may follow.
func (r Reader) readBatches(
	ctx context.Context, taskID, comparison, from string,
) (calls []model.Call, last string, more bool, err error) {
	const batchesPerRead = 32
	batches := r.query(ctx).Table("call_runs").Distinct("batch").
		Where("task_id = ? AND batch "+comparison+" ?", taskID, from).Order("batch").Limit(batchesPerRead)
	runs, err := all[callRun](r.query(ctx).Where("task_id = ? AND batch IN (?)", taskID, batches))
	if err != nil || len(runs) == 0 {
		return nil, "", false, err
	}
	var stored []runCall
	read := map[string]bool{}
	for _, run := range runs {
		stored, read[run.Batch] = slices.AppendSeq(stored, run.calls()), true
	}
	slices.SortFunc(stored, func(a, b runCall) int {
		return cmp.Or(strings.Compare(a.run.Batch, b.run.Batch), cmp.Compare(a.place, b.place))
	})
	calls, err = r.describe(ctx, stored)
	return calls, stored[len(stored)-1].run.Batch, len(read) == batchesPerRead, err
}
