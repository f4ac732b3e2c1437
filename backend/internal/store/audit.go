package store

import (
	"cmp"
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
	ID                                          string
	Time                                        time.Time
	Actor, Action, Target, Project, Environment string
	Changes                                     []model.Change `gorm:"serializer:json"`
	RequestID                                   string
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
	stored, err := search.storedEvents(ctx)
	if err != nil {
		return stored, err
	}
	launches, err := search.launches(ctx)
	if err != nil {
		return stored, err
	}
	merged := mergePages(append(launches, stored), query)
	err = r.completeEvents(ctx, &merged, search.omitted)
	return merged, err
}

// mergePages makes one page of several, and ends it where the first of them does.
func mergePages(pages []model.Page[model.AuditEvent], query model.PageQuery) model.Page[model.AuditEvent] {
	var (
		events []model.AuditEvent
		end    string
	)
	for _, page := range pages {
		events, end = append(events, page.Items...), max(end, page.NextCursor)
	}
	events = slices.DeleteFunc(events, func(event model.AuditEvent) bool { return event.ID < end })
	slices.SortFunc(events, func(a, b model.AuditEvent) int { return strings.Compare(b.ID, a.ID) })
	merged := model.PageOf(events, query, func(event model.AuditEvent) string { return event.ID })
	merged.NextCursor = cmp.Or(merged.NextCursor, end)
	return merged
}

// eventSearch looks for one page of events in each table that holds some.
type eventSearch struct {
	from   Reader
	in     model.PlaceSet
	filter model.AuditFilter
	page   model.PageQuery
	// omitted holds the length of each event's changes that were too long to read at once.
	omitted map[string]int
}

// query applies the filters that both tables have columns for.
func (s eventSearch) query(ctx context.Context) *gorm.DB {
	return whereSet(whereWithin(s.from.query(ctx), s.in), "project", s.filter.Project)
}

func (s eventSearch) storedEvents(ctx context.Context) (model.Page[model.AuditEvent], error) {
	db := whereSet(s.query(ctx), "actor", s.filter.Actor)
	if action := s.filter.Action; strings.Contains(action, ".") {
		db = db.Where("action = ?", action)
	} else if action != "" {
		db = db.Where(`action LIKE ? ESCAPE '\'`, likeEscaper.Replace(action)+".%")
	}
	return s.briefEvents(db)
}

func (s eventSearch) launches(ctx context.Context) ([]model.Page[model.AuditEvent], error) {
	noun, _, _ := strings.Cut(model.LaunchAction, ".")
	if !slices.Contains([]string{"", noun, model.LaunchAction}, s.filter.Action) {
		return nil, nil
	}
	queries := []*gorm.DB{s.query(ctx)}
	if actor := s.filter.Actor; actor != "" {
		queries = []*gorm.DB{
			s.query(ctx).Where(launchedForSelf, actor),
			s.query(ctx).Where(launchedForOthers, actor),
		}
	}
	var pages []model.Page[model.AuditEvent]
	for _, db := range queries {
		tasks, err := s.from.pageOfTasks(db, tasksByID.during(s.filter.Period), s.page)
		if err != nil {
			return nil, err
		}
		pages = append(pages, model.MapPage(tasks, (*model.Task).LaunchEvent))
	}
	return pages, nil
}
