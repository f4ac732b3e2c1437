package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// callKey orders calls by time. No two have the same.
type callKey struct{ time, run, place int64 }

func (c runCall) key() callKey { return callKey{c.time, c.run.ID, c.place} }

func (k callKey) compare(other callKey) int {
	return cmp.Or(cmp.Compare(k.time, other.time), cmp.Compare(k.run, other.run), cmp.Compare(k.place, other.place))
}

// callCursor is where a list by time goes on. It keeps to the runs that the first page could see.
type callCursor struct {
	lastRun int64
	before  callKey
}

const callCursorFormat = "%d_%d_%d_%d"

func (c callCursor) String() string {
	return fmt.Sprintf(callCursorFormat, c.lastRun, c.before.time, c.before.run, c.before.place)
}

func parseCallCursor(text string) (c callCursor, err error) {
	_, err = fmt.Sscanf(text, callCursorFormat, &c.lastRun, &c.before.time, &c.before.run, &c.before.place)
	if err != nil || c.String() != text || c.before.time > endOfTime {
		return c, errBadCursor
	}
	return c, nil
}

var errBadCursor = invalidParameter("cursor", "must be the nextCursor of the page before")

func invalidParameter(name, message string) error {
	var faults model.Faults
	faults.Addf(name, "%s", message)
	return faults.Err()
}

// SearchCalls lists the chosen calls of the visible tasks: newest first or, after a position, as they were logged.
func (r Reader) SearchCalls(
	ctx context.Context, visible TaskVisibility, query model.CallQuery,
) (page model.CallResults, err error) {
	release, err := r.reserveHistory(ctx)
	if err != nil {
		return page, err
	}
	defer release()
	// This comes first, so that the names and scopes of all runs up to it are there to be found.
	lastRun, err := readCallLog(r.query(ctx))
	if err != nil {
		return page, err
	}
	choice, err := r.chooseCalls(ctx, visible, query.CallFilter)
	if err != nil {
		return page, err
	}
	if query.After != "" {
		return choice.pageAfter(query, lastRun)
	}
	return choice.pageByTime(query, lastRun)
}

func (c *callChoice) pageByTime(query model.CallQuery, lastRun int64) (page model.CallResults, err error) {
	from := callCursor{lastRun, callKey{time: c.until}}
	if query.Cursor != "" {
		if from, err = parseCallCursor(query.Cursor); err != nil {
			return page, err
		}
	}
	size := query.Page().Size()
	var found []runCall
	for _, part := range c.inIndexOrder() {
		// One more shows whether there is another page.
		if found, err = part.mergeNewest(found, from, size+1); err != nil {
			return page, err
		}
	}
	if len(found) > size {
		found = found[:size]
		page.NextCursor = callCursor{from.lastRun, found[size-1].key()}.String()
	}
	page.Position = callPosition{from.lastRun, wholeRun}.String()
	page.Items, err = c.describe(c.ctx, found)
	return page, err
}

// inIndexOrder splits the choice into some of which the index has each scope's runs in the order of time.
func (c *callChoice) inIndexOrder() []callChoice {
	if !c.seeksNotOK() {
		return []callChoice{*c}
	}
	return mapped(c.outcomes, func(outcome outcomeCode) callChoice {
		part := *c
		part.outcomes = []outcomeCode{outcome}
		return part
	})
}

// mergeNewest returns the newest count calls of those that are chosen and those that were found already.
func (c *callChoice) mergeNewest(found []runCall, from callCursor, count int) ([]runCall, error) {
	keepNewest := func() {
		slices.SortFunc(found, func(a, b runCall) int { return b.key().compare(a.key()) })
		found = found[:min(len(found), count)]
	}
	// A run that ends up to a second later may have begun in time.
	for next := (callKey{time: from.before.time + microsPerSecond}); ; {
		runs, err := c.newestRuns(from, next, count)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			for call := range run.calls() {
				if c.hasTime(call.time) && call.key().compare(from.before) < 0 {
					found = append(found, call)
				}
			}
			if next = (callKey{time: run.Newest, run: run.ID}); len(found) > 4*count {
				keepNewest()
			}
		}
		// Every call that is still unread comes before next.
		if keepNewest(); len(runs) < count || len(found) == count && next.compare(found[count-1].key()) <= 0 {
			return found, nil
		}
	}
}

const newestFirst = "newest DESC, id DESC"

// newestRuns reads the newest chosen runs that end before next. It merges those of each scope, so that it costs the
// same however rare they are, and however few of them the caller may see.
func (c *callChoice) newestRuns(from callCursor, next callKey, count int) (found []*callRun, err error) {
	runs := c.indexedRuns().Where("newest <= ? AND (newest < ? OR id < ?)", next.time, next.time, next.run).
		Where("id + 0 <= ?", from.lastRun). // As a plain column it would tempt the planner.
		Order(newestFirst)
	if from.before.time != endOfTime {
		runs = runs.Where("oldest <= ?", from.before.time)
	}
	read := func(db *gorm.DB, ids any) ([]*callRun, error) {
		return all[callRun](db.Where("id IN (?)", ids).Order(newestFirst))
	}
	if !c.store.db.postgres || c.task != "" {
		// SQLite leaves a scope by itself once its runs are too old for the page.
		return read(c.query(c.ctx), runs.Select("id").Where("scope_id IN (?)", c.scopes).Limit(count))
	}
	// PostgreSQL would read them all, so it is told to find each scope's newest run, and go on with those in the lead.
	const (
		merge = `WITH heads AS (
				SELECT scope.id, head.newest FROM (?) AS scope, LATERAL (?) AS head
				ORDER BY head.newest DESC, head.id DESC LIMIT ?)
			SELECT run.id FROM heads AS scope, LATERAL (?) AS run ORDER BY run.newest DESC, run.id DESC LIMIT ?`
		inReach = "newest >= (SELECT CASE WHEN count(*) = ? THEN min(newest) ELSE ? END FROM heads)"
		// It expects so few runs between such bounds that it would fetch and sort a scope's whole history.
		inIndexOrder = "; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off"
	)
	ofScope := runs.Select("id, newest").Where("scope_id = scope.id").Session(&gorm.Session{})
	ids := gorm.Expr(merge,
		c.scopes, ofScope.Limit(1), count, ofScope.Where(inReach, count, c.since).Limit(count), count)
	err = c.query(c.ctx).Transaction(func(db *gorm.DB) (err error) {
		if err = db.Exec(limitIdleness + inIndexOrder).Error; err == nil {
			found, err = read(db, ids)
		}
		return err
	}, &sql.TxOptions{ReadOnly: true})
	return found, err
}
