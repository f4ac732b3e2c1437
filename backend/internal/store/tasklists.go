package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"loadout/internal/model"
)

var tasksByID = order{column: "id", descending: true, searched: "label || ' ' || id"}

// TaskReach is which tasks a user may see.
type TaskReach struct {
	User *model.User
	// Any is where every task is within reach, Own where the user's own are, and Launched where those are that they launched for others.
	Any, Own, Launched model.Reach
}

// The two halves of the tasks that a user launched. Each has an index of its own.
const (
	launchedForSelf   = "user_email = ? AND launched_by = user_email"
	launchedForOthers = "launched_by = ? AND launched_by <> user_email"
)

func (r TaskReach) apply(db *gorm.DB) *gorm.DB {
	if r.Any.Everywhere {
		return db
	}
	var (
		alternatives []string
		args         []any
	)
	if !r.Any.IsEmpty() {
		where, places := within(r.Any)
		alternatives, args = []string{where}, places
	}
	add := func(reach model.Reach, byEmail, idColumn string) {
		if !reach.IsEmpty() {
			// The rest nearly always holds. coalesce keeps PostgreSQL from expecting so few rows that it sorts them all.
			where, places := within(reach)
			alternatives = append(alternatives, "("+byEmail+" AND coalesce("+idColumn+" = ? AND "+where+", false))")
			args = slices.Concat(args, []any{r.User.Email, r.User.ID}, places)
		}
	}
	add(r.Own, "user_email = ?", "user_id")
	add(r.Launched, launchedForOthers, "launched_by_id")
	return db.Where(cmp.Or(strings.Join(alternatives, " OR "), "1 = 0"), args...)
}

// Tasks lists the tasks within reach, newest first. The status filter goes by what is stored.
func (s *Store) Tasks(ctx context.Context, reach TaskReach, filter model.TaskFilter, query model.PageQuery) (tasks model.Page[*model.Task], err error) {
	db := s.whereTask(reach.apply(s.read(ctx)), filter, !reach.Any.Everywhere)
	if filter.Server != "" {
		if db, err = s.whereRecentlyUses(ctx, db, filter); err != nil {
			return tasks, err
		}
	}
	tasks, err = page(db, tasksByID, query, func(task *model.Task) string { return task.ID })
	for _, task := range tasks.Items {
		task.Settle(model.Now())
	}
	return tasks, err
}

// whereTask applies all of a filter but its server. narrowed says that the query already selects few tasks.
func (s *Store) whereTask(db *gorm.DB, filter model.TaskFilter, narrowed bool) *gorm.DB {
	db = whereSet(whereSet(db, "project", filter.Project), "environment", filter.Environment)
	db = whereSet(db, "user_email", model.NormalEmail(filter.User))
	if narrowed || filter.Project != "" || filter.User != "" || filter.Server != "" {
		return whereSet(db, s.unindexed("status"), string(filter.Status))
	}
	return whereSet(db, "status", string(filter.Status))
}

// whereRecentlyUses keeps the tasks that have the filter's server, in the way that fills a page soonest:
// by their snapshots if few snapshots have it, and otherwise by going back through the tasks.
func (s *Store) whereRecentlyUses(ctx context.Context, db *gorm.DB, filter model.TaskFilter) (*gorm.DB, error) {
	const few = 8
	var digests []string
	name := model.Fold(filter.Server)
	if err := s.read(ctx).Model(&snapshotUse{}).Where("kind = ? AND name = ?", serverUse, name).Limit(few+1).Pluck("digest", &digests).Error; err != nil {
		return nil, err
	}
	if len(digests) <= few {
		return db.Where("snapshot_digest IN ? AND status IN ?", digests, model.TaskStatuses), nil
	}
	return db.Where("EXISTS (SELECT 1 FROM snapshot_uses WHERE digest = "+s.unindexed("snapshot_digest")+" AND kind = ? AND name = ?)", serverUse, name), nil
}

func (s *Store) activeTasks(ctx context.Context, filter model.TaskFilter, narrowed bool) *gorm.DB {
	filter.Status = model.Active
	return s.whereTask(s.read(ctx).Model(&model.Task{}), filter, narrowed).Where(s.unindexed("expires_at")+" > ?", model.Now())
}

// ActiveTasks returns the active tasks inside a reach that a revocation chooses.
func (s *Store) ActiveTasks(ctx context.Context, reach model.Reach, choice model.Revocation) ([]*model.Task, error) {
	db := whereWithin(s.activeTasks(ctx, model.TaskFilter{Project: choice.Project, Environment: choice.Environment}, true), reach)
	const using = "snapshot_digest IN (SELECT digest FROM snapshot_uses WHERE kind = ? AND name = ?"
	switch {
	case choice.User != "":
		// A launcher was given the tokens of the tasks that it launched for others, so those are its tasks too.
		email := model.NormalEmail(choice.User)
		db = db.Where("user_email = ? OR "+launchedForOthers, email, email)
	case choice.Server != "":
		db = db.Where(using+")", serverUse, model.Fold(choice.Server))
	case choice.StaleOnly:
		db = db.Where(using+" AND version_id IN (SELECT id FROM ciphertexts WHERE retired))", secretUse, model.Fold(choice.Secret))
	case choice.Secret != "":
		db = db.Where(using+")", secretUse, model.Fold(choice.Secret))
	}
	return all[model.Task](db.Order("id DESC"))
}

// WasLaunched reports whether any task that is still on record had the server or the secret that a revocation names.
func (s *Store) WasLaunched(ctx context.Context, choice model.Revocation) (bool, error) {
	kind := serverUse
	if choice.Server == "" {
		kind = secretUse
	}
	use, err := first[snapshotUse](s.read(ctx).Where("kind = ? AND name = ?", kind, model.Fold(choice.Server+choice.Secret)))
	return use != nil, err
}

// CountActiveTasks counts the active tasks of a project or an environment.
func (s *Store) CountActiveTasks(ctx context.Context, place model.Place) (count int64, err error) {
	err = s.activeTasks(ctx, model.TaskFilter{Project: place.Project, Environment: place.Environment}, false).Count(&count).Error
	return count, err
}
