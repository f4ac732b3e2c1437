package store

import (
	"context"
	"slices"

	"loadout/internal/model"
)

// DeletedMark is added to the name of a project or environment in the tasks and events that outlive it.
// No name can hold it, so a later namesake's members do not inherit that history.
const DeletedMark = " (deleted)"

// DetachHistory does the sweep of a deleted project or environment.
func (s *Store) DetachHistory(ctx context.Context, sweep Sweep) error {
	ctx, cancel := context.WithTimeout(ctx, bulkTimeout)
	defer cancel()
	for _, table := range []string{"tasks", "audit_events"} {
		if err := s.markDeleted(ctx, sweep, table); err != nil {
			return err
		}
	}
	return s.dropCallTotals(ctx, sweep)
}

func (s *Store) markDeleted(ctx context.Context, sweep Sweep, table string) error {
	place := sweep.Deleted
	column, name := "project", place.Project
	if place.Environment != "" {
		column, name = "environment", place.Environment
	}
	update := "UPDATE " + table + " SET " + column + " = ? WHERE id IN ?"
	for after := ""; ; {
		rest := s.query(ctx).Table(table).Where("project = ? AND id > ?", place.Project, after)
		rest = whereSet(rest, "environment", place.Environment).Select("id").Order("id").Limit(sweepReading)
		ids, err := scan[string]("find the history of a deleted place", rest)
		if len(ids) == 0 {
			return err
		}
		for step := range slices.Chunk(ids, SweepStep) {
			if _, err := s.sweepStep(ctx, sweep, update, name+DeletedMark, step); err != nil {
				return err
			}
		}
		after = ids[len(ids)-1]
	}
}

func (s *Store) dropCallTotals(ctx context.Context, sweep Sweep) error {
	find := s.query(ctx).Raw(`SELECT DISTINCT server_key FROM call_totals WHERE server_key LIKE ? ESCAPE '\'`,
		serverKeysAt(*sweep.Deleted))
	keys, err := scan[string]("find the call totals of a deleted place", find)
	const drop = `DELETE FROM call_totals
		WHERE server_key = ? AND minute IN (SELECT minute FROM call_totals WHERE server_key = ? LIMIT ?)`
	for _, key := range keys {
		for more := true; more && err == nil; {
			more, err = s.sweepStep(ctx, sweep, drop, key, key, idsPerStatement)
		}
	}
	return err
}

// serverKeysAt returns the LIKE pattern for the keys of the servers in a project or an environment.
func serverKeysAt(place model.Place) string {
	if place.Environment == "" {
		return "%/" + likeEscaper.Replace(place.Project) + "/%/%/%"
	}
	return "environment/" + likeEscaper.Replace(place.Project+"/"+place.Environment) + "/%"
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
