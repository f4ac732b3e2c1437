package store

import (
	"sync"
	"time"
)

// topicsPerGeneration bounds the topics that a process remembers, which are up to twice as many.
const topicsPerGeneration = 1 << 14

// revisions is what this process has read of the revision log: at which revision each topic last came up.
//
// Every task that ends is a topic, so old ones must be forgotten. They go a generation at a time, and whatever was
// last checked before the horizon then counts as stale.
type revisions struct {
	mu sync.RWMutex
	// head is the newest revision that has been read. All that came after horizon are in the two generations.
	head, horizon int64
	newer, older  map[Topic]int64
	// olderHead is the newest revision in the older generation.
	olderHead int64
	// checked is when the last successful check of the log began.
	checked time.Time
}

// apply takes in consecutive entries of the log. Some of them may be known already.
func (r *revisions) apply(entries []revisionRow, checked time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, entry := range entries {
		if entry.Revision <= r.head {
			continue
		}
		if entry.Revision > r.head+1 {
			r.horizon = entry.Revision - 1 // What came between has been trimmed from the log.
		}
		if r.newer == nil || len(r.newer) >= topicsPerGeneration {
			r.horizon = max(r.horizon, r.olderHead)
			r.older, r.olderHead, r.newer = r.newer, r.head, map[Topic]int64{}
		}
		for _, topic := range entry.Topics {
			r.newer[topic] = entry.Revision
		}
		r.head = entry.Revision
	}
	if checked.After(r.checked) {
		r.checked = checked
	}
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

// Revision returns the newest revision that this process knows of.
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

// Staleness returns how far behind other replicas this process may be.
func (s *Store) Staleness() time.Duration {
	s.revisions.mu.RLock()
	defer s.revisions.mu.RUnlock()
	return time.Since(s.revisions.checked)
}
