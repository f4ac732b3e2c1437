package store

import (
	"slices"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// equality is a filter on the first column of an index whose second is the ID. With no value, it keeps every row.
type equality struct {
	column, value string
	// broad says that most rows may have the value, so that any other index is better.
	broad bool
	// partial is the index's own condition, if it has one. A parameter does not prove it.
	partial string
}

// equalities are the filters of a query of tasks or events, with the one whose index is best first.
type equalities []equality

func inEnvironment(name string) equality {
	filter := equality{column: "environment", value: name, broad: true}
	if name != model.DefaultEnvironment {
		filter.partial = "environment NOT IN ('', 'default')"
	}
	return filter
}

func (e equalities) given() equalities {
	return slices.DeleteFunc(slices.Clone(e), func(filter equality) bool { return filter.value == "" })
}

// leading returns the filter by whose index the rows are found, if any.
// narrowed says that the query has another condition, which selects few rows.
func (e equalities) leading(narrowed bool) equalities {
	if e = e.given(); len(e) == 0 || narrowed && e[0].broad {
		return nil
	}
	return e[:1]
}

// whereEqual applies filters.
func (db *database) whereEqual(query *gorm.DB, filters equalities, narrowed bool) *gorm.DB {
	leading := filters.leading(narrowed)
	for i, filter := range filters.given() {
		if i >= len(leading) {
			filter.column = db.unindexed(filter.column)
		}
		query = query.Where(filter.column+" = ?", filter.value).Where(filter.partial)
	}
	return query
}

// whereListed is whereEqual for a page of a list.
func (db *database) whereListed(query *gorm.DB, filters equalities, narrowed bool) *gorm.DB {
	if filters = filters.given(); db.postgres && len(filters) == 1 && !narrowed {
		return inIndexOrder(query, filters[0].column, filters[0].value).Where(filters[0].partial)
	}
	return db.whereEqual(query, filters, narrowed)
}

// inIndexOrder has PostgreSQL read the newest rows with a value from the index that begins with its column. Given a
// plain equality with a common value, it goes back through all rows and expects a match soon, however old they are.
func inIndexOrder(query *gorm.DB, column string, value any) *gorm.DB {
	return query.Where(column+" = ANY(ARRAY[?])", value).Order(column + " DESC")
}

// unindexed keeps SQLite, which has no statistics to go by, from choosing a column's index over a better one.
func (db *database) unindexed(column string) string {
	if db.postgres {
		return column
	}
	return "+" + column
}
