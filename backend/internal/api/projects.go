package api

import (
	"loadout/internal/model"
)

// @ID listProjects
// @Summary List projects
// @Description Those in which you hold anything.
// @Tags Projects
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Project]
// @Router /projects [get]
func (a *api) listProjects(r *request, page model.PageQuery) (model.Page[*model.Project], error) {
	return a.Projects.Projects(r.ctx, r.caller, page)
}

// @ID createProject
// @Summary Create a project
// @Description It starts with the environment "default". Takes projects:create, and catalog:trust to set allowedHostEnv.
// @Tags Projects
// @Param body body model.ProjectSpec true "-"
// @Success 201 {object} model.Project
// @Failure 409 {object} model.Problem "duplicate: it already exists"
// @Router /projects [post]
func (a *api) createProject(r changeRequest, body *model.Project) (*model.Project, error) {
	return a.Projects.CreateProject(r.ctx, r.change, body.ProjectSpec)
}

// @ID getProject
// @Summary Get a project
// @Description With your permissions on it.
// @Tags Projects
// @Success 200 {object} model.Project
// @Router /projects/{project} [get]
func (a *api) getProject(r *request) (*model.Project, error) {
	return a.Projects.Project(r.ctx, r.caller, r.project())
}

// @ID updateProject
// @Summary Replace a project
// @Description Takes projects:admin, and catalog:trust to change allowedHostEnv.
// @Tags Projects
// @Param body body model.ProjectSpec true "-"
// @Success 200 {object} model.Project
// @Router /projects/{project} [put]
func (a *api) updateProject(r changeRequest, body *model.Project) (*model.Project, error) {
	return a.Projects.UpdateProject(r.ctx, r.change, r.project(), body.ProjectSpec)
}

// @ID deleteProject
// @Summary Delete a project
// @Description Deletes all that is in it. Finished tasks and audit events stay. Takes projects:delete.
// @Tags Projects
// @Success 204
// @Failure 409 {object} model.Problem "in_use: it has active tasks"
// @Router /projects/{project} [delete]
func (a *api) deleteProject(r changeRequest) error {
	return a.Projects.DeleteProject(r.ctx, r.change, r.project())
}
