package api

import (
	"net/http"
	"slices"

	"loadout/internal/model"
)

const (
	project     = "/projects/:project"
	environment = project + "/environments/:environment"
	version     = "/packages/:package/versions/:version"
)

// routes lists everything under BasePath.
func (a *api) routes() []route {
	return slices.Concat(
		a.signInRoutes(),
		a.loginRoutes(),
		a.accessRoutes(),
		a.serverRoutes(""),
		a.serverRoutes(project),
		a.serverRoutes(environment),
		a.serverRoutes(version),
		a.catalogRoutes(),
		a.projectRoutes(),
		a.personalRoutes(),
		a.connectionRoutes(),
		a.taskRoutes(),
	)
}

func (a *api) signInRoutes() []route {
	return []route{
		get("/auth/options", a.getSignInOptions).openTo(public),
		withBody(http.MethodPost, "/auth/setup", a.setUp).openTo(public),
		withBody(http.MethodPost, "/auth/login", a.login).openTo(public),
		withBody(http.MethodPost, "/auth/exchange", a.exchangeToken).openTo(public),
		withBody(http.MethodPost, "/auth/invitation-preview", a.previewInvitation).openTo(public),
		withBody(http.MethodPost, "/auth/invitation", a.acceptInvitation).openTo(public),
		withQuery(http.MethodGet, ssoPath+"/start", a.startSSO).openTo(public).withStatus(http.StatusFound),
		withQuery(http.MethodGet, ssoPath+"/callback", a.finishSSO).openTo(public).withStatus(http.StatusFound).
			withForeignQuery(),
		plain(http.MethodPost, "/auth/logout", a.logout),
		get("/me", a.getMe),
		withBody(http.MethodPut, "/me/password", a.changePassword).withIdempotency(),
	}
}

func (a *api) loginRoutes() []route {
	const requests = "/auth/login-requests"
	return []route{
		withBody(http.MethodPost, requests, a.requestLogin).openTo(public),
		plain(http.MethodPost, "/auth/confirmation-requests", a.requestConfirmation),
		get(requests+"/:id", a.getLoginRequest),
		change(http.MethodPost, requests+"/:id/answer", a.answerLoginRequest),
		withBody(http.MethodPost, requests+"/:id/claim", a.claimLoginRequest).openTo(public),
		change(http.MethodPost, "/auth/logins", a.createLogin),
		plain(http.MethodDelete, "/auth/confirmations", a.endConfirmations),
	}
}

func (a *api) accessRoutes() []route {
	return []route{
		list("/tokens", a.listTokens),
		create("/tokens", a.createToken, locateToken),
		get("/tokens/:id", a.getToken),
		put("/tokens/:id", a.renameToken),
		remove("/tokens/:id", a.deleteToken),
		list("/users/:id/tokens", a.listUserTokens),
		create("/users/:id/tokens", a.createUserToken, locateToken),

		list("/users", a.listUsers),
		create("/users", a.createUser, locateUser),
		get("/users/:id", a.getUser),
		get("/users/:id/access", a.getUserAccess),
		put("/users/:id", a.updateUser),
		remove("/users/:id", a.deleteUser),
		change(http.MethodPost, "/users/:id/invitation", a.inviteUser),
		remove("/users/:id/invitation", a.withdrawInvitation),

		list("/teams", a.listTeams).withCost(model.MaxPageBytes),
		create("/teams", a.createTeam, locateTeam),
		get("/teams/:name", a.getTeam),
		put("/teams/:name", a.updateTeam),
		remove("/teams/:name", a.deleteTeam),

		list("/roles", a.listRoles),
		create("/roles", a.createRole, locateRole),
		get("/roles/:name", a.getRole),
		put("/roles/:name", a.updateRole),
		remove("/roles/:name", a.deleteRole),

		filteredList("/grants", a.listGrants),
		create("/grants", a.createGrant, locateGrant),
		get("/grants/:id", a.getGrant),
		put("/grants/:id", a.updateGrant),
		remove("/grants/:id", a.deleteGrant),

		filteredList("/audit-events", a.listAuditEvents),
	}
}

