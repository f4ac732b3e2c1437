package store

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// An event holds both sides of a change, so it can be megabytes long. A page is read without its long events, and
// then cut to what fits in memory.
const (
	shortEventBytes = 1024
	// bytesPerEventByte is the memory that an event's changes take once they are decoded into maps.
	bytesPerEventByte = 8
)

var eventColumns = fmt.Sprintf(`id, time, actor, action, target, owner, project, environment, request_id,
	CASE WHEN octet_length(changes) <= %[1]d THEN changes END AS changes,
	CASE WHEN octet_length(changes) > %[1]d THEN octet_length(changes) ELSE 0 END AS omitted`, shortEventBytes)

// briefEventRow leaves out the changes of a long event.
type briefEventRow struct {
	Event   eventRow `gorm:"embedded"`
	Omitted int
}

func (briefEventRow) TableName() string { return eventRow{}.TableName() }

// briefEvents reads a page of a query for events, and notes the lengths of the changes that it leaves out.
func (s eventSearch) briefEvents(db *gorm.DB) (model.Page[model.AuditEvent], error) {
	byID := order{column: "id", descending: true, searched: "target", history: true, timeColumn: "time"}
	idOf := func(row *briefEventRow) string { return row.Event.ID }
	rows, err := page(s.from, db.Select(eventColumns), byID.during(s.filter.Period), s.page, idOf)
	return model.MapPage(rows, func(row *briefEventRow) model.AuditEvent {
		if row.Omitted > 0 {
			s.omitted[row.Event.ID] = row.Omitted
		}
		return model.AuditEvent(row.Event)
	}), err
}

// completeEvents reads the changes that were omitted from a page, which ends early if they would not fit.
func (r Reader) completeEvents(ctx context.Context, page *model.Page[model.AuditEvent], omitted map[string]int) error {
	var ids []string
	size, events := 0, map[string]*model.AuditEvent{}
	for i := range page.Items {
		event := &page.Items[i]
		more := bytesPerEventByte * omitted[event.ID]
		if size+more > model.MaxPageBytes && i > 0 {
			page.Items, page.NextCursor = page.Items[:i], page.Items[i-1].ID
			break
		}
		if more > 0 {
			size, ids, events[event.ID] = size+more, append(ids, event.ID), event
		}
	}
	if len(ids) == 0 {
		return nil
	}
	if err := budget.Claim(ctx, size); err != nil {
		return err
	}
	rows, err := all[eventRow](r.query(ctx).Select("id", "changes").Where("id IN ?", ids))
	for _, row := range rows {
		events[row.ID].Changes = row.Changes
	}
	return err
}
