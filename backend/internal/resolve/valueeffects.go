package resolve

import (
	"maps"
	"reflect"
	"slices"

	"loadout/internal/model"
)

// Owners returns the users who can launch in an environment and whose value for all projects serves one of a secret's
// uses there. It gives each one's ID and origins.
type Owners func(secret string, uses []model.SecretUse) map[string][]string

// Consider has the comparison take a user's values for all projects into account.
func (c *Comparison) Consider(userID string, values Sides[Values]) { c.values[userID] = values }

// contextsOf returns both sides as a user has them.
func (c *Comparison) contextsOf(userID string) (before, after Context) {
	before, after = *c.Before, *c.After
	before.Person.Values, after.Person.Values = c.values[userID].Before, c.values[userID].After
	return before, after
}

// owners lists the users who have, or had, a personal value of a secret that a ref names.
func (c *Comparison) owners(ref string) []string {
	var owners []string
	names := model.SortedSet(append(c.Before.secretsOf(ref), c.After.secretsOf(ref)...))
	c.considerOwners(ref, names)
	for _, name := range names {
		for _, side := range []*Context{c.Before, c.After} {
			if secret := side.Environment.Secrets.Get(name); secret != nil {
				owners = slices.AppendSeq(owners, maps.Keys(secret.ByUser))
			}
		}
		for userID, values := range c.values {
			if values.Before.Get(name) != nil || values.After.Get(name) != nil {
				owners = append(owners, userID)
			}
		}
	}
	return model.SortedSet(owners)
}

// secretsOf names the secrets of a ref's server and of its overlay.
func (c *Context) secretsOf(ref string) []string {
	winner := c.Winner(ref)
	if winner == nil {
		return nil
	}
	names := winner.SecretNames()
	if binding := c.Project.Bindings.Get(ref); binding != nil {
		names = append(names, binding.Overlay.Definition().SecretNames()...)
	}
	return names
}

// considerOwners asks who has a value for all projects of a ref's secrets. That matters only if the ref has changed,
// and nobody could have it without a value of their own.
func (c *Comparison) considerOwners(ref string, names []string) {
	if c.Owners == nil || len(names) == 0 || len(c.Before.obstacles(ref, "", "")) == 0 ||
		reflect.DeepEqual(c.Before.Resolve(Want{Ref: ref}), c.After.Resolve(Want{Ref: ref})) {
		return
	}
	uses := c.uses().Before
	for _, name := range names {
		secret := c.Before.Environment.Secrets.Get(name)
		if secret == nil {
			continue
		}
		for userID, origins := range c.Owners(secret.Name, uses.Suited(&secret.Secret)) {
			if userID == c.Before.UserID {
				continue // Theirs are known in full.
			}
			if c.values[userID].Before == nil {
				values := Values{}
				c.values[userID] = Sides[Values]{values, values}
			}
			c.values[userID].Before.Add(name, usableAt(name, origins))
		}
	}
}

// usableAt stands in for someone else's value, which is not decrypted.
func usableAt(name string, origins []string) *UserSecret {
	own := &UserSecret{Name: name}
	own.Destinations, own.VersionID = origins, anyValue
	own.Facts = model.ValueFacts{Readable: true, HeaderSafe: true, PrivateKey: true}
	return own
}

// served lists the uses of a secret, which may be nil, that a user's value for all projects serves.
func (c *Context) served(secret *Secret, uses SecretUses) []model.SecretUse {
	if secret == nil {
		return nil
	}
	getsAnother := func(use model.SecretUse) bool { return !c.valueFor(secret, use).pin.AllProjects }
	return slices.DeleteFunc(uses.Suited(&secret.Secret), getsAnother)
}

// ownSends lists where the user's value for all projects of a secret goes that they had not allowed.
func (c *Comparison) ownSends(secret *Secret) (sends []model.SecretSend) {
	before, after := c.contextsOf(c.After.UserID)
	if after.Person.Values.Get(secret.Name) == nil {
		return nil
	}
	var allowed, reached []string
	if was := before.Person.Values.Get(secret.Name); was != nil {
		allowed = was.Destinations
	}
	served := after.served(secret, c.uses().After)
	for _, use := range served {
		reached = append(reached, use.Destinations...)
	}
	for _, destination := range Without(model.SortedSet(reached), allowed) {
		sends = append(sends, sendOf(secret.Name, true, destination, served))
	}
	return sends
}

// OwnWithdrawals names the secrets of which the user's value for all projects no longer serves what it did, because
// they have deleted it or taken a destination away.
func (c *Comparison) OwnWithdrawals() (names []string) {
	before, after := c.contextsOf(c.After.UserID)
	for _, name := range Differing(before.Person.Values, after.Person.Values) {
		secret, uses := c.Before.Environment.Secrets.Get(name), c.uses().Before
		isLost := func(use model.SecretUse) bool { return !after.valueFor(secret, use).pin.AllProjects }
		if slices.ContainsFunc(before.served(secret, uses), isLost) {
			names = append(names, secret.Name)
		}
	}
	return names
}