// serverRoutes returns the routes of one collection of servers.
func (a *api) serverRoutes(home string) []route {
	servers := home + "/mcp-servers"
	server := servers + "/:name"
	routes := []route{
		list(servers, a.listServers),
		withQuery(http.MethodGet, server, a.getServer),
		put(server+"/trust", a.trustServer),
		remove(server+"/trust", a.distrustServer),
		withQuery(http.MethodPost, server+"/test", a.testServer).withDryRun(dryRunTolerated),
		withQuery(http.MethodPost, server+"/connect", a.connectServer),
		get(server+"/impact", a.getServerImpact),
		get(server+"/tool-drifts", a.listServerToolDrifts).withCost(model.MaxPageBytes),
		get(server+"/processes", a.getServerProcesses),
		withQuery(http.MethodGet, server+"/call-stats", a.getServerCallStats),
	}
	if home == version {
		return routes // A published version's templates never change.
	}
	return append(routes,
		reading[saveQuery](create(servers, a.createServer, locateServer)).withStoredFaults(a.serverSecretFaults),
		reading[saveQuery](put(server, a.updateServer)).withStoredFaults(a.serverSecretFaults),
		remove(server, a.deleteServer),
		withQueryAndBody(http.MethodPost, home+"/mcp-server-warnings", a.previewServerWarnings),
	)
}

func (a *api) catalogRoutes() []route {
	return []route{
		list("/packages", a.listPackages),
		create("/packages", a.publishPackage, locateVersion),
		get("/packages/:package", a.getPackage),
		remove("/packages/:package", a.deletePackage),
		get(version, a.getPackageVersion),
		remove(version, a.deletePackageVersion),
		get(version+"/files", a.getPackageFiles).withCost(4 * model.MaxPackageBytes),
		withBody(http.MethodPost, "/package-drafts", a.draftPackage).withDryRun(dryRunTolerated),
		withBody(http.MethodPost, "/template-warnings", a.previewTemplateWarnings),
		withBody(http.MethodPost, project+"/package-preview", a.previewPackage).withDryRun(dryRunTolerated),
		list(project+"/packages", a.listAttachments),
		get(project+"/packages/:name", a.getAttachment),
		put(project+"/packages/:name", a.attachPackage),
		remove(project+"/packages/:name", a.detachPackage),

		list("/agent-profiles", a.listProfiles),
		create("/agent-profiles", a.createProfile, locateProfile),
		get("/agent-profiles/:name", a.getProfile),
		put("/agent-profiles/:name", a.updateProfile),
		remove("/agent-profiles/:name", a.deleteProfile),
		list(project+"/agent-profiles", a.listProfileAttachments),
		get(project+"/agent-profiles/:name", a.getProfileAttachment),
		put(project+"/agent-profiles/:name", a.attachProfile),
		remove(project+"/agent-profiles/:name", a.detachProfile),

		withBody(http.MethodPost, "/import-previews", a.previewImport).withDryRun(dryRunTolerated),
		change(http.MethodPost, "/imports", a.importServers),
		withBody(http.MethodPost, "/imports/test", a.testImport).withDryRun(dryRunTolerated),

		get("/configuration", a.exportPlatform),
		get(project+"/configuration", a.exportProject),
		put("/configuration", a.applyPlatform),
		put(project+"/configuration", a.applyProject),
		get(schemaPath, a.getConfigurationSchema).openTo(public),
	}
}

