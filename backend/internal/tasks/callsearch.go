package tasks

import (
	"cmp"
	"context"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/model"
)

// Calls lists a task's tool calls, oldest first.
func (s *Service) Calls(
	ctx context.Context, caller *access.Caller, id string, query model.PageQuery,
) (model.Page[model.Call], error) {
	if _, err := visibleTask(ctx, caller, id); err != nil {
		return model.Page[model.Call]{}, err
	}
	return caller.Data.Calls(ctx, id, query)
}

// SearchCalls lists calls of the tasks that the caller may see.
func (s *Service) SearchCalls(
	ctx context.Context, caller *access.Caller, query model.CallQuery,
) (model.CallResults, error) {
	if err := query.Validate().Err(); err != nil {
		return model.CallResults{}, err
	}
	const bytesPerCall = 4 << 10 // Each may come with a whole run.
	if err := budget.Claim(ctx, query.Page().Size()*bytesPerCall); err != nil {
		return model.CallResults{}, err
	}
	page, err := caller.Data.SearchCalls(ctx, caller.TaskVisibility(), query)
	if err == nil && len(page.Items) == 0 && cmp.Or(page.NextCursor, query.Cursor, query.After) == "" {
		page.Unknown, err = s.unknownOfCalls(ctx, caller, query.CallFilter)
	}
	return page, err
}

// Activity sums up calls of the tasks that the caller may see.
func (s *Service) Activity(
	ctx context.Context, caller *access.Caller, query model.ActivityQuery,
) (model.Activity, error) {
	query = query.WithDefaults(model.Now())
	if err := query.Validate().Err(); err != nil {
		return model.Activity{}, err
	}
	activity, err := caller.Data.Activity(ctx, caller.TaskVisibility(), query)
	if err == nil && activity.Total.Calls == 0 {
		activity.Unknown, err = s.unknownOfCalls(ctx, caller, query.CallFilter)
	}
	return activity, err
}
