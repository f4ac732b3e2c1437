package tasks

import (
	"context"
	"errors"
	"strings"
	"sync"

	"loadout/internal/model"
	"loadout/internal/store"
)

// maxPendingCalls bounds the memory that calls take while the database is slow or away.
const maxPendingCalls = 1 << 16

// callLog holds the calls that have not been written yet.
type callLog struct {
	// unconfirmed holds those whose write failed, though perhaps only after it had committed.
	unconfirmed *store.CallRows
	deferred    deferredCalls
	outbox      outbox

	mu      sync.Mutex
	pending []store.LoggedCall
	dropped int
}

func (l *callLog) add(call store.LoggedCall) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pending) < maxPendingCalls {
		l.pending = append(l.pending, call)
	} else {
		l.dropped++
	}
}

func (l *callLog) take() (calls []store.LoggedCall, dropped int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	calls, dropped = l.pending, l.dropped
	l.pending, l.dropped = make([]store.LoggedCall, 0, len(calls)), 0
	return calls, dropped
}

// RecordCall adds a tool call to the log. It never waits: a call that finds no room is counted instead.
func (s *Service) RecordCall(server ServerID, call model.Call) {
	if len(call.Tool) > model.MaxLabelBytes {
		call.Tool = strings.ToValidUTF8(call.Tool[:model.MaxLabelBytes], "") + "…"
	}
	if !call.Outcome.HasReason() {
		call.Reason = ""
	}
	call.Time = model.At(call.Time)
	s.metrics.CountCall(call.Outcome)
	s.calls.add(store.LoggedCall{Call: call, ServerKey: server.key})
}

// FlushCalls writes the calls and contacts that were recorded, and sends the signals. What it cannot write is kept for
// the next time. It must not run twice at once.
func (s *Service) FlushCalls(ctx context.Context) error {
	s.recordDueCalls(ctx)
	return errors.Join(s.flushLog(ctx), s.flushContacts(ctx), s.sendSignals(ctx))
}

func (s *Service) flushLog(ctx context.Context) error {
	if err := s.writeCalls(ctx); err != nil {
		return err
	}
	calls, dropped := s.calls.take()
	if dropped > 0 {
		s.metrics.CountDroppedCalls(dropped)
		s.log.Warn("the call log overflowed", "dropped", dropped)
	}
	if len(calls) > 0 {
		s.calls.unconfirmed = store.NewCallRows(calls)
	}
	return s.writeCalls(ctx)
}

func (s *Service) writeCalls(ctx context.Context) error {
	if s.calls.unconfirmed == nil {
		return nil
	}
	err := s.store.LogCalls(ctx, s.calls.unconfirmed)
	if err == nil {
		s.calls.unconfirmed = nil
	}
	return err
}
