package tasks

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"loadout/internal/model"
)

const (
	// maxDeferred and maxDeferredPerUser bound the memory of deferred calls, to about 4 MB.
	maxDeferred        = 8192
	maxDeferredPerUser = maxDeferred / 2
	// maxDeferral is how long a call's outcome is waited for.
	maxDeferral = time.Hour
	// resultDelay is how long a call that is said to have completed waits for its result, which may be an error.
	resultDelay = 2 * time.Second
)

// deferredCalls are the calls that a server has taken on, and whose outcome the task will ask for later.
type deferredCalls struct {
	mu      sync.Mutex
	calls   map[CallKey]*deferredCall
	perUser map[string]int
}

// deferredCall is logged as it stands once it is due.
type deferredCall struct {
	model.Call
	due time.Time
	// expire, if it is set, makes a call that is due without an outcome fail.
	expire func()

	server      ServerID
	user, token string
	since       int64
}

func (c *deferredCall) settle(outcome model.Outcome, reason string) {
	if c.Outcome != model.CallSent && (c.Outcome != model.CallOK || outcome != model.CallError) {
		return
	}
	c.Outcome, c.DurationMs, c.due = outcome, float64(time.Since(c.Time).Milliseconds()), time.Now()
	c.Reason = reason
	if outcome == model.CallOK {
		c.due = c.due.Add(resultDelay)
	}
}

// DeferCall logs a call once SettleCall, on any replica, has given its outcome. If none comes, it is logged as sent.
func (s *Service) DeferCall(live *Live, key CallKey, server ServerID, call model.Call) {
	s.AwaitCall(live, key, server, call, maxDeferral, nil)
}

// AwaitCall is DeferCall with a limit of its own. Past that the call has failed, for the reason that it came with,
// and expire runs in a new goroutine.
func (s *Service) AwaitCall(
	live *Live, key CallKey, server ServerID, call model.Call, limit time.Duration, expire func(),
) {
	call.Outcome = model.CallSent
	d, user := &s.calls.deferred, live.Task.User
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.calls[key] != nil || len(d.calls) == maxDeferred || d.perUser[user] == maxDeferredPerUser {
		s.RecordCall(server, call)
		return
	}
	if d.calls == nil {
		d.calls, d.perUser = map[CallKey]*deferredCall{}, map[string]int{}
	}
	d.perUser[user]++
	d.calls[key] = &deferredCall{
		Call: call, due: time.Now().Add(limit), expire: expire,
		server: server, user: user, token: live.Token, since: s.Revision(),
	}
}

// SettleCall gives a deferred call its outcome. The reason does not reach other replicas.
func (s *Service) SettleCall(live *Live, key CallKey, outcome model.Outcome, reason string) {
	d := &s.calls.deferred
	d.mu.Lock()
	defer d.mu.Unlock()
	if call := d.calls[key]; call != nil {
		call.settle(outcome, reason)
	} else {
		s.SignalOutcome(live, key, outcome)
	}
}

// recordDeferred adds to the log those deferred calls for which isDue holds. The lock is not held meanwhile.
func (s *Service) recordDeferred(isDue func(CallKey, *deferredCall) bool) {
	d := &s.calls.deferred
	d.mu.Lock()
	calls := maps.Clone(d.calls)
	d.mu.Unlock()
	for key, call := range calls {
		if !isDue(key, call) {
			continue
		}
		d.mu.Lock()
		delete(d.calls, key)
		if d.perUser[call.user]--; d.perUser[call.user] == 0 {
			delete(d.perUser, call.user)
		}
		d.mu.Unlock()
		s.RecordCall(call.server, call.Call)
	}
}

// recordDueCalls hears what other replicas have learnt of deferred calls, and logs those that need wait no longer.
func (s *Service) recordDueCalls(ctx context.Context) {
	s.recordDeferred(func(key CallKey, call *deferredCall) bool {
		ended := s.HasEnded(ctx, call.token)
		s.calls.deferred.mu.Lock()
		defer s.calls.deferred.mu.Unlock()
		for _, outcome := range []model.Outcome{model.CallError, model.CallOK, model.CallCancelled} {
			if s.Signalled(call.since, key, outcome) {
				call.settle(outcome, "")
			}
		}
		if call.expire != nil && call.Outcome == model.CallSent && !ended && !time.Now().Before(call.due) {
			call.settle(model.CallFailed, call.Reason)
			go call.expire()
		}
		// Word of the outcome may be on its way from another replica.
		if soon := time.Now().Add(resultDelay); ended && soon.Before(call.due) {
			call.due = soon
		}
		return !time.Now().Before(call.due)
	})
}

// CloseCalls is the last FlushCalls, which waits for no outcome.
func (s *Service) CloseCalls(ctx context.Context) error {
	s.recordDeferred(func(CallKey, *deferredCall) bool { return true })
	return errors.Join(s.FlushCalls(ctx), s.flushContacts(ctx)) // Successes take two rounds.
}
