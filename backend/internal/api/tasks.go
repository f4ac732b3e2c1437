package api

import (
	"loadout/internal/access"
	"loadout/internal/apijson"
	"loadout/internal/model"
)

// @ID launch
// @Summary Launch a task
// @Description Freezes the MCP servers that the task gets, and returns its token. Takes tasks:create, or tasks:create_for_others to name a user.
// @Tags Tasks
// @Param body body model.LaunchRequest true "-"
// @Param Idempotency-Key header string false "A repeat with the same key and body returns the same task, with a further token until it has finished"
// @Success 201 {object} model.Task
// @Failure 409 {object} model.Problem "launch_refused, with the unresolved required refs; or idempotency_conflict"
// @x-dry-run false
// @Router /projects/{project}/launch [post]
func (a *api) launch(r *request, body *model.LaunchRequest) (*model.Task, error) {
	return a.Tasks.Launch(r.ctx, r.caller, r.project(), *body, r.GetHeader(model.IdempotencyHeader))
}

// @ID previewLaunch
// @Summary Preview a launch
// @Description What the same launch would give, or why it would be refused. It stores nothing.
// @Tags Tasks
// @Param body body model.LaunchRequest true "-"
// @Success 200 {object} model.Preview
// @x-dry-run false
// @Router /projects/{project}/launch-preview [post]
func (a *api) previewLaunch(r *request, body *model.LaunchRequest) (model.Preview, error) {
	return a.Tasks.Preview(r.ctx, r.caller, r.project(), *body)
}

// @ID listTasks
// @Summary List tasks
// @Description Newest first, without snapshots: your own, those that you launched for others, and all where you hold tasks:view_any.
// @Tags Tasks
// @Param filter query model.TaskFilter false "-"
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Task]
// @Router /tasks [get]
func (a *api) listTasks(r *request, filter model.TaskFilter, page model.PageQuery) (model.Page[*model.Task], error) {
	return a.Tasks.Tasks(r.ctx, r.caller, filter, page)
}

// @ID getTask
// @Summary Get a task
// @Description With the snapshot that it was launched with, and the status of each of its servers.
// @Tags Tasks
// @Success 200 {object} model.Task
// @Router /tasks/{id} [get]
func (a *api) getTask(r *request) (*model.Task, error) {
	return a.Tasks.Task(r.ctx, r.caller, r.Param("id"))
}

// @ID getTaskConfig
// @Summary Get a task's configuration
// @Description What the container needs: the servers, and the agent's native files, variables and arguments. It takes the task token, and "self" serves as the ID. A node's configuration has a token that opens only that node, and that token gets no other configuration.
// @Tags Tasks
// @Param query query model.ConfigQuery false "-"
// @Success 200 {object} model.TaskConfig
// @Failure 409 {object} model.Problem "secret_unusable"
// @Security taskToken
// @Router /tasks/{id}/config [get]
func (a *api) getTaskConfig(r *request, query model.ConfigQuery) (apijson.Encoded[model.TaskConfig], error) {
	gatewayURL := a.GatewayURL
	if gatewayURL == "" {
		gatewayURL = a.scheme(r) + "://" + r.Request.Host
	}
	return a.Tasks.Config(r.ctx, r.taskToken, r.Param("id"), gatewayURL, query)
}

// @ID getServerStatus
// @Summary Get the status of a task's own servers
// @Description It takes the task token, and "self" serves as the ID. What another replica has seen may take a second to show.
// @Tags Tasks
// @Success 200 {object} model.Page[model.ServerStatus]
// @Security taskToken
// @Router /tasks/{id}/server-status [get]
func (a *api) getServerStatus(r *request) (model.Page[model.ServerStatus], error) {
	return a.Tasks.OwnServerStatus(r.ctx, r.taskToken, r.Param("id"))
}

// @ID reportServerStatus
// @Summary Report the status of a task's direct servers
// @Description Loadout does not see their traffic, so the task's host tells it. It takes the task token, and "self" serves as the ID. The task shows the report within a second.
// @Tags Tasks
// @Param body body model.ServerStatusReport true "-"
// @Success 204
// @Security taskToken
// @x-dry-run false
// @Router /tasks/{id}/server-status [post]
func (a *api) reportServerStatus(r *request, body *model.ServerStatusReport) (none, error) {
	return none{}, a.Tasks.ReportServers(r.ctx, r.taskToken, r.Param("id"), *body)
}

