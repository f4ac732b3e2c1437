package access

import (
	"cmp"
	"context"

	"loadout/internal/model"
	"loadout/internal/store"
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

func grantSubject(grant model.GrantSpec) Subject {
	return Subject{Noun: "grant", Name: cmp.Or(grant.User, grant.Team), Place: grant.Place}
}

// Grants lists the grants that the caller manages.
func (s *Service) Grants(
	ctx context.Context, caller *Caller, filter model.GrantFilter, query model.PageQuery,
) (grants model.Page[*model.Grant], err error) {
	var places model.PlaceSet
	err = caller.Check(func(caller *Caller) (err error) {
		if places, err = managedPlaces(caller, filter.Project); err != nil || filter.Holder == "" {
			return err
		}
		return managesUsers(caller) // It tells who is in which team.
	})
	if err != nil {
		return grants, err
	}
	if grants, err = caller.Data.Grants(ctx, places, filter, query); err == nil && grants.IsVoid(query) {
		grants.Unknown, err = s.Unknown(ctx, caller, Named{
			Place: model.Place{Project: filter.Project}, Team: filter.Team,
			Users: []model.Pair{{Name: "user", Value: filter.User}, {Name: "holder", Value: filter.Holder}},
		})
	}
	return grants, err
}

// managedPlaces returns where the caller manages grants. project is the one that they ask for, if any.
func managedPlaces(caller *Caller, project string) (model.PlaceSet, error) {
	switch places := caller.PlacesWith(model.AdministerProject); {
	case managesUsers(caller) == nil:
		return model.PlaceSet{Everywhere: true}, nil
	case places.Everywhere:
		return model.PlaceSet{AllProjects: true}, nil
	case places.IsEmpty():
		return places, managesMembers(model.Place{Project: project})(caller)
	default:
		return places, nil
	}
}

// Grant returns a grant that the caller manages.
func (s *Service) Grant(ctx context.Context, caller *Caller, id string) (*model.Grant, error) {
	grant, err := caller.Data.Grant(ctx, id)
	if err != nil {
		return nil, err
	}
	return grant, caller.Check(hides(managesMembers(grant.Place), "grant", id))
}

// CreateGrant gives a role to a user or a team.
func (s *Service) CreateGrant(ctx context.Context, change Change, spec model.GrantSpec) (*model.Grant, error) {
	return Do(ctx, change, managesMembers(spec.Place), func(op *Operation) (*model.Grant, error) {
		if err := s.checkGrant(ctx, op.Caller, &spec, ""); err != nil {
			return nil, err
		}
		return op.AddGrant(spec)
	})
}

// AddGrant stores a grant that has been checked, or that Loadout itself gives.
func (op *Operation) AddGrant(spec model.GrantSpec) (*model.Grant, error) {
	grant := &model.Grant{ID: store.NewID(), GrantSpec: spec}
	op.RecordCreate(grantSubject(spec), spec)
	return grant, op.SaveGrant(grant)
}

// UpdateGrant replaces a grant.
func (s *Service) UpdateGrant(
	ctx context.Context, change Change, id string, spec model.GrantSpec,
) (*model.Grant, error) {
	return Do(ctx, change, managesMembers(spec.Place), func(op *Operation) (*model.Grant, error) {
		grant, err := s.editableGrant(ctx, op.Caller, id)
		if err != nil {
			return nil, err
		}
		if err := s.checkGrant(ctx, op.Caller, &spec, id); err != nil {
			return nil, err
		}
		if changed, err := op.RecordUpdate(grantSubject(spec), grant.Stamp, grant.GrantSpec, spec); !changed {
			return grant, err
		}
		grant.GrantSpec = spec
		if err := op.SaveGrant(grant); err != nil {
			return nil, err
		}
		return grant, op.requireAnAdmin(ctx)
	})
}

// DeleteGrant takes a role away.
func (s *Service) DeleteGrant(ctx context.Context, change Change, id string) error {
	return change.Do(ctx, Anyone, func(op *Operation) error {
		grant, err := s.editableGrant(ctx, op.Caller, id)
		if err != nil {
			return err
		}
		if err := op.RecordDelete(grantSubject(grant.GrantSpec), grant.Stamp, grant.GrantSpec); err != nil {
			return err
		}
		if err := op.DeleteGrant(id); err != nil {
			return err
		}
		return op.requireAnAdmin(ctx)
	})
}

// editableGrant returns a grant that the caller could have given, so that a project's admin cannot remove its owner.
func (s *Service) editableGrant(ctx context.Context, caller *Caller, id string) (*model.Grant, error) {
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
	type lookUp func(context.Context, store.Reader, *model.GrantSpec) (field string, err error)
	for _, find := range []lookUp{s.findGrantee, findPlace} {
		if field, err := find(ctx, caller.Data, spec); model.IsKind(err, model.KindNotFound) {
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
	same, err := caller.Data.SameGrant(ctx, *spec)
	if same != nil && same.ID != id {
		return model.Errorf(model.KindConflict, "duplicate",
			"%s already has the role %s on %s.", cmp.Or(spec.User, spec.Team), spec.Role, spec.Place)
	}
	return err
}

func (s *Service) findGrantee(ctx context.Context, data store.Reader, spec *model.GrantSpec) (field string, err error) {
	if spec.Team == "" {
		spec.User = model.NormalEmail(spec.User)
		_, err := s.Member(ctx, data, spec.User)
		return "user", err
	}
	team, err := data.Team(ctx, spec.Team)
	if err == nil {
		spec.Team = team.Name
	}
	return "team", err
}

func findPlace(ctx context.Context, data store.Reader, spec *model.GrantSpec) (field string, err error) {
	if spec.Project == "" {
		return "", nil
	}
	project, err := data.Project(ctx, spec.Project)
	if err == nil && spec.Environment != "" && project.Environments[spec.Environment] == nil {
		return "environment", model.NotFound("environment", spec.Environment)
	}
	return "project", err
}
