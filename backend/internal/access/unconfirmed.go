package access

import (
	"cmp"
	"errors"

	"loadout/internal/model"
)

// What a login is refused only for want of a confirmation has an error of its own, so that a terminal can get one.

var errUnconfirmed = model.Errorf(model.KindForbidden, model.ConfirmationRequired,
	"A saved login can only view, launch and look after its owner's tasks and values. "+
		"To manage for the next %.0f minutes, run: loadout login", model.ConfirmationTTL.Minutes())

// IsUnconfirmed reports whether a refusal is one that a confirmation would lift.
func IsUnconfirmed(err error) bool { return errors.Is(err, errUnconfirmed) }

// unconfirmed returns the member as a login would have them.
func (m Member) unconfirmed() Member {
	m.limit, m.confirmedLimit = m.limit&setOf(model.LoginPermissions), m.limit
	return m
}

func (m *Member) isUnconfirmed() bool { return m.confirmedLimit != 0 }

func (m Member) confirmed() *Member {
	m.limit, m.confirmedLimit = m.confirmedLimit, 0
	return &m
}

// CanOnceConfirmed is Can for advice on what to do next, since a login can get its confirmation on the way.
func (m *Member) CanOnceConfirmed(permission model.Permission, place model.Place) bool {
	return m.Can(permission, place) || m.isUnconfirmed() && m.confirmed().Can(permission, place)
}

// Confirmed is the rule that the caller is no login without a confirmation. It is for managing that takes no
// permission of its own.
func Confirmed(caller *Caller) error {
	if caller.isUnconfirmed() {
		return errUnconfirmed
	}
	return nil
}

// refusal returns why the member cannot use any of some permissions at a place, unless a confirmation is all it takes.
func (m *Member) refusal(why error, place model.Place, permissions ...model.Permission) error {
	if m.isUnconfirmed() && m.confirmed().CanAny(place, permissions...) {
		return errUnconfirmed
	}
	return why
}

// Check applies a rule, and says so if a confirmation is all that it lacks.
func (c *Caller) Check(rule Rule) error {
	err := rule(c)
	if err == nil || !c.isUnconfirmed() {
		return err
	}
	confirmed := *c
	confirmed.Member = *c.confirmed()
	return cmp.Or(rule(&confirmed), error(errUnconfirmed))
}

// hides is the rule that refuses whom another does, as if a thing were not there.
func hides(rule Rule, noun, id string) Rule {
	return func(caller *Caller) error {
		if rule(caller) != nil {
			return model.NotFound(noun, id)
		}
		return nil
	}
}
