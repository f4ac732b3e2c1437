package projects

import (
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

func attachmentSubject(project, name string) access.Subject {
	return access.Subject{Noun: "attachment", Name: name, Place: whole(project)}
}

func describeAttachment(attached *resolve.Attachment) *model.Attachment {
	attachment := attached.Attachment
	for _, flow := range attached.Package.Flows {
		attachment.Flows = append(attachment.Flows, flow.ID)
	}
	return &attachment
}

// Attachments lists a project's packages. Whoever can launch in any of its environments needs them to choose a flow.
func (s *Service) Attachments(ctx context.Context, caller *access.Caller, name string, query model.PageQuery) (model.Page[*model.Attachment], error) {
	project, err := s.seen(ctx, caller, name)
	if err != nil {
		return model.Page[*model.Attachment]{}, err
	}
	return model.MapPage(project.Packages.Page(query), describeAttachment), nil
}

// Attachment returns a project's use of a package.
func (s *Service) Attachment(ctx context.Context, caller *access.Caller, name, pkg string) (*model.Attachment, error) {
	project, err := s.seen(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	attached, err := project.Packages.Find("attached package", pkg)
	if err != nil {
		return nil, err
	}
	return describeAttachment(attached), nil
}

// Attach makes a project use a version of a package, in place of any other.
func (s *Service) Attach(ctx context.Context, caller *access.Caller, project, name string, spec model.AttachmentSpec) (saved *model.Attachment, err error) {
	err = s.change(ctx, caller, whole(project), model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		known, err := s.catalog.Package(ctx, change.Caller, name)
		if err != nil {
			return err
		}
		if !slices.Contains(known.Versions, spec.Version) {
			return model.Invalid("version", "%s has no such version; its newest is %s", known.Name, known.Versions[0])
		}
		attached := resolve.Attachment{Attachment: model.Attachment{Project: project, Name: known.Name, AttachmentSpec: spec}}
		if attached.Package, err = s.store.Package(ctx, known.Name, spec.Version); err != nil {
			return err
		}
		var before *model.AttachmentSpec
		if current := c.Project.Packages.Get(name); current != nil {
			before, attached.Stamp = &current.AttachmentSpec, current.Stamp
		}
		if err := checkFlows(&attached, before); err != nil {
			return err
		}
		err = access.Put(change, attachmentSubject(project, known.Name), &attached.Attachment, before, &attached.AttachmentSpec)
		saved = describeAttachment(&attached)
		return err
	})
	return saved, err
}

// checkFlows refuses an unknown flow. Flows that were disabled stay so unless the request lists others, and may vanish in an upgrade.
func checkFlows(attached *resolve.Attachment, before *model.AttachmentSpec) error {
	var wereDisabled []string
	if before != nil {
		wereDisabled = before.DisabledFlows
	}
	if attached.DisabledFlows == nil {
		attached.DisabledFlows = wereDisabled
	}
	var faults model.Faults
	flows := describeAttachment(attached).Flows
	if faults.Count("disabledFlows", len(attached.DisabledFlows), model.MaxRefs) {
		for i, id := range attached.DisabledFlows {
			if !slices.Contains(flows, id) && !slices.Contains(wereDisabled, id) {
				faults.Addf(model.Index("disabledFlows", i), "this version has no flow %q", id)
			}
		}
	}
	return faults.Err()
}

// Detach stops a project from using a package.
func (s *Service) Detach(ctx context.Context, caller *access.Caller, project, name string) error {
	return s.change(ctx, caller, whole(project), model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		attached, err := c.Project.Packages.Find("attached package", name)
		if err != nil {
			return err
		}
		return change.Remove(attachmentSubject(project, attached.Name), &attached.Attachment, attached.AttachmentSpec)
	})
}
