package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// fillMentions is migration 3. It is in Go because the two databases share no SQL for reading JSON. Like any released
// migration it never changes, so it spells out the documents of schema 1 instead of using the model's types.
func fillMentions(ctx context.Context, tx *sql.Tx) error {
	const refLists = `'{"required":' || coalesce(required, 'null') || ` +
		`',"additional":' || coalesce(additional, 'null') || '}'`
	rows, err := tx.QueryContext(ctx, `
		SELECT project, 'environment', name, '', `+refLists+` FROM environments
		UNION ALL SELECT '', 'profile', name, '', `+refLists+` FROM profiles
		UNION ALL SELECT project, 'binding', ref, '', '{"target":' || coalesce(target, 'null') || '}' FROM bindings
		UNION ALL SELECT '', 'package', name, version, manifest FROM package_versions`)
	if err != nil {
		return err
	}
	defer rows.Close()
	var mentions [][]any
	for rows.Next() {
		var project, kind, name, version, text string
		if err := rows.Scan(&project, &kind, &name, &version, &text); err != nil {
			return err
		}
		var document schema1Mentions
		if err := json.Unmarshal([]byte(text), &document); err != nil {
			return fmt.Errorf("read the %s %s: %w", kind, name, err)
		}
		for _, mentioned := range document.names() {
			mentions = append(mentions, []any{project, kind, name, version, mentioned})
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	for _, mention := range mentions {
		if _, err := tx.ExecContext(ctx, "INSERT INTO mentions VALUES ($1, $2, $3, $4, $5)", mention...); err != nil {
			return err
		}
	}
	return nil
}

// schema1Mentions has every field in which a document of schema 1, or a part of one, names a ref or a server.
type schema1Mentions struct {
	Required, Additional, Requirements []string
	Target                             *struct{ Name string }
	Flows, Nodes                       []schema1Mentions
}

func (m schema1Mentions) names() []string {
	names := slices.Concat(m.Required, m.Additional, m.Requirements)
	if m.Target != nil {
		names = append(names, m.Target.Name)
	}
	for _, part := range slices.Concat(m.Flows, m.Nodes) {
		names = append(names, part.names()...)
	}
	for i, name := range names {
		names[i] = strings.ToLower(name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
