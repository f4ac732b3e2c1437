package api

import (
	"loadout/internal/model"
)

// @x-scoped-id "listServers"
// @Summary List servers
// @Description By name, with their trust, warnings, readiness and latest test.
// @Tags MCP servers
// @Param page query model.PageQuery false "-"
// @Success 200 {object} model.Page[model.Server]
// @Router /mcp-servers [get]
// @Router /projects/{project}/mcp-servers [get]
// @Router /projects/{project}/environments/{environment}/mcp-servers [get]
// @Router /packages/{package}/versions/{version}/mcp-servers [get]
func (a *api) listServers(r *request, page model.PageQuery) (model.Page[*model.Server], error) {
	return a.Catalog.Servers(r.ctx, r.caller, r.home(), page)
}

// @x-scoped-id "createServer"
// @Summary Add a server
// @Description Saving never connects or runs anything. Takes catalog:manage for the platform, projects:admin for a project, and environments:mcp-servers for an environment.
// @Tags MCP servers
// @Param query query saveQuery false "-"
// @Param body body model.ServerSpec true "-"
// @Success 201 {object} model.Server
// @Failure 409 {object} model.Problem "duplicate: the name is taken"
// @Router /mcp-servers [post]
// @Router /projects/{project}/mcp-servers [post]
// @Router /projects/{project}/environments/{environment}/mcp-servers [post]
func (a *api) createServer(r changeRequest, body *model.Server) (*model.Server, error) {
	return a.saveServer(r, func() (*model.Server, error) {
		return a.Catalog.CreateServer(r.ctx, r.change, r.home(), body.ServerSpec)
	})
}

// @x-scoped-id "getServer"
// @Summary Get a server
// @Description With its trust, warnings, readiness and latest test.
// @Tags MCP servers
// @Param environment query string false "For a project's server, the environment that it is seen from: default, unless given"
// @Success 200 {object} model.Server
// @Router /mcp-servers/{name} [get]
// @Router /projects/{project}/mcp-servers/{name} [get]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name} [get]
// @Router /packages/{package}/versions/{version}/mcp-servers/{name} [get]
func (a *api) getServer(r *request, query testQuery) (*model.Server, error) {
	return a.Catalog.Server(r.ctx, r.caller, r.home(), r.Param("name"), query.Environment)
}

// @x-scoped-id "updateServer"
// @Summary Replace a server
// @Description Changes reach new tasks only, and a changed definition loses its trust. Another name renames the server. Takes catalog:manage for the platform, projects:admin for a project, and environments:mcp-servers for an environment.
// @Tags MCP servers
// @Param query query saveQuery false "-"
// @Param body body model.ServerSpec true "-"
// @Success 200 {object} model.Server
// @Failure 409 {object} model.Problem "duplicate, or in_use: a binding targets the old name"
// @Router /mcp-servers/{name} [put]
// @Router /projects/{project}/mcp-servers/{name} [put]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name} [put]
func (a *api) updateServer(r changeRequest, body *model.Server) (*model.Server, error) {
	return a.saveServer(r, func() (*model.Server, error) {
		return a.Catalog.UpdateServer(r.ctx, r.change, r.home(), r.Param("name"), body.ServerSpec)
	})
}

// saveServer runs a save and, if the query asks for that, trusts what it saved in the same change.
func (a *api) saveServer(r changeRequest, save func() (*model.Server, error)) (*model.Server, error) {
	var query saveQuery
	if err := r.bindQuery(&query); err != nil {
		return nil, err
	}
	saved, err := save()
	if err != nil || !query.Trust {
		return saved, err
	}
	request := model.TrustRequest{Digest: saved.Digest}
	trusted, err := a.Catalog.Trust(r.ctx, r.change.IfMatch(""), r.home(), saved.Name, request)
	if err == nil {
		trusted.Warnings = saved.Warnings // Some are about the save itself.
	}
	return trusted, err
}

// @ID addServerCredential
// @Summary Give a server a credential
// @Description Stores a new secret and names it in one of the server's headers: both or neither. If-Match is the server's. Takes environments:mcp-servers and environments:secrets.
// @Tags MCP servers
// @Param body body model.CredentialInput true "-"
// @Success 200 {object} model.Server
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name}/credential [put]
func (a *api) addCredential(r changeRequest, body *model.CredentialInput) (*model.Server, error) {
	return a.Projects.AddCredential(r.ctx, r.change, r.home(), r.Param("name"), *body)
}

// @x-scoped-id "deleteServer"
// @Summary Delete a server
// @Description Existing tasks keep it. Takes catalog:manage for the platform, projects:admin for a project, and environments:mcp-servers for an environment.
// @Tags MCP servers
// @Success 204
// @Failure 409 {object} model.Problem "in_use: a binding targets it"
// @Router /mcp-servers/{name} [delete]
// @Router /projects/{project}/mcp-servers/{name} [delete]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name} [delete]
func (a *api) deleteServer(r changeRequest) error {
	return a.Catalog.DeleteServers(r.ctx, r.change, r.home(), r.Param("name"))
}

// @x-scoped-id "trustServer"
// @Summary Trust a server
// @Description Approves the exact definition whose digest you reviewed. Takes catalog:trust.
// @Tags MCP servers
// @Param body body model.TrustRequest true "-"
// @Success 200 {object} model.Server
// @Failure 409 {object} model.Problem "digest_mismatch: that is no longer the definition"
// @Router /mcp-servers/{name}/trust [put]
// @Router /projects/{project}/mcp-servers/{name}/trust [put]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name}/trust [put]
// @Router /packages/{package}/versions/{version}/mcp-servers/{name}/trust [put]
func (a *api) trustServer(r changeRequest, body *model.TrustBody) (*model.Server, error) {
	return a.Catalog.Trust(r.ctx, r.change, r.home(), r.Param("name"), body.TrustRequest)
}

