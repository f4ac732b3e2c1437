package tasks

import (
	"context"
	"maps"
	"slices"
	"sync"

	"loadout/internal/model"
	"loadout/internal/store"
)

// These bound the memory that contacts take while the database is slow or away.
const (
	maxContactBytes        = 16 << 20
	maxContactBytesPerUser = maxContactBytes / 2
	bytesPerContact        = 256
)

type contactKey struct{ task, ref string }

// contactLog holds the latest contact of each task with each of its servers, until that is written.
type contactLog struct {
	mu sync.Mutex
	// successes wait one round. A success is written only where it finds a failure, so an earlier failure on another
	// replica has to get there first.
	successes map[contactKey]store.Contact
	// unconfirmed holds those that are being written, or whose write failed.
	unconfirmed []store.Contact

	pending map[contactKey]store.Contact
	bytes   int
	perUser map[string]int
	dropped int
}

func (l *contactLog) add(user string, contact store.Contact) {
	key := contactKey{contact.TaskID, contact.Ref}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending == nil {
		l.pending, l.perUser = map[contactKey]store.Contact{}, map[string]int{}
	}
	earlier, replaces := l.pending[key]
	growth := len(contact.Message) + len(contact.Summary) - len(earlier.Message) - len(earlier.Summary)
	if !replaces {
		growth += bytesPerContact
	}
	if growth != 0 {
		if l.bytes+growth > maxContactBytes || l.perUser[user]+growth > maxContactBytesPerUser {
			l.dropped++
			return
		}
		l.bytes += growth
		l.perUser[user] += growth
	}
	l.pending[key] = contact
}

// unwritten returns the latest status that is still here of each of some servers of a task.
func (l *contactLog) unwritten(task string, refs []string) map[string]model.ServerStatus {
	l.mu.Lock()
	defer l.mu.Unlock()
	statuses := map[string]model.ServerStatus{}
	for _, contact := range l.unconfirmed {
		if contact.TaskID == task {
			statuses[contact.Ref] = contact.ServerStatus
		}
	}
	for _, ref := range refs {
		for _, later := range []map[contactKey]store.Contact{l.successes, l.pending} {
			if contact, ok := later[contactKey{task, ref}]; ok {
				statuses[ref] = contact.ServerStatus
			}
		}
	}
	return statuses
}

// startRound makes unconfirmed the failures since the last round, and the successes of that round.
func (l *contactLog) startRound() (dropped int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var due []store.Contact
	latest, dropped := l.pending, l.dropped
	l.pending, l.bytes, l.dropped = nil, 0, 0
	for key, contact := range latest {
		if contact.State == model.ServerFailed {
			due = append(due, contact)
			delete(latest, key)
			delete(l.successes, key)
		}
	}
	l.unconfirmed, l.successes = slices.AppendSeq(due, maps.Values(l.successes)), latest
	return dropped
}

// flushContacts writes the contacts that are due. If that fails they are kept for the next time.
func (s *Service) flushContacts(ctx context.Context) error {
	if err := s.writeContacts(ctx); err != nil {
		return err
	}
	if dropped := s.contacts.startRound(); dropped > 0 {
		s.log.Warn("the status of some tasks' servers was lost", "dropped", dropped)
	}
	return s.writeContacts(ctx)
}

func (s *Service) writeContacts(ctx context.Context) error {
	if len(s.contacts.unconfirmed) == 0 {
		return nil
	}
	err := s.store.SaveContacts(ctx, s.contacts.unconfirmed)
	if err == nil {
		s.contacts.mu.Lock()
		s.contacts.unconfirmed = nil
		s.contacts.mu.Unlock()
	}
	return err
}
