package store

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"gorm.io/gorm"

	"loadout/internal/model"
)

// SnapshotBudget is how many bytes one cache may spend on snapshots.
const SnapshotBudget = 48 << 20

// Freeze sets a snapshot's digest and document. The snapshot must not change afterwards.
func Freeze(snapshot *model.Snapshot) error {
	document, err := json.Marshal(snapshot, json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	snapshot.Digest = model.DigestBytes(document)
	// The digest is the first member, and was still empty.
	snapshot.Document = bytes.Replace(document, []byte(`""`), []byte(strconv.Quote(snapshot.Digest)), 1)
	return err
}

type snapshotRow struct {
	Digest   string `gorm:"primaryKey"`
	Document string
}

func (snapshotRow) TableName() string { return "snapshots" }

// Snapshot returns a task's snapshot.
func (s *Store) Snapshot(ctx context.Context, digest string) (*model.Snapshot, error) {
	return s.snapshots.Get(ctx, digest, func(ctx context.Context) (*model.Snapshot, error) {
		row, err := one[snapshotRow](s.read(ctx).Where("digest = ?", digest), "snapshot", digest)
		if err != nil {
			return nil, err
		}
		snapshot := &model.Snapshot{Document: []byte(row.Document)}
		return snapshot, json.Unmarshal(snapshot.Document, snapshot)
	})
}

// snapshotUse indexes a snapshot by what is in it.
type snapshotUse struct {
	Digest    string
	Kind      string
	Name      string
	VersionID string
}

// The kinds of snapshotUse.
const (
	serverUse = "server"
	secretUse = "secret"
)

func usesOf(s *model.Snapshot) []snapshotUse {
	uses := map[snapshotUse]bool{}
	for i := range s.Servers {
		uses[snapshotUse{s.Digest, serverUse, model.Fold(s.Servers[i].Ref), ""}] = true
		uses[snapshotUse{s.Digest, serverUse, model.Fold(s.Servers[i].Name), ""}] = true
	}
	for pin := range s.Pins() {
		uses[snapshotUse{s.Digest, secretUse, model.Fold(pin.Name), pin.VersionID}] = true
	}
	return slices.Collect(maps.Keys(uses))
}

// insertSnapshots stores those that are new, in order of digest so that two replicas cannot deadlock.
func insertSnapshots(db *gorm.DB, byDigest map[string]*model.Snapshot) error {
	var (
		rows []snapshotRow
		uses []snapshotUse
	)
	for _, digest := range slices.Sorted(maps.Keys(byDigest)) {
		rows = append(rows, snapshotRow{digest, string(byDigest[digest].Document)})
		uses = append(uses, usesOf(byDigest[digest])...)
	}
	if err := insertNew(db, rows); err != nil {
		return err
	}
	return insertNew(db, uses)
}
