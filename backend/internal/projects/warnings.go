package projects

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/catalog"
	"loadout/internal/model"
)

// BindingWarnings says what saving a binding, which may be unfinished, would warn of.
// It reads only cached configuration.
func (s *Service) BindingWarnings(
	ctx context.Context, caller *access.Caller, project, ref string, spec model.BindingSpec,
) (model.Warnings, error) {
	if err := caller.Require(whole(project), model.AdministerProject); err != nil {
		return model.Warnings{}, err
	}
	c, err := s.view(ctx, caller, whole(project), model.AdministerProject)
	if err != nil {
		return model.Warnings{}, err
	}
	if err := spec.Overlay.Definition().SizeFaults("overlay.").Err(); err != nil {
		return model.Warnings{}, err
	}
	binding := model.Binding{Project: project, Ref: ref, BindingSpec: spec}
	current := c.Project.Bindings.Get(ref)
	if current != nil {
		binding.Ref = current.Ref
	}
	// The faults wait for the save. This is for what an opt-out takes over.
	checkBinding(c, &binding, current)

	before := c.Project
	c.Project = before.Draft()
	c.Project.Bindings.Add(ref, &binding)
	catalog.AssumeApprovals(caller, c.Platform, before, c.Project)
	return model.Warnings{Warnings: describeBinding(c, binding).Warnings}, nil
}
