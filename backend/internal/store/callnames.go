package store

import (
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// A run has numbers in the place of text, which keeps its indexes and sums small. They are given out and taken back
// under the call log's lock.

// callScope is all that decides who may see a task's calls. Its columns are the task's, so one rule serves both tables.
type callScope struct {
	ID                       int64 `gorm:"primaryKey;autoIncrement:false"`
	Project, Environment     string
	UserEmail, UserID        string
	LaunchedBy, LaunchedByID string
}

func (callScope) TableName() string { return "call_scopes" }

// callName is the name of a server or a tool.
type callName struct {
	ID   int64 `gorm:"primaryKey;autoIncrement:false"`
	Name string
}

func (callName) TableName() string { return "call_names" }

// ensureScopes returns the ID of the scope of each of the tasks that exists.
func ensureScopes(db *gorm.DB, tasks []string) (map[string]int64, error) {
	const columns = "project, environment, user_email, user_id, launched_by, launched_by_id"
	var (
		task    string
		scope   callScope
		byScope = map[callScope][]string{}
	)
	err := each("read the tasks of calls", db.Table("tasks").Select("id, "+columns).Where("id IN ?", tasks),
		func() { byScope[scope] = append(byScope[scope], task) }, &task,
		&scope.Project, &scope.Environment, &scope.UserEmail, &scope.UserID, &scope.LaunchedBy, &scope.LaunchedByID)
	if err != nil || len(byScope) == 0 {
		return nil, err
	}
	var users, projects []string
	for scope := range byScope {
		users, projects = append(users, scope.UserEmail), append(projects, scope.Project)
	}
	known, err := all[callScope](db.Where("user_email IN ? AND project || '' IN ?", users, projects))
	if err != nil {
		return nil, err
	}
	ids := map[string]int64{}
	take := func(scope callScope, id int64) {
		scope.ID = 0
		for _, task := range byScope[scope] {
			ids[task] = id
		}
		delete(byScope, scope)
	}
	for _, scope := range known {
		take(*scope, scope.ID)
	}
	return ids, addNumbered(db, slices.Collect(maps.Keys(byScope)), func(scope callScope, id int64) callScope {
		take(scope, id)
		scope.ID = id
		return scope
	})
}

// nameIDs returns the IDs of those of the names that some call has.
func nameIDs(db *gorm.DB, names []string) (map[string]int64, error) {
	var row callName
	ids := map[string]int64{}
	known := db.Table("call_names").Select("id, name").Where("name IN ?", names)
	return ids, each("read the names of calls", known, func() { ids[row.Name] = row.ID }, &row.ID, &row.Name)
}

// ensureNames returns the IDs of some distinct names.
func ensureNames(db *gorm.DB, names []string) (map[string]int64, error) {
	ids, err := nameIDs(db, names)
	if err != nil {
		return nil, err
	}
	unknown := slices.DeleteFunc(names, func(name string) bool { return ids[name] != 0 })
	return ids, addNumbered(db, unknown, func(name string, id int64) callName {
		ids[name] = id
		return callName{id, name}
	})
}

// addNumbered inserts a row for each value, with the next free ID.
func addNumbered[Value any, Row schema.Tabler](db *gorm.DB, values []Value, row func(Value, int64) Row) error {
	if len(values) == 0 {
		return nil
	}
	table := (*new(Row)).TableName()
	var id int64
	if err := each("read "+table, db.Table(table).Select("coalesce(max(id), 0)"), func() {}, &id); err != nil {
		return err
	}
	rows := mapped(values, func(value Value) Row {
		id++
		return row(value, id)
	})
	if err := db.Create(rows).Error; err != nil {
		return fmt.Errorf("insert into %s: %w", table, err)
	}
	return nil
}

// removeUnused deletes the scopes and names of some deleted runs, unless other runs have them.
func (tx *Tx) removeUnused(deleted []*callRun) error {
	var scopes, names []int64
	for _, run := range deleted {
		scopes, names = append(scopes, run.ScopeID), append(names, run.ServerID, run.ToolID)
	}
	return tx.exec("prune the names of calls", map[string]any{"scopes": scopes, "names": names},
		`DELETE FROM call_scopes WHERE id IN @scopes
			AND NOT EXISTS (SELECT 1 FROM call_runs WHERE scope_id = call_scopes.id)`,
		`DELETE FROM call_names WHERE id IN @names
			AND NOT EXISTS (SELECT 1 FROM call_runs WHERE server_id = call_names.id)
			AND NOT EXISTS (SELECT 1 FROM call_runs WHERE tool_id = call_names.id)`)
}

// textByID reads one column of the scopes or names that have some IDs.
func textByID(db *gorm.DB, table, column string, ids []int64) (map[int64]string, error) {
	var (
		id   int64
		text string
	)
	found := map[int64]string{}
	slices.Sort(ids)
	for some := range slices.Chunk(slices.Compact(ids), idsPerStatement) {
		rows := db.Session(&gorm.Session{}).Table(table).Select("id, "+column).Where("id IN ?", some)
		if err := each("read "+table, rows, func() { found[id] = text }, &id, &text); err != nil {
			return nil, err
		}
	}
	return found, nil
}
