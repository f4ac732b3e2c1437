// Package tasks launches tasks and serves them for the rest of their lives: their configuration, the
// routes of the gateway, the call log, and their end.
package tasks

import (
	"context"
	"log/slog"

	"loadout/internal/access"
	"loadout/internal/catalog"
	"loadout/internal/metrics"
	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

// Service is the use cases of tasks. Its owner must call Expire, FlushCalls and the store's Sync regularly.
type Service struct {
	store   *store.Store
	access  *access.Service
	catalog *catalog.Service
	metrics *metrics.Metrics
	log     *slog.Logger

	plans  *store.Cache[planKey, model.Preview]
	live   *store.Cache[string, *Live]
	opened *store.Cache[string, *openSnapshot]
	drifts *store.Cache[string, map[store.DriftKey]string]
	calls  callLog
}

// New returns the service.
func New(data *store.Store, gate *access.Service, servers *catalog.Service, counts *metrics.Metrics, log *slog.Logger) *Service {
	return &Service{
		store: data, access: gate, catalog: servers, metrics: counts, log: log,
		plans:  store.NewWeighedCache[planKey](data, store.SnapshotBudget, weighPlan),
		live:   store.NewWeighedCache[string](data, 2*store.SnapshotBudget, func(live *Live) int { return live.Snapshot.Weight() }),
		opened: store.NewWeighedCache[string](data, store.SnapshotBudget, func(opened *openSnapshot) int { return opened.snapshot.Weight() }),
		drifts: store.NewCache[string, map[store.DriftKey]string](data, 8192),
	}
}

// Tasks lists the tasks that the caller may see, newest first and without their snapshots.
func (s *Service) Tasks(ctx context.Context, caller *access.Caller, filter model.TaskFilter, query model.PageQuery) (model.Page[*model.Task], error) {
	if err := filter.Validate().Err(); err != nil {
		return model.Page[*model.Task]{}, err
	}
	if filter.Status == model.Active || filter.Status == model.Expired {
		if err := s.Expire(ctx); err != nil {
			return model.Page[*model.Task]{}, err
		}
	}
	reach := store.TaskReach{
		User: caller.User, Any: caller.Reach(seesAny...), Own: caller.Reach(seesOwn...), Launched: caller.Reach(model.LaunchForOthers),
	}
	return s.store.Tasks(ctx, reach, filter, query)
}

// The permissions that show everyone's tasks, and one's own.
var (
	seesAny = []model.Permission{model.ViewAnyTask, model.RevokeAnyTask}
	seesOwn = []model.Permission{model.ViewProjects, model.CreateTasks}
)

// launchedFor reports whether the caller launched the task for someone else, and still may.
func launchedFor(caller *access.Caller, task *model.Task) bool {
	return task.LaunchedByID == caller.User.ID && caller.Can(model.LaunchForOthers, task.Place())
}

// visible returns a task that the caller may see, without its snapshot.
func (s *Service) visible(ctx context.Context, caller *access.Caller, id string) (*model.Task, error) {
	task, err := s.store.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	own := task.UserID == caller.User.ID && caller.CanAny(task.Place(), seesOwn...)
	if !own && !launchedFor(caller, task) && !caller.CanAny(task.Place(), seesAny...) {
		return nil, model.NotFound("task", id)
	}
	return task, nil
}

// Task returns a task with its snapshot.
func (s *Service) Task(ctx context.Context, caller *access.Caller, id string) (*model.Task, error) {
	task, err := s.visible(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	task.Snapshot, err = s.store.Snapshot(ctx, task.SnapshotDigest)
	return task, err
}

// Changes says how the same launch would differ today.
func (s *Service) Changes(ctx context.Context, caller *access.Caller, id string) (model.TaskChanges, error) {
	task, err := s.Task(ctx, caller, id)
	if err != nil {
		return model.TaskChanges{}, err
	}
	var today model.Preview
	c, err := s.catalog.Context(ctx, task.Place(), task.UserID)
	if err == nil {
		today, err = c.Plan(task.Snapshot.Request())
	}
	if model.IsKind(err, model.KindNotFound) || model.IsKind(err, model.KindInvalid) {
		return model.TaskChanges{Message: err.Error()}, nil
	} else if err != nil {
		return model.TaskChanges{}, err
	}
	return model.TaskChanges{OK: today.OK, Items: resolve.Compare(task.Snapshot, today)}, nil
}
