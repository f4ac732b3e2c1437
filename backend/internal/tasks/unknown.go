package tasks

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
)

// unknownOfTasks lists the names in a filter that stand for nothing which the caller can see.
func (s *Service) unknownOfTasks(
	ctx context.Context, caller *access.Caller, filter model.TaskFilter,
) (model.Faults, error) {
	unknown, err := s.access.Unknown(ctx, caller, access.Named{
		Place: model.Place{Project: filter.Project, Environment: filter.Environment},
		Users: []model.Pair{{Name: "user", Value: filter.User}, {Name: "involving", Value: filter.Involving}},
	})
	if err != nil {
		return nil, err
	}
	if filter.Server != "" {
		if known, err := knowsServer(ctx, caller, filter.Server); err != nil {
			return nil, err
		} else if !known {
			unknown.Addf("server", "there is no server or ref %q that you can see", filter.Server)
		}
	}
	if filter.Secret != "" {
		if known, err := seesAnyTask(ctx, caller, model.TaskFilter{Secret: filter.Secret}); err != nil {
			return nil, err
		} else if !known {
			unknown.Addf("secret", "no task that you can see has had a secret %q", filter.Secret)
		}
	}
	return unknown, nil
}

func seesAnyTask(ctx context.Context, caller *access.Caller, filter model.TaskFilter) (bool, error) {
	page, err := caller.Data.Tasks(ctx, caller.TaskVisibility(), filter, model.PageQuery{Limit: 1})
	return len(page.Items) > 0, err
}

// knowsServer reports whether a task that the caller may see had a server, or a project that they may view has it.
func knowsServer(ctx context.Context, caller *access.Caller, name string) (bool, error) {
	had, err := seesAnyTask(ctx, caller, model.TaskFilter{Server: name})
	if err != nil || had || !caller.HasGrants() {
		return had, err
	}
	return caller.Data.HasServer(ctx, caller.PlacesWith(model.ViewProjects), name)
}

// unknownOfCalls leaves out the tool, since only its server knows which there are.
func (s *Service) unknownOfCalls(
	ctx context.Context, caller *access.Caller, filter model.CallFilter,
) (model.Faults, error) {
	unknown, err := s.unknownOfTasks(ctx, caller, model.TaskFilter{
		Project: filter.Project, Environment: filter.Environment, User: filter.User, Server: filter.Server,
	})
	if err != nil || filter.Task == "" {
		return unknown, err
	}
	task, err := caller.Data.Task(ctx, filter.Task)
	if model.IsKind(err, model.KindNotFound) || err == nil && !caller.SeesTask(task) {
		unknown.Addf("task", "there is no task %q that you can see", filter.Task)
		return unknown, nil
	}
	return unknown, err
}
