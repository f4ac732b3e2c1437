package projects

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"loadout/internal/access"
	"loadout/internal/catalog"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

func bindingSubject(binding *model.Binding) access.Subject {
	return access.Subject{Noun: "binding", Name: binding.Ref, Place: whole(binding.Project)}
}

// Bindings lists a project's bindings.
func (s *Service) Bindings(ctx context.Context, caller *access.Caller, project string, query model.PageQuery) (model.Page[*model.Binding], error) {
	c, err := s.view(ctx, caller, whole(project), model.AdministerProject)
	if err != nil {
		return model.Page[*model.Binding]{}, err
	}
	return model.MapPage(c.Project.Bindings.Page(query), func(binding *model.Binding) *model.Binding { return describeBinding(c, *binding) }), nil
}

func (s *Service) findBinding(ctx context.Context, caller *access.Caller, project, ref string) (*resolve.Context, *model.Binding, error) {
	c, err := s.view(ctx, caller, whole(project), model.AdministerProject)
	if err != nil {
		return nil, nil, err
	}
	binding, err := c.Project.Bindings.Find("binding", ref)
	return c, binding, err
}

// Binding returns a binding.
func (s *Service) Binding(ctx context.Context, caller *access.Caller, project, ref string) (*model.Binding, error) {
	c, binding, err := s.findBinding(ctx, caller, project, ref)
	if err != nil {
		return nil, err
	}
	return describeBinding(c, *binding), nil
}

// BindingDrifts lists the tools that a binding pins and that the gateway has seen changed.
func (s *Service) BindingDrifts(ctx context.Context, caller *access.Caller, project, ref string) (drifts model.Page[model.ToolDrift], err error) {
	c, binding, err := s.findBinding(ctx, caller, project, ref)
	if err != nil {
		return drifts, err
	}
	if target := c.Project.Target(c.Platform, binding.Target); target != nil {
		drifts.Items, err = s.store.ToolDrifts(ctx, target.Key(target.Name), binding.Tools)
	}
	return drifts, err
}

// PutBinding creates or replaces a project's decision about a ref.
func (s *Service) PutBinding(ctx context.Context, caller *access.Caller, project, ref string, spec model.BindingSpec) (saved *model.Binding, err error) {
	err = s.change(ctx, caller, whole(project), model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		spec.Enabled = new(spec.IsEnabled())
		binding := model.Binding{Project: project, Ref: ref, BindingSpec: spec}
		current := c.Project.Bindings.Get(ref)
		var replaced *model.BindingSpec
		if current != nil {
			binding.Ref, binding.Stamp, replaced = current.Ref, current.Stamp, &current.BindingSpec
		}
		if err := checkBinding(c, &binding, current).Err(); err != nil {
			return err
		}
		if err := access.Put(change, bindingSubject(&binding), &binding, replaced, &binding.BindingSpec); err != nil {
			return err
		}
		before := c.Project
		c.Project = before.Draft()
		c.Project.Bindings.Add(ref, &binding)
		err := catalog.ApproveDestinations(change, c.Platform, before, c.Project)
		saved = describeBinding(c, binding)
		return err
	})
	return saved, err
}

// checkBinding lists what is wrong with a binding. An opt-out first takes over what it leaves out, and
// is not held to its target: it must always work.
func checkBinding(c *resolve.Context, binding, current *model.Binding) model.Faults {
	faults := binding.Validate()
	faults.Name("ref", binding.Ref)
	if !binding.IsEnabled() {
		if current != nil {
			binding.Target, binding.Overlay = cmp.Or(binding.Target, current.Target), cmp.Or(binding.Overlay, current.Overlay)
			if binding.Tools == nil {
				binding.Tools = current.Tools
			}
		}
		return faults
	}
	faults = append(faults, c.Project.SecretFaults("", "overlay.", binding.Overlay.Definition())...)
	if target := c.Project.Target(c.Platform, binding.Target); target != nil {
		_, overlayFaults := binding.Overlay.Apply(target.Definition)
		_, toolFaults := model.NarrowTools(&target.ServerSpec, binding.Tools)
		return slices.Concat(faults, overlayFaults, toolFaults)
	}
	if binding.Target != nil {
		faults.Addf("target.name", "the project can use no %s server %q", binding.Target.Scope, binding.Target.Name)
	}
	return faults
}

// DeleteBinding lets precedence decide a ref again.
func (s *Service) DeleteBinding(ctx context.Context, caller *access.Caller, project, ref string) error {
	return s.change(ctx, caller, whole(project), model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		binding, err := c.Project.Bindings.Find("binding", ref)
		if err != nil {
			return err
		}
		return change.Remove(bindingSubject(binding), binding, binding.BindingSpec)
	})
}

func describeBinding(c *resolve.Context, binding model.Binding) *model.Binding {
	rows := binding.Overlay.Definition()
	for _, warning := range credential.Warnings(rows) {
		warning.Field = "overlay." + warning.Field
		binding.Warnings = append(binding.Warnings, warning)
	}
	target := c.Project.Target(c.Platform, binding.Target)
	if target == nil {
		return &binding
	}
	binding.Warnings = append(binding.Warnings, c.Project.SecretWarnings("", "overlay.", rows, target.Destinations())...)
	overlaid, _ := binding.Overlay.Apply(target.Definition) // The ledger reports slots that no longer fit.
	for _, name := range c.Project.UnallowedVariables(binding.Overlay, &overlaid) {
		binding.Warnings = append(binding.Warnings, model.Warning{Field: "overlay", Code: model.WarnEnvNotAllowed, Message: fmt.Sprintf(
			"With this overlay the server reads %s, so it is not ready until a global admin adds that to the project's allowedHostEnv.", name)})
	}
	return &binding
}
