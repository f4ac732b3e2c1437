package projects

import (
	"context"
	"fmt"
	"slices"

	"loadout/internal/access"
	"loadout/internal/catalog"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/rules"
)

func bindingSubject(binding *model.Binding) access.Subject {
	return access.Subject{Noun: "binding", Name: binding.Ref, Place: whole(binding.Project)}
}

// Bindings lists a project's bindings.
func (s *Service) Bindings(
	ctx context.Context, caller *access.Caller, project string, query model.PageQuery,
) (model.Page[*model.Binding], error) {
	c, err := s.view(ctx, caller, whole(project), model.AdministerProject)
	if err != nil {
		return model.Page[*model.Binding]{}, err
	}
	return model.MapPage(c.Project.Bindings.Page(query), func(binding *model.Binding) *model.Binding {
		return describeBinding(c, *binding)
	}), nil
}

func (s *Service) findBinding(
	ctx context.Context, caller *access.Caller, project, ref string,
) (*resolve.Context, *model.Binding, error) {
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

// PutBinding creates or replaces a project's decision about a ref.
func (s *Service) PutBinding(
	ctx context.Context, change access.Change, project, ref string, spec model.BindingSpec,
) (*model.Binding, error) {
	return access.Do(ctx, change, administers(project), func(op *access.Operation) (*model.Binding, error) {
		c, err := s.contextOf(ctx, op.Caller, whole(project))
		if err != nil {
			return nil, err
		}
		approved, err := putBindings(op, c, model.ConfiguredBinding{Ref: ref, BindingSpec: spec})
		if err != nil {
			return nil, err
		}
		return describeSavedBinding(c, *c.Project.Bindings.Get(ref), approved), nil
	})
}

// PutBindings is PutBinding for many.
func (s *Service) PutBindings(
	ctx context.Context, change access.Change, project string, bindings []model.ConfiguredBinding,
) error {
	return change.Do(ctx, administers(project), func(op *access.Operation) error {
		c, err := s.contextOf(ctx, op.Caller, whole(project))
		if err == nil {
			_, err = putBindings(op, c, bindings...)
		}
		return err
	})
}

// putBindings stores bindings with the secret destinations that they introduce, and gives them to the context.
func putBindings(
	op *access.Operation, c *resolve.Context, wanted ...model.ConfiguredBinding,
) (catalog.Approvals, error) {
	var saved []*model.Binding
	for i, one := range wanted {
		binding, replaced, faults := draftBinding(c, one.Ref, one.BindingSpec)
		// A binding that is left as it is need not pass again: its target may have changed or gone.
		if len(faults) > 0 && !model.Same(replaced, binding.BindingSpec) {
			return nil, model.ItemError{Index: i, Err: faults.Err()}
		}
		changed, err := access.RecordPut(op, bindingSubject(&binding), binding.Stamp, replaced, &binding.BindingSpec)
		if err != nil {
			return nil, err
		} else if changed {
			saved = append(saved, &binding)
		}
	}
	if saved == nil {
		return nil, nil
	}
	if err := op.SaveBindings(c.Project.Name, saved); err != nil {
		return nil, err
	}
	before := applyBindings(c, saved...)
	return catalog.ApproveDestinations(op, c.Platform, before, c.Project)
}

// draftBinding returns the binding that a spec asks for, the spec that it would replace, if any, and its faults.
func draftBinding(
	c *resolve.Context, ref string, spec model.BindingSpec,
) (model.Binding, *model.BindingSpec, model.Faults) {
	spec.Enabled = new(spec.IsEnabled())
	binding := model.Binding{Project: c.Project.Name, Ref: ref, BindingSpec: spec}
	current := c.Project.Bindings.Get(ref)
	var replaced *model.BindingSpec
	if current != nil {
		binding.Ref, binding.Stamp, replaced = current.Ref, current.Stamp, &current.BindingSpec
	}
	faults := checkBinding(c, &binding, current)
	return binding, replaced, faults
}

// applyBindings gives the context a draft of its project that has the bindings, and returns the project as it was.
func applyBindings(c *resolve.Context, bindings ...*model.Binding) (before *resolve.Project) {
	before, c.Project = c.Project, c.Project.Draft()
	for _, binding := range bindings {
		c.Project.Bindings.Add(binding.Ref, binding)
	}
	return before
}

// checkBinding lists what is wrong with a binding. An opt-out first takes over what it leaves out, and
// is not held to its target: it must always work.
func checkBinding(c *resolve.Context, binding, current *model.Binding) model.Faults {
	faults := binding.Validate()
	faults.Name("ref", binding.Ref)
	if !binding.IsEnabled() {
		if current != nil {
			binding.Inherit(&current.BindingSpec)
		}
		return faults
	}
	if target := c.Project.Target(c.Platform, binding.Target); target != nil {
		secretFaults := c.Project.SecretFaults("", "overlay.", binding.Overlay.Definition(), target.Transport)
		_, overlayFaults := binding.Overlay.Apply(target.Definition)
		_, _, toolFaults := rules.Bind(&target.ServerSpec, binding.Rules())
		return slices.Concat(faults, secretFaults, overlayFaults, toolFaults)
	}
	if binding.Target != nil {
		faults.Addf("target.name", "the project can use no %s server %q", binding.Target.Scope, binding.Target.Name)
	}
	return faults
}

// DeleteBindings lets precedence decide some refs again.
func (s *Service) DeleteBindings(ctx context.Context, change access.Change, project string, refs ...string) error {
	return change.Do(ctx, administers(project), func(op *access.Operation) error {
		stored, err := op.Project(ctx, project)
		if err != nil {
			return err
		}
		bindings := make([]*model.Binding, len(refs))
		for i, ref := range refs {
			binding, err := stored.Bindings.Find("binding", ref)
			if err != nil {
				return err
			}
			if err := op.RecordDelete(bindingSubject(binding), binding.Stamp, binding.BindingSpec); err != nil {
				return err
			}
			bindings[i] = binding
		}
		return op.DeleteBindings(project, bindings)
	})
}

// describeSavedBinding is describeBinding for the reply to a save.
func describeSavedBinding(c *resolve.Context, binding model.Binding, approved catalog.Approvals) *model.Binding {
	described := describeBinding(c, binding)
	described.Warnings = append(described.Warnings, approved.Warnings("overlay.", binding.Overlay.Definition())...)
	return described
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
	if !target.IsOfferedTo(c.Project.Name) {
		reason := resolve.NotOffered(target, c.Project.Name)
		binding.Warnings = append(binding.Warnings,
			model.Warning{
				Field: "target", Code: model.WarnNotOffered, Message: reason.Message + " " + reason.Remedy,
				Command: resolve.Offer(target, c.Project.Name),
			})
	}
	secretWarnings := c.SecretWarnings("", "overlay.", rows, target)
	binding.Warnings = append(binding.Warnings, secretWarnings...)
	overlaid, _ := binding.Overlay.Apply(target.Definition) // The ledger reports slots that no longer fit.
	for _, name := range c.Project.UnallowedVariables(binding.Overlay, &overlaid) {
		message := fmt.Sprintf("With this overlay the server reads %s, "+
			"so it is not ready until a global admin adds that to the project's allowedHostEnv.", name)
		binding.Warnings = append(binding.Warnings,
			model.Warning{
				Field: "overlay", Code: model.WarnEnvNotAllowed, Message: message,
				Command: resolve.AllowVariable(c.Project.Name, name),
			})
	}
	return &binding
}
