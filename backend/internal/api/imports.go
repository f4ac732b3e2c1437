package api

import (
	"loadout/internal/model"
)

// @ID previewImport
// @Summary Read a client's configuration file
// @Description Finds the servers in a file of Claude, Codex, Gemini, Cursor, Windsurf, VS Code, OpenCode, Bob or the MCP registry. It stores nothing: save each server as usual.
// @Tags Import
// @Param body body model.ImportRequest true "-"
// @Success 200 {object} model.ImportPreview
// @x-dry-run false
// @Router /import-previews [post]
func (a *api) previewImport(r *request, body *model.ImportRequest) (model.ImportPreview, error) {
	return a.Catalog.PreviewImport(r.ctx, r.caller, *body)
}
