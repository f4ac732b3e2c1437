package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"
)

// keptRevisions is how many commits a replica can miss before it has to empty its caches.
const keptRevisions = 2000

// entryID names an entry of the revision log. Entries are numbered without gaps, in the order of their commits.
// The nonce tells an entry from one that took its number after the database went back in time.
type entryID struct{ Revision, Nonce int64 }

// revisionRow is an entry of the log: the topics of one commit.
type revisionRow struct {
	entryID
	Topics []Topic
}

// selectEntries reads the entry at a bookmark too, to show that it is still there. Nearly every request runs it. The
// subqueries hide the numbers from PostgreSQL, which then keeps to the index and does not plan it afresh each time.
var selectEntries = fmt.Sprintf(`SELECT revision, nonce, CASE WHEN revision > $1 THEN topics END
	FROM revisions WHERE revision >= (SELECT CAST($1 AS BIGINT))
	ORDER BY revision DESC LIMIT (SELECT %d)`, keptRevisions)

const selectNewestEntry = "SELECT revision, nonce, NULL FROM revisions ORDER BY revision DESC LIMIT 1"

// logReading is one query for what this process lacks of the log.
type logReading struct {
	from    bookmark
	began   time.Time
	entries []revisionRow
	topics  int
}

func (s *Store) newReading() *logReading {
	return &logReading{from: s.revisions.currentBookmark(), began: time.Now()}
}

func (l *logReading) statement() statement {
	const doing = "read the revision log"
	if !l.from.found {
		return statement{doing, selectNewestEntry, nil, l.scan} // Whoever has cached nothing needs none of the log.
	}
	return statement{doing, selectEntries, []any{l.from.last.Revision}, l.scan}
}

func (l *logReading) scan(row cursor) error {
	if l.topics > 2*topicsPerGeneration {
		return nil // Older entries would be forgotten at once, so they may as well count as missed.
	}
	var (
		entry  revisionRow
		topics []byte
	)
	err := row.Scan(&entry.Revision, &entry.Nonce, &topics)
	if err == nil && topics != nil {
		err = json.Unmarshal(topics, &entry.Topics)
	}
	l.entries, l.topics = append(l.entries, entry), l.topics+len(entry.Topics)
	return err
}

func (l *logReading) applyTo(known *revisions) bool {
	slices.Reverse(l.entries)
	return known.apply(l.from, l.entries, l.began)
}

var errNoLog = errors.New("the revision log is empty, or keeps starting anew")

// readLog brings the caches up to date with run, and returns the log's newest revision.
func (s *Store) readLog(run func(statement) error) (int64, error) {
	// A database that has gone back in time takes a second reading, and others' readings may cross these.
	for range 10 {
		reading := s.newReading()
		if err := run(reading.statement()); err != nil {
			return 0, err
		}
		if s.db.connections.renewed() {
			s.revisions.forget()
		}
		if reading.applyTo(&s.revisions) {
			return reading.entries[len(reading.entries)-1].Revision, nil
		}
	}
	return 0, fmt.Errorf("%w (%w)", ErrUnavailable, errNoLog)
}

// Sync makes every write that was committed before the call visible to the caches. Concurrent calls share a query.
func (s *Store) Sync(ctx context.Context) error {
	if s.silent.Load() {
		return s.requireAnswer(ctx)
	}
	return s.syncs.do(ctx, struct{}{})
}

func (s *Store) syncBatch(ctx context.Context, _ []struct{}) error {
	if err := s.db.checkFile(); err != nil {
		return err
	}
	_, err := s.readLog(func(query statement) error { return s.db.monitor.query(ctx, query) })
	s.silent.Store(errors.Is(err, errTimeout))
	if err != nil && !isOutage(err) {
		return fmt.Errorf("%w (%w)", ErrUnavailable, err) // Nothing can be served without the log.
	}
	return err
}

// sync is Sync on the transaction's own connection, behind whatever is queued there.
// It returns the log's newest revision.
func (tx *Tx) sync() (int64, error) {
	return tx.store.readLog(func(query statement) error {
		tx.pipeline.queued = append(tx.pipeline.queued, query)
		return tx.flush()
	})
}

// appendRevision queues the transaction's entry for the log, if it needs one, and a reading that ends with that entry.
// The reading counts only if the transaction commits.
func (tx *Tx) appendRevision() *logReading {
	// A change of configuration that touches no topic still uses up its stamp.
	if len(tx.touched) == 0 && !tx.configured {
		return nil
	}
	topics, _ := json.Marshal(slices.AppendSeq([]Topic{}, maps.Keys(tx.touched))) // Strings always encode.
	const insert = "INSERT INTO revisions (revision, nonce, topics) SELECT max(revision) + 1, $1, $2 FROM revisions"
	reading := tx.store.newReading()
	tx.lock(revisionLock)
	tx.pipeline.queued = append(tx.pipeline.queued,
		statement{doing: "append to the revision log", sql: insert, args: []any{rand.Int64(), string(topics)}},
		reading.statement())
	return reading
}

// TrimRevisions removes the oldest entries of the revision log. Its owner must call it regularly.
func (s *Store) TrimRevisions(ctx context.Context) error {
	const trim = "DELETE FROM revisions WHERE revision <= (SELECT max(revision) FROM revisions) - @kept"
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		return tx.exec("trim the revision log", map[string]any{"kept": keptRevisions}, trim)
	})
}
