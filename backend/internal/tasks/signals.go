package tasks

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"sync"

	"loadout/internal/model"
	"loadout/internal/store"
)

// maxSignals and maxSignalsPerUser bound the signals of one write, and so how fast tasks can fill the revision log.
const (
	maxSignals        = 2048
	maxSignalsPerUser = 2 * model.MaxOpenRequests
)

// CallKey names one of a task's calls alike on every replica.
type CallKey string

// CallKey returns the key of the call that some names identify within the task, or within its node.
func (l *Live) CallKey(names ...string) CallKey {
	digest := sha256.New()
	fmt.Fprintf(digest, "%s %q", l.Task.ID, l.Node)
	for _, name := range names {
		fmt.Fprintf(digest, " %d %s", len(name), name)
	}
	return CallKey(base64.RawURLEncoding.EncodeToString(digest.Sum(nil)[:15]))
}

func (k CallKey) signal(outcome model.Outcome) store.Signal {
	return store.Signal(string(k) + "/" + string(outcome))
}

// outbox holds the signals that have not been sent yet.
type outbox struct {
	mu      sync.Mutex
	signals map[store.Signal]struct{}
	perUser map[string]int
}

// SignalOutcome tells the other replicas how a call ended, since one of them may be waiting for it.
// They hear within about a second. It never waits, and drops what it has no room for.
func (s *Service) SignalOutcome(live *Live, key CallKey, outcome model.Outcome) {
	box := &s.calls.outbox
	box.mu.Lock()
	defer box.mu.Unlock()
	if box.signals == nil {
		box.signals, box.perUser = map[store.Signal]struct{}{}, map[string]int{}
	}
	if len(box.signals) < maxSignals && box.perUser[live.Task.User] < maxSignalsPerUser {
		box.signals[key.signal(outcome)] = struct{}{}
		box.perUser[live.Task.User]++
	}
}

func (s *Service) sendSignals(ctx context.Context) error {
	box := &s.calls.outbox
	box.mu.Lock()
	signals := slices.Collect(maps.Keys(box.signals))
	box.signals, box.perUser = nil, nil
	box.mu.Unlock()
	if len(signals) == 0 {
		return nil
	}
	return s.store.Signal(ctx, signals)
}

// Revision returns the point from which Signalled listens. While it stays the same, no signal has come.
func (s *Service) Revision() int64 { return s.store.Revision() }

// Signalled reports whether a replica has given a call an outcome since a Revision.
func (s *Service) Signalled(since int64, key CallKey, outcome model.Outcome) bool {
	return s.store.Signalled(since, key.signal(outcome))
}
