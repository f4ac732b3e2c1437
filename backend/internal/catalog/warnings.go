package catalog

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"loadout/internal/access"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// ServerWarnings says what saving a spec, which may be unfinished, would warn of. It reads only cached configuration.
// replaces is the name of the server that is being edited, or "" for a new one.
func (s *Service) ServerWarnings(
	ctx context.Context, caller *access.Caller, home model.Home, replaces string, spec model.ServerSpec,
) (model.Warnings, error) {
	c, err := s.managedCollection(ctx, caller, home)
	if err != nil {
		return model.Warnings{}, err
	}
	var current *model.Server
	if replaces != "" {
		if current, err = c.servers.Find("server", replaces); err != nil {
			return model.Warnings{}, err
		}
	}
	if err := spec.SizeFaults("").Err(); err != nil {
		return model.Warnings{}, err
	}
	server := model.NewServer(home, spec)
	var approved Approvals
	if home.Project != "" {
		before, after := c.drafts(current, server)
		approved = AssumeApprovals(caller, c.Platform, before, after)
		assumeNowhereIsApproved(after, server)
		c.moveTo(after)
	}
	described := c.describeSaved(server, approved)
	warnings := model.Warnings{Warnings: described.Warnings}
	if server.TrustMatters() {
		warnings.TrustMeans = described.TrustMeans
	}
	return warnings, nil
}

// TemplateWarnings is ServerWarnings for the template of a package that may not be published yet.
// Like the draft that the template goes into, it takes any grant.
func (s *Service) TemplateWarnings(caller *access.Caller, spec model.ServerSpec) (model.Warnings, error) {
	if err := caller.RequireCatalog(); err != nil {
		return model.Warnings{}, err
	}
	if err := spec.SizeFaults("").Err(); err != nil {
		return model.Warnings{}, err
	}
	return model.Warnings{Warnings: credential.Warnings(&spec.Definition)}, nil
}

// assume puts a copy of the secret that has the destinations in its environment, which must be a draft's.
func (a approval) assume() {
	approved := *a.secret
	approved.Destinations = slices.Concat(approved.Destinations, a.destinations)
	a.environment.Secrets.Add(approved.Name, &approved)
}

// AssumeApprovals gives the draft after the destinations that ApproveDestinations would, and stores nothing.
func AssumeApprovals(caller *access.Caller, platform *resolve.Platform, before, after *resolve.Project) Approvals {
	draftLapses(caller, platform, before, after)
	list := approvals(caller, platform, before, after)
	for _, approval := range list {
		approval.assume()
	}
	return list
}

// assumeNowhereIsApproved keeps a draft from warning of the destination of a URL that has no origin yet.
func assumeNowhereIsApproved(draft *resolve.Project, server *model.Server) {
	names := server.SecretNames()
	for _, environment := range draft.Environments {
		for _, name := range names {
			if secret := environment.Secrets.Get(name); secret != nil {
				approval{environment, secret, []string{nowhere}}.assume()
			}
		}
	}
}

// faultless has the digests of definitions that need no warning. Most are such, and searching each for credentials
// whenever it is listed would take over a quarter of the request.
var faultless, _ = lru.New[string, struct{}](16384) // The size is positive.

// definitionWarnings is credential.Warnings for a server that has its digest.
func definitionWarnings(server *model.Server) []model.Warning {
	if faultless.Contains(server.Digest) {
		return nil
	}
	warnings := credential.Warnings(&server.Definition)
	if len(warnings) == 0 {
		faultless.Add(server.Digest, struct{}{})
	}
	return warnings
}

// SecretFaults lists the rows of a definition that saving would refuse for the secret that they name.
// It reads only cached configuration.
func (s *Service) SecretFaults(
	ctx context.Context, caller *access.Caller, home model.Home, definition *model.Definition,
) (model.Faults, error) {
	c, err := s.managedCollection(ctx, caller, home)
	if err != nil || home.Project == "" {
		return nil, err
	}
	return c.Project.SecretFaults(home.Environment, "", definition, definition.Transport), nil
}

// managedCollection opens a home in which the caller may save servers.
func (s *Service) managedCollection(ctx context.Context, caller *access.Caller, home model.Home) (*collection, error) {
	if err := Manages(home)(caller); err != nil {
		return nil, err
	}
	return s.collection(ctx, caller, home)
}
