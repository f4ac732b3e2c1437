package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"
)

// keptRevisions is how many commits a replica can miss before it has to empty all its caches.
const keptRevisions = 10_000

// revisionRow is an entry of the revision log: the topics of one commit. Entries are numbered without gaps, in the
// order of their commits.
type revisionRow struct {
	Revision int64   `gorm:"primaryKey"`
	Topics   []Topic `gorm:"serializer:json"`
}

func (revisionRow) TableName() string { return "revisions" }

// Sync makes every write that was committed before the call visible to the caches. Concurrent calls share a query.
func (s *Store) Sync(ctx context.Context) error { return s.syncs.do(ctx, struct{}{}) }

func (s *Store) syncBatch(ctx context.Context, _ []struct{}) error {
	// Every request waits for this query, so it is prepared once. The PostgreSQL driver does that by itself.
	db := s.db.reader.Session(&gorm.Session{Context: ctx, PrepareStmt: !s.db.postgres})
	if err := s.syncOn(db); err != nil {
		return fmt.Errorf("%w (%w)", ErrUnavailable, err)
	}
	return nil
}

// sync is Sync on the transaction's own connection.
func (tx *Tx) sync() error { return tx.store.syncOn(tx.db) }

func (s *Store) syncOn(db *gorm.DB) error {
	began := time.Now()
	entries, err := s.newEntries(db)
	if err != nil {
		return err
	}
	s.revisions.apply(entries, began)
	return nil
}

func (s *Store) newEntries(db *gorm.DB) ([]revisionRow, error) {
	query := db.Raw("SELECT revision, topics FROM revisions WHERE revision > ? ORDER BY revision", s.Revision())
	return scan[revisionRow]("read the revision log", query)
}

// skipToNewestRevision is for a process that has cached nothing yet, and so needs none of the log.
func (s *Store) skipToNewestRevision(ctx context.Context) error {
	began := time.Now()
	query := s.query(ctx).Raw("SELECT max(revision) AS revision FROM revisions")
	newest, err := scan[revisionRow]("read the revision log", query)
	if err != nil {
		return err
	}
	s.revisions.apply(newest, began)
	return nil
}

// appendRevision adds the transaction's topics to the log. It returns the entries that this process lacks, which end
// with that one and count only once the transaction has committed.
//
// The primary key is the only lock. A transaction that wants the same number waits for this one to commit, and then
// takes the next.
func (tx *Tx) appendRevision() ([]revisionRow, error) {
	// A change of configuration that touches no topic still uses up its stamp.
	if len(tx.touched) == 0 && !tx.configured {
		return nil, nil
	}
	topics := slices.AppendSeq([]Topic{}, maps.Keys(tx.touched))
	encoded, _ := json.Marshal(topics) // Strings always encode.
	const statement = `INSERT INTO revisions (revision, topics)
		SELECT max(revision) + 1, ? FROM revisions WHERE true
		ON CONFLICT DO NOTHING RETURNING revision`
	for {
		taken, err := scan[int64]("append to the revision log", tx.db.Raw(statement, string(encoded)))
		switch {
		case err != nil:
			return nil, err
		case len(taken) == 0:
			continue
		case taken[0] == tx.store.Revision()+1:
			return []revisionRow{{taken[0], topics}}, nil
		default:
			return tx.store.newEntries(tx.db)
		}
	}
}

// TrimRevisions removes the oldest entries of the revision log. Its owner must call it regularly.
func (s *Store) TrimRevisions(ctx context.Context) error {
	old := map[string]any{"newest": s.Revision() - keptRevisions}
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		return tx.exec("trim the revision log", old, "DELETE FROM revisions WHERE revision <= @newest")
	})
}
