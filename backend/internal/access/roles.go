package access

import (
	"context"
	"slices"

	"loadout/internal/model"
)

func roleSubject(name string) Subject { return Subject{Noun: "role", Name: name} }

// Roles lists the built-in roles and those that admins have defined.
func (s *Service) Roles(caller *Caller, query model.PageQuery) (model.Page[*model.Role], error) {
	if err := caller.RequireCatalog(); err != nil {
		return model.Page[*model.Role]{}, err
	}
	return caller.policy.roles.Page(query), nil
}

// Role returns a role.
func (s *Service) Role(caller *Caller, name string) (*model.Role, error) {
	role := caller.policy.roles.Get(name)
	if role == nil || !caller.HasGrants() {
		return nil, model.NotFound("role", name)
	}
	return role, nil
}

// CreateRole defines a role.
func (s *Service) CreateRole(ctx context.Context, change Change, spec model.RoleSpec) (*model.Role, error) {
	return Do(ctx, change, managesUsers, func(op *Operation) (*model.Role, error) {
		if err := checkRole(op.Caller, &spec, nil); err != nil {
			return nil, err
		}
		if op.Caller.policy.roles.Get(spec.Name) != nil {
			return nil, model.Duplicate("role", spec.Name)
		}
		role := &model.Role{RoleSpec: spec}
		op.RecordCreate(roleSubject(role.Name), spec)
		return role, op.SaveRole(role)
	})
}

// UpdateRole replaces a role's permissions, for everyone who holds it.
func (s *Service) UpdateRole(
	ctx context.Context, change Change, name string, spec model.RoleSpec,
) (*model.Role, error) {
	return Do(ctx, change, managesUsers, func(op *Operation) (*model.Role, error) {
		current, err := s.Role(op.Caller, name)
		if err != nil {
			return nil, err
		}
		if !model.Same(current.RoleSpec, spec) {
			if err := checkRoleUpdate(op.Caller, current, &spec); err != nil {
				return nil, err
			}
		}
		if changed, err := op.RecordUpdate(roleSubject(current.Name), current.Stamp, current.RoleSpec, spec); !changed {
			return current, err
		}
		isLost := func(permission model.Permission) bool { return !slices.Contains(spec.Permissions, permission) }
		if slices.ContainsFunc(current.Permissions, isLost) {
			if err := op.DemoteHolders(current.Name); err != nil {
				return nil, err
			}
		}
		role := &model.Role{RoleSpec: spec}
		return role, op.SaveRole(role)
	})
}

// DeleteRole removes a role that no grant gives.
func (s *Service) DeleteRole(ctx context.Context, change Change, name string) error {
	return change.Do(ctx, managesUsers, func(op *Operation) error {
		role, err := s.Role(op.Caller, name)
		if err != nil {
			return err
		}
		if role.BuiltIn {
			return errBuiltIn(role)
		}
		count, err := op.CountGrants(ctx, role.Name)
		if err != nil {
			return err
		}
		if count > 0 {
			return model.Errorf(model.KindConflict, "in_use",
				"The role %s is given by %s. Take it away first.", role.Name, model.Plural(count, "grant"))
		}
		if err := op.RecordDelete(roleSubject(role.Name), role.Stamp, role.RoleSpec); err != nil {
			return err
		}
		return op.DeleteRole(role.Name)
	})
}

func errBuiltIn(role *model.Role) error {
	return model.Errorf(model.KindConflict, "built_in",
		"The role %s is built in and cannot be changed. Define a role of your own.", role.Name)
}

func checkRoleUpdate(caller *Caller, current *model.Role, spec *model.RoleSpec) error {
	if current.BuiltIn {
		return errBuiltIn(current)
	}
	var faults model.Faults
	faults.Fixed("name", spec.Name, current.Name)
	if err := checkRole(caller, spec, faults); err != nil {
		return err
	}
	return caller.mustHold(current.Permissions, model.Installation)
}

// checkRole validates a spec and puts its permissions in order.
func checkRole(caller *Caller, spec *model.RoleSpec, faults model.Faults) error {
	if err := append(faults, spec.Validate()...).Err(); err != nil {
		return err
	}
	spec.Permissions = model.SortedSet(spec.Permissions)
	return caller.mustHold(spec.Permissions, model.Installation)
}
