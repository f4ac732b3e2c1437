package api

import (
	"net/http"

	"github.com/gin-gonic/gin"
)

const (
	project     = "/projects/:project"
	environment = project + "/environments/:environment"
	version     = "/packages/:package/versions/:version"
)

// router adds routes. Its short methods are for users, with the usual status.
type router struct {
	api   *api
	group *gin.RouterGroup
}

func (r router) add(method, path string, who audience, status int, handle handler) {
	r.group.Handle(method, path, r.api.serve(who, status, handle))
}

func (r router) get(path string, handle handler) {
	r.add(http.MethodGet, path, users, http.StatusOK, handle)
}
func (r router) put(path string, handle handler) {
	r.add(http.MethodPut, path, users, http.StatusOK, handle)
}
func (r router) post(path string, handle handler) {
	r.add(http.MethodPost, path, users, http.StatusOK, handle)
}
func (r router) create(path string, handle handler) {
	r.add(http.MethodPost, path, users, http.StatusCreated, handle)
}
func (r router) delete(path string, handle handler) {
	r.add(http.MethodDelete, path, users, http.StatusNoContent, handle)
}

func (a *api) route(group *gin.RouterGroup) {
	r := router{a, group}
	a.routeAccess(r)
	a.routeCatalog(r)
	a.routeProjects(r)
	a.routeTasks(r)
}

func (a *api) routeAccess(r router) {
	r.add(http.MethodGet, "/auth/options", public, http.StatusOK, a.getSignInOptions)
	r.add(http.MethodPost, "/auth/setup", public, http.StatusOK, withBody(a.setUp))
	r.add(http.MethodPost, "/auth/login", public, http.StatusOK, withBody(a.login))
	r.add(http.MethodGet, ssoPath+"/start", public, http.StatusFound, a.startSSO)
	r.add(http.MethodGet, ssoPath+"/callback", public, http.StatusFound, a.finishSSO)
	r.add(http.MethodPost, "/auth/logout", users, http.StatusNoContent, a.logout)
	r.get("/me", a.getMe)
	r.add(http.MethodPut, "/me/password", users, http.StatusNoContent, withBody(a.changePassword))

	r.get("/tokens", paged(a.listTokens))
	r.create("/tokens", saving(a.createToken))
	r.get("/tokens/:id", a.getToken)
	r.put("/tokens/:id", saving(a.renameToken))
	r.delete("/tokens/:id", a.deleteToken)
	r.get("/users/:id/tokens", paged(a.listUserTokens))
	r.create("/users/:id/tokens", saving(a.createUserToken))

	r.get("/users", paged(a.listUsers))
	r.create("/users", saving(a.createUser))
	r.get("/users/:id", a.getUser)
	r.put("/users/:id", saving(a.updateUser))
	r.delete("/users/:id", a.deleteUser)

	r.get("/teams", paged(a.listTeams))
	r.create("/teams", saving(a.createTeam))
	r.get("/teams/:name", a.getTeam)
	r.put("/teams/:name", saving(a.updateTeam))
	r.delete("/teams/:name", a.deleteTeam)

	r.get("/roles", paged(a.listRoles))
	r.create("/roles", saving(a.createRole))
	r.get("/roles/:name", a.getRole)
	r.put("/roles/:name", saving(a.updateRole))
	r.delete("/roles/:name", a.deleteRole)

	r.get("/grants", filtered(a.listGrants))
	r.create("/grants", saving(a.createGrant))
	r.get("/grants/:id", a.getGrant)
	r.put("/grants/:id", saving(a.updateGrant))
	r.delete("/grants/:id", a.deleteGrant)

	r.get("/audit-events", filtered(a.listAuditEvents))
}

