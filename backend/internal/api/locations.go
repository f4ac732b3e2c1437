package api

import (
	"net/url"

	"loadout/internal/model"
)

// below returns the path of a member of the collection that the request names.
func (r *request) below(member string) string { return r.Request.URL.EscapedPath() + "/" + member }

func locateUser(r *request, user *model.User) string { return r.below(user.ID) }

func locateTeam(r *request, team *model.Team) string { return r.below(team.Name) }

func locateRole(r *request, role *model.Role) string { return r.below(role.Name) }

func locateGrant(r *request, grant *model.Grant) string { return r.below(grant.ID) }

func locateProject(r *request, project *model.Project) string { return r.below(project.Name) }

func locateEnvironment(r *request, environment *model.Environment) string {
	return r.below(environment.Name)
}

func locateServer(r *request, server *model.Server) string { return r.below(server.Name) }

func locateProfile(r *request, profile *model.Profile) string { return r.below(profile.Name) }

func locateVersion(r *request, published *model.PackageVersion) string {
	return r.below(published.Name + "/versions/" + url.PathEscape(published.Version))
}

func locateToken(_ *request, token *model.Token) string { return BasePath + "/tokens/" + token.ID }

func locateTask(_ *request, task *model.Task) string { return BasePath + "/tasks/" + task.ID }
