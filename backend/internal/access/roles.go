package access

import (
	"cmp"
	"context"

	"loadout/internal/model"
)

func roleSubject(name string) Subject { return Subject{Noun: "role", Name: name} }

// Roles lists the built-in roles and those that admins have defined.
func (s *Service) Roles(caller *Caller, query model.PageQuery) (model.Page[*model.Role], error) {
	return caller.policy.roles.Page(query), caller.RequireCatalog()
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
func (s *Service) CreateRole(ctx context.Context, caller *Caller, spec model.RoleSpec) (*model.Role, error) {
	role := &model.Role{RoleSpec: spec}
	return role, s.Change(ctx, caller, managesUsers, func(change *Change) error {
		if err := checkRole(change.Caller, &role.RoleSpec, nil); err != nil {
			return err
		}
		if change.Caller.policy.roles.Get(spec.Name) != nil {
			return model.Duplicate("role", spec.Name)
		}
		return change.Create(roleSubject(role.Name), role, role.RoleSpec)
	})
}

// UpdateRole replaces a role's permissions, for everyone who holds it.
func (s *Service) UpdateRole(ctx context.Context, caller *Caller, name string, spec model.RoleSpec) (role *model.Role, err error) {
	err = s.Change(ctx, caller, managesUsers, func(change *Change) error {
		current, err := s.customRole(change.Caller, name)
		if err != nil {
			return err
		}
		var faults model.Faults
		faults.Fixed("name", spec.Name, current.Name)
		if err := cmp.Or(checkRole(change.Caller, &spec, faults), change.Caller.mustHold(current.Permissions, model.Installation)); err != nil {
			return err
		}
		role = &model.Role{RoleSpec: spec, Stamp: current.Stamp}
		return change.Update(roleSubject(role.Name), role, current.RoleSpec, spec)
	})
	return role, err
}

// DeleteRole removes a role that no grant gives.
func (s *Service) DeleteRole(ctx context.Context, caller *Caller, name string) error {
	return s.Change(ctx, caller, managesUsers, func(change *Change) error {
		role, err := s.customRole(change.Caller, name)
		if err != nil {
			return err
		}
		if count, err := s.store.CountGrants(ctx, role.Name); err != nil {
			return err
		} else if count > 0 {
			return model.Errorf(model.KindConflict, "in_use", "The role %s is given by %s. Take it away first.", role.Name, model.Plural(int(count), "grant"))
		}
		return change.Remove(roleSubject(role.Name), role, role.RoleSpec)
	})
}

func (s *Service) customRole(caller *Caller, name string) (*model.Role, error) {
	role, err := s.Role(caller, name)
	if err == nil && role.BuiltIn {
		return nil, model.Errorf(model.KindConflict, "built_in", "The role %s is built in and cannot be changed. Define a role of your own.", role.Name)
	}
	return role, err
}

func checkRole(caller *Caller, spec *model.RoleSpec, faults model.Faults) error {
	if err := append(faults, spec.Validate()...).Err(); err != nil {
		return err
	}
	spec.Permissions = model.SortedSet(spec.Permissions)
	return caller.mustHold(spec.Permissions, model.Installation)
}

// mustHoldRole fails unless the member holds all that a grant gives.
func (m *Member) mustHoldRole(grant model.GrantSpec) error {
	return m.mustHold(m.policy.roles.Get(grant.Role).Permissions, grant.Place)
}