func (a *api) routeCatalog(r router) {
	for _, home := range []string{"", project, environment, version} {
		servers := home + "/mcp-servers"
		r.get(servers, paged(a.listServers))
		r.get(servers+"/:name", a.getServer)
		r.put(servers+"/:name/trust", saving(a.trustServer))
		r.delete(servers+"/:name/trust", a.distrustServer)
		r.post(servers+"/:name/test", a.testServer)
		r.get(servers+"/:name/impact", a.getServerImpact)
		r.get(servers+"/:name/tool-drifts", a.listServerToolDrifts)
		r.get(servers+"/:name/call-stats", queried(a.getServerCallStats))
		if home != version {
			r.create(servers, saving(a.createServer))
			r.put(servers+"/:name", saving(a.updateServer))
			r.delete(servers+"/:name", a.deleteServer)
		}
	}

	r.get("/packages", paged(a.listPackages))
	r.create("/packages", saving(a.publishPackage))
	r.get("/packages/:package", a.getPackage)
	r.delete("/packages/:package", a.deletePackage)
	r.get(version, a.getPackageVersion)
	r.delete(version, a.deletePackageVersion)
	r.get(version+"/files", a.getPackageFiles)
	r.post("/package-drafts", withBody(a.draftPackage))
	r.get(project+"/packages", paged(a.listAttachments))
	r.get(project+"/packages/:name", a.getAttachment)
	r.put(project+"/packages/:name", saving(a.attachPackage))
	r.delete(project+"/packages/:name", a.detachPackage)

	r.get("/agent-profiles", paged(a.listProfiles))
	r.create("/agent-profiles", saving(a.createProfile))
	r.get("/agent-profiles/:name", a.getProfile)
	r.put("/agent-profiles/:name", saving(a.updateProfile))
	r.delete("/agent-profiles/:name", a.deleteProfile)
	r.get(project+"/agent-profiles", paged(a.listProfileAttachments))
	r.get(project+"/agent-profiles/:name", a.getProfileAttachment)
	r.put(project+"/agent-profiles/:name", saving(a.attachProfile))
	r.delete(project+"/agent-profiles/:name", a.detachProfile)

	r.post("/import-previews", withBody(a.previewImport))
}

func (a *api) routeProjects(r router) {
	r.get("/projects", paged(a.listProjects))
	r.create("/projects", saving(a.createProject))
	r.get(project, a.getProject)
	r.put(project, saving(a.updateProject))
	r.delete(project, a.deleteProject)

	r.get(project+"/environments", paged(a.listEnvironments))
	r.create(project+"/environments", saving(a.createEnvironment))
	r.get(environment, a.getEnvironment)
	r.put(environment, saving(a.updateEnvironment))
	r.delete(environment, a.deleteEnvironment)

	r.get(environment+"/secrets", filtered(a.listSecrets))
	r.get(environment+"/secrets/:name", a.getSecret)
	r.put(environment+"/secrets/:name", saving(a.putSecret))
	r.delete(environment+"/secrets/:name", a.deleteSecret)
	r.put(environment+"/secrets/:name/personal", saving(a.putPersonalSecret))
	r.delete(environment+"/secrets/:name/personal", a.deletePersonalSecret)
	r.post(environment+"/build-secrets", a.readBuildSecrets)

	r.get(project+"/ledger", filtered(a.getLedger))
	r.get(project+"/ref-choices", filtered(a.listRefChoices))
	r.post(project+"/refs/:ref/test", a.testRef)
	r.get(project+"/bindings", paged(a.listBindings))
	r.get(project+"/bindings/:ref", a.getBinding)
	r.put(project+"/bindings/:ref", saving(a.putBinding))
	r.delete(project+"/bindings/:ref", a.deleteBinding)
	r.get(project+"/bindings/:ref/tool-drifts", a.listBindingToolDrifts)
}

func (a *api) routeTasks(r router) {
	r.add(http.MethodPost, project+"/launch", launchers, http.StatusCreated, withBody(a.launch))
	r.post(project+"/launch-preview", withBody(a.previewLaunch))
	r.get("/tasks", filtered(a.listTasks))
	r.get("/tasks/:id", a.getTask)
	r.add(http.MethodGet, "/tasks/:id/config", taskTokens, http.StatusOK, queried(a.getTaskConfig))
	r.add(http.MethodPost, "/tasks/:id/end", users|taskTokens, http.StatusOK, a.endTask)
	r.post("/tasks/:id/revoke", a.revokeTask)
	r.post("/tasks/:id/extend", saving(a.extendTask))
	r.get("/tasks/:id/calls", paged(a.listTaskCalls))
	r.get("/tasks/:id/changes", a.getTaskChanges)
	r.post("/task-revocations", saving(a.revokeTasks))
}
