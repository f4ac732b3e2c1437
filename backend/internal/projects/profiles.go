package projects

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/model"
)

func profileSubject(project, name string) access.Subject {
	return access.Subject{Noun: "profile-attachment", Name: name, Place: whole(project)}
}

// Profiles lists a project's agent profiles.
func (s *Service) Profiles(
	ctx context.Context, caller *access.Caller, name string, query model.PageQuery,
) (model.Page[*model.ProfileAttachment], error) {
	project, err := visibleProject(ctx, caller, name)
	if err != nil {
		return model.Page[*model.ProfileAttachment]{}, err
	}
	return project.Profiles.Page(query), nil
}

// Profile returns a project's use of an agent profile.
func (s *Service) Profile(
	ctx context.Context, caller *access.Caller, name, profile string,
) (*model.ProfileAttachment, error) {
	project, err := visibleProject(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	return project.Profiles.Find("attached agent profile", profile)
}

// AttachProfile lets a project's launches choose an agent profile.
func (s *Service) AttachProfile(
	ctx context.Context, change access.Change, project, name string,
) (*model.ProfileAttachment, error) {
	return access.Do(ctx, change, administers(project), func(op *access.Operation) (*model.ProfileAttachment, error) {
		c, err := s.contextOf(ctx, op.Caller, whole(project))
		if err != nil {
			return nil, err
		}
		profile, err := c.Platform.Profiles.Find("agent profile", name)
		if err != nil {
			return nil, err
		}
		if attached := c.Project.Profiles.Get(name); attached != nil {
			op.Unchanged()
			return attached, op.Expect(&attached.Stamp)
		}
		if err := op.Expect(nil); err != nil {
			return nil, err
		}
		attached := &model.ProfileAttachment{Name: profile.Name}
		op.RecordCreate(profileSubject(project, profile.Name), nil)
		return attached, op.AttachProfile(project, attached)
	})
}

// DetachProfile undoes AttachProfile.
func (s *Service) DetachProfile(ctx context.Context, change access.Change, project, name string) error {
	return change.Do(ctx, administers(project), func(op *access.Operation) error {
		attached, err := s.Profile(ctx, op.Caller, project, name)
		if err != nil {
			return err
		}
		if err := op.RecordDelete(profileSubject(project, attached.Name), attached.Stamp, nil); err != nil {
			return err
		}
		return op.DetachProfile(project, attached.Name)
	})
}
