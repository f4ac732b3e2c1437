package api

import (
	"loadout/internal/model"
)

// @x-scoped-id "previewServerWarnings"
// @Summary Preview a server's warnings
// @Description What saving this server would warn of, for a form. The server may be unfinished or invalid. It stores nothing and waits for no change. Takes the permission that saves the server.
// @Tags MCP servers
// @Param query query warningsQuery false "-"
// @Param body body model.ServerSpec true "-"
// @Success 200 {object} model.Warnings
// @x-dry-run false
// @Router /mcp-server-warnings [post]
// @Router /projects/{project}/mcp-server-warnings [post]
// @Router /projects/{project}/environments/{environment}/mcp-server-warnings [post]
func (a *api) previewServerWarnings(r *request, query warningsQuery, body *model.Server) (model.Warnings, error) {
	return a.Catalog.ServerWarnings(r.ctx, r.caller, r.home(), query.Replaces, body.ServerSpec)
}

type warningsQuery struct {
	// Replaces is the saved name of the server that is being edited. Leave it out for a new server.
	Replaces string `form:"replaces" json:"replaces" validate:"optional"`
}

// @ID previewTemplateWarnings
// @Summary Preview a template's warnings
// @Description What a package with this template would warn of, for a form: each field is named as in this request, and not by its place in a file. The template may be unfinished or invalid. Takes any grant, as a draft does.
// @Tags Packages
// @Param body body model.ServerSpec true "-"
// @Success 200 {object} model.Warnings
// @x-dry-run false
// @Router /template-warnings [post]
func (a *api) previewTemplateWarnings(r *request, body *model.Server) (model.Warnings, error) {
	return a.Catalog.TemplateWarnings(r.caller, body.ServerSpec)
}

// @ID previewBindingWarnings
// @Summary Preview a binding's warnings
// @Description What saving this binding would warn of, for a form. The binding may be unfinished or invalid. It stores nothing and waits for no change. Takes projects:admin.
// @Tags Bindings and the ledger
// @Param body body model.BindingSpec true "-"
// @Success 200 {object} model.Warnings
// @x-dry-run false
// @Router /projects/{project}/bindings/{ref}/warnings [post]
func (a *api) previewBindingWarnings(r *request, body *model.Binding) (model.Warnings, error) {
	return a.Projects.BindingWarnings(r.ctx, r.caller, r.project(), r.Param("ref"), body.BindingSpec)
}
