package catalog

import (
	"cmp"
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
)

var managesProfiles = access.Needs(model.Installation, model.ManageCatalog)

func profileSubject(name string) access.Subject { return access.Subject{Noun: "profile", Name: name} }

// Profiles lists agent profiles.
func (s *Service) Profiles(ctx context.Context, caller *access.Caller, query model.PageQuery) (model.Page[*model.Profile], error) {
	platform, err := s.store.Platform(ctx)
	if err := cmp.Or(caller.RequireCatalog(), err); err != nil {
		return model.Page[*model.Profile]{}, err
	}
	return platform.Profiles.Page(query), nil
}

// Profile returns an agent profile.
func (s *Service) Profile(ctx context.Context, caller *access.Caller, name string) (*model.Profile, error) {
	platform, err := s.store.Platform(ctx)
	if err := cmp.Or(caller.RequireCatalog(), err); err != nil {
		return nil, err
	}
	return platform.Profiles.Find("agent profile", name)
}

// CreateProfile adds an agent profile.
func (s *Service) CreateProfile(ctx context.Context, caller *access.Caller, spec model.ProfileSpec) (*model.Profile, error) {
	profile := &model.Profile{ProfileSpec: spec}
	return profile, s.access.Change(ctx, caller, managesProfiles, func(change *access.Change) error {
		platform, err := s.store.Platform(ctx)
		if err := cmp.Or(spec.Validate().Err(), err); err != nil {
			return err
		}
		if platform.Profiles.Get(spec.Name) != nil {
			return model.Duplicate("agent profile", spec.Name)
		}
		return change.Create(profileSubject(spec.Name), profile, spec)
	})
}

// UpdateProfile replaces an agent profile, for every project that has it attached.
func (s *Service) UpdateProfile(ctx context.Context, caller *access.Caller, name string, spec model.ProfileSpec) (profile *model.Profile, err error) {
	err = s.access.Change(ctx, caller, managesProfiles, func(change *access.Change) error {
		current, err := s.Profile(ctx, change.Caller, name)
		if err != nil {
			return err
		}
		faults := spec.Validate()
		faults.Fixed("name", spec.Name, current.Name)
		if err := faults.Err(); err != nil {
			return err
		}
		profile = &model.Profile{ProfileSpec: spec, Stamp: current.Stamp}
		return change.Update(profileSubject(current.Name), profile, current.ProfileSpec, spec)
	})
	return profile, err
}

// DeleteProfile removes an agent profile that no project has attached.
func (s *Service) DeleteProfile(ctx context.Context, caller *access.Caller, name string) error {
	return s.access.Change(ctx, caller, managesProfiles, func(change *access.Change) error {
		profile, err := s.Profile(ctx, change.Caller, name)
		if err != nil {
			return err
		}
		if projects, err := s.store.ProjectsWithProfile(ctx, profile.Name); err != nil {
			return err
		} else if len(projects) > 0 {
			return model.InUse("agent profile "+profile.Name, "project", projects, "Detach it there first.")
		}
		return change.Remove(profileSubject(profile.Name), profile, profile.ProfileSpec)
	})
}
