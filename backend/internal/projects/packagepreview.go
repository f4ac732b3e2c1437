package projects

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/flows"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// PreviewPackage resolves the refs in a package's files as if they were published and attached. It stores nothing.
func (s *Service) PreviewPackage(
	ctx context.Context, caller *access.Caller, project string, request model.PackagePreviewRequest,
) (preview model.PackagePreview, err error) {
	c, err := s.ledgerContext(ctx, caller, project, model.LedgerQuery{Environment: request.Environment})
	if err != nil {
		return preview, err
	}
	claim := func(bytes int) error { return budget.Claim(ctx, bytes) }
	if err := flows.Reserve(request.Files, nil, claim); err != nil {
		return preview, err
	}
	manifest, _, faults := flows.Read(request.Files)
	if len(faults) > 0 {
		return preview, faults.Err()
	}
	pkg, err := caller.Data.Unpublished(ctx, manifest)
	if err != nil {
		return preview, err
	}
	c = c.WithPackage(pkg)
	wants := resolve.PreviewWants(pkg)
	const bytesPerEntry = 4 << 10
	if err := claim(c.Project.Cost() + bytesPerEntry*len(wants)); err != nil {
		return preview, err
	}
	for _, want := range wants {
		preview.Refs = append(preview.Refs, c.Preview(*want))
	}
	return preview, nil
}
