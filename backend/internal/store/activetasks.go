package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// activeTasks starts a query for the active tasks at a place, which in this file include the lapsed. A transaction is
// going to act on the answer, so it holds launches first: none that is in flight can then be missed.
func (r Reader) activeTasks(ctx context.Context, place model.Place) *gorm.DB {
	return r.activeTasksAt(ctx, place, model.Now(), false)
}

// activeTasksAt also takes the unfinished tasks that have expired since a time.
func (r Reader) activeTasksAt(ctx context.Context, place model.Place, at time.Time, narrowed bool) *gorm.DB {
	if r.tx != nil {
		r.tx.holdLaunches()
	}
	filter := model.TaskFilter{Project: place.Project, Environment: place.Environment, Status: model.Active}
	db := r.store.db.whereEqual(r.query(ctx).Model(&taskRow{}), taskFilters(filter), narrowed)
	return db.Where(r.store.db.unindexed("expires_at")+" > ?", at)
}

// InactiveTasks returns those of some IDs that no active task has.
func (r Reader) InactiveTasks(ctx context.Context, ids []string) ([]string, error) {
	// coalesce keeps the planner to the primary key.
	const active = "coalesce(status = 'active' AND expires_at > ?, false)"
	return absent(r.query(ctx).Table("tasks").Where(active, model.Now()), ids)
}

// TaskChoice selects active tasks. A sweep stores it as JSON.
type TaskChoice struct {
	model.Revocation
	In model.PlaceSet
	// Users, unless empty, are the emails of the only users whose tasks count.
	Users []string `json:",omitempty"`
	// Unauthorized is for whoever revokes the tasks, and spares those whose users may still launch where they run.
	Unauthorized bool `json:",omitempty"`
	// Delegated keeps the tasks that were launched on someone's behalf with one of their values for all projects.
	Delegated bool `json:",omitempty"`
	// At and Newest, if set, are the time of a change and the ID of the last task before it. They make its sweep choose
	// the same tasks however late it runs.
	At     time.Time `json:",omitzero"`
	Newest string    `json:",omitempty"`
}

func (r Reader) chosenTasks(ctx context.Context, choice TaskChoice) *gorm.DB {
	db := r.activeTasksAt(ctx, choice.Place(), cmp.Or(choice.At, model.Now()), true)
	if choice.Newest != "" {
		db = db.Where(r.store.db.unindexed("id")+" <= ?", choice.Newest)
	}
	if choice.Delegated {
		db = db.Where(`launched_by_id <> user_id
			AND EXISTS (SELECT 1 FROM snapshot_uses WHERE digest = snapshot_digest AND kind = ?)`, userSecretUse)
	}
	if choice.Secret != "" {
		db = whereSet(db, "user_email", model.NormalEmail(choice.User))
	}
	switch {
	case len(choice.Users) > 0:
		db = db.Where("user_email IN ?", choice.Users)
	case choice.User != "" && choice.Secret == "":
		// A launcher was given the tokens of the tasks that it launched for others, so those are its tasks too.
		email := model.NormalEmail(choice.User)
		db = db.Where("user_email = ? OR "+launchedForOthers, email, email)
	case choice.Server != "" || choice.Secret != "":
		use := useOf(choice.Revocation)
		if choice.StaleOnly && choice.Server == "" {
			use.version = retiredVersion
		}
		db = db.Where(use.inTask())
	}
	return whereWithin(db, choice.In)
}

// EachChosenTask gives the chosen tasks to visit, newest first and many at a time, with only what it takes to finish
// them. It holds no connection meanwhile.
func (r Reader) EachChosenTask(ctx context.Context, choice TaskChoice, visit func([]*model.Task) error) error {
	// Each query goes through a stretch of the active tasks. Going by user or snapshot would go through all their
	// history, and a sweep that always ran out of time would keep every change from beginning.
	for before := ""; ; {
		active := r.query(ctx).Table("tasks").Select("id").Where("status = ?", model.Active).Order("id DESC")
		if before != "" {
			active = active.Where("id < ?", before)
		}
		active = active.Session(&gorm.Session{})
		end, err := scan[string]("bound a sweep's reading", active.Offset(sweepReading-1).Limit(1))
		if err != nil {
			return err
		}
		if len(end) > 0 {
			before = end[0]
			active = active.Where("id >= ?", before)
		}
		db := r.chosenTasks(ctx, choice).Select("id, project, environment, user_email, user_id, snapshot_digest")
		tasks, err := allTasks(db.Where("id IN (?)", active).Order("id DESC"))
		if err != nil {
			return err
		}
		if err := visit(tasks); err != nil || len(end) == 0 {
			return err
		}
	}
}

