package store

import (
	"context"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"gorm.io/gorm"

	"loadout/internal/model"
)

// Snapshot is a snapshot together with the document that its digest is the hash of.
type Snapshot struct {
	*model.Snapshot
	document []byte
}

// Freeze encodes a snapshot and sets its digest.
func Freeze(snapshot *model.Snapshot) (*Snapshot, error) {
	document, err := json.Marshal(snapshot, json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	snapshot.Digest = model.DigestBytes(document)
	return &Snapshot{snapshot, document}, err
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
		var snapshot model.Snapshot
		err = json.Unmarshal([]byte(row.Document), &snapshot)
		snapshot.Digest = digest
		return &snapshot, err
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

func (s *Snapshot) uses() []snapshotUse {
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
func insertSnapshots(db *gorm.DB, byDigest map[string]*Snapshot) error {
	var (
		rows []snapshotRow
		uses []snapshotUse
	)
	for _, digest := range slices.Sorted(maps.Keys(byDigest)) {
		rows = append(rows, snapshotRow{digest, string(byDigest[digest].document)})
		uses = append(uses, byDigest[digest].uses()...)
	}
	if err := insertNew(db, rows); err != nil {
		return err
	}
	return insertNew(db, uses)
}