func (a *api) projectRoutes() []route {
	return []route{
		get("/attention", a.getAttention),
		list("/projects", a.listProjects),
		create("/projects", a.createProject, locateProject),
		get(project, a.getProject),
		put(project, a.updateProject),
		remove(project, a.deleteProject),

		list(project+"/environments", a.listEnvironments),
		create(project+"/environments", a.createEnvironment, locateEnvironment),
		get(environment, a.getEnvironment),
		put(environment, a.updateEnvironment),
		remove(environment, a.deleteEnvironment),
		list(environment+"/readiness", a.getReadiness),
		put(environment+"/mcp-servers/:name/credential", a.addCredential),

		filteredList(environment+"/secrets", a.listSecrets),
		get(environment+"/secrets/:name", a.getSecret),
		put(environment+"/secrets/:name", a.putSecret),
		remove(environment+"/secrets/:name", a.deleteSecret),
		put(environment+"/secrets/:name/personal", a.putPersonalSecret),
		remove(environment+"/secrets/:name/personal", a.deletePersonalSecret),
		plain(http.MethodPost, environment+"/build-secrets", a.readBuildSecrets).withDryRun(dryRunTolerated).
			withCost(2 * model.MaxDeliveredBytes),

		filteredList(project+"/ledger", a.getLedger),
		filteredList(project+"/ref-choices", a.listRefChoices),
		withQuery(http.MethodPost, project+"/refs/:ref/test", a.testRef).withDryRun(dryRunTolerated),
		list(project+"/bindings", a.listBindings),
		get(project+"/bindings/:ref", a.getBinding),
		put(project+"/bindings/:ref", a.putBinding),
		remove(project+"/bindings/:ref", a.deleteBinding),
		withBody(http.MethodPost, project+"/bindings/:ref/warnings", a.previewBindingWarnings),
		get(project+"/bindings/:ref/tool-drifts", a.listBindingToolDrifts).withCost(model.MaxPageBytes),
	}
}

func (a *api) personalRoutes() []route {
	return []route{
		list("/me/secrets", a.listMySecrets),
		get("/me/secrets/:name", a.getMySecret),
		put("/me/secrets/:name", a.putMySecret),
		remove("/me/secrets/:name", a.deleteMySecret),
		list(environment+"/secrets/:name/owners", a.listSecretOwners),

		list("/me/delegations", a.listDelegations),
		put("/me/delegations/:project", a.putDelegation),
		remove("/me/delegations/:project", a.deleteDelegation),
	}
}

func (a *api) connectionRoutes() []route {
	return []route{
		withQuery(http.MethodPost, project+"/refs/:ref/connect", a.connectRef),
		get("/connection-attempts/:id", a.getConnectAttempt),
		withQuery(http.MethodGet, "/oauth/start", a.startOAuth).openTo(public).withStatus(http.StatusFound).
			withForeignQuery(),
		get("/oauth/callback", a.finishOAuth).openTo(public).withStatus(http.StatusFound).withUncheckedQuery(),
		get("/oauth/client", a.getOAuthCallback),
		get("/oauth/client-metadata.json", a.getClientMetadata).openTo(public),
		filteredList("/connections", a.listConnections),
		get("/connections/:id", a.getConnection),
		plain(http.MethodDelete, "/connections/:id", a.deleteConnection).withIdempotency(),
		list("/me/waiting", a.listWaiting),
	}
}

func (a *api) taskRoutes() []route {
	launch := creating(withBody(http.MethodPost, project+"/launch", a.launch), locateTask)
	return []route{
		launch.openTo(launchers).withDryRun(dryRunTolerated),
		withBody(http.MethodPost, project+"/launch-preview", a.previewLaunch).withDryRun(dryRunTolerated),
		withBody(http.MethodPost, "/tool-rules/preview", a.previewToolRules).withDryRun(dryRunTolerated),
		filteredList("/tasks", a.listTasks),
		get("/tasks/:id", a.getTask),
		withQuery(http.MethodGet, "/tasks/:id/config", a.getTaskConfig).openTo(taskTokens),
		get("/tasks/:id/server-status", a.getServerStatus).openTo(taskTokens),
		withBody(http.MethodPost, "/tasks/:id/server-status", a.reportServerStatus).openTo(taskTokens),
		plain(http.MethodPost, "/tasks/:id/end", a.endTask).openTo(users | taskTokens).withDryRun(dryRunOffered),
		plain(http.MethodPost, "/tasks/:id/revoke", a.revokeTask).withDryRun(dryRunOffered),
		withBody(http.MethodPost, "/tasks/:id/extend", a.extendTask).withDryRun(dryRunOffered),
		plain(http.MethodPost, "/tasks/:id/lease", a.renewLease).openTo(users | endedExchanges),
		list("/tasks/:id/calls", a.listTaskCalls),
		withQuery(http.MethodGet, "/calls", a.listCalls),
		withQuery(http.MethodGet, "/activity", a.getActivity),
		get("/tasks/:id/changes", a.getTaskChanges),
		withQueryAndBody(http.MethodPost, "/task-revocations", a.revokeTasks).configuring(),
	}
}
