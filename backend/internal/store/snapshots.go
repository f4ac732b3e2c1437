package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

// Freeze sets a snapshot's digest and document. The snapshot must not change afterwards.
func Freeze(snapshot *model.Snapshot) error {
	var encoded documentBuffer
	err := json.MarshalWrite(&encoded, snapshot, json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	if errors.Is(err, model.ErrSnapshotTooLarge) {
		return model.ErrSnapshotTooLarge
	}
	document := []byte(encoded)
	snapshot.Digest = model.DigestBytes(document)
	// The digest is the first member, and was still empty.
	snapshot.Document = bytes.Replace(document, []byte(`""`), []byte(strconv.Quote(snapshot.Digest)), 1)
	return err
}

// documentBuffer stops the encoding of a snapshot at its limit.
type documentBuffer []byte

func (b *documentBuffer) Write(p []byte) (int, error) {
	if len(*b)+len(p) > model.MaxSnapshotBytes {
		return 0, model.ErrSnapshotTooLarge
	}
	*b = append(*b, p...)
	return len(p), nil
}

type snapshotRow struct {
	Digest   string `gorm:"primaryKey"`
	Document string
}

func (snapshotRow) TableName() string { return "snapshots" }

// Snapshot returns a task's snapshot.
func (r Reader) Snapshot(ctx context.Context, digest string) (*model.Snapshot, error) {
	return r.store.snapshots.Get(ctx, r, digest, func(ctx context.Context, r Reader) (*model.Snapshot, error) {
		row, release, err := r.reserveSnapshot(ctx, digest)
		if err != nil {
			return nil, err
		}
		defer release()
		snapshot := &model.Snapshot{Document: []byte(row.Document)}
		if err := json.Unmarshal(snapshot.Document, snapshot); err != nil {
			return nil, fmt.Errorf("decode the snapshot %s: %w", digest, err)
		}
		return snapshot, nil
	})
}

// snapshotUse indexes a snapshot by what is in it.
type snapshotUse struct {
	Digest    string
	Kind      string
	Name      string
	VersionID string
}

func (snapshotUse) TableName() string { return "snapshot_uses" }

// The kinds of snapshotUse. A user's value for all projects may serve some of a snapshot's servers while the shared
// value of that name serves others, and a kind has one version for each name.
const (
	serverUse     = "server"
	secretUse     = "secret"
	userSecretUse = "user-secret"
)

// namedUse is a server or a secret that a snapshot may have.
type namedUse struct {
	kinds []string
	name  string
	// version, unless empty, is a further condition on a secret's version_id.
	version string
}

const retiredVersion = "version_id IN (SELECT id FROM ciphertexts WHERE retired)"

func useOfServer(name string) namedUse {
	return namedUse{kinds: []string{serverUse}, name: model.Fold(name)}
}

func useOfSecret(name string) namedUse {
	return namedUse{kinds: []string{secretUse, userSecretUse}, name: model.Fold(name)}
}

// useOf returns what a revocation by server or secret looks for.
func useOf(choice model.Revocation) namedUse {
	if choice.Server != "" {
		return useOfServer(choice.Server)
	}
	return useOfSecret(choice.Secret)
}

// row is the condition that a row of snapshot_uses is this use.
func (u namedUse) row() clause.Expr {
	return gorm.Expr("kind IN ? AND name = ? AND "+cmp.Or(u.version, "true"), u.kinds, u.name)
}

// inTask is the condition that a task's snapshot has this use.
func (u namedUse) inTask() clause.Expr {
	return gorm.Expr("snapshot_digest IN (SELECT digest FROM snapshot_uses WHERE ?)", u.row())
}

func usesOf(s *model.Snapshot) []snapshotUse {
	uses := map[snapshotUse]bool{}
	for i := range s.Servers {
		uses[snapshotUse{s.Digest, serverUse, model.Fold(s.Servers[i].Ref), ""}] = true
		uses[snapshotUse{s.Digest, serverUse, model.Fold(s.Servers[i].Name), ""}] = true
	}
	for pin := range s.Pins() {
		kind := secretUse
		if pin.AllProjects {
			kind = userSecretUse
		}
		uses[snapshotUse{s.Digest, kind, model.Fold(pin.Name), pin.VersionID}] = true
	}
	return slices.Collect(maps.Keys(uses))
}

// insertSnapshots stores those that are new, in order of digest so that two batches cannot deadlock.
func (tx *Tx) insertSnapshots(snapshots []*model.Snapshot) error {
	byDigest := make(map[string]*model.Snapshot, len(snapshots))
	for _, snapshot := range snapshots {
		byDigest[snapshot.Digest] = snapshot
	}
	var (
		rows []snapshotRow
		uses []snapshotUse
	)
	for _, digest := range slices.Sorted(maps.Keys(byDigest)) {
		rows = append(rows, snapshotRow{digest, string(byDigest[digest].Document)})
		uses = append(uses, usesOf(byDigest[digest])...)
	}
	if err := insertNew(tx, rows...); err != nil {
		return err
	}
	return insertNew(tx, uses...)
}
