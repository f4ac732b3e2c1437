package store

import (
	"context"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// activeTasks starts a query for the active tasks at a place. A transaction is going to act on the answer, so it holds
// launches first: none that is in flight can then be missed.
func (r Reader) activeTasks(ctx context.Context, place model.Place, narrowed bool) *gorm.DB {
	if r.tx != nil {
		r.tx.holdLaunches()
	}
	filter := model.TaskFilter{Project: place.Project, Environment: place.Environment, Status: model.Active}
	db := r.whereTask(r.query(ctx).Model(&taskRow{}), filter, narrowed)
	return db.Where(r.store.db.unindexed("expires_at")+" > ?", model.Now())
}

// ActiveTasks returns the active tasks in some places that a revocation chooses, newest first.
func (r Reader) ActiveTasks(ctx context.Context, in model.PlaceSet, choice model.Revocation) ([]*model.Task, error) {
	db := r.activeTasks(ctx, choice.Place(), true)
	const using = "snapshot_digest IN (SELECT digest FROM snapshot_uses WHERE kind = ? AND name = ?"
	switch {
	case choice.User != "":
		// A launcher was given the tokens of the tasks that it launched for others, so those are its tasks too.
		email := model.NormalEmail(choice.User)
		db = db.Where("user_email = ? OR "+launchedForOthers, email, email)
	case choice.Server != "":
		db = db.Where(using+")", serverUse, model.Fold(choice.Server))
	case choice.StaleOnly:
		const retired = " AND version_id IN (SELECT id FROM ciphertexts WHERE retired))"
		db = db.Where(using+retired, secretUse, model.Fold(choice.Secret))
	case choice.Secret != "":
		db = db.Where(using+")", secretUse, model.Fold(choice.Secret))
	}
	return allTasks(whereWithin(db, in).Order("id DESC"))
}

// ActiveTasksOfDemoted returns the active tasks of the users from whom the transaction has taken something.
func (tx *Tx) ActiveTasksOfDemoted() (tasks []*model.Task, err error) {
	for chunk := range slices.Chunk(model.SortedSet(tx.demoted), idsPerStatement) {
		found, err := allTasks(tx.activeTasks(tx.ctx, model.Installation, true).Where("user_email IN ?", chunk))
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, found...)
	}
	return tasks, nil
}

// CountActiveTasks counts the active tasks of a project or an environment.
func (r Reader) CountActiveTasks(ctx context.Context, place model.Place) (int, error) {
	var count int64
	if err := r.activeTasks(ctx, place, false).Count(&count).Error; err != nil {
		return 0, fmt.Errorf("count active tasks: %w", err)
	}
	return int(count), nil
}

// WasLaunched reports whether any task that is still on record had the server or the secret that a revocation names.
func (r Reader) WasLaunched(ctx context.Context, choice model.Revocation) (bool, error) {
	kind, name := serverUse, choice.Server
	if name == "" {
		kind, name = secretUse, choice.Secret
	}
	return exists[snapshotUse](r.query(ctx).Where("kind = ? AND name = ?", kind, model.Fold(name)))
}

// IsConfigured reports whether the platform, or the project of one of some places, has the server, ref or secret that a
// revocation names.
func (r Reader) IsConfigured(ctx context.Context, in model.PlaceSet, choice model.Revocation) (bool, error) {
	in.Places = append(mapped(in.Places, model.Place.WholeProject), model.Installation)
	if choice.Secret != "" {
		return exists[secretRow](whereWithin(r.query(ctx), in).Where("lower(name) = ?", model.Fold(choice.Secret)))
	}
	name := model.Fold(choice.Server)
	if found, err := exists[serverRow](whereWithin(r.query(ctx), in).Where("name = ?", name)); found || err != nil {
		return found, err
	}
	return exists[mentionRow](whereWithin(r.query(ctx), in).Where("mentioned = ?", name))
}
