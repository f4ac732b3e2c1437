package catalog

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/flows"
	"loadout/internal/model"
	"loadout/internal/resolve"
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
	leftOut, err := prefill(platform, request.Edits)
	if err != nil {
		return model.Draft{}, err
	}
	if err := reserveFor(ctx, request.Files, request.Edits); err != nil {
		return model.Draft{}, err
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
	draft.Warnings = append(leftOut, draft.Warnings...)
	return draft, nil
}

// reserveFor claims the memory that editing and reading a package take.
func reserveFor(ctx context.Context, files map[string]string, edits []model.PackageEdit) error {
	return flows.Reserve(files, edits, func(bytes int) error { return budget.Claim(ctx, bytes) })
}

// prefill gives a template to each edit that names a platform server, and says what it left out.
func prefill(platform *resolve.Platform, edits []model.PackageEdit) (leftOut []model.Warning, err error) {
	copied := 0
	for i, edit := range edits {
		if edit.FromPlatformServer == "" {
			continue
		}
		field := model.Index("edits", i) + ".fromPlatformServer"
		server := platform.Servers.Get(edit.FromPlatformServer)
		if server == nil {
			return nil, model.Invalid(field, "there is no platform server %q", edit.FromPlatformServer)
		}
		if copied += model.SizeOf(&server.ServerSpec); copied > model.MaxPackageBytes {
			return nil, model.Invalid(field,
				"the servers to copy are larger than the limit of a package, %d MiB", model.MaxPackageBytes>>20)
		}
		template, warnings, err := flows.Prefill(server.ServerSpec)
		if err != nil {
			return nil, err
		}
		edits[i].Template, leftOut = &template, append(leftOut, warnings...)
	}
	return leftOut, nil
}
