package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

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
// coalesce keeps PostgreSQL from expecting so few of the first that it sorts them all.
const (
	launchedForSelf   = "user_email = ? AND coalesce(launched_by = user_email, false)"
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
	db, filters, byID := whereLease(among, filter.Status), taskFilters(filter), tasksByID.during(filter.Period)
	alone := !narrowed && filter.User == "" && filter.Project == ""
	for _, use := range []namedUse{useOfServer(filter.Server), useOfSecret(filter.Secret)} {
		if use.name == "" {
			continue
		}
		digests, few, err := r.snapshotsWith(among.Statement.Context, use)
		switch {
		case err != nil:
			return tasks, err
		case !few:
			db = r.whereUses(db, use)
		case alone && r.store.db.postgres && len(digests) > 0:
			db, byID.parts = bySnapshots(db, digests)
		default:
			db = db.Where("snapshot_digest IN ? AND status IN ?", digests, model.TaskStatuses)
		}
		narrowed, alone = true, false
	}
	narrowed = narrowed || filter.Status == model.Lapsed
	byID.among = r.store.db.whereListed(among, filters.leading(narrowed), narrowed)
	return r.pageOfTasks(r.store.db.whereListed(db, filters, narrowed), byID, query)
}

func (r Reader) pageOfTasks(db *gorm.DB, byID order, query model.PageQuery) (model.Page[*model.Task], error) {
	rows, err := page(r, db, byID, query, func(row *taskRow) string { return row.ID })
	return model.MapPage(rows, (*taskRow).task), err
}

// taskFilters leaves out a filter's server, secret and period, and takes lapsed tasks for active.
func taskFilters(filter model.TaskFilter) equalities {
	return equalities{
		{column: "user_email", value: model.NormalEmail(filter.User)},
		{column: "project", value: filter.Project},
		{column: "status", value: string(filter.Status.Stored()), broad: true},
		inEnvironment(filter.Environment),
	}
}

// snapshotsWith returns the digests of those that have a use, and whether they are few. If not, it is quicker to go
// back through the tasks.
func (r Reader) snapshotsWith(ctx context.Context, use namedUse) (digests []string, few bool, err error) {
	const most = 32
	uses := r.query(ctx).Raw("SELECT digest FROM snapshot_uses WHERE ? LIMIT ?", use.row(), most+1)
	digests, err = scan[string]("find the snapshots with a server or a secret", uses)
	return model.SortedSet(digests), len(digests) <= most, err
}

// whereUses looks into the snapshot of each task.
func (r Reader) whereUses(db *gorm.DB, use namedUse) *gorm.DB {
	itsSnapshot := "digest = " + r.store.db.unindexed("snapshot_digest")
	return db.Where("EXISTS (SELECT 1 FROM snapshot_uses WHERE "+itsSnapshot+" AND ?)", use.row())
}

// bySnapshots divides a query into a part for each snapshot and status, which the index has in the order of IDs.
// SQLite does that by itself, where PostgreSQL would sort all the tasks of the snapshots.
func bySnapshots(db *gorm.DB, digests []string) (_ *gorm.DB, parts clause.Expression) {
	const pairs = `SELECT digest, status
		FROM snapshots, unnest(ARRAY['active', 'ended', 'revoked', 'expired']) AS status WHERE digest IN ?`
	db = inIndexOrder(db, "snapshot_digest", gorm.Expr("part.digest")).Where("tasks.status = part.status")
	return db, gorm.Expr(pairs, digests)
}
