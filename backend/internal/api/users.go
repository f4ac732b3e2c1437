package api

import (
	"loadout/internal/model"
)

// @ID listUsers
// @Summary List users
// @Description By email. Takes users:manage.
// @Tags Users
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.User]
// @Router /users [get]
func (a *api) listUsers(r *request, page model.PageQuery) (model.Page[*model.User], error) {
	return a.Access.Users(r.ctx, r.caller, page)
}

// @ID createUser
// @Summary Create a user
// @Description A person, or with service a program. A new user has no grants. Takes users:manage.
// @Tags Users
// @Param body body model.UserSpec true "-"
// @Success 201 {object} model.User
// @Failure 409 {object} model.Problem "duplicate: it already exists"
// @Router /users [post]
func (a *api) createUser(r changeRequest, body *model.User) (*model.User, error) {
	return a.Access.CreateUser(r.ctx, r.change, body.UserSpec)
}

// @ID getUser
// @Summary Get a user
// @Description Takes users:manage.
// @Tags Users
// @Success 200 {object} model.User
// @Router /users/{id} [get]
func (a *api) getUser(r *request) (*model.User, error) {
	return a.Access.User(r.ctx, r.caller, r.Param("id"))
}

// @ID getUserAccess
// @Summary See what a user holds
// @Description Their teams, and the sign-ins, tokens and tasks that disabling them would end. GET /grants with holder lists their grants, their teams' included. Takes users:manage.
// @Tags Users
// @Success 200 {object} model.UserAccess
// @Router /users/{id}/access [get]
func (a *api) getUserAccess(r *request) (model.UserAccess, error) {
	return a.Access.UserAccess(r.ctx, r.caller, r.Param("id"))
}

// @ID updateUser
// @Summary Replace a user
// @Description Renames, disables or enables a user, resets their password, or replaces the identities of a service user. Disabling ends their sign-ins, tokens and active tasks. Takes users:manage and everything that the user holds.
// @Tags Users
// @Param body body model.UserSpec true "-"
// @Success 200 {object} model.User
// @Failure 409 {object} model.Problem "last_admin: nobody would be left in charge"
// @Router /users/{id} [put]
func (a *api) updateUser(r changeRequest, body *model.User) (*model.User, error) {
	return a.Access.UpdateUser(r.ctx, r.change, r.Param("id"), body.UserSpec)
}

// @ID deleteUser
// @Summary Delete a user
// @Description Also revokes their active tasks and destroys their personal secrets. Takes users:manage and everything that the user holds.
// @Tags Users
// @Success 204
// @Failure 409 {object} model.Problem "last_admin: nobody would be left in charge"
// @Router /users/{id} [delete]
func (a *api) deleteUser(r changeRequest) error {
	return a.Access.DeleteUser(r.ctx, r.change, r.Param("id"))
}
