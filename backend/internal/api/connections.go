package api

import (
	"cmp"

	"loadout/internal/model"
)

// @ID connectRef
// @Summary Connect to a ref's server
// @Description Begins a sign-in with OAuth. Open the reply's url within ten minutes, in a browser that is signed in as you. A personal account takes tasks:create, and a shared one environments:secrets.
// @Tags Connections
// @Param environment query string false "The environment: default, unless given"
// @Success 200 {object} model.ConnectAttempt
// @Failure 409 {object} model.Problem "no_oauth, client_account, too_many_connections, the reason why the ref is not ready, or what is wrong with its provider. client_required asks for a client ID"
// @Failure 429 {object} model.Problem "rate_limited: too many tests and sign-ins at once"
// @x-dry-run false
// @Router /projects/{project}/refs/{ref}/connect [post]
func (a *api) connectRef(r *request, query testQuery) (model.ConnectAttempt, error) {
	place := model.Place{Project: r.project(), Environment: cmp.Or(query.Environment, model.DefaultEnvironment)}
	return a.Catalog.ConnectRef(r.ctx, r.caller, place, r.Param("ref"))
}

// @x-scoped-id "connectServer"
// @Summary Connect to a server
// @Description Begins a sign-in with OAuth. Open the reply's url within ten minutes, in a browser that is signed in as you. A personal account takes tasks:create or the permission that manages the server, and a shared one environments:secrets.
// @Tags Connections
// @Param environment query string false "For a project's server, the environment to resolve it in: default, unless given"
// @Success 200 {object} model.ConnectAttempt
// @Failure 409 {object} model.Problem "no_oauth, client_account, environment_required, too_many_connections, the reason why the server is not ready, or what is wrong with its provider. client_required asks for a client ID"
// @Failure 429 {object} model.Problem "rate_limited: too many tests and sign-ins at once"
// @x-dry-run false
// @Router /mcp-servers/{name}/connect [post]
// @Router /projects/{project}/mcp-servers/{name}/connect [post]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name}/connect [post]
// @Router /packages/{package}/versions/{version}/mcp-servers/{name}/connect [post]
func (a *api) connectServer(r *request, query testQuery) (model.ConnectAttempt, error) {
	return a.Catalog.ConnectServer(r.ctx, r.caller, r.home(), r.Param("name"), query.Environment)
}

// @ID getConnectAttempt
// @Summary Follow a sign-in
// @Description Poll it until it is no longer pending. Only the user who began it can read it.
// @Tags Connections
// @Success 200 {object} model.ConnectAttempt
// @Failure 403 {object} model.Problem "wrong_user: it was made for another user"
// @Failure 404 {object} model.Problem "unknown_attempt"
// @Router /connection-attempts/{id} [get]
func (a *api) getConnectAttempt(r *request) (model.ConnectAttempt, error) {
	return a.Connections.Attempt(r.ctx, r.caller, r.Param("id"))
}

// @ID listConnections
// @Summary List connections
// @Description Your own, and then the shared ones of the environments where you hold environments:secrets. None shows a token.
// @Tags Connections
// @Param filter query model.ConnectionFilter false "-"
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.OAuthConnection]
// @Router /connections [get]
func (a *api) listConnections(
	r *request, filter model.ConnectionFilter, page model.PageQuery,
) (model.Page[*model.OAuthConnection], error) {
	return a.Connections.List(r.ctx, r.caller, filter, page)
}

// @ID getConnection
// @Summary Describe a connection
// @Description Your own, a shared one with environments:secrets, or another user's with users:manage.
// @Tags Connections
// @Success 200 {object} model.OAuthConnection
// @Router /connections/{id} [get]
func (a *api) getConnection(r *request) (*model.OAuthConnection, error) {
	return a.Connections.Get(r.ctx, r.caller, r.Param("id"))
}

// @ID deleteConnection
// @Summary Disconnect
// @Description Destroys the tokens, which cuts running tasks off from the server, and then asks the provider to revoke them. If it does not, a Loadout-Notice header says so.
// @Tags Connections
// @Param Idempotency-Key header string false "A repeat with the same key and body gets the first reply"
// @Success 204
// @x-dry-run false
// @Router /connections/{id} [delete]
func (a *api) deleteConnection(r *request) (none, error) {
	notice, err := a.Connections.Disconnect(r.ctx, r.caller, r.Param("id"))
	if notice != "" {
		r.Header(model.NoticeHeader, notice)
	}
	return none{}, err
}

// @ID listWaiting
// @Summary List what waits for you
// @Description The refs, in environments where you may launch, for which you can connect, set a personal value or confirm a destination. Each has only those reasons. A page ends after 100 projects or a second, so it may be empty and still have a nextCursor.
// @Tags Connections
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Waiting]
// @Router /me/waiting [get]
func (a *api) listWaiting(r *request, page model.PageQuery) (model.Page[model.Waiting], error) {
	return a.Catalog.Waiting(r.ctx, r.caller, page)
}
