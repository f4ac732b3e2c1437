package api

import (
	"loadout/internal/model"
)

// @ID listTeams
// @Summary List teams
// @Description With their members. Takes users:manage.
// @Tags Teams
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Team]
// @Router /teams [get]
func (a *api) listTeams(r *request, page model.PageQuery) (model.Page[*model.Team], error) {
	return a.Access.Teams(r.ctx, r.caller, page)
}

// @ID createTeam
// @Summary Create a team
// @Description A new team has no grants. Takes users:manage.
// @Tags Teams
// @Param body body model.TeamSpec true "-"
// @Success 201 {object} model.Team
// @Failure 409 {object} model.Problem "duplicate: it already exists"
// @Router /teams [post]
func (a *api) createTeam(r changeRequest, body *model.Team) (*model.Team, error) {
	return a.Access.CreateTeam(r.ctx, r.change, body.TeamSpec)
}

// @ID getTeam
// @Summary Get a team
// @Description Takes users:manage.
// @Tags Teams
// @Success 200 {object} model.Team
// @Router /teams/{name} [get]
func (a *api) getTeam(r *request) (*model.Team, error) {
	return a.Access.Team(r.ctx, r.caller, r.Param("name"))
}

// @ID updateTeam
// @Summary Replace a team
// @Description Replaces the members and groups. Takes users:manage and everything that the team holds.
// @Tags Teams
// @Param body body model.TeamSpec true "-"
// @Success 200 {object} model.Team
// @Failure 409 {object} model.Problem "last_admin: nobody would be left in charge"
// @Router /teams/{name} [put]
func (a *api) updateTeam(r changeRequest, body *model.Team) (*model.Team, error) {
	return a.Access.UpdateTeam(r.ctx, r.change, r.Param("name"), body.TeamSpec)
}

// @ID deleteTeam
// @Summary Delete a team
// @Description Also deletes its grants. Takes users:manage and everything that the team holds.
// @Tags Teams
// @Success 204
// @Failure 409 {object} model.Problem "last_admin: nobody would be left in charge"
// @Router /teams/{name} [delete]
func (a *api) deleteTeam(r changeRequest) error {
	return a.Access.DeleteTeam(r.ctx, r.change, r.Param("name"))
}
