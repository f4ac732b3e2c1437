package api

import (
	"loadout/internal/model"
)

// @ID listRoles
// @Summary List roles
// @Description The built-in roles and those that admins have defined.
// @Tags Roles
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Role]
// @Router /roles [get]
func (a *api) listRoles(r *request, page model.PageQuery) (model.Page[*model.Role], error) {
	return a.Access.Roles(r.caller, page)
}

// @ID createRole
// @Summary Create a role
// @Description Takes users:manage and every permission in the role.
// @Tags Roles
// @Param body body model.RoleSpec true "-"
// @Success 201 {object} model.Role
// @Failure 409 {object} model.Problem "duplicate: it already exists"
// @Router /roles [post]
func (a *api) createRole(r changeRequest, body *model.Role) (*model.Role, error) {
	return a.Access.CreateRole(r.ctx, r.change, body.RoleSpec)
}

// @ID getRole
// @Summary Get a role
// @Description Takes any grant.
// @Tags Roles
// @Success 200 {object} model.Role
// @Router /roles/{name} [get]
func (a *api) getRole(r *request) (*model.Role, error) {
	return a.Access.Role(r.caller, r.Param("name"))
}

// @ID updateRole
// @Summary Replace a role
// @Description Applies at once to everyone who holds the role. Takes users:manage and every permission in the role.
// @Tags Roles
// @Param body body model.RoleSpec true "-"
// @Success 200 {object} model.Role
// @Failure 409 {object} model.Problem "built_in"
// @Router /roles/{name} [put]
func (a *api) updateRole(r changeRequest, body *model.Role) (*model.Role, error) {
	return a.Access.UpdateRole(r.ctx, r.change, r.Param("name"), body.RoleSpec)
}

// @ID deleteRole
// @Summary Delete a role
// @Description Takes users:manage.
// @Tags Roles
// @Success 204
// @Failure 409 {object} model.Problem "built_in, or in_use by a grant"
// @Router /roles/{name} [delete]
func (a *api) deleteRole(r changeRequest) error {
	return a.Access.DeleteRole(r.ctx, r.change, r.Param("name"))
}
