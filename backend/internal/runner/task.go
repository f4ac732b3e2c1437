package runner

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"loadout/internal/client"
	"loadout/internal/model"
)

// requestTimeout bounds a renewal and the task's end.
const requestTimeout = 10 * time.Second

// launchGrace is how long a launch that is on its way is awaited after a stop. Only its reply tells which task to end.
const launchGrace = time.Second

// Task is a task that this process has launched. It keeps the task's lease, and must end it.
type Task struct {
	ID string
	// Client has the task's token.
	Client   *client.Client
	Snapshot *model.Snapshot

	launcher *client.Client
	renewals singleflight.Group
	finished chan *model.Task
	finish   sync.Once
	// stopRenewing returns once nothing more will be logged.
	stopRenewing func()
}

// LaunchHere launches a task whose direct servers are judged by this host's variables. The task has a lease, which is
// renewed until End, whatever becomes of ctx.
func LaunchHere(
	ctx context.Context, api *client.Client, project string, request model.LaunchRequest, logf func(string, ...any),
) (*Task, error) {
	request.HostEnv, request.LeaseSeconds = HostVariables(), cmp.Or(request.LeaseSeconds, model.MaxLeaseSeconds)
	launched, err := launchDespiteStop(ctx, api, project, request)
	if err != nil {
		return nil, err
	}
	for _, w := range launched.Warnings {
		summary, _, _ := strings.Cut(w.Message, "\n")
		logf("warning: %s failed in a %s at %s (%s): %s",
			w.Ref, w.Source, w.FailedAt.Local().Format("2006-01-02 15:04"), w.Reason, summary)
	}
	t := &Task{
		ID: launched.ID, Client: api.WithToken(launched.Token), Snapshot: launched.Snapshot,
		launcher: api, finished: make(chan *model.Task, 1),
	}
	renewing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var keeper sync.WaitGroup
	keeper.Go(func() { t.keepLease(renewing, time.Duration(request.LeaseSeconds)*time.Second, logf) })
	t.stopRenewing = func() {
		cancel()
		keeper.Wait()
	}
	return t, nil
}

func launchDespiteStop(
	ctx context.Context, api *client.Client, project string, request model.LaunchRequest,
) (*model.Task, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(launchGrace, cancel) })()
	return api.Launch(lingering, project, request, "")
}

// finishedError is the outcome of renewing the lease of a task with this final status.
type finishedError model.TaskStatus

func (e finishedError) Error() string { return "the task is " + string(e) }

// Renew renews the lease at once, and fails if the task has finished. Concurrent calls share one request.
func (t *Task) Renew(ctx context.Context) error {
	outcome := t.renewals.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
		defer cancel()
		task, err := t.launcher.RenewLease(ctx, t.ID)
		if err != nil || !task.Status.IsFinal() {
			return nil, err
		}
		t.finish.Do(func() { t.finished <- task })
		return nil, finishedError(task.Status)
	})
	select {
	case result := <-outcome:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Finished yields the task, once, when a renewal has found that it is ended, revoked or expired.
func (t *Task) Finished() <-chan *model.Task { return t.finished }

// End ends the task. It does so with the task's own token, which may have outlived the launcher's.
func (t *Task) End() error {
	t.stopRenewing()
	ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
	defer cancel()
	_, err := t.Client.EndTask(ctx, client.Self)
	if client.HasCode(err, model.LeaseLapsed) && t.Renew(ctx) == nil {
		_, err = t.Client.EndTask(ctx, client.Self)
	}
	// A token that is refused opens nothing already.
	if err != nil && !client.HasStatus(err, http.StatusUnauthorized) {
		return fmt.Errorf("the task is still active until its lease lapses, or you run \"loadout tasks end %s\": %w",
			t.ID, err)
	}
	return nil
}
