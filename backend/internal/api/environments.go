package api

import (
	"loadout/internal/model"
)

// @ID listEnvironments
// @Summary List environments
// @Description Those in which you hold anything.
// @Tags Environments
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Environment]
// @Router /projects/{project}/environments [get]
func (a *api) listEnvironments(r *request, page model.PageQuery) (model.Page[*model.Environment], error) {
	return a.Projects.Environments(r.ctx, r.caller, r.project(), page)
}

// @ID createEnvironment
// @Summary Create an environment
// @Description Takes projects:admin.
// @Tags Environments
// @Param body body model.EnvironmentSpec true "-"
// @Success 201 {object} model.Environment
// @Failure 409 {object} model.Problem "duplicate: it already exists"
// @Router /projects/{project}/environments [post]
func (a *api) createEnvironment(r changeRequest, body *model.Environment) (*model.Environment, error) {
	return a.Projects.CreateEnvironment(r.ctx, r.change, r.project(), body.EnvironmentSpec)
}

// @ID getEnvironment
// @Summary Get an environment
// @Description With your permissions on it.
// @Tags Environments
// @Success 200 {object} model.Environment
// @Router /projects/{project}/environments/{environment} [get]
func (a *api) getEnvironment(r *request) (*model.Environment, error) {
	return a.Projects.Environment(r.ctx, r.caller, r.place())
}

// @ID getEnvironmentReadiness
// @Summary See what is ready in an environment
// @Description The environment's enabled servers and its required and additional refs, each as you would get it with the default agent, and with the reasons why it is not ready. With only environments:mcp-servers you see the refs that the environment's own servers answer.
// @Tags Environments
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.LedgerEntry]
// @Router /projects/{project}/environments/{environment}/readiness [get]
func (a *api) getReadiness(r *request, page model.PageQuery) (model.Page[model.LedgerEntry], error) {
	return a.Projects.Readiness(r.ctx, r.caller, r.place(), page)
}

// @ID updateEnvironment
// @Summary Replace an environment
// @Description Its required and additional refs are how it uses project and platform servers. Takes projects:admin.
// @Tags Environments
// @Param body body model.EnvironmentSpec true "-"
// @Success 200 {object} model.Environment
// @Router /projects/{project}/environments/{environment} [put]
func (a *api) updateEnvironment(r changeRequest, body *model.Environment) (*model.Environment, error) {
	return a.Projects.UpdateEnvironment(r.ctx, r.change, r.place(), body.EnvironmentSpec)
}

// @ID deleteEnvironment
// @Summary Delete an environment
// @Description Deletes its servers, secrets and grants. Takes projects:admin.
// @Tags Environments
// @Success 204
// @Failure 409 {object} model.Problem "in_use: it has active tasks"
// @Router /projects/{project}/environments/{environment} [delete]
func (a *api) deleteEnvironment(r changeRequest) error {
	return a.Projects.DeleteEnvironment(r.ctx, r.change, r.place())
}
