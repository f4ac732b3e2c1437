package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// eventRow has the fields of a model.AuditEvent.
type eventRow struct {
	ID                                                 string
	Time                                               time.Time
	Actor, Action, Target, Owner, Project, Environment string
	Changes                                            []model.Change `gorm:"serializer:json"`
	RequestID                                          string
	Task                                               *model.EventTask `gorm:"-"`
}

func (eventRow) TableName() string { return "audit_events" }

// Audit records events as part of the transaction. It keeps literal credentials out of the log, which cannot be
// edited once someone notices the mistake.
func (tx *Tx) Audit(events ...model.AuditEvent) {
	rows := mapped(events, func(event model.AuditEvent) eventRow {
		event.ID, event.Time = NewID(), tx.Now()
		event.Changes, _ = credential.MaskChanges(event.Changes)
		return eventRow(event)
	})
	for chunk := range slices.Chunk(rows, rowsPerInsert) {
		tx.queue("insert audit events", tx.build().Create(chunk), nil)
		tx.writes++
	}
}

// AuditEvents lists the events in some places, newest first. Launches come from the tasks table.
func (r Reader) AuditEvents(
	ctx context.Context, in model.PlaceSet, filter model.AuditFilter, query model.PageQuery,
) (model.Page[model.AuditEvent], error) {
	filter.Actor, filter.Action = model.NormalEmail(filter.Actor), model.Fold(filter.Action)
	search := eventSearch{r, in, filter, query, map[string]int{}}
	find := search.filteredEvents
	if filter.Server != "" {
		find = search.serverHistory
	}
	pages, err := find(ctx)
	if err != nil {
		return eventPage{}, err
	}
	merged := mergePages(pages, query, func(event model.AuditEvent) string { return event.ID })
	err = r.completeEvents(ctx, &merged, search.omitted)
	return merged, err
}

type eventPage = model.Page[model.AuditEvent]

// eventSearch looks for one page of events in each table that holds some.
type eventSearch struct {
	from   Reader
	in     model.PlaceSet
	filter model.AuditFilter
	page   model.PageQuery
	// omitted holds the length of each event's changes that were too long to read at once.
	omitted map[string]int
}

func (s eventSearch) filteredEvents(ctx context.Context) ([]eventPage, error) {
	db := whereWithin(s.from.query(ctx), s.in)
	if s.filter.Target != "" {
		db = whereTarget(db, s.filter.Target)
	}
	stored, err := s.storedEvents(db, s.filter.Place(), s.isNarrowed())
	if err != nil {
		return nil, err
	}
	launches, err := s.launches(ctx)
	return append(launches, stored), err
}

func (s eventSearch) isNarrowed() bool {
	return s.filter.Target != "" || !s.in.Everywhere && !s.in.AllProjects
}

// whereTarget begins with the expression of the index of targets.
func whereTarget(db *gorm.DB, target string) *gorm.DB {
	return db.Where("lower(substr(target, 1, 200)) = lower(substr(?, 1, 200)) AND lower(target) = lower(?)",
		target, target)
}

// These are as the indexes of events have them.
const (
	nounOfAction = "rtrim(action, 'abcdefghijklmnopqrstuvwxyz_-')"
	notRoutine   = "action NOT IN ('task.launch', 'task.end', 'task.expire')"
)

// storedEvents reads a page of those of a query's events that are at a place, and have the filter's actor and action.
func (s eventSearch) storedEvents(db *gorm.DB, place model.Place, narrowed bool) (eventPage, error) {
	project := equality{column: "project", value: place.Project}
	actor := equality{column: "actor", value: s.filter.Actor}
	action := equality{column: "action", value: s.filter.Action, broad: true}
	if action.value != "" && !strings.Contains(action.value, ".") {
		action.column, action.value = nounOfAction, action.value+"."
	}
	filters := equalities{project, actor, action, inEnvironment(place.Environment)}
	switch action.value {
	case "", "task.launch", "task.end", "task.expire":
	case "task.":
		// Nearly all events are these, and the index of nouns lacks most of them.
		db, filters[2] = db.Where("action LIKE 'task.%'"), equality{}
	default:
		action.partial = notRoutine
		filters[1], filters[2] = action, actor
	}
	return s.briefEvents(s.from.store.db.whereListed(db, filters, narrowed))
}

func (s eventSearch) launches(ctx context.Context) ([]eventPage, error) {
	noun, _, _ := strings.Cut(model.LaunchAction, ".")
	if !slices.Contains([]string{"", noun, model.LaunchAction}, s.filter.Action) {
		return nil, nil
	}
	filters := taskFilters(model.TaskFilter{Project: s.filter.Project, Environment: s.filter.Environment})
	tasks := whereSet(whereWithin(s.from.query(ctx), s.in), "id", model.Fold(s.filter.Target))
	tasks = s.from.store.db.whereListed(tasks, filters, s.isNarrowed() || s.filter.Actor != "").Session(&gorm.Session{})
	queries := []*gorm.DB{tasks}
	if actor := s.filter.Actor; actor != "" {
		queries = []*gorm.DB{tasks.Where(launchedForSelf, actor), tasks.Where(launchedForOthers, actor)}
	}
	var pages []eventPage
	for _, db := range queries {
		tasks, err := s.from.pageOfTasks(db, tasksByID.during(s.filter.Period), s.page)
		if err != nil {
			return nil, err
		}
		pages = append(pages, model.MapPage(tasks, (*model.Task).LaunchEvent))
	}
	return pages, nil
}

// TasksOfEvents returns, by ID, the tasks that some events are about. Of those that have been pruned it returns what
// the event of their launch says, if that is still kept.
func (r Reader) TasksOfEvents(
	ctx context.Context, events []model.AuditEvent,
) (kept map[string]*model.Task, pruned map[string]*model.EventTask, err error) {
	var ids []string
	for i := range events {
		if id := events[i].TaskID(); id != "" {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, nil, nil
	}
	tasks, err := allTasks(r.query(ctx).Where("id IN ?", ids))
	if err != nil {
		return nil, nil, err
	}
	kept, pruned = map[string]*model.Task{}, map[string]*model.EventTask{}
	for _, task := range tasks {
		kept[task.ID] = task
	}
	if ids = slices.DeleteFunc(ids, func(id string) bool { return kept[id] != nil }); len(ids) == 0 {
		return kept, nil, nil
	}
	launches, err := all[eventRow](r.query(ctx).Select("id", "changes").Where("id IN ?", ids))
	for _, launch := range launches {
		pruned[launch.ID] = model.LaunchedTask(launch.Changes)
	}
	return kept, pruned, err
}
