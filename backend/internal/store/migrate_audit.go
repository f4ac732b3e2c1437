package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// maskStoredEvents is migration 6. It masks the literal credentials that earlier versions did not recognise. Unlike
// other migrations it goes by today's rules, since a better detector can only hide more of what should not be there.
func (db *database) maskStoredEvents(ctx context.Context, tx *sql.Tx) error {
	if !db.postgres {
		// With the usual setting, the text of a long event would stay in the file's free pages.
		if _, err := tx.ExecContext(ctx, "PRAGMA secure_delete = ON"); err != nil {
			return err
		}
		defer func() { _, _ = tx.ExecContext(ctx, "PRAGMA secure_delete = FAST") }() // ON is only slower.
	}
	for after := ""; ; {
		ids, last, err := eventsToMask(ctx, tx, after)
		if err != nil {
			return fmt.Errorf("read the audit log: %w", err)
		}
		if last == "" {
			return nil
		}
		for _, id := range ids {
			if err := maskStoredEvent(ctx, tx, id); err != nil {
				return fmt.Errorf("mask the audit event %s: %w", id, err)
			}
		}
		after = last
	}
}

// eventsToMask reads a page of events, and returns the last ID in it, or "" at the end of the log.
// An event can be megabytes long, so only the IDs are kept.
func eventsToMask(ctx context.Context, tx *sql.Tx, after string) (ids []string, last string, err error) {
	rows, err := tx.QueryContext(ctx,
		"SELECT id, coalesce(changes, '') FROM audit_events WHERE id > $1 ORDER BY id LIMIT 1000", after)
	if err != nil {
		return nil, "", err
	}
	defer rows.Close()
	for rows.Next() {
		var text string
		if err := rows.Scan(&last, &text); err != nil {
			return nil, "", err
		}
		if _, hadAny := maskStoredChanges(text); hadAny {
			ids = append(ids, last)
		}
	}
	return ids, last, rows.Err()
}

func maskStoredEvent(ctx context.Context, tx *sql.Tx, id string) error {
	var text string
	if err := tx.QueryRowContext(ctx, "SELECT changes FROM audit_events WHERE id = $1", id).Scan(&text); err != nil {
		return err
	}
	changes, _ := maskStoredChanges(text)
	masked, err := json.Marshal(changes)
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "UPDATE audit_events SET changes = $1 WHERE id = $2", string(masked), id)
	return err
}

func maskStoredChanges(text string) (changes []model.Change, hadAny bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&changes) != nil {
		return nil, false // It has no changes.
	}
	return credential.MaskChanges(changes)
}
