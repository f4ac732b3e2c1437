package projects

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

func profileSubject(attached *model.ProfileAttachment) access.Subject {
	return access.Subject{Noun: "profile-attachment", Name: attached.Name, Place: whole(attached.Project)}
}

// Profiles lists a project's agent profiles.
func (s *Service) Profiles(ctx context.Context, caller *access.Caller, name string, query model.PageQuery) (model.Page[*model.ProfileAttachment], error) {
	project, err := s.seen(ctx, caller, name)
	if err != nil {
		return model.Page[*model.ProfileAttachment]{}, err
	}
	return project.Profiles.Page(query), nil
}

// Profile returns a project's use of an agent profile.
func (s *Service) Profile(ctx context.Context, caller *access.Caller, name, profile string) (*model.ProfileAttachment, error) {
	project, err := s.seen(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	return project.Profiles.Find("attached agent profile", profile)
}

// AttachProfile lets a project's launches choose an agent profile.
func (s *Service) AttachProfile(ctx context.Context, caller *access.Caller, project, name string) (attached *model.ProfileAttachment, err error) {
	err = s.change(ctx, caller, whole(project), model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		profile, err := c.Platform.Profiles.Find("agent profile", name)
		if err != nil {
			return err
		}
		if attached = c.Project.Profiles.Get(name); attached != nil {
			return change.Expect(&attached.Stamp)
		}
		attached = &model.ProfileAttachment{Project: project, Name: profile.Name}
		return access.Put(change, profileSubject(attached), attached, nil, &struct{}{})
	})
	return attached, err
}

// DetachProfile undoes AttachProfile.
func (s *Service) DetachProfile(ctx context.Context, caller *access.Caller, project, name string) error {
	return s.change(ctx, caller, whole(project), model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		attached, err := c.Project.Profiles.Find("attached agent profile", name)
		if err != nil {
			return err
		}
		return change.Remove(profileSubject(attached), attached, struct{}{})
	})
}
