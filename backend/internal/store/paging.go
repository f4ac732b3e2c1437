package store

import (
	"strings"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// order is how a list is sorted and searched. Its fields are SQL, so they are always constants.
type order struct {
	column     string
	descending bool
	// searched is the expression that the query's text is looked for in.
	searched string
}

// byName ignores letter case.
var byName = order{column: "lower(name)", searched: "name"}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// apply narrows a query to the rows of one page, and one more to show whether there is another.
func (o order) apply(db *gorm.DB, query model.PageQuery) *gorm.DB {
	comparison, direction := " > ?", ""
	if o.descending {
		comparison, direction = " < ?", " DESC"
	}
	if query.Cursor != "" {
		db = db.Where(o.column+comparison, query.Cursor)
	}
	if query.Q != "" {
		db = db.Where("lower("+o.searched+`) LIKE lower(?) ESCAPE '\'`, "%"+likeEscaper.Replace(query.Q)+"%")
	}
	return db.Order(o.column + direction).Limit(query.Size() + 1)
}

func page[T any](db *gorm.DB, o order, query model.PageQuery, cursor func(*T) string) (model.Page[*T], error) {
	rows, err := all[T](o.apply(db, query))
	return model.PageOf(rows, query, cursor), err
}

// whereSet adds an equality for a filter, unless the filter is empty.
func whereSet(db *gorm.DB, column, value string) *gorm.DB {
	if value == "" {
		return db
	}
	return db.Where(column+" = ?", value)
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
