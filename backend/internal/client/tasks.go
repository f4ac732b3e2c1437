package client

import (
	"context"
	"net/http"

	"loadout/internal/model"
)

// Self stands for the task's ID in a request that carries its token.
const Self = "self"

// Launch starts a task. A repeat with the same idempotency key, if there is one, returns the same task.
func (c *Client) Launch(
	ctx context.Context, project string, request model.LaunchRequest, idempotencyKey string,
) (*model.Task, error) {
	if idempotencyKey != "" {
		c = c.with(model.IdempotencyHeader, idempotencyKey)
	}
	return call[model.Task](ctx, c, http.MethodPost, route("projects", project, "launch"), request)
}

// Preview says what a launch would give.
func (c *Client) Preview(ctx context.Context, project string, request model.LaunchRequest) (*model.Preview, error) {
	return call[model.Preview](ctx, c, http.MethodPost, route("projects", project, "launch-preview"), request)
}

// Config returns the configuration of the task whose token the client has.
func (c *Client) Config(ctx context.Context, query model.ConfigQuery) (*model.TaskConfig, error) {
	values := parameters(map[string]string{"dir": query.Dir, "node": query.Node})
	return call[model.TaskConfig](ctx, c, http.MethodGet, route("tasks", Self, "config")+"?"+values.Encode(), nil)
}

// ServerStatus returns how the servers fare of the task whose token the client has.
func (c *Client) ServerStatus(ctx context.Context) ([]model.ServerStatus, error) {
	var page model.Page[model.ServerStatus]
	err := c.Send(ctx, http.MethodGet, route("tasks", Self, "server-status"), nil, &page)
	return page.Items, err
}

// ReportServerStatus says how direct servers fare, for the task whose token the client has.
func (c *Client) ReportServerStatus(ctx context.Context, items ...model.ServerStatus) error {
	report := model.ServerStatusReport{Items: items}
	return c.Send(ctx, http.MethodPost, route("tasks", Self, "server-status"), report, nil)
}

// Tasks lists tasks, newest first: at most limit, or all if that is 0.
func (c *Client) Tasks(ctx context.Context, filter model.TaskFilter, limit int) ([]model.Task, error) {
	return list[model.Task](ctx, c, "/tasks", parameters(map[string]string{
		"project":     filter.Project,
		"environment": filter.Environment,
		"status":      string(filter.Status),
		"server":      filter.Server,
		"secret":      filter.Secret,
		"user":        filter.User,
		"involving":   filter.Involving,
		"since":       timeParameter(filter.Since),
		"until":       timeParameter(filter.Until),
	}), limit)
}

// Task returns a task with its snapshot.
func (c *Client) Task(ctx context.Context, id string) (*model.Task, error) {
	return call[model.Task](ctx, c, http.MethodGet, route("tasks", id), nil)
}

// EndTask ends a task whose work is done.
func (c *Client) EndTask(ctx context.Context, id string) (*model.Task, error) {
	return call[model.Task](ctx, c, http.MethodPost, route("tasks", id, "end"), nil)
}

// RenewLease starts a task's lease afresh, unless the task that it returns has finished.
func (c *Client) RenewLease(ctx context.Context, id string) (*model.Task, error) {
	return call[model.Task](ctx, c, http.MethodPost, route("tasks", id, "lease"), nil)
}

// RevokeTask cuts a task off.
func (c *Client) RevokeTask(ctx context.Context, id string) (*model.Task, error) {
	return call[model.Task](ctx, c, http.MethodPost, route("tasks", id, "revoke"), nil)
}

// RevokeTasks cuts off the active tasks that a revocation chooses. A dry run only finds them.
func (c *Client) RevokeTasks(ctx context.Context, choice model.Revocation, dryRun bool) (*model.RevokedTasks, error) {
	return call[model.RevokedTasks](ctx, c, http.MethodPost, "/task-revocations"+dryRunQuery(dryRun), choice)
}
