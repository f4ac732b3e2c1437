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

// order is how a list is sorted and searched. Its strings are SQL, so they are always constants.
type order struct {
	column     string
	descending bool
	// searched is the expression that the query's text is looked for in.
	searched string
	// history says that the list grows with traffic, so that going through all of it can take any time.
	history bool
	// among, unless nil, is the query less the conditions that no index serves. A search counts its window in those
	// rows, since the database has to look at each.
	among *gorm.DB
	// parts, unless nil, is a query with a row for each part of the list, to which the list's own query refers as part.
	// PostgreSQL then merges a page of each.
	parts clause.Expression
	// timeColumn says when a row was made, in a list that is newest first by ID. period narrows such a list.
	timeColumn string
	period     model.Period
}

// during returns the order with a period.
func (o order) during(period model.Period) order {
	o.period = period
	return o
}

// byName ignores letter case.
var byName = order{column: "lower(name)", searched: "name"}

// searchWindow is how many rows of a history one page of a search looks at. Tests lower it.
var searchWindow = 50_000

// page reads one page of the rows of a query. cursor returns what a row has in the order's column.
func page[Row any](
	r Reader, db *gorm.DB, o order, query model.PageQuery, cursor func(*Row) string,
) (found model.Page[*Row], err error) {
	release, err := r.reserveFor(db.Statement.Context, o, query)
	if err != nil {
		return found, err
	}
	defer release()

	after, upTo, direction := " > ?", " <= ?", ""
	if o.descending {
		after, upTo, direction = " < ?", " >= ?", " DESC"
	}
	// SQLite gives an index only one bound on each side, so the period's and the page's become one.
	start, end := idsAround(o.period)
	if query.Cursor != "" && (start == "" || query.Cursor < start) {
		start = query.Cursor
	}
	between := func(db *gorm.DB, end string) *gorm.DB {
		db = db.Session(&gorm.Session{})
		if start != "" {
			db = db.Where(o.column+after, start)
		}
		if end != "" {
			db = db.Where(o.column+upTo, end)
		}
		return db.Model(new(Row)).Order(o.column + direction)
	}

	var windowEnd []string
	if query.Q != "" && o.history {
		window := between(cmp.Or(o.among, db), end)
		windowEnd, err = scan[string]("bound a search", window.Select(o.column).Offset(searchWindow-1).Limit(1))
		if err != nil {
			return found, err
		}
	}
	if len(windowEnd) > 0 {
		end = windowEnd[0]
	}
	db = whereDuring(between(db, end), o.timeColumn, o.period)
	if query.Q != "" {
		db = db.Where(r.store.db.contains(o.searched, query.Q))
	}
	db = db.Limit(query.Size() + 1) // One more shows whether there is another page.
	if o.parts != nil {
		db = r.query(db.Statement.Context).Table("(?) AS part, LATERAL (?) AS page", o.parts, db).
			Select("page.*").Order(o.column + direction).Limit(query.Size() + 1)
	}
	rows, err := all[Row](db)
	if found = model.PageOf(rows, query, cursor); found.NextCursor == "" && len(windowEnd) > 0 {
		found.NextCursor = windowEnd[0]
	}
	return found, err
}

// mergePages makes one page of several that are newest first by ID, and ends it where the first of them does.
func mergePages[T any](pages []model.Page[T], query model.PageQuery, id func(T) string) model.Page[T] {
	var (
		items []T
		end   string
	)
	for _, page := range pages {
		items, end = append(items, page.Items...), max(end, page.NextCursor)
	}
	items = slices.DeleteFunc(items, func(item T) bool { return id(item) < end })
	slices.SortFunc(items, func(a, b T) int { return strings.Compare(id(b), id(a)) })
	merged := model.PageOf(items, query, id)
	merged.NextCursor = cmp.Or(merged.NextCursor, end)
	return merged
}

// reserveFor keeps lists that may be slow from taking the connections that other reads need.
func (r Reader) reserveFor(ctx context.Context, o order, query model.PageQuery) (release func(), err error) {
	switch {
	case r.tx == nil && query.Q != "":
		return reserve(ctx, r.store.db.searches)
	case r.tx == nil && o.history:
		return reserve(ctx, r.store.db.histories)
	}
	return reserve(ctx, nil)
}

// reserveHistory is reserveFor for any other read that grows with traffic.
func (r Reader) reserveHistory(ctx context.Context) (release func(), err error) {
	return r.reserveFor(ctx, order{history: true}, model.PageQuery{})
}

// whereSet adds an equality for a filter, unless the filter is empty.
func whereSet(db *gorm.DB, column, value string) *gorm.DB {
	if value == "" {
		return db
	}
	return db.Where(column+" = ?", value)
}

// whereDuring keeps the rows whose time is in a period.
func whereDuring(db *gorm.DB, column string, period model.Period) *gorm.DB {
	if !period.Since.IsZero() {
		db = db.Where(column+" >= ?", period.Since.UTC())
	}
	// SQLite compares times as text, in which a year of five digits would come first.
	if !period.Until.IsZero() && period.Until.UTC().Year() <= 9999 {
		db = db.Where(column+" < ?", period.Until.UTC())
	}
	return db
}

// within returns the condition that a row's project and environment are among some places.
func within(in model.PlaceSet) (condition string, args []any) {
	if in.Everywhere {
		return "1 = 1", nil
	}
	if in.AllProjects {
		return "project <> ''", nil
	}
	var projects, environments []string
	for _, place := range in.Places {
		if place.Environment == "" {
			projects = append(projects, place.Project)
		} else {
			environments = append(environments, place.Project+"/"+place.Environment)
		}
	}
	switch {
	case len(in.Places) == 0:
		return "1 = 0", nil
	case len(environments) == 0:
		return "project IN ?", []any{projects}
	default:
		return "(project IN ? OR project || '/' || environment IN ?)", []any{projects, environments}
	}
}

func whereWithin(db *gorm.DB, in model.PlaceSet) *gorm.DB {
	condition, args := within(in)
	return db.Where(condition, args...)
}