// TaskTally is a page of some tasks, and how many of all of them have each snapshot.
type TaskTally struct {
	model.Page[*model.Task]
	BySnapshot map[string]int
}

// TallyChosenTasks lists the chosen tasks, newest first.
func (r Reader) TallyChosenTasks(ctx context.Context, choice TaskChoice, query model.PageQuery) (TaskTally, error) {
	return r.tally(ctx, r.chosenTasks(ctx, choice), query)
}

// TallyRevokedTasks lists the tasks in some places that a request, which began at a time, has revoked.
func (r Reader) TallyRevokedTasks(
	ctx context.Context, in model.PlaceSet, requestID string, began time.Time, query model.PageQuery,
) (TaskTally, error) {
	const revoked = `id IN (SELECT target FROM audit_events
		WHERE action = 'task.revoke' AND id >= ? AND request_id = ?)`
	earliest := firstIDAt(began.Add(-time.Minute)) // Another replica, with its own clock, may have done the sweep.
	return r.tally(ctx, whereWithin(r.query(ctx), in).Where(revoked, earliest, requestID), query)
}

func (r Reader) tally(ctx context.Context, db *gorm.DB, query model.PageQuery) (tally TaskTally, err error) {
	db = db.Model(&taskRow{}).Session(&gorm.Session{})
	if tally.Page, err = r.pageOfTasks(db, tasksByID, query); err != nil {
		return tally, err
	}
	release, err := r.reserveFor(ctx, tasksByID, query)
	if err != nil {
		return tally, err
	}
	defer release()
	type count struct {
		SnapshotDigest string
		Tasks          int
	}
	counts, err := scan[count]("count tasks", db.Select("snapshot_digest, count(*) AS tasks").Group("snapshot_digest"))
	tally.BySnapshot = make(map[string]int, len(counts))
	for _, count := range counts {
		tally.BySnapshot[count.SnapshotDigest] = count.Tasks
	}
	return tally, err
}

// CountActiveTasks counts the active tasks of a project or an environment.
func (r Reader) CountActiveTasks(ctx context.Context, place model.Place) (int, error) {
	return count("count active tasks", r.activeTasks(ctx, place))
}

// WasLaunched reports whether a task on record in some places had the server or the secret that a revocation names.
func (r Reader) WasLaunched(ctx context.Context, in model.PlaceSet, choice model.Revocation) (bool, error) {
	// With an expression in its place, SQLite goes by the snapshot's index and not by the project's.
	const places = "(SELECT snapshot_digest, project || '' AS project, environment FROM tasks) AS tasks"
	tasks := whereWithin(r.query(ctx).Table(places), in).Select("1").Where("snapshot_digest = snapshot_uses.digest")
	return exists[snapshotUse](r.query(ctx).Where(useOf(choice).row()).Where("EXISTS (?)", tasks))
}

// IsConfigured reports whether the platform, or the project of one of some places, has the server, ref or secret that a
// revocation names.
func (r Reader) IsConfigured(ctx context.Context, in model.PlaceSet, choice model.Revocation) (bool, error) {
	in.Places = mapped(in.Places, model.Place.WholeProject)
	if choice.Secret != "" {
		return exists[secretRow](whereWithin(r.query(ctx), in).Where("lower(name) = ?", model.Fold(choice.Secret)))
	}
	return r.HasServer(ctx, in, choice.Server)
}

// HasServer reports whether the platform, or one of some places, has a server or a ref of a name.
func (r Reader) HasServer(ctx context.Context, in model.PlaceSet, name string) (bool, error) {
	in.Places, name = append(slices.Clip(in.Places), model.Installation), model.Fold(name)
	if found, err := exists[serverRow](whereWithin(r.query(ctx), in).Where("name = ?", name)); found || err != nil {
		return found, err
	}
	// Refs are kept by project, so those of one environment cannot be told from its siblings'.
	in.Places = slices.DeleteFunc(in.Places, func(place model.Place) bool { return place.Environment != "" })
	return exists[mentionRow](whereWithin(r.query(ctx), in).Where("mentioned = ?", name))
}
