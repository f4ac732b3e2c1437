// Package tasks launches tasks and serves them for the rest of their lives: their configuration, their
// admission to the gateway, the call log, and their end.
package tasks

import (
	"context"
	"log/slog"
	"sync/atomic"

	"loadout/internal/access"
	"loadout/internal/budget"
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

	plans    *store.Cache[planKey, model.Preview]
	admitted *store.Cache[string, *admittedTask]
	opened   *store.Cache[string, *OpenSnapshot]
	configs  *store.Cache[string, configTemplate]
	drifts   *store.Cache[string, map[store.DriftKey]string]
	calls    callLog
	contacts contactLog
	// awaiting counts the requests that wait for a lease to be taken up.
	awaiting atomic.Int32
}

// New returns the service.
func New(
	data *store.Store, gate *access.Service, servers *catalog.Service, counts *metrics.Metrics, log *slog.Logger,
) *Service {
	return &Service{
		store: data, access: gate, catalog: servers, metrics: counts, log: log,
		plans:    store.NewWeightedCache[planKey](data.CachePool(), weighPlan),
		admitted: store.NewCache[string, *admittedTask](16384),
		opened:   store.NewWeightedCache[string](data.CachePool(), (*OpenSnapshot).weight),
		configs:  store.NewWeightedCache[string](data.CachePool(), configTemplate.weight),
		drifts:   store.NewWeightedCache[string](data.CachePool(), store.BySize[map[store.DriftKey]string]),
	}
}

// Tasks lists the tasks that the caller may see, newest first and without their snapshots.
func (s *Service) Tasks(
	ctx context.Context, caller *access.Caller, filter model.TaskFilter, query model.PageQuery,
) (model.Page[*model.Task], error) {
	if err := filter.Validate().Err(); err != nil {
		return model.Page[*model.Task]{}, err
	}
	// The filter goes by the stored status. Within a change, storing it could wait for that very change.
	if (filter.Status.Stored() == model.Active || filter.Status == model.Expired) && !caller.Data.InTx() {
		if err := s.Expire(ctx); err != nil {
			return model.Page[*model.Task]{}, err
		}
	}
	page, err := caller.Data.Tasks(ctx, caller.TaskVisibility(), filter, query)
	if err != nil {
		return page, err
	}
	if page.IsVoid(query) {
		page.Unknown, err = s.unknownOfTasks(ctx, caller, filter)
		return page, err
	}
	return page, caller.Data.AddFailedServers(ctx, page.Items...)
}

// visibleTask returns a task that the caller may see, without its snapshot.
func visibleTask(ctx context.Context, caller *access.Caller, id string) (*model.Task, error) {
	task, err := caller.Data.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	return task, caller.Check(func(caller *access.Caller) error {
		if !caller.SeesTask(task) {
			return model.NotFound("task", id)
		}
		return nil
	})
}

func withSnapshot(ctx context.Context, data store.Reader, task *model.Task) (_ *model.Task, err error) {
	task.Snapshot, err = data.Snapshot(ctx, task.SnapshotDigest)
	return task, err
}

// Task returns a task with its snapshot, the status of its servers, and those that wait for a sign-in.
func (s *Service) Task(ctx context.Context, caller *access.Caller, id string) (*model.Task, error) {
	task, err := visibleTask(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if task, err = withSnapshot(ctx, caller.Data, task); err != nil {
		return nil, err
	}
	if err := addServerStatus(ctx, caller.Data, task); err != nil {
		return nil, err
	}
	task.MayControl = requireControl(caller, task) == nil
	return task, addWaiting(ctx, caller.Data, task)
}

// Changes says how the same launch would differ today.
func (s *Service) Changes(ctx context.Context, caller *access.Caller, id string) (model.TaskChanges, error) {
	task, err := s.Task(ctx, caller, id)
	if err != nil {
		return model.TaskChanges{}, err
	}
	user := planUser{id: task.UserID, onBehalf: task.IsOnBehalf()}
	today, err := s.resolve(ctx, caller.Data, task.Place(), user, task.Snapshot.Request())
	if model.IsKind(err, model.KindNotFound) || model.IsKind(err, model.KindInvalid) {
		return model.TaskChanges{Message: err.Error()}, nil
	} else if err != nil {
		return model.TaskChanges{}, err
	}
	// Comparing decodes both sides into maps.
	if err := budget.Claim(ctx, 4*(task.Snapshot.Weight()+model.SizeOf(today))); err != nil {
		return model.TaskChanges{}, err
	}
	return model.TaskChanges{OK: today.OK, Items: resolve.Compare(task.Snapshot, today)}, nil
}
