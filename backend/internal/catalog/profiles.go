package catalog

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

var managesProfiles = access.Needs(model.Installation, model.ManageCatalog)

func profileSubject(name string) access.Subject { return access.Subject{Noun: "profile", Name: name} }

// platformFor returns the installation-wide configuration, for a caller who may read the catalog.
func platformFor(ctx context.Context, caller *access.Caller) (*resolve.Platform, error) {
	if err := caller.RequireCatalog(); err != nil {
		return nil, err
	}
	return caller.Data.Platform(ctx)
}

// Profiles lists agent profiles.
func (s *Service) Profiles(
	ctx context.Context, caller *access.Caller, query model.PageQuery,
) (model.Page[*model.Profile], error) {
	platform, err := platformFor(ctx, caller)
	if err != nil {
		return model.Page[*model.Profile]{}, err
	}
	return platform.Profiles.Page(query), nil
}

// Profile returns an agent profile.
func (s *Service) Profile(ctx context.Context, caller *access.Caller, name string) (*model.Profile, error) {
	platform, err := platformFor(ctx, caller)
	if err != nil {
		return nil, err
	}
	return platform.Profiles.Find("agent profile", name)
}

// CreateProfile adds an agent profile.
func (s *Service) CreateProfile(
	ctx context.Context, change access.Change, spec model.ProfileSpec,
) (*model.Profile, error) {
	return access.Do(ctx, change, managesProfiles, func(op *access.Operation) (*model.Profile, error) {
		if err := spec.Validate().Err(); err != nil {
			return nil, err
		}
		platform, err := op.Platform(ctx)
		if err != nil {
			return nil, err
		}
		if platform.Profiles.Get(spec.Name) != nil {
			return nil, model.Duplicate("agent profile", spec.Name)
		}
		spec.Normalize()
		profile := &model.Profile{ProfileSpec: spec}
		op.RecordCreate(profileSubject(spec.Name), spec)
		return profile, op.SaveProfile(profile)
	})
}

// UpdateProfile replaces an agent profile, for every project that has it attached.
func (s *Service) UpdateProfile(
	ctx context.Context, change access.Change, name string, spec model.ProfileSpec,
) (*model.Profile, error) {
	return access.Do(ctx, change, managesProfiles, func(op *access.Operation) (*model.Profile, error) {
		current, err := s.Profile(ctx, op.Caller, name)
		if err != nil {
			return nil, err
		}
		faults := spec.Validate()
		faults.Fixed("name", spec.Name, current.Name)
		if err := faults.Err(); err != nil {
			return nil, err
		}
		spec.Normalize()
		subject := profileSubject(spec.Name)
		if changed, err := op.RecordUpdate(subject, current.Stamp, current.ProfileSpec, spec); !changed {
			return current, err
		}
		profile := &model.Profile{ProfileSpec: spec}
		return profile, op.SaveProfile(profile)
	})
}

// DeleteProfile removes an agent profile that no project has attached.
func (s *Service) DeleteProfile(ctx context.Context, change access.Change, name string) error {
	return change.Do(ctx, managesProfiles, func(op *access.Operation) error {
		profile, err := s.Profile(ctx, op.Caller, name)
		if err != nil {
			return err
		}
		if projects, err := op.ProjectsWithProfile(ctx, profile.Name); err != nil {
			return err
		} else if len(projects) > 0 {
			return model.InUse("agent profile "+profile.Name, "project", projects, "Detach it there first.")
		}
		if err := op.RecordDelete(profileSubject(profile.Name), profile.Stamp, profile.ProfileSpec); err != nil {
			return err
		}
		return op.DeleteProfile(profile.Name)
	})
}
