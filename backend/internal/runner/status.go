package runner

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"loadout/internal/client"
	"loadout/internal/model"
)

// statusTimeout bounds a request about the status of a task's servers, which is not worth a long wait.
const statusTimeout = 3 * time.Second

// reporter tells Loadout, in the background, how a task's direct servers fare. It is safe for concurrent use.
type reporter struct {
	task    *client.Client
	sending sync.WaitGroup

	mu sync.Mutex
	// latest has each ref's status, and unsent those that Loadout lacks.
	latest, unsent      map[string]model.ServerStatus
	isSending, isClosed bool
}

func newReporter(task *client.Client) *reporter {
	return &reporter{task: task, latest: map[string]model.ServerStatus{}, unsent: map[string]model.ServerStatus{}}
}

func (r *reporter) connected(ref string) {
	r.note(model.ServerStatus{Ref: ref, State: model.ServerConnected})
}

// failed takes a message that has been redacted.
func (r *reporter) failed(ref string, code model.TestCode, message string) {
	r.note(model.ServerStatus{
		Ref: ref, State: model.ServerFailed, Reason: string(code), Message: model.ShortenStatus(message),
	})
}

func (r *reporter) note(status model.ServerStatus) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isClosed || r.latest[status.Ref] == status {
		return
	}
	r.latest[status.Ref], r.unsent[status.Ref] = status, status
	if !r.isSending {
		r.isSending = true
		r.sending.Go(r.send)
	}
}

// send goes on until all is sent. What fails is left for the next time.
func (r *reporter) send() {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer func() { r.isSending = false }()
	for len(r.unsent) > 0 {
		items := slices.Collect(maps.Values(r.unsent))
		r.mu.Unlock()
		ctx, cancel := context.WithTimeout(context.Background(), statusTimeout)
		err := r.task.ReportServerStatus(ctx, items...)
		cancel()
		r.mu.Lock()
		if err != nil {
			return
		}
		maps.DeleteFunc(r.unsent, func(_ string, status model.ServerStatus) bool {
			return slices.Contains(items, status)
		})
	}
}

// Close sends what is left, and must come before the task's end. A report that is lost harms nothing else.
func (r *reporter) Close() error {
	r.mu.Lock()
	wasSending := r.isSending
	r.isClosed = true
	r.mu.Unlock()
	if r.sending.Wait(); !wasSending {
		r.send()
	}
	return nil
}
