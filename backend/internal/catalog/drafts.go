package catalog

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/flows"
	"loadout/internal/importer"
	"loadout/internal/model"
)

// Draft applies Flow Studio's edits to a package's files and checks the result. It stores nothing.
func (s *Service) Draft(ctx context.Context, caller *access.Caller, request model.DraftRequest) (model.Draft, error) {
	platform, err := platformFor(ctx, caller)
	if err != nil {
		return model.Draft{}, err
	}
	var faults model.Faults
	if !faults.Count("edits", len(request.Edits), flows.MaxEdits) {
		return model.Draft{}, faults.Err()
	}
	for i, edit := range request.Edits {
		if edit.FromPlatformServer == "" {
			continue
		}
		server := platform.Servers.Get(edit.FromPlatformServer)
		if server == nil {
			return model.Draft{}, model.Invalid(model.Index("edits", i)+".fromPlatformServer",
				"there is no platform server %q", edit.FromPlatformServer)
		}
		template, err := flows.Prefill(server.ServerSpec)
		if err != nil {
			return model.Draft{}, err
		}
		request.Edits[i].Template = &template
	}
	draft := model.Draft{Files: request.Files}
	if len(request.Edits) > 0 {
		if draft.Files, err = flows.Edit(request.Files, request.Edits); err != nil {
			return model.Draft{}, err
		}
	}
	var manifest model.Manifest
	if manifest, draft.Warnings, draft.Errors = flows.Read(draft.Files); len(draft.Errors) == 0 {
		draft.Manifest = &manifest
	}
	return draft, nil
}

// PreviewImport reads the servers in a client's configuration file. It stores nothing.
func (s *Service) PreviewImport(caller *access.Caller, request model.ImportRequest) (model.ImportPreview, error) {
	if err := caller.RequireCatalog(); err != nil {
		return model.ImportPreview{}, err
	}
	return importer.Parse(request.Filename, request.Content)
}