// @x-scoped-id "distrustServer"
// @Summary Withdraw trust
// @Description Existing tasks keep the server until they are revoked. Takes catalog:trust.
// @Tags MCP servers
// @Success 204
// @Router /mcp-servers/{name}/trust [delete]
// @Router /projects/{project}/mcp-servers/{name}/trust [delete]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name}/trust [delete]
// @Router /packages/{package}/versions/{version}/mcp-servers/{name}/trust [delete]
func (a *api) distrustServer(r changeRequest) error {
	return a.Catalog.Distrust(r.ctx, r.change, r.home(), r.Param("name"))
}

// @x-scoped-id "testServer"
// @Summary Test a server
// @Description Connects to the saved definition, with the overlay of the binding that chooses it for its own name, lists its tools and checks their pins. A failure is a 200 with ok false, a code and a remedy. Takes the permission that manages the server.
// @Tags MCP servers
// @Param environment query string false "For a project's server, the environment whose secrets it gets: default, unless given"
// @Success 200 {object} model.TestResult
// @Failure 409 {object} model.Problem "untrusted: a command that is not trusted cannot run; or stdio_tests_disabled"
// @Failure 429 {object} model.Problem "rate_limited: too many tests at once"
// @x-dry-run false
// @Router /mcp-servers/{name}/test [post]
// @Router /projects/{project}/mcp-servers/{name}/test [post]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name}/test [post]
// @Router /packages/{package}/versions/{version}/mcp-servers/{name}/test [post]
func (a *api) testServer(r *request, query testQuery) (model.TestResult, error) {
	return a.Catalog.TestServer(r.ctx, r.caller, r.home(), r.Param("name"), query.Environment)
}

// @x-scoped-id "getServerImpact"
// @Summary See who uses a server
// @Description The refs that resolve to it, and the server that would take over if it were disabled or deleted.
// @Tags MCP servers
// @Success 200 {object} model.ServerImpact
// @Router /mcp-servers/{name}/impact [get]
// @Router /projects/{project}/mcp-servers/{name}/impact [get]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name}/impact [get]
// @Router /packages/{package}/versions/{version}/mcp-servers/{name}/impact [get]
func (a *api) getServerImpact(r *request) (model.ServerImpact, error) {
	return a.Catalog.Impact(r.ctx, r.caller, r.home(), r.Param("name"))
}

// @x-scoped-id "listServerToolDrifts"
// @Summary List changed tools
// @Description The pinned tools that the gateway or a test has seen changed. To accept a change, pin its seenDigest.
// @Tags MCP servers
// @Success 200 {object} model.Page[model.ToolDrift]
// @Router /mcp-servers/{name}/tool-drifts [get]
// @Router /projects/{project}/mcp-servers/{name}/tool-drifts [get]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name}/tool-drifts [get]
// @Router /packages/{package}/versions/{version}/mcp-servers/{name}/tool-drifts [get]
func (a *api) listServerToolDrifts(r *request) (model.Page[model.ToolDrift], error) {
	return a.Catalog.ToolDrifts(r.ctx, r.caller, r.home(), r.Param("name"))
}

// @x-scoped-id "getServerCallStats"
// @Summary Chart tool calls
// @Description Calls, errors and latency through the gateway, in 60 equal buckets.
// @Tags MCP servers
// @Param query query statsQuery false "-"
// @Success 200 {object} model.CallStats
// @Router /mcp-servers/{name}/call-stats [get]
// @Router /projects/{project}/mcp-servers/{name}/call-stats [get]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name}/call-stats [get]
// @Router /packages/{package}/versions/{version}/mcp-servers/{name}/call-stats [get]
func (a *api) getServerCallStats(r *request, query statsQuery) (model.CallStats, error) {
	return a.Catalog.CallStats(r.ctx, r.caller, r.home(), r.Param("name"), query.Hours)
}

// @x-scoped-id "getServerProcesses"
// @Summary List a hosted server's processes
// @Description Its spares, and the processes and the last error of the tasks that you may see.
// @Tags MCP servers
// @Success 200 {object} model.ServerProcesses
// @Router /mcp-servers/{name}/processes [get]
// @Router /projects/{project}/mcp-servers/{name}/processes [get]
// @Router /projects/{project}/environments/{environment}/mcp-servers/{name}/processes [get]
// @Router /packages/{package}/versions/{version}/mcp-servers/{name}/processes [get]
func (a *api) getServerProcesses(r *request) (model.ServerProcesses, error) {
	return a.Catalog.Processes(r.ctx, r.caller, r.home(), r.Param("name"))
}

// serverSecretFaults names the rows of a server whose secret cannot be used.
func (a *api) serverSecretFaults(r *request, body any) model.Faults {
	// Someone who may not save the server, or whose configuration cannot be read, learns only of the other faults.
	faults, _ := a.Catalog.SecretFaults(r.ctx, r.caller, r.home(), &body.(*model.Server).Definition)
	return faults
}

type saveQuery struct {
	// Trust also trusts the definition that is sent, so that no launch finds it untrusted. It takes catalog:trust.
	Trust bool `form:"trust" json:"trust" validate:"optional"`
}

type testQuery struct {
	Environment string `form:"environment"`
}

type statsQuery struct {
	// Hours is how far back to look: 24 by default, 2160 at most.
	Hours int `form:"hours" json:"hours" validate:"optional"`
}
