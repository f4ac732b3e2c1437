package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// Audit records events as part of the change.
func (tx *Tx) Audit(events ...model.AuditEvent) error {
	for i := range events {
		events[i].ID, events[i].Time = NewID(), tx.now
	}
	return insertNew(tx.db, events)
}

// AuditEvents lists the events inside a reach, newest first. Launches come from the tasks table.
func (s *Store) AuditEvents(ctx context.Context, reach model.Reach, filter model.AuditFilter, query model.PageQuery) (model.Page[model.AuditEvent], error) {
	common := func(timeColumn string) *gorm.DB {
		db := whereSet(whereWithin(s.read(ctx), reach), "project", filter.Project)
		if !filter.Since.IsZero() {
			db = db.Where("id >= ? AND "+timeColumn+" >= ?", firstIDAt(filter.Since), filter.Since.UTC())
		}
		return db
	}
	actor := model.NormalEmail(filter.Actor)
	filter.Action = model.Fold(filter.Action)

	var events []model.AuditEvent
	db := whereSet(common("time"), "actor", actor)
	if strings.Contains(filter.Action, ".") {
		db = db.Where("action = ?", filter.Action)
	} else if filter.Action != "" {
		db = db.Where(`action LIKE ? ESCAPE '\'`, likeEscaper.Replace(filter.Action)+".%")
	}
	if err := (order{column: "id", descending: true, searched: "target"}).apply(db, query).Find(&events).Error; err != nil {
		return model.Page[model.AuditEvent]{}, err
	}

	if noun, _, _ := strings.Cut(model.LaunchAction, "."); slices.Contains([]string{"", noun, model.LaunchAction}, filter.Action) {
		queries := []*gorm.DB{common("created_at")}
		if actor != "" {
			queries = []*gorm.DB{queries[0].Where(launchedForSelf, actor), common("created_at").Where(launchedForOthers, actor)}
		}
		for _, db := range queries {
			launches, err := all[model.Task](tasksByID.apply(db, query))
			if err != nil {
				return model.Page[model.AuditEvent]{}, err
			}
			for _, task := range launches {
				events = append(events, task.LaunchEvent())
			}
		}
	}
	slices.SortFunc(events, func(a, b model.AuditEvent) int { return strings.Compare(b.ID, a.ID) })
	return model.PageOf(events, query, func(event model.AuditEvent) string { return event.ID }), nil
}

// firstIDAt returns a string that sorts before every ID made from a time on, and after those made earlier.
func firstIDAt(t time.Time) string {
	ms := max(t.UnixMilli(), 0)
	return fmt.Sprintf("%08x-%04x", ms>>16, ms&0xffff)
}
