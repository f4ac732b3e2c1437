package api

import (
	"loadout/internal/model"
)

// @ID listProfiles
// @Summary List agent profiles
// @Description By name.
// @Tags Agent profiles
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Profile]
// @Router /agent-profiles [get]
func (a *api) listProfiles(r *request, page model.PageQuery) (model.Page[*model.Profile], error) {
	return a.Catalog.Profiles(r.ctx, r.caller, page)
}

// @ID createProfile
// @Summary Create an agent profile
// @Description An agent family with the refs that it wants. Takes catalog:manage.
// @Tags Agent profiles
// @Param body body model.ProfileSpec true "-"
// @Success 201 {object} model.Profile
// @Failure 409 {object} model.Problem "duplicate: it already exists"
// @Router /agent-profiles [post]
func (a *api) createProfile(r changeRequest, body *model.Profile) (*model.Profile, error) {
	return a.Catalog.CreateProfile(r.ctx, r.change, body.ProfileSpec)
}

// @ID getProfile
// @Summary Get an agent profile
// @Description Takes any grant.
// @Tags Agent profiles
// @Success 200 {object} model.Profile
// @Router /agent-profiles/{name} [get]
func (a *api) getProfile(r *request) (*model.Profile, error) {
	return a.Catalog.Profile(r.ctx, r.caller, r.Param("name"))
}

// @ID updateProfile
// @Summary Replace an agent profile
// @Description Applies to new tasks in every project that has it attached. Takes catalog:manage.
// @Tags Agent profiles
// @Param body body model.ProfileSpec true "-"
// @Success 200 {object} model.Profile
// @Router /agent-profiles/{name} [put]
func (a *api) updateProfile(r changeRequest, body *model.Profile) (*model.Profile, error) {
	return a.Catalog.UpdateProfile(r.ctx, r.change, r.Param("name"), body.ProfileSpec)
}

// @ID deleteProfile
// @Summary Delete an agent profile
// @Description Takes catalog:manage.
// @Tags Agent profiles
// @Success 204
// @Failure 409 {object} model.Problem "in_use: a project has it attached"
// @Router /agent-profiles/{name} [delete]
func (a *api) deleteProfile(r changeRequest) error {
	return a.Catalog.DeleteProfile(r.ctx, r.change, r.Param("name"))
}

// @ID listProfileAttachments
// @Summary List a project's agent profiles
// @Description Those that its launches may choose.
// @Tags Agent profiles
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.ProfileAttachment]
// @Router /projects/{project}/agent-profiles [get]
func (a *api) listProfileAttachments(r *request, page model.PageQuery) (model.Page[*model.ProfileAttachment], error) {
	return a.Projects.Profiles(r.ctx, r.caller, r.project(), page)
}

// @ID getProfileAttachment
// @Summary Get an attached agent profile
// @Description 404 if it is not attached.
// @Tags Agent profiles
// @Success 200 {object} model.ProfileAttachment
// @Router /projects/{project}/agent-profiles/{name} [get]
func (a *api) getProfileAttachment(r *request) (*model.ProfileAttachment, error) {
	return a.Projects.Profile(r.ctx, r.caller, r.project(), r.Param("name"))
}

// @ID attachProfile
// @Summary Attach an agent profile
// @Description The body is {} or empty. Takes projects:admin.
// @Tags Agent profiles
// @Success 200 {object} model.ProfileAttachment
// @Router /projects/{project}/agent-profiles/{name} [put]
func (a *api) attachProfile(r changeRequest, _ *model.ProfileAttachment) (*model.ProfileAttachment, error) {
	return a.Projects.AttachProfile(r.ctx, r.change, r.project(), r.Param("name"))
}

// @ID detachProfile
// @Summary Detach an agent profile
// @Description Takes projects:admin.
// @Tags Agent profiles
// @Success 204
// @Router /projects/{project}/agent-profiles/{name} [delete]
func (a *api) detachProfile(r changeRequest) error {
	return a.Projects.DetachProfile(r.ctx, r.change, r.project(), r.Param("name"))
}
