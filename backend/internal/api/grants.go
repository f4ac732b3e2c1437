package api

import (
	"loadout/internal/model"
)

// @ID listGrants
// @Summary List grants
// @Description Newest first: all with users:manage, and those of your projects with projects:admin.
// @Tags Grants
// @Param filter query model.GrantFilter false "-"
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Grant]
// @Router /grants [get]
func (a *api) listGrants(r *request, filter model.GrantFilter, page model.PageQuery) (model.Page[*model.Grant], error) {
	return a.Access.Grants(r.ctx, r.caller, filter, page)
}

// @ID createGrant
// @Summary Create a grant
// @Description Gives a user or a team a role on the installation, a project or an environment. Takes users:manage, or projects:admin there, and everything in the role.
// @Tags Grants
// @Param body body model.GrantSpec true "-"
// @Success 201 {object} model.Grant
// @Failure 409 {object} model.Problem "duplicate: it already exists"
// @Router /grants [post]
func (a *api) createGrant(r changeRequest, body *model.Grant) (*model.Grant, error) {
	return a.Access.CreateGrant(r.ctx, r.change, body.GrantSpec)
}

// @ID getGrant
// @Summary Get a grant
// @Description Takes users:manage, or projects:admin where the grant applies.
// @Tags Grants
// @Success 200 {object} model.Grant
// @Router /grants/{id} [get]
func (a *api) getGrant(r *request) (*model.Grant, error) {
	return a.Access.Grant(r.ctx, r.caller, r.Param("id"))
}

// @ID updateGrant
// @Summary Replace a grant
// @Description Takes what creating both the old and the new grant would.
// @Tags Grants
// @Param body body model.GrantSpec true "-"
// @Success 200 {object} model.Grant
// @Failure 409 {object} model.Problem "duplicate, or last_admin"
// @Router /grants/{id} [put]
func (a *api) updateGrant(r changeRequest, body *model.Grant) (*model.Grant, error) {
	return a.Access.UpdateGrant(r.ctx, r.change, r.Param("id"), body.GrantSpec)
}

// @ID deleteGrant
// @Summary Delete a grant
// @Description Takes what creating the grant would. Active tasks of a user who may no longer launch stop working.
// @Tags Grants
// @Success 204
// @Failure 409 {object} model.Problem "last_admin: nobody would be left in charge"
// @Router /grants/{id} [delete]
func (a *api) deleteGrant(r changeRequest) error {
	return a.Access.DeleteGrant(r.ctx, r.change, r.Param("id"))
}
