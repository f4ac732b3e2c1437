package runner

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"loadout/internal/client"
	"loadout/internal/model"
)

const (
	renewalsPerLease = 5
	// clockCheck is how soon a wake from suspend is noticed.
	clockCheck = 500 * time.Millisecond
	// The pauses after a renewal that got no answer, and after one that was refused.
	outagePause  = time.Second
	refusalPause = 3 * time.Second
)

// keepLease renews a lease of some length until ctx ends or the task has finished.
func (t *Task) keepLease(ctx context.Context, length time.Duration, logf func(string, ...any)) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)

	var (
		interval     = length / renewalsPerLease
		lastTried    = wallClock()
		failingSince time.Time
		hasWarned    bool
	)
	for pause := interval; sleep(ctx, pause, continued); {
		if !failingSince.IsZero() || time.Since(lastTried) > 2*interval {
			t.launcher.CloseIdleConnections() // One from before a suspend or a change of network would hang.
		}
		lastTried = wallClock()
		err := t.Renew(ctx)
		if _, finished := errors.AsType[finishedError](err); finished {
			logf("%v, so its gateway servers no longer answer", err)
			return
		}
		if err == nil && hasWarned {
			logf("the task's lease is renewed again")
		}
		if err == nil || ctx.Err() != nil {
			pause, failingSince, hasWarned = interval, time.Time{}, false
			continue
		}

		if failingSince.IsZero() {
			failingSince = time.Now()
		}
		problem, answered := errors.AsType[*model.Problem](err)
		refused := answered && problem.Status < http.StatusTooManyRequests
		if pause = min(outagePause, interval); refused {
			pause = min(refusalPause, interval)
		}
		// A short outage, as when a laptop looks for its network, is not worth a line across the agent's screen.
		if !hasWarned && (refused || time.Since(failingSince) >= interval) {
			hasWarned = true
			logf("cannot renew the task's lease, without which its gateway servers stop answering: %s", explain(err))
		}
	}
}

func explain(err error) string {
	if client.HasStatus(err, http.StatusUnauthorized) {
		return `the credential that launched it is expired or revoked. If that was your login, run "loadout login"`
	}
	return err.Error()
}

// sleep waits for a pause to pass or a signal to come, and reports false if ctx ends first.
func sleep(ctx context.Context, pause time.Duration, signals <-chan os.Signal) bool {
	due, timer, checks := wallClock().Add(pause), time.After(pause), time.Tick(clockCheck)
	for time.Now().Before(due) {
		select {
		case <-ctx.Done():
			return false
		case <-signals:
			return true
		case <-timer:
			return true
		case <-checks:
		}
	}
	return ctx.Err() == nil
}

// wallClock is the time without its monotonic reading, which, like timers, stands still during a suspend.
func wallClock() time.Time { return time.Now().Round(0) }
