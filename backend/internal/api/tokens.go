package api

import (
	"loadout/internal/model"
)

// @ID listTokens
// @Summary List your API tokens
// @Description Newest first, without their secrets.
// @Tags Tokens
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Token]
// @Router /tokens [get]
func (a *api) listTokens(r *request, page model.PageQuery) (model.Page[*model.Token], error) {
	return a.Access.Tokens(r.ctx, r.caller, r.caller.User.ID, page)
}

// @ID createToken
// @Summary Create an API token
// @Description The token is in this reply and nowhere else. It can never hold more than the calling credential.
// @Tags Tokens
// @Param body body model.TokenSpec true "-"
// @Success 201 {object} model.Token
// @Router /tokens [post]
func (a *api) createToken(r changeRequest, body *model.TokenSpec) (*model.Token, error) {
	return a.Access.CreateToken(r.ctx, r.change, r.caller.User.ID, *body)
}

// @ID getToken
// @Summary Describe an API token
// @Description Your own, or with users:manage anyone's.
// @Tags Tokens
// @Success 200 {object} model.Token
// @Router /tokens/{id} [get]
func (a *api) getToken(r *request) (*model.Token, error) {
	return a.Access.Token(r.ctx, r.caller, r.Param("id"))
}

// @ID renameToken
// @Summary Rename an API token
// @Description Only the name can change.
// @Tags Tokens
// @Param body body model.TokenSpec true "-"
// @Success 200 {object} model.Token
// @Router /tokens/{id} [put]
func (a *api) renameToken(r changeRequest, body *model.Token) (*model.Token, error) {
	return a.Access.RenameToken(r.ctx, r.change, r.Param("id"), body.Name)
}

// @ID deleteToken
// @Summary Revoke an API token
// @Description It stops working at once, on every replica. Tasks that it launched go on until they are revoked.
// @Tags Tokens
// @Success 204
// @Router /tokens/{id} [delete]
func (a *api) deleteToken(r changeRequest) error {
	return a.Access.DeleteToken(r.ctx, r.change, r.Param("id"))
}

// @ID listUserTokens
// @Summary List a user's API tokens
// @Description Takes users:manage, unless they are your own.
// @Tags Tokens
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Token]
// @Router /users/{id}/tokens [get]
func (a *api) listUserTokens(r *request, page model.PageQuery) (model.Page[*model.Token], error) {
	return a.Access.Tokens(r.ctx, r.caller, r.Param("id"), page)
}

// @ID createUserToken
// @Summary Create a token for a service user
// @Description Takes users:manage, and everything that the token would hold.
// @Tags Tokens
// @Param body body model.TokenSpec true "-"
// @Success 201 {object} model.Token
// @Failure 409 {object} model.Problem "not_a_service_user"
// @Router /users/{id}/tokens [post]
func (a *api) createUserToken(r changeRequest, body *model.TokenSpec) (*model.Token, error) {
	return a.Access.CreateToken(r.ctx, r.change, r.Param("id"), *body)
}
