package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"loadout/internal/model"
)

var tasksByID = order{
	column: "id", descending: true, searched: "label || ' ' || id", history: true, timeColumn: "created_at",
}

// TaskVisibility is which tasks a user may see.
type TaskVisibility struct {
	User *model.User
	// Any is where they see every task, Own where they see their own, and Launched where they see those that they
	// launched for others.
	Any, Own, Launched model.PlaceSet
}

// The two halves of the tasks that a user launched. Each has an index of its own.
const (
	launchedForSelf   = "user_email = ? AND launched_by = user_email"
	launchedForOthers = "launched_by = ? AND launched_by <> user_email"
)

func (v TaskVisibility) apply(db *gorm.DB) *gorm.DB {
	if v.Any.Everywhere {
		return db
	}
	var (
		alternatives []string
		args         []any
	)
	if !v.Any.IsEmpty() {
		where, places := within(v.Any)
		alternatives, args = []string{where}, places
	}
	add := func(in model.PlaceSet, byEmail, idColumn string) {
		// A further alternative makes the database sort all the matches, so one that adds nothing is left out.
		if in = in.Without(v.Any); !in.IsEmpty() {
			// The rest nearly always holds.
			// coalesce keeps PostgreSQL from expecting so few rows that it sorts them all.
			where, places := within(in)
			alternatives = append(alternatives, "("+byEmail+" AND coalesce("+idColumn+" = ? AND "+where+", false))")
			args = slices.Concat(args, []any{v.User.Email, v.User.ID}, places)
		}
	}
	add(v.Own, "user_email = ?", "user_id")
	add(v.Launched, launchedForOthers, "launched_by_id")
	return db.Where(cmp.Or(strings.Join(alternatives, " OR "), "1 = 0"), args...)
}

// Tasks lists the visible tasks, newest first. For a final status, the filter goes by what is stored.
func (r Reader) Tasks(
	ctx context.Context, visible TaskVisibility, filter model.TaskFilter, query model.PageQuery,
) (model.Page[*model.Task], error) {
	among := visible.apply(r.query(ctx)).Session(&gorm.Session{})
	parts := []*gorm.DB{among}
	if email := model.NormalEmail(filter.Involving); email != "" {
		// As alternatives of one query, they would make the database sort all the matches.
		parts = []*gorm.DB{among.Where("user_email = ?", email), among.Where(launchedForOthers, email)}
	}
	pages := make([]model.Page[*model.Task], len(parts))
	for i, part := range parts {
		var err error
		narrowed := !visible.Any.Everywhere || filter.Involving != ""
		if pages[i], err = r.filterTasks(part.Session(&gorm.Session{}), narrowed, filter, query); err != nil {
			return pages[i], err
		}
	}
	return mergePages(pages, query, func(task *model.Task) string { return task.ID }), nil
}

// filterTasks reads a page of a query's tasks. narrowed says that the query already selects few.
func (r Reader) filterTasks(
	among *gorm.DB, narrowed bool, filter model.TaskFilter, query model.PageQuery,
) (tasks model.Page[*model.Task], err error) {
	db, byID := whereLease(r.whereTask(among, filter, narrowed), filter.Status), tasksByID.during(filter.Period)
	if db, err = r.whereUses(db, serverUses, filter.Server); err != nil {
		return tasks, err
	}
	if db, err = r.whereUses(db, secretUses, filter.Secret); err != nil {
		return tasks, err
	}
	if query.Q != "" {
		byID.among = r.whereTask(among, indexedPart(filter, narrowed), narrowed)
	}
	return r.pageOfTasks(db, byID, query)
}

// indexedPart returns the condition of a filter by whose index the database finds the tasks.
func indexedPart(filter model.TaskFilter, narrowed bool) model.TaskFilter {
	switch {
	case filter.User != "":
		return model.TaskFilter{User: filter.User}
	case filter.Project != "" || filter.Server != "" || filter.Secret != "" || narrowed:
		return model.TaskFilter{Project: filter.Project}
	}
	return model.TaskFilter{Status: filter.Status}
}

func (r Reader) pageOfTasks(db *gorm.DB, byID order, query model.PageQuery) (model.Page[*model.Task], error) {
	rows, err := page(r, db, byID, query, func(row *taskRow) string { return row.ID })
	return model.MapPage(rows, (*taskRow).task), err
}

// whereTask applies a filter but for its server and secret, and takes lapsed tasks for active.
// narrowed says that the query already selects few tasks.
func (r Reader) whereTask(db *gorm.DB, filter model.TaskFilter, narrowed bool) *gorm.DB {
	db = whereSet(whereSet(db, "project", filter.Project), "environment", filter.Environment)
	db = whereSet(db, "user_email", model.NormalEmail(filter.User))
	if narrowed || filter.Project != "" || filter.User != "" || filter.Server != "" || filter.Secret != "" {
		return whereSet(db, r.store.db.unindexed("status"), string(filter.Status.Stored()))
	}
	return whereSet(db, "status", string(filter.Status.Stored()))
}

// whereUses keeps the tasks that have the server or secret of a name, if there is one, in the way that fills a page
// soonest: by their snapshots if few snapshots have it, and otherwise by going back through the tasks.
func (r Reader) whereUses(db *gorm.DB, kinds []string, name string) (*gorm.DB, error) {
	if name = model.Fold(name); name == "" {
		return db, nil
	}
	const few = 8
	uses := r.query(db.Statement.Context).Raw("SELECT digest FROM snapshot_uses WHERE kind IN ? AND name = ? LIMIT ?",
		kinds, name, few+1)
	digests, err := scan[string]("find the snapshots with a server or a secret", uses)
	if err != nil {
		return nil, err
	}
	if len(digests) <= few {
		return db.Where("snapshot_digest IN ? AND status IN ?", digests, model.TaskStatuses), nil
	}
	itsSnapshot := "digest = " + r.store.db.unindexed("snapshot_digest")
	hasIt := "EXISTS (SELECT 1 FROM snapshot_uses WHERE " + itsSnapshot + " AND kind IN ? AND name = ?)"
	return db.Where(hasIt, kinds, name), nil
}
