package store

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// nameSpan is a stretch of the log in which a server had one name.
type nameSpan struct {
	name string
	// first is the ID of the event that gave it the name, and next that of the one which took it away.
	// Either is empty if there is no such event.
	first, next string
}

// serverHistory finds the events of the filter's server. Events know a server only by its name at the time, so this
// goes back from one rename to the next, until the server's creation or a full page.
func (s eventSearch) serverHistory(ctx context.Context) (pages []eventPage, err error) {
	for t, found := (nameSpan{name: s.filter.Server}), 0; t.name != "" && found <= s.page.Size(); {
		var former string
		if t.first, former, err = s.naming(ctx, t); err != nil {
			return nil, err
		}
		pkg, name := splitTemplate(t.name)
		for _, db := range []*gorm.DB{
			whereTarget(s.during(ctx, t), t.name).Where("action LIKE 'server.%'"),
			s.during(ctx, t).Where(`action = 'tool.change' AND owner = ? AND lower(target) LIKE ? ESCAPE '\'`,
				pkg, likeEscaper.Replace(model.Fold(name))+"/%"),
		} {
			page, err := s.storedEvents(db, model.Place{}, true)
			if err != nil {
				return nil, err
			}
			pages, found = append(pages, page), found+len(page.Items)
		}
		t = nameSpan{name: former, next: t.first}
	}
	return pages, nil
}

func splitTemplate(server string) (pkg, name string) {
	if pkg, name, ok := strings.Cut(server, "/"); ok {
		return pkg, name
	}
	return "", server
}

// during starts a query for the events of a span, at the very place of the server.
func (s eventSearch) during(ctx context.Context, t nameSpan) *gorm.DB {
	// An index of places would lead through all that else has happened there.
	db := whereWithin(s.from.query(ctx), s.in).
		Where("project || '/' || environment = ?", s.filter.Project+"/"+s.filter.Environment)
	if t.first != "" {
		db = db.Where("id >= ?", t.first)
	}
	if t.next != "" {
		db = db.Where("id < ?", t.next)
	}
	return db
}

// naming returns the ID of the event that began a span and, if that was a rename, the name before it.
func (s eventSearch) naming(ctx context.Context, t nameSpan) (id, former string, err error) {
	const names = `action = 'server.create' OR action = 'server.update' AND changes LIKE '%{"field":"name",%'`
	row, err := first[eventRow](whereTarget(s.during(ctx, t), t.name).Where(names).Order("id DESC"))
	if row == nil {
		return "", "", err
	}
	if at := slices.IndexFunc(row.Changes, func(c model.Change) bool { return c.Field == "name" }); at >= 0 {
		former, _ = row.Changes[at].Before.(string)
	}
	return row.ID, former, nil
}
