package store

import (
	"context"
	"fmt"
	"slices"

	"loadout/internal/model"
)

// DeletedMark is added to the name of a project or environment in the tasks and events that outlive it.
// No name can hold it, so a later namesake's members do not inherit that history.
const DeletedMark = " (deleted)"

// Deletion is a project that was deleted, or some of its environments.
type Deletion struct {
	model.Place
	// Siblings are the environments that went with the place, since each sweep reads the project's whole history.
	Siblings []string `json:"siblings,omitempty"`
}

// names returns the column in which tasks and events name what was deleted, and its values.
func (d *Deletion) names() (column string, names []string) {
	if d.Environment == "" {
		return "project", []string{d.Project}
	}
	return "environment", append([]string{d.Environment}, d.Siblings...)
}

func (d *Deletion) hasRoomFor(place model.Place) bool {
	return d != nil && d.Project == place.Project && d.Environment != "" && place.Environment != "" &&
		len(d.Siblings) < idsPerStatement
}

func (tx *Tx) detachHistoryLater(place model.Place) error {
	for _, sweep := range tx.sweeps {
		if sweep.Deleted.hasRoomFor(place) {
			sweep.Deleted.Siblings = append(sweep.Deleted.Siblings, place.Environment)
			return nil
		}
	}
	return tx.sweepLater(Sweep{Deleted: &Deletion{Place: place}})
}

// DetachHistory does the sweep of a deleted project or environment.
func (s *Store) DetachHistory(ctx context.Context, sweep Sweep) error {
	ctx, cancel := context.WithTimeout(ctx, bulkTimeout)
	defer cancel()
	for _, table := range []string{"tasks", "audit_events"} {
		if err := s.markDeleted(ctx, sweep, table); err != nil {
			return err
		}
	}
	if err := s.markDeletedCalls(ctx, sweep); err != nil {
		return err
	}
	return s.dropCallTotals(ctx, sweep)
}

// markDeletedCalls comes after the tasks. Calls take their scope from their task's row under the call log's lock, so
// each write of calls has either committed by now, or will find the mark there.
func (s *Store) markDeletedCalls(ctx context.Context, sweep Sweep) error {
	column, names := sweep.Deleted.names()
	update := fmt.Sprintf("UPDATE call_scopes SET %s = %[1]s || ? WHERE project = ? AND %[1]s IN ?", column)
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return s.inTx(ctx, Tasks, func(tx *Tx) error {
		if err := tx.LockSweep(sweep); err != nil {
			return err
		}
		if _, err := lockCallLog(tx.db); err != nil {
			return err
		}
		return tx.wrote("detach the calls of a deleted place",
			tx.db.Exec(update, DeletedMark, sweep.Deleted.Project, names))
	})
}

func (s *Store) markDeleted(ctx context.Context, sweep Sweep, table string) error {
	column, names := sweep.Deleted.names()
	// Another replica may be doing the same sweep, and a row takes one mark.
	update := fmt.Sprintf("UPDATE %s SET %s = %[2]s || ? WHERE id IN ? AND %[2]s NOT LIKE ?", table, column)
	for after := ""; ; {
		rest := s.query(ctx).Table(table).Where("project = ? AND id > ?", sweep.Deleted.Project, after)
		rest = rest.Where(column+" IN ?", names).Select("id").Order("id").Limit(sweepReading)
		ids, err := scan[string]("find the history of a deleted place", rest)
		if len(ids) == 0 {
			return err
		}
		for step := range slices.Chunk(ids, SweepStep) {
			if _, err := s.sweepStep(ctx, sweep, update, DeletedMark, step, "%"+DeletedMark); err != nil {
				return err
			}
		}
		after = ids[len(ids)-1]
	}
}

func (s *Store) dropCallTotals(ctx context.Context, sweep Sweep) error {
	find := s.query(ctx).Raw(`SELECT DISTINCT server_key FROM call_totals WHERE server_key LIKE ? ESCAPE '\'`,
		"%/"+likeEscaper.Replace(sweep.Deleted.Project)+"/%/%/%")
	keys, err := scan[string]("find the call totals of a deleted place", find)
	keys = slices.DeleteFunc(keys, sweep.Deleted.spares)
	const drop = `DELETE FROM call_totals
		WHERE server_key = ? AND minute IN (SELECT minute FROM call_totals WHERE server_key = ? LIMIT ?)`
	for _, key := range keys {
		for more := true; more && err == nil; {
			more, err = s.sweepStep(ctx, sweep, drop, key, key, idsPerStatement)
		}
	}
	return err
}

// spares reports whether one of the project's servers, given by its model.Home.Key, outlives the deletion.
func (d *Deletion) spares(serverKey string) bool {
	environment := model.PlaceOfKey(serverKey).Environment
	return d.Environment != "" && environment != d.Environment && !slices.Contains(d.Siblings, environment)
}

// sweepStep runs one statement in a transaction of its own, and reports whether it changed anything.
func (s *Store) sweepStep(ctx context.Context, sweep Sweep, statement string, args ...any) (wrote bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err = s.inTx(ctx, Tasks, func(tx *Tx) (err error) {
		if err = tx.LockSweep(sweep); err == nil {
			err = tx.wrote("detach the history of a deleted place", tx.db.Exec(statement, args...))
		}
		wrote = tx.Writes() > 0
		return err
	})
	return wrote, err
}
