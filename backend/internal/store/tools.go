package store

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

type testRow struct {
	Project     string           `gorm:"primaryKey"`
	Fingerprint string           `gorm:"primaryKey"`
	Result      model.TestResult `gorm:"serializer:json"`
	TestedAt    time.Time
}

func (testRow) TableName() string { return "test_results" }

func indexTests(rows []*testRow) resolve.Tests {
	tests := make(resolve.Tests, len(rows))
	for _, row := range rows {
		tests[row.Fingerprint] = &row.Result
	}
	return tests
}

// SaveTest keeps the result of a connection test for a project or, with none, for the platform.
// Its tools are kept apart, by digest, to show later what a pin stood for.
func (tx *Tx) SaveTest(project, fingerprint string, result model.TestResult) error {
	tx.raise(configTopic(project))
	if err := tx.saveTools(result.Tools...); err != nil {
		return err
	}
	result.Tools = nil
	return upsert(tx.db, []testRow{{project, fingerprint, result, result.TestedAt}})
}

type toolDefinition struct {
	Digest     string `gorm:"primaryKey"`
	Definition string
	MetAt      time.Time
}

func (tx *Tx) saveTools(tools ...model.Tool) error {
	rows := make(map[string]toolDefinition, len(tools))
	for _, tool := range tools {
		rows[tool.Digest] = toolDefinition{tool.Digest, string(tool.Definition), tx.now}
	}
	return upsert(tx.db, slices.Collect(maps.Values(rows)))
}

// DriftKey identifies a pinned tool as one effective definition of one server sees it.
type DriftKey struct {
	Fingerprint  string `gorm:"primaryKey"`
	Tool         string `gorm:"primaryKey"`
	PinnedDigest string `gorm:"primaryKey"`
	ServerKey    string `gorm:"primaryKey"`
}

type toolDrift struct {
	DriftKey
	SeenDigest string
	SeenAt     time.Time
}

// SeenDigests returns, for one effective definition, what the gateway last saw in place of each changed pin.
func (s *Store) SeenDigests(ctx context.Context, fingerprint string) (map[DriftKey]string, error) {
	rows, err := all[toolDrift](s.read(ctx).Where("fingerprint = ?", fingerprint))
	seen := make(map[DriftKey]string, len(rows))
	for _, row := range rows {
		seen[row.DriftKey] = row.SeenDigest
	}
	return seen, err
}

// SeeTool records that a pinned tool differs from its pin, or that it matches again.
func (tx *Tx) SeeTool(key DriftKey, seen model.Tool) error {
	tx.raise(DriftsTopic)
	if seen.Digest == key.PinnedDigest {
		return tx.db.Delete(&toolDrift{DriftKey: key}).Error
	}
	if err := tx.saveTools(seen); err != nil {
		return err
	}
	return upsert(tx.db, []toolDrift{{key, seen.Digest, tx.now}})
}

// ToolDrifts returns the latest change seen in each tool of a server that the rules still pin to the old digest.
func (s *Store) ToolDrifts(ctx context.Context, serverKey string, rules []model.ToolRule) ([]model.ToolDrift, error) {
	var rows []struct {
		Tool, PinnedDigest, SeenDigest string
		SeenAt                         time.Time
		Pinned, Seen                   *string
	}
	err := s.read(ctx).Raw(`SELECT tool, pinned_digest, seen_digest, seen_at, pinned.definition AS pinned, seen.definition AS seen
		FROM tool_drifts
		LEFT JOIN tool_definitions pinned ON pinned.digest = pinned_digest
		LEFT JOIN tool_definitions seen ON seen.digest = seen_digest
		WHERE server_key = ? ORDER BY seen_at DESC`, serverKey).Scan(&rows).Error
	pending := make(map[model.ToolRule]bool, len(rules))
	for _, rule := range rules {
		pending[rule] = true
	}
	var drifts []model.ToolDrift
	for _, row := range rows {
		if rule := (model.ToolRule{Name: row.Tool, Digest: row.PinnedDigest}); pending[rule] {
			delete(pending, rule)
			drifts = append(drifts, model.ToolDrift{
				Tool: row.Tool, PinnedDigest: row.PinnedDigest, SeenDigest: row.SeenDigest, SeenAt: row.SeenAt,
				Changes: model.Diff(document(row.Pinned), document(row.Seen)),
			})
		}
	}
	return drifts, err
}

func document(stored *string) any {
	if stored == nil {
		return nil
	}
	return json.RawMessage(*stored)
}