// @ID endTask
// @Summary End a task
// @Description Its token stops working and its open streams are cut. The task can do this itself, with its token and "self" as the ID, but a node's token cannot. A finished task stays as it is.
// @Tags Tasks
// @Success 200 {object} model.Task
// @Security taskToken
// @Security apiToken
// @Security cookie
// @Router /tasks/{id}/end [post]
func (a *api) endTask(r *request) (*model.Task, error) {
	if r.taskToken != "" {
		return a.Tasks.EndSelf(r.ctx, r.options, r.taskToken, r.Param("id"))
	}
	return a.Tasks.End(r.ctx, r.caller, r.Param("id"))
}

// @ID revokeTask
// @Summary Revoke a task
// @Description Like ending it, but recorded as an emergency. For its user, its launcher, or a holder of tasks:revoke_any.
// @Tags Tasks
// @Success 200 {object} model.Task
// @Router /tasks/{id}/revoke [post]
func (a *api) revokeTask(r *request) (*model.Task, error) {
	return a.Tasks.Revoke(r.ctx, r.caller, r.Param("id"))
}

// @ID extendTask
// @Summary Extend a task
// @Description Moves the expiry of an active or lapsed task later.
// @Tags Tasks
// @Param body body model.Extension true "-"
// @Success 200 {object} model.Task
// @Failure 409 {object} model.Problem "task_finished"
// @Router /tasks/{id}/extend [post]
func (a *api) extendTask(r *request, body *model.Extension) (task *model.Task, err error) {
	err = a.Access.TaskChange(r.ctx, r.caller, func(change access.Change) (err error) {
		task, err = a.Tasks.Extend(r.ctx, change, r.Param("id"), *body)
		return err
	})
	return task, err
}

// @ID renewLease
// @Summary Renew a task's lease
// @Description Starts the lease afresh, for the leaseSeconds of the launch, which makes a lapsed task active again. For the task's user or its launcher. A finished task stays as it is, so check the status. The reply has no snapshot.
// @Tags Tasks
// @Success 200 {object} model.Task
// @Failure 409 {object} model.Problem "no_lease"
// @x-dry-run false
// @Router /tasks/{id}/lease [post]
func (a *api) renewLease(r *request) (*model.Task, error) {
	if r.endedExchange != "" {
		return a.Tasks.RenewLeaseAfterExchange(r.ctx, r.options, r.endedExchange, r.Param("id"))
	}
	return a.Tasks.RenewLease(r.ctx, r.caller, r.Param("id"))
}

// @ID listTaskCalls
// @Summary List a task's tool calls
// @Description Oldest first, refused ones included. Arguments and results are never kept. A call appears within a second.
// @Tags Tasks
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Call]
// @Router /tasks/{id}/calls [get]
func (a *api) listTaskCalls(r *request, page model.PageQuery) (model.Page[model.Call], error) {
	return a.Tasks.Calls(r.ctx, r.caller, r.Param("id"), page)
}

// @ID getTaskChanges
// @Summary See what has changed since a launch
// @Description How the same launch would differ today.
// @Tags Tasks
// @Success 200 {object} model.TaskChanges
// @Router /tasks/{id}/changes [get]
func (a *api) getTaskChanges(r *request) (model.TaskChanges, error) {
	return a.Tasks.Changes(r.ctx, r.caller, r.Param("id"))
}

// @ID revokeTasks
// @Summary Revoke many tasks
// @Description Revokes every active or lapsed task of a user, or that uses a server or a secret (with a user, only that user's), wherever you hold tasks:revoke_any. With dryRun it only lists them.
// @Tags Tasks
// @Param body body model.Revocation true "-"
// @Param page query model.RevocationQuery false "-"
// @Success 200 {object} model.RevokedTasks
// @Router /task-revocations [post]
func (a *api) revokeTasks(
	r *request, query model.RevocationQuery, body *model.Revocation,
) (*model.RevokedTasks, error) {
	if err := query.Page().Validate().Err(); err != nil {
		return nil, err
	}
	if r.options.DryRun {
		return a.Tasks.PreviewRevocation(r.ctx, r.caller, *body, query)
	}
	began := model.Now()
	if query.Cursor == "" {
		revoke := func(change access.Change) error { return a.Tasks.RevokeAll(r.ctx, change, *body) }
		if err := a.Access.Change(r.ctx, r.caller, revoke); err != nil {
			return nil, err
		}
	}
	return a.Tasks.Revoked(r.ctx, r.caller, *body, query, began)
}
