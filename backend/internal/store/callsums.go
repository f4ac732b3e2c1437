package store

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// callSum sums up one scope's calls in one hour or day. A row for each server, tool and outcome would make a month's
// chart read hundreds of thousands, so they are packed into one.
type callSum struct {
	Key sumKey `gorm:"embedded"`
	// Part is 0 for the row that writes change. Once that is large it is set aside under another number, so that a
	// task which makes up tool names cannot slow every write. A reader adds up all the parts.
	Part int64
	// Tallies has the count and total duration for each server, tool and outcome.
	Tallies []byte
}

func (callSum) TableName() string { return "call_sums" }

// sumKey has its width and start in microseconds.
type sumKey struct{ Width, ScopeID, Start int64 }

// sumWidths are the widths of the sums, widest first.
var sumWidths = []time.Duration{24 * time.Hour, time.Hour}

const maxOpenSumBytes = 8 << 10

func (r *callRun) tally() kindTally {
	sum := kindTally{callKind: callKind{r.ServerID, r.ToolID, r.Outcome}}
	for call := range r.calls() {
		sum.calls++
		sum.duration += call.duration
	}
	return sum
}

// sumChanges gathers what some runs do to their sums.
type sumChanges struct {
	// sign is 1 for runs that have been inserted, and -1 for deleted ones.
	sign  int64
	byKey map[sumKey]tallies
	// size counts the tallies.
	size int
	// freePart can number a part, since no run's ID comes twice with the same sign.
	freePart int64
}

func newSumChanges(sign int64) *sumChanges {
	return &sumChanges{sign: sign, byKey: map[sumKey]tallies{}}
}

func (c *sumChanges) add(runs []*callRun) *sumChanges {
	for _, run := range runs {
		sum := run.tally()
		for _, width := range sumWidths {
			key := sumKey{width.Microseconds(), run.ScopeID, time.UnixMicro(run.Newest).Truncate(width).UnixMicro()}
			if c.byKey[key] == nil {
				c.byKey[key] = tallies{}
			}
			before, known := c.byKey[key][sum.callKind]
			if !known {
				c.size++
			}
			c.byKey[key][sum.callKind] = before.plus(tally{c.sign * sum.calls, c.sign * sum.duration})
		}
		c.freePart = c.sign * run.ID
	}
	return c
}

// write stores the changes, and uses them up.
func (c *sumChanges) write(db *gorm.DB) error {
	for keys := range slices.Chunk(slices.Collect(maps.Keys(c.byKey)), rowsPerInsert) {
		if err := changeSomeSums(db, keys, c.byKey, c.freePart); err != nil {
			return fmt.Errorf("sum up calls: %w", err)
		}
		if c.sign < 0 {
			const empty = `DELETE FROM call_sums WHERE (width, scope_id, start) IN (?) AND NOT EXISTS (
				SELECT 1 FROM call_runs WHERE scope_id = call_sums.scope_id
					AND newest >= start AND newest < start + width)`
			if err := db.Exec(empty, listSumKeys(keys)).Error; err != nil {
				return fmt.Errorf("prune the sums of calls: %w", err)
			}
		}
	}
	return nil
}

func changeSomeSums(db *gorm.DB, keys []sumKey, changes map[sumKey]tallies, freePart int64) error {
	var (
		key    sumKey
		packed []byte
	)
	open := map[sumKey][]byte{}
	stored := db.Table("call_sums").Select("width, scope_id, start, tallies").
		Where("(width, scope_id, start) IN (?) AND part = 0", listSumKeys(keys))
	keep := func() { open[key] = packed }
	if err := each("read call_sums", stored, keep, &key.Width, &key.ScopeID, &key.Start, &packed); err != nil {
		return err
	}
	var rows []callSum
	for _, key := range keys {
		packed := changes[key].addedTo(open[key])
		if len(packed) > maxOpenSumBytes {
			rows, packed = append(rows, callSum{key, freePart, packed}), packTallies(nil)
		}
		rows = append(rows, callSum{key, 0, packed})
	}
	return db.Clauses(clause.OnConflict{
		Columns:   []clause.Column{{Name: "width"}, {Name: "scope_id"}, {Name: "start"}, {Name: "part"}},
		DoUpdates: clause.AssignmentColumns([]string{"tallies"}),
	}).Create(rows).Error
}

// listSumKeys returns a query of the keys. SQLite would not look a plain list of rows up in an index.
func listSumKeys(keys []sumKey) clause.Expr {
	const row = "(CAST(? AS BIGINT), CAST(? AS BIGINT), CAST(? AS BIGINT))"
	var args []any
	for _, key := range keys {
		args = append(args, key.Width, key.ScopeID, key.Start)
	}
	rows := strings.Join(slices.Repeat([]string{row}, len(keys)), ", ")
	return gorm.Expr("SELECT column1, column2, column3 FROM (VALUES "+rows+") AS wanted", args...)
}
