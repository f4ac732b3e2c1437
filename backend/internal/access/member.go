package access

import (
	"context"
	"maps"
	"slices"

	"loadout/internal/model"
	"loadout/internal/store"
)

// Member is a user with what they may do, through their own grants and their teams'.
type Member struct {
	User   *model.User
	holder *holder
	policy *policy
	// limit is the most that the credential in use may do.
	limit permissionSet
	// confirmedLimit is what a confirmation would raise it to. It is zero unless the credential is a login.
	confirmedLimit permissionSet
}

// Member returns a user with all that they hold, or a not-found error. The email must be in its normal form.
func (s *Service) Member(ctx context.Context, data store.Reader, email string) (Member, error) {
	load := func(ctx context.Context, data store.Reader) (*holder, error) { return loadHolder(ctx, data, email) }
	holder, err := s.holders.Get(ctx, data, email, load, store.UserTopic(email))
	if err != nil {
		return Member{}, err
	}
	policy, err := s.policies.Get(ctx, data, struct{}{}, loadPolicy, store.RolesTopic)
	return Member{User: holder.user, holder: holder, policy: policy, limit: everyPermission}, err
}

// narrowed returns the member as a token with these permissions, or with none given any, would have them.
func (m Member) narrowed(permissions []model.Permission) Member {
	if m.limit = everyPermission; len(permissions) > 0 {
		m.limit = setOf(permissions)
	}
	return m
}

func (m *Member) isNarrowed() bool { return m.limit != everyPermission }

// holds is Can, whether or not the user is disabled.
func (m *Member) holds(permission model.Permission, place model.Place) bool {
	return m.holder.holds(m.policy, question{m.limit, place, permission})
}

// Can reports whether the member holds a permission at a place, through a grant there or above.
func (m *Member) Can(permission model.Permission, place model.Place) bool {
	return !m.User.IsDisabled() && m.holds(permission, place)
}

// CanAny reports whether the member holds at least one of the permissions at a place.
func (m *Member) CanAny(place model.Place, permissions ...model.Permission) bool {
	return slices.ContainsFunc(permissions, func(permission model.Permission) bool { return m.Can(permission, place) })
}

// Sees reports whether the member may know that a project or environment exists.
func (m *Member) Sees(place model.Place) bool {
	if m.CanAny(place, model.ProjectPermissions...) {
		return true
	}
	grants := m.holder.grants[place.Project]
	// Whoever holds something in one of its environments sees the project.
	return place.Environment == "" && slices.ContainsFunc(grants, func(grant model.GrantSpec) bool {
		return m.CanAny(grant.Place, model.ProjectPermissions...)
	})
}

// HasGrants reports whether the member has been given anything at all.
func (m *Member) HasGrants() bool { return len(m.holder.places) > 0 }

// Permissions lists what the member holds at a place.
func (m *Member) Permissions(place model.Place) []model.Permission {
	lacks := func(permission model.Permission) bool { return !m.Can(permission, place) }
	return slices.DeleteFunc(slices.Clone(model.Permissions), lacks)
}

// permissionsAnywhere lists what the member holds at one place or another.
func (m *Member) permissionsAnywhere() []model.Permission {
	// A role gives the same wherever it is granted, so one place for each will do, however many grants there are.
	placeOf := map[string]model.Place{}
	for _, grants := range m.holder.grants {
		for _, grant := range grants {
			placeOf[grant.Role] = grant.Place
		}
	}
	places := slices.Collect(maps.Values(placeOf))
	return slices.DeleteFunc(slices.Clone(model.Permissions), func(permission model.Permission) bool {
		return !slices.ContainsFunc(places, func(place model.Place) bool { return m.Can(permission, place) })
	})
}

// PlacesWith returns everywhere that the member holds at least one of the permissions.
func (m *Member) PlacesWith(permissions ...model.Permission) model.PlaceSet {
	if m.CanAny(model.Installation, permissions...) {
		return model.PlaceSet{Everywhere: true}
	}
	lacking := func(place model.Place) bool { return !m.CanAny(place, permissions...) }
	return model.PlaceSet{Places: slices.DeleteFunc(slices.Clone(m.holder.places), lacking)}
}

// Require fails unless the member holds one of the permissions at a place.
// Someone who cannot see the place is told that it does not exist.
func (m *Member) Require(place model.Place, permissions ...model.Permission) error {
	if m.CanAny(place, permissions...) {
		return nil
	}
	if place != model.Installation && !m.Sees(place) {
		return m.refusal(m.NotFound(place), place, permissions...)
	}
	forbidden := model.Errorf(model.KindForbidden, "forbidden",
		"This takes the permission %s on %s. Ask an admin for it, or use a token that holds it.", permissions[0], place)
	return m.refusal(forbidden, place, permissions...)
}

// RequireView fails, as if the place did not exist, unless the member holds projects:view or one of the others there.
func (m *Member) RequireView(place model.Place, others ...model.Permission) error {
	if m.Can(model.ViewProjects, place) || m.CanAny(place, others...) {
		return nil
	}
	return m.refusal(m.NotFound(place), place, others...)
}

// RequireCatalog fails unless the member may read the catalog, packages, profiles and roles, which takes any grant.
func (m *Member) RequireCatalog() error {
	if m.HasGrants() {
		return nil
	}
	return model.Errorf(model.KindNotFound, "not_found",
		"You have no grants yet, so there is nothing that you can see. Ask an admin for one.")
}

// NotFound returns the error that the member would get if the place did not exist.
func (m *Member) NotFound(place model.Place) error {
	if place.Environment != "" && m.Sees(place.WholeProject()) {
		return model.EnvironmentNotFound(place.Environment)
	}
	return model.NotFound("project", place.Project)
}
