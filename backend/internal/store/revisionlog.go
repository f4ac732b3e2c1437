package store

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
)

// keptRevisions is how many commits a replica can miss before it has to empty all its caches.
const keptRevisions = 10_000

// revisionRow is an entry of the revision log: the topics of one commit. Entries are numbered without gaps, in the
// order of their commits.
type revisionRow struct {
	Revision int64
	Topics   []Topic
}

const selectNewEntries = "SELECT revision, topics FROM revisions WHERE revision > $1 ORDER BY revision"

// newEntries returns the statement that reads what this process lacks of the log into a list.
func (s *Store) newEntries(entries *[]revisionRow) statement {
	scan := func(row cursor) error {
		var (
			entry  revisionRow
			topics string
		)
		if err := row.Scan(&entry.Revision, &topics); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(topics), &entry.Topics); err != nil {
			return err
		}
		*entries = append(*entries, entry)
		return nil
	}
	return statement{"read the revision log", selectNewEntries, []any{s.Revision()}, scan}
}

// Sync makes every write that was committed before the call visible to the caches. Concurrent calls share a query.
func (s *Store) Sync(ctx context.Context) error { return s.syncs.do(ctx, struct{}{}) }

func (s *Store) syncBatch(ctx context.Context, _ []struct{}) error {
	if err := s.db.checkFile(); err != nil {
		return err
	}
	var entries []revisionRow
	began, query := time.Now(), s.newEntries(&entries)
	rows, err := s.syncQuery.QueryContext(ctx, query.args...)
	if err == nil {
		defer rows.Close()
		err = query.read(rows)
	}
	if err != nil {
		return fmt.Errorf("%w (%s: %w)", ErrUnavailable, query.doing, err)
	}
	s.revisions.apply(entries, began)
	return nil
}

// followRevisions starts at the newest revision, since a process that has cached nothing needs none of the log.
func (s *Store) followRevisions(ctx context.Context) (err error) {
	var newest revisionRow
	began := time.Now()
	row := s.db.readerPool.QueryRowContext(ctx, "SELECT max(revision) FROM revisions")
	if err := row.Scan(&newest.Revision); err != nil {
		return fmt.Errorf("read the revision log: %w", err)
	}
	s.revisions.apply([]revisionRow{newest}, began)
	// Nearly every request waits for this query, so it is prepared once.
	s.syncQuery, err = s.db.readerPool.PrepareContext(ctx, selectNewEntries)
	return err
}

// sync is Sync on the transaction's own connection, behind whatever is queued there.
func (tx *Tx) sync() error {
	var entries []revisionRow
	began := time.Now()
	tx.pipeline.queued = append(tx.pipeline.queued, tx.store.newEntries(&entries))
	if err := tx.flush(); err != nil {
		return err
	}
	tx.store.revisions.apply(entries, began)
	return nil
}

// appendRevision queues the transaction's entry for the log. Once that has run, the list holds the entries that this
// process lacks, which end with that one and count only if the transaction commits.
func (tx *Tx) appendRevision() *[]revisionRow {
	entries := new([]revisionRow)
	// A change of configuration that touches no topic still uses up its stamp.
	if len(tx.touched) == 0 && !tx.configured {
		return entries
	}
	topics, _ := json.Marshal(slices.AppendSeq([]Topic{}, maps.Keys(tx.touched))) // Strings always encode.
	const insert = "INSERT INTO revisions (revision, topics) SELECT max(revision) + 1, $1 FROM revisions"
	tx.lock(revisionLock)
	tx.pipeline.queued = append(tx.pipeline.queued,
		statement{doing: "append to the revision log", sql: insert, args: []any{string(topics)}},
		tx.store.newEntries(entries))
	return entries
}

// TrimRevisions removes the oldest entries of the revision log. Its owner must call it regularly.
func (s *Store) TrimRevisions(ctx context.Context) error {
	old := map[string]any{"newest": s.Revision() - keptRevisions}
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		return tx.exec("trim the revision log", old, "DELETE FROM revisions WHERE revision <= @newest")
	})
}
