package store

import (
	"slices"
	"sync"
	"time"
)

// topicsPerGeneration bounds the topics that a process remembers, which are up to twice as many.
const topicsPerGeneration = 1 << 14

// revisions is what this process has read of the revision log: when each topic last came up.
//
// It counts the entries itself, since the log's own numbers come round again if the database goes back in time.
// Every task that ends is a topic, so old ones must be forgotten. They go a generation at a time, and whatever was
// last checked before the horizon then counts as stale.
type revisions struct {
	mu sync.RWMutex
	// head counts the entries that have been read. All that came after horizon are in the two generations.
	head, horizon int64
	newer, older  map[Topic]int64
	// olderHead is the newest count in the older generation.
	olderHead int64
	// bookmark is where the next reading of the log starts.
	bookmark bookmark
	// checked is when the last successful reading began.
	checked time.Time
}

// bookmark is a process's place in the log.
type bookmark struct {
	// last is the newest entry that has been read, unless the place is lost.
	last  entryID
	found bool
	// losses counts how often the place has been lost.
	losses int
}

func (r *revisions) currentBookmark() bookmark {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.bookmark
}

// apply takes in the entries that were read from a bookmark on, oldest first. Some of them may be known already.
// It reports false if they say nothing of the present, and the log must be read again.
func (r *revisions) apply(from bookmark, entries []revisionRow, began time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if from.losses != r.bookmark.losses {
		return false
	}
	if len(entries) == 0 {
		r.forgetLocked()
		return false
	}
	newest := entries[len(entries)-1].entryID
	last := slices.IndexFunc(entries, func(entry revisionRow) bool { return entry.entryID == r.bookmark.last })
	switch {
	case r.bookmark.found && last >= 0:
		for _, entry := range entries[last+1:] {
			r.add(entry)
		}
	case r.bookmark.found && from != r.bookmark && newest.Revision < r.bookmark.last.Revision:
		// A later reading has overtaken this one.
	default:
		// Too many entries were missed, or the one last read is no longer part of the log.
		r.forgetLocked()
		r.bookmark.last, r.bookmark.found = newest, true
	}
	if began.After(r.checked) {
		r.checked = began
	}
	return true
}

func (r *revisions) add(entry revisionRow) {
	if r.newer == nil || len(r.newer) >= topicsPerGeneration {
		r.horizon = max(r.horizon, r.olderHead)
		r.older, r.olderHead, r.newer = r.newer, r.head, map[Topic]int64{}
	}
	r.head++
	for _, topic := range entry.Topics {
		r.newer[topic] = r.head
	}
	r.bookmark.last = entry.entryID
}

// forget makes everything that has been read so far count as stale.
func (r *revisions) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forgetLocked()
}

func (r *revisions) forgetLocked() {
	r.head++
	r.horizon, r.bookmark = r.head, bookmark{losses: r.bookmark.losses + 1}
}

// unchanged reports whether none of the topics has come up after a revision, and up to which revision that is known.
func (r *revisions) unchanged(since int64, topics []Topic) (head int64, ok bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if since == r.head {
		return r.head, true
	}
	for _, topic := range topics {
		if since < r.horizon || r.newer[topic] > since || since < r.olderHead && r.older[topic] > since {
			return r.head, false
		}
	}
	return r.head, true
}

// Revision returns a number for what this process now knows of the log. It only rises, and means nothing elsewhere.
func (s *Store) Revision() int64 {
	s.revisions.mu.RLock()
	defer s.revisions.mu.RUnlock()
	return s.revisions.head
}

// Unchanged reports whether none of the topics is known to have changed after a revision.
func (s *Store) Unchanged(since int64, topics ...Topic) bool {
	_, ok := s.revisions.unchanged(since, topics)
	return ok
}

// LogRevision returns the number of the newest entry that this process has read, which means the same on every replica.
func (s *Store) LogRevision() int64 { return s.revisions.currentBookmark().last.Revision }

// unchangedSinceEntry is Unchanged for a LogRevision.
func (s *Store) unchangedSinceEntry(revision int64, topics []Topic) bool {
	s.revisions.mu.RLock()
	head, entriesSince := s.revisions.head, s.revisions.bookmark.last.Revision-revision
	s.revisions.mu.RUnlock()
	return entriesSince >= 0 && s.Unchanged(head-entriesSince, topics...)
}

// revisionAt returns the Revision at which an entry was the last one read, or false if it no longer is.
func (s *Store) revisionAt(entry entryID) (int64, bool) {
	s.revisions.mu.RLock()
	defer s.revisions.mu.RUnlock()
	return s.revisions.head, s.revisions.bookmark.last == entry
}

// Staleness returns how far behind other replicas this process may be.
func (s *Store) Staleness() time.Duration {
	s.revisions.mu.RLock()
	defer s.revisions.mu.RUnlock()
	return time.Since(s.revisions.checked)
}
