package access

import "loadout/internal/model"

// Nobody hands on, or takes away, what their own credential does not hold.

// mustHold fails unless the member holds all the permissions at a place.
func (m *Member) mustHold(permissions []model.Permission, place model.Place) error {
	for _, permission := range permissions {
		if !m.Can(permission, place) {
			return escalation(permission, place.String())
		}
	}
	return nil
}

// mustHoldRole fails unless the member holds all that a grant gives.
func (m *Member) mustHoldRole(grant model.GrantSpec) error {
	return m.mustHold(m.policy.roles.Get(grant.Role).Permissions, grant.Place)
}

// mustHoldAllOf fails unless the member holds everything that another does, or would if they were enabled.
func (m *Member) mustHoldAllOf(other Member) error {
	for _, place := range other.holder.places {
		for _, permission := range model.Permissions {
			if !m.Can(permission, place) && other.holds(permission, place) {
				return escalation(permission, place.String())
			}
		}
	}
	return nil
}

func escalation(permission model.Permission, where string) error {
	return model.Errorf(model.KindForbidden, "escalation",
		"This involves %s on %s, which your credential does not hold. Ask someone who holds it.", permission, where)
}
