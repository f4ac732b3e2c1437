package store

import (
	"context"
	"regexp"

	"gorm.io/gorm"
)

var anyDigest = regexp.MustCompile(`sha256:[0-9a-f]{64}`)

// Pins returns the tool digests that servers, bindings, packages and active tasks pin. It reads
// their documents as text, so it returns other digests too. That only ever keeps a record longer.
func (s *Store) Pins(ctx context.Context) (map[string]bool, error) {
	pins := map[string]bool{}
	return pins, s.view(ctx, func(db *gorm.DB) error {
		rows, err := db.Raw(`SELECT spec FROM servers WHERE spec LIKE @pinned
			UNION ALL SELECT tools FROM bindings WHERE tools LIKE @pinned
			UNION ALL SELECT manifest FROM package_versions WHERE manifest LIKE @pinned
			UNION ALL SELECT document FROM snapshots WHERE document LIKE '%"tools"%'
				AND EXISTS (SELECT 1 FROM tasks WHERE snapshot_digest = snapshots.digest AND status = 'active')`,
			map[string]any{"pinned": "%sha256:%"}).Rows()
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var document []byte
			if err := rows.Scan(&document); err != nil {
				return err
			}
			for _, digest := range anyDigest.FindAll(document, -1) {
				pins[string(digest)] = true
			}
		}
		return rows.Err()
	})
}
