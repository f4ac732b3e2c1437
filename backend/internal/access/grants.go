package access

import (
	"cmp"
	"context"

	"loadout/internal/model"
)

// managesMembers is the rule for granting at a place.
func managesMembers(place model.Place) Rule {
	if place.Project == "" {
		return managesUsers
	}
	return func(caller *Caller) error {
		if managesUsers(caller) == nil {
			return nil
		}
		return caller.Require(place, model.AdministerProject)
	}
}

func grantSubject(grant *model.Grant) Subject {
	return Subject{"grant", cmp.Or(grant.User, grant.Team), grant.Place}
}

// Grants lists the grants that the caller manages.
func (s *Service) Grants(ctx context.Context, caller *Caller, filter model.GrantFilter, query model.PageQuery) (grants model.Page[*model.Grant], err error) {
	reach := caller.Reach(model.AdministerProject)
	switch {
	case managesUsers(caller) == nil:
		reach = model.Reach{Everywhere: true}
	case reach.Everywhere:
		reach = model.Reach{AllProjects: true}
	case len(reach.Places) == 0:
		return grants, managesMembers(model.Place{Project: filter.Project})(caller)
	}
	return s.store.Grants(ctx, reach, filter, query)
}

// Grant returns a grant that the caller manages.
func (s *Service) Grant(ctx context.Context, caller *Caller, id string) (*model.Grant, error) {
	grant, err := s.store.Grant(ctx, id)
	if err == nil && managesMembers(grant.Place)(caller) != nil {
		return nil, model.NotFound("grant", id)
	}
	return grant, err
}

// CreateGrant gives a role to a user or a team.
func (s *Service) CreateGrant(ctx context.Context, caller *Caller, spec model.GrantSpec) (grant *model.Grant, err error) {
	err = s.Change(ctx, caller, managesMembers(spec.Place), func(change *Change) (err error) {
		if err := s.checkGrant(ctx, change.Caller, &spec, ""); err != nil {
			return err
		}
		grant, err = change.Grant(spec)
		return err
	})
	return grant, err
}

// UpdateGrant replaces a grant.
func (s *Service) UpdateGrant(ctx context.Context, caller *Caller, id string, spec model.GrantSpec) (grant *model.Grant, err error) {
	err = s.Change(ctx, caller, managesMembers(spec.Place), func(change *Change) (err error) {
		if grant, err = s.heldGrant(ctx, change.Caller, id); err != nil {
			return err
		}
		if err := s.checkGrant(ctx, change.Caller, &spec, id); err != nil {
			return err
		}
		before := grant.GrantSpec
		// Deleting it first tells the caches about the former holder too.
		if err := change.Delete(grant); err != nil {
			return err
		}
		grant.GrantSpec = spec
		if err := change.Update(grantSubject(grant), grant, before, spec); err != nil {
			return err
		}
		return change.keepAnAdmin()
	})
	return grant, err
}

// DeleteGrant takes a role away.
func (s *Service) DeleteGrant(ctx context.Context, caller *Caller, id string) error {
	return s.Change(ctx, caller, Anyone, func(change *Change) error {
		grant, err := s.heldGrant(ctx, change.Caller, id)
		if err != nil {
			return err
		}
		if err := change.Remove(grantSubject(grant), grant, grant.GrantSpec); err != nil {
			return err
		}
		return change.keepAnAdmin()
	})
}

// heldGrant returns a grant that the caller could have given, so that a project's admin cannot remove its owner.
func (s *Service) heldGrant(ctx context.Context, caller *Caller, id string) (*model.Grant, error) {
	grant, err := s.Grant(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return grant, caller.mustHoldRole(grant.GrantSpec)
}

// checkGrant validates a spec and spells its names as they are stored. id is the grant being replaced, if any.
func (s *Service) checkGrant(ctx context.Context, caller *Caller, spec *model.GrantSpec, id string) error {
	if err := spec.Validate().Err(); err != nil {
		return err
	}
	var faults model.Faults
	if role := caller.policy.roles.Get(spec.Role); role == nil {
		faults.Addf("role", "there is no role %q", spec.Role)
	} else {
		spec.Role = role.Name
	}
	for _, lookUp := range []func(context.Context, *model.GrantSpec) (field string, err error){s.findGrantee, s.findPlace} {
		if field, err := lookUp(ctx, spec); model.IsKind(err, model.KindNotFound) {
			faults.Addf(field, "there is no such %s", field)
		} else if err != nil {
			return err
		}
	}
	if err := faults.Err(); err != nil {
		return err
	}
	if err := caller.mustHoldRole(*spec); err != nil {
		return err
	}
	same, err := s.store.SameGrant(ctx, *spec)
	if same != nil && same.ID != id {
		return model.Errorf(model.KindConflict, "duplicate", "%s already has the role %s on %s.", cmp.Or(spec.User, spec.Team), spec.Role, spec.Place)
	}
	return err
}

func (s *Service) findGrantee(ctx context.Context, spec *model.GrantSpec) (field string, err error) {
	if spec.Team == "" {
		spec.User = model.NormalEmail(spec.User)
		_, err := s.Member(ctx, spec.User)
		return "user", err
	}
	team, err := s.store.Team(ctx, spec.Team)
	if err == nil {
		spec.Team = team.Name
	}
	return "team", err
}

func (s *Service) findPlace(ctx context.Context, spec *model.GrantSpec) (field string, err error) {
	if spec.Project == "" {
		return "", nil
	}
	project, err := s.store.Project(ctx, spec.Project)
	if err == nil && spec.Environment != "" && project.Environments[spec.Environment] == nil {
		return "environment", model.NotFound("environment", spec.Environment)
	}
	return "project", err
}
