package access

import (
	"slices"

	"loadout/internal/model"
)

// Member is a user with the roles that they hold, themselves or through teams.
type Member struct {
	User   *model.User
	policy *policy
	roles  map[model.Place][]string
	// limit, unless empty, is the most that the credential in use may do.
	limit []model.Permission
}

// Request is what a caller asks of any change, beside its content.
type Request struct {
	ID string
	// DryRun checks a change and stores nothing.
	DryRun bool
	// IfMatch, unless empty, lists the entity tags that the thing to change may have.
	IfMatch string
}

// Caller is a member acting through one credential, in one request.
type Caller struct {
	*Member
	Request Request
	token   *model.Token
}

// narrowed returns the member as a token with these permissions, or with none given any, would have them.
func (m Member) narrowed(permissions []model.Permission) *Member {
	m.limit = permissions
	return &m
}

func (m *Member) isNarrowed() bool { return len(m.limit) > 0 }

func (m *Member) mayUse(permission model.Permission) bool {
	return !m.User.IsDisabled() && (!m.isNarrowed() || slices.Contains(m.limit, permission))
}

// Can reports whether the member holds a permission at a place, through a grant there or above.
func (m *Member) Can(permission model.Permission, place model.Place) bool {
	return m.mayUse(permission) && (m.policy.allows(m.roles[model.Installation], permission) ||
		m.policy.allows(m.roles[place.WholeProject()], permission) ||
		m.policy.allows(m.roles[place], permission))
}

// CanAny reports whether the member holds at least one of the permissions at a place.
func (m *Member) CanAny(place model.Place, permissions ...model.Permission) bool {
	return slices.ContainsFunc(permissions, func(permission model.Permission) bool { return m.Can(permission, place) })
}

// Sees reports whether the member may know that a project or environment exists.
func (m *Member) Sees(place model.Place) bool {
	return m.CanAny(place, model.ProjectPermissions...) || place.Environment == "" && slices.ContainsFunc(
		m.Reach(model.ProjectPermissions...).Places, func(held model.Place) bool { return held.Project == place.Project })
}

// HasGrants reports whether the member has been given anything at all.
func (m *Member) HasGrants() bool { return len(m.roles) > 0 }

// Permissions lists what the member holds at a place.
func (m *Member) Permissions(place model.Place) []model.Permission {
	return slices.DeleteFunc(slices.Clone(model.Permissions), func(permission model.Permission) bool { return !m.Can(permission, place) })
}

// Reach returns everywhere that the member holds at least one of the permissions.
func (m *Member) Reach(permissions ...model.Permission) model.Reach {
	if m.CanAny(model.Installation, permissions...) {
		return model.Reach{Everywhere: true}
	}
	var reach model.Reach
	for place := range m.roles {
		if m.CanAny(place, permissions...) {
			reach.Places = append(reach.Places, place)
		}
	}
	return reach
}

// Require fails unless the member holds one of the permissions at a place. Someone who cannot see the place is told that it does not exist.
func (m *Member) Require(place model.Place, permissions ...model.Permission) error {
	if m.CanAny(place, permissions...) {
		return nil
	}
	if place != model.Installation && !m.Sees(place) {
		return m.Hidden(place)
	}
	return model.Errorf(model.KindForbidden, "forbidden", "This takes the permission %s on %s. Ask an admin for it, or use a token that holds it.", permissions[0], place)
}

// RequireView fails, as if the place did not exist, unless the member holds projects:view or one of the other permissions there.
func (m *Member) RequireView(place model.Place, others ...model.Permission) error {
	if m.Can(model.ViewProjects, place) || m.CanAny(place, others...) {
		return nil
	}
	return m.Hidden(place)
}

// RequireCatalog fails unless the member may read the catalog, packages, profiles and roles, which takes any grant.
func (m *Member) RequireCatalog() error {
	if m.HasGrants() {
		return nil
	}
	return model.Errorf(model.KindNotFound, "not_found", "You have no grants yet, so there is nothing that you can see. Ask an admin for one.")
}

// Hidden returns the error that the member would get if the place did not exist.
func (m *Member) Hidden(place model.Place) error {
	if place.Environment != "" && m.Sees(place.WholeProject()) {
		return model.NotFound("environment", place.Environment)
	}
	return model.NotFound("project", place.Project)
}

// mustHold is the rule that nobody hands on what their credential does not hold.
func (m *Member) mustHold(permissions []model.Permission, place model.Place) error {
	for _, permission := range permissions {
		if !m.Can(permission, place) {
			return escalation(permission, place.String())
		}
	}
	return nil
}

// mustCover fails unless the member holds everything that another does.
func (m *Member) mustCover(other *Member) error {
	for place, roles := range other.roles {
		for _, permission := range model.Permissions {
			handedOn := m.policy.allows(roles, permission) && (!other.isNarrowed() || slices.Contains(other.limit, permission))
			if handedOn && !m.Can(permission, place) {
				return escalation(permission, place.String())
			}
		}
	}
	return nil
}

func escalation(permission model.Permission, where string) error {
	return model.Errorf(model.KindForbidden, "escalation", "This involves %s on %s, which your credential does not hold. Ask someone who holds it.", permission, where)
}
