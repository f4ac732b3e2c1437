package runner

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"loadout/internal/client"
	"loadout/internal/model"
)

// Task is a task that this process has launched, and must end.
type Task struct {
	ID string
	// Client has the task's token.
	Client *client.Client

	launcher *client.Client
	finished chan *model.Task
}

// LaunchHere launches a task whose direct servers are judged by this host's variables.
func LaunchHere(
	ctx context.Context, api *client.Client, project string, request model.LaunchRequest, _ func(string, ...any),
) (*Task, error) {
	request.HostEnv = HostVariables()
	task, err := api.Launch(ctx, project, request, "")
	if err != nil {
		return nil, err
	}
	return &Task{ID: task.ID, Client: api.WithToken(task.Token), launcher: api, finished: make(chan *model.Task, 1)}, nil
}

// Renew returns nil if the task's token opens it.
func (t *Task) Renew(ctx context.Context) error {
	task, err := t.launcher.Task(ctx, t.ID)
	if err != nil || task.Status == model.Active {
		return err
	}
	select {
	case t.finished <- task:
	default:
	}
	return fmt.Errorf("the task is %s", task.Status)
}

// Finished yields the task once a renewal has found that it is ended, revoked or expired.
func (t *Task) Finished() <-chan *model.Task { return t.finished }

// End ends the task.
func (t *Task) End() error {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	// The token of a task that has already finished is refused.
	if _, err := t.Client.EndTask(ctx, client.Self); err != nil && !client.HasStatus(err, http.StatusUnauthorized) {
		return fmt.Errorf("the task is still active, so run \"loadout tasks end %s\": %w", t.ID, err)
	}
	return nil
}
