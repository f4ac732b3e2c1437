package store

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm/clause"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// DriftKey identifies a pinned tool as one effective definition of one server sees it.
type DriftKey struct {
	Fingerprint, Tool, PinnedDigest, ServerKey string
}

type driftRow struct {
	DriftKey
	SeenDigest string
	SeenAt     time.Time
}

func (driftRow) TableName() string { return "tool_drifts" }

// SeenDigests returns, for one effective definition, what the gateway last saw in place of each changed pin.
func (r Reader) SeenDigests(ctx context.Context, fingerprint string) (map[DriftKey]string, error) {
	rows, err := all[driftRow](r.query(ctx).Where("fingerprint = ?", fingerprint))
	seen := make(map[DriftKey]string, len(rows))
	for _, row := range rows {
		seen[row.DriftKey] = row.SeenDigest
	}
	return seen, err
}

// SeeTool records that a pinned tool differs from its pin, or that it matches again.
// It reports false if another task has recorded just that.
func (tx *Tx) SeeTool(key DriftKey, seen model.Tool) (news bool, err error) {
	before := tx.writes
	if seen.Digest == key.PinnedDigest {
		const itself = "fingerprint = ? AND tool = ? AND pinned_digest = ? AND server_key = ?"
		result := tx.db.Where(itself, key.Fingerprint, key.Tool, key.PinnedDigest, key.ServerKey).Delete(&driftRow{})
		err = tx.wrote("delete a tool's change", result)
	} else {
		err = insert(tx, []driftRow{{key, seen.Digest, tx.Now()}}, clause.OnConflict{
			Columns: []clause.Column{
				{Name: "fingerprint"}, {Name: "tool"}, {Name: "pinned_digest"}, {Name: "server_key"},
			},
			DoUpdates: clause.AssignmentColumns([]string{"seen_digest", "seen_at"}),
			Where: clause.Where{Exprs: []clause.Expression{
				clause.Expr{SQL: "tool_drifts.seen_digest <> excluded.seen_digest"},
			}},
		})
	}
	if err != nil || tx.writes == before {
		return false, err
	}
	tx.touch(DriftTopic(key.Fingerprint))
	if seen.Digest == key.PinnedDigest {
		return true, nil
	}
	return true, tx.saveTools(seen)
}

// ToolDrifts returns the latest change seen in each tool of a server that the rules still pin to the old digest.
// owner is whose rules they are.
func (r Reader) ToolDrifts(
	ctx context.Context, serverKey string, rules []model.ToolRule, owner string,
) ([]model.ToolDrift, error) {
	rows, err := scan[sizedDrift]("read changed tools", r.query(ctx).Raw(`
		SELECT tool, pinned_digest, seen_digest, seen_at,
			coalesce(octet_length(pinned.definition), 0) AS pinned_bytes,
			coalesce(octet_length(seen.definition), 0) AS seen_bytes
		FROM tool_drifts
		LEFT JOIN tool_definitions pinned ON pinned.digest = pinned_digest
		LEFT JOIN tool_definitions seen ON seen.digest = seen_digest
		WHERE server_key = ? ORDER BY seen_at DESC`, serverKey))
	if err != nil {
		return nil, err
	}
	pending := make(map[model.ToolPin]bool, len(rules))
	for _, rule := range rules {
		pending[model.ToolPin{Name: rule.Name, Digest: rule.Digest}] = true
	}
	var drifts []model.ToolDrift
	kept := 0
	for _, row := range rows {
		pin := model.ToolPin{Name: row.Tool, Digest: row.PinnedDigest}
		if !pending[pin] {
			continue
		}
		delete(pending, pin)
		changes, err := r.changesOf(ctx, row, kept)
		if err != nil {
			return nil, err
		}
		kept += model.SizeOf(changes)
		drifts = append(drifts, model.ToolDrift{
			Tool: row.Tool, PinnedDigest: row.PinnedDigest, SeenDigest: row.SeenDigest, SeenAt: row.SeenAt,
			Changes: changes, PinnedBy: []string{owner},
		})
	}
	return drifts, nil
}

// ChangedPins has, by the key of a server, the pins for which the gateway has seen another tool.
type ChangedPins map[string]map[changedPin]bool

type changedPin struct{ tool, digest string }

// ChangedPins returns the latest of all servers' changes, whether or not anything still has those pins.
func (r Reader) ChangedPins(ctx context.Context) (ChangedPins, error) {
	const limit = 10_000
	rows, err := scan[DriftKey]("read changed tools", r.query(ctx).Raw(`
		SELECT server_key, tool, pinned_digest FROM tool_drifts
		GROUP BY server_key, tool, pinned_digest ORDER BY max(seen_at) DESC LIMIT ?`, limit))
	changed := ChangedPins{}
	for _, row := range rows {
		if changed[row.ServerKey] == nil {
			changed[row.ServerKey] = map[changedPin]bool{}
		}
		changed[row.ServerKey][changedPin{row.Tool, row.PinnedDigest}] = true
	}
	return changed, err
}

// Among names the changed tools of a server that some rules still pin to the old digest.
func (c ChangedPins) Among(serverKey string, rules []model.ToolRule) (tools []string) {
	if changed := c[serverKey]; changed != nil {
		for _, rule := range rules {
			if changed[changedPin{rule.Name, rule.Digest}] {
				tools = append(tools, rule.Name)
			}
		}
	}
	return tools
}

type sizedDrift struct {
	Tool, PinnedDigest, SeenDigest string
	SeenAt                         time.Time
	PinnedBytes, SeenBytes         int
}

// changesOf compares a tool's two definitions, for a list that holds kept bytes so far. A server chooses their size,
// so where they are huge, or the list is full, it compares only that.
func (r Reader) changesOf(ctx context.Context, drift sizedDrift, kept int) ([]model.Change, error) {
	const maxBytes, bytesPerByte = 1 << 20, 40
	size := drift.PinnedBytes + drift.SeenBytes
	if size > maxBytes || kept > model.MaxPageBytes {
		const summary = "%d bytes, which there is no room to show"
		return []model.Change{{
			Field:  "definition",
			Before: fmt.Sprintf(summary, drift.PinnedBytes), After: fmt.Sprintf(summary, drift.SeenBytes),
		}}, nil
	}
	if err := budget.Claim(ctx, kept+bytesPerByte*size); err != nil {
		return nil, err
	}
	rows, err := scan[struct{ Pinned, Seen *string }]("read a changed tool", r.query(ctx).Raw(`SELECT
		(SELECT definition FROM tool_definitions WHERE digest = ?) AS pinned,
		(SELECT definition FROM tool_definitions WHERE digest = ?) AS seen`, drift.PinnedDigest, drift.SeenDigest))
	if err != nil {
		return nil, err
	}
	return model.Diff(document(rows[0].Pinned), document(rows[0].Seen)), nil
}

func document(stored *string) any {
	if stored == nil {
		return nil
	}
	return json.RawMessage(*stored)
}
