package store

import (
	"cmp"
	"fmt"

	"loadout/internal/model"
)

// callPosition is the last call that a reader of the log has passed. Runs are numbered under a lock that is held until
// their commit, so none can appear before it later.
type callPosition struct{ run, place int64 }

// wholeRun is the place past all the calls of a run.
const wholeRun = callsPerBatch

const callPositionFormat = "%d.%d"

func (p callPosition) String() string { return fmt.Sprintf(callPositionFormat, p.run, p.place) }

func parseCallPosition(query model.CallQuery) (p callPosition, err error) {
	text := cmp.Or(query.Cursor, query.After)
	_, err = fmt.Sscanf(text, callPositionFormat, &p.run, &p.place)
	switch {
	case err == nil && p.String() == text && p.run >= 0:
		return p, nil
	case query.Cursor != "":
		return p, errBadCursor
	}
	return p, invalidParameter("after", "must be the position of an earlier answer")
}

// pageAfter lists the chosen calls that were logged after a position. Like a search, it looks at a window of the log.
func (c *callChoice) pageAfter(query model.CallQuery, lastRun int64) (page model.CallResults, err error) {
	from, err := parseCallPosition(query)
	if err != nil {
		return page, err
	}
	size := query.Page().Size()
	// The position is past the last run if the database has been restored from a backup.
	reached := callPosition{min(min(from.run, lastRun)+int64(searchWindow), lastRun), wholeRun}
	table := "call_runs"
	if !c.store.db.postgres {
		table += " NOT INDEXED" // That leaves the primary key.
	}
	// The first run may have been read already, and one more call shows whether there is another page.
	runs, err := all[callRun](c.whereChosen(c.query(c.ctx).Table(table).Select("*")).
		Where("id BETWEEN ? AND ? AND oldest < ?", from.run, reached.run, c.until).
		Where("scope_id + 0 IN (?)", c.scopes).Order("id").Limit(size + 2))
	if err != nil {
		return page, err
	}
	if len(runs) == size+2 {
		reached.run = runs[size+1].ID
	}
	var found []runCall
	for _, run := range runs {
		for call := range run.calls() {
			if len(found) <= size && c.hasTime(call.time) && (run.ID > from.run || call.place > from.place) {
				found = append(found, call)
			}
		}
	}
	if len(found) > size {
		found = found[:size]
		reached = callPosition{found[size-1].run.ID, found[size-1].place}
	}
	if page.Position = reached.String(); reached != (callPosition{lastRun, wholeRun}) {
		page.NextCursor = page.Position
	}
	page.Items, err = c.describe(c.ctx, found)
	return page, err
}
