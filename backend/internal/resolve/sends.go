package resolve

import (
	"maps"
	"slices"
	"strings"

	"loadout/internal/model"
)

// SecretUses holds the servers and overlays that name each secret, by its name in lower case.
type SecretUses map[string][]model.SecretUse

func (u SecretUses) add(kind, name string, rows *model.Definition, target *model.Server) {
	for _, secret := range rows.SecretNames() {
		var use model.SecretUse
		if target != nil {
			use = useOf(rows, &target.Definition, target.Name, secret)
		}
		use.Kind, use.Name = kind, name
		u[model.Fold(secret)] = append(u[model.Fold(secret)], use)
	}
}

// useOf sums up the rows that name a secret, however they spell it. They are the target's own, or an overlay's.
func useOf(rows, target *model.Definition, targetName, secret string) model.SecretUse {
	use := model.SecretUse{TakesFile: true, AsKey: true}
	for field, row := range rows.Rows() {
		if strings.EqualFold(row.Secret, secret) {
			destinations := target.Destinations(targetName, field.List)
			use.Destinations = append(use.Destinations, Without(destinations, use.Destinations)...)
			use.TakesFile = use.TakesFile && field.List.TakesFile(target.Transport)
			use.AsKey = use.AsKey && field.List == model.KeyRow
			use.AsClientSecret = use.AsClientSecret || field.List == model.ClientSecretRow
		}
	}
	return use
}

// Suited returns the uses that can have a secret as it is.
func (u SecretUses) Suited(secret *model.Secret) []model.SecretUse {
	isUnsuited := func(use model.SecretUse) bool { return !secret.Suits(use.TakesFile) }
	return slices.DeleteFunc(slices.Clone(u[model.Fold(secret.Name)]), isUnsuited)
}

func (u SecretUses) addServer(kind string, server *model.Server) {
	if server != nil {
		u.add(kind, server.Name, &server.Definition, server)
	}
}

func (u SecretUses) addBinding(binding *model.Binding, target *model.Server) {
	if binding != nil {
		u.add(model.UsedByBinding, binding.Ref, binding.Overlay.Definition(), target)
	}
}

// SecretUses returns the uses that all of a project's environments share.
func (p *Project) SecretUses(platform *Platform) SecretUses {
	uses := SecretUses{}
	for _, server := range p.Servers.Sorted() {
		uses.addServer(model.UsedByProjectServer, server)
	}
	for _, binding := range p.Bindings.Sorted() {
		uses.addBinding(binding, p.Target(platform, binding.Target))
	}
	return uses
}

// ChangedUses is SecretUses for just those servers and bindings of a project that a change reaches.
func ChangedUses(platform Sides[*Platform], project Sides[*Project]) Sides[SecretUses] {
	before, after := project.Before, project.After
	uses := changedUses(model.UsedByProjectServer, before.Servers, after.Servers)
	changed := func(ref string) {
		was, is := before.Bindings[ref], after.Bindings[ref]
		from, to := before.targetOf(platform.Before, was), after.targetOf(platform.After, is)
		if differ(was, is) || differ(from, to) {
			uses.Before.addBinding(was, from)
			uses.After.addBinding(is, to)
		}
	}
	for ref := range before.Bindings {
		changed(ref)
	}
	for ref := range after.Bindings {
		if before.Bindings[ref] == nil {
			changed(ref)
		}
	}
	return uses
}

// ChangedUsesIn is ChangedUses for the servers of an environment.
func ChangedUsesIn(before, after *Environment) Sides[SecretUses] {
	return changedUses(model.UsedByEnvironmentServer, before.Servers, after.Servers)
}

func changedUses(kind string, before, after Named[model.Server]) Sides[SecretUses] {
	uses := Sides[SecretUses]{SecretUses{}, SecretUses{}}
	for _, name := range Differing(before, after) {
		uses.Before.addServer(kind, before[name])
		uses.After.addServer(kind, after[name])
	}
	return uses
}

func (p *Project) targetOf(platform *Platform, binding *model.Binding) *model.Server {
	if binding == nil {
		return nil
	}
	return p.Target(platform, binding.Target)
}

// In returns a project's uses after those of one environment's own servers. The result may share with the project's.
func (u SecretUses) In(environment *Environment) SecretUses {
	own := SecretUses{}
	for _, server := range environment.Servers.Sorted() {
		own.addServer(model.UsedByEnvironmentServer, server)
	}
	if len(own) == 0 {
		return u
	}
	all := maps.Clone(u)
	for secret, uses := range own {
		all[secret] = append(uses, u[secret]...)
	}
	return all
}

// SecretUses returns the uses in the context's environment.
func (c *Context) SecretUses() SecretUses { return c.Project.SecretUses(c.Platform).In(c.Environment) }

// Needed lists where a secret's uses send it.
func (u SecretUses) Needed(secret *model.Secret) []string {
	var destinations []string
	for _, use := range u[model.Fold(secret.Name)] {
		destinations = append(destinations, use.Destinations...)
	}
	if secret.IsExposed() {
		destinations = append(destinations, model.TaskDestination)
	}
	return model.SortedSet(destinations)
}

// PendingOrigins lists what a value for all projects lacks to serve those of a secret's uses that it could.
func (u SecretUses) PendingOrigins(secret *model.Secret, origins []string) []string {
	var pending []string
	for _, use := range u.Suited(secret) {
		if staysAtItsOrigin(use) {
			pending = append(pending, Without(use.Destinations, origins)...)
		}
	}
	return model.SortedSet(pending)
}

// Sends lists the shared values, and the user's own, that go somewhere that they did not.
// A secret that went nowhere, and was kept for just that destination, is not among them.
func (c *Comparison) Sends() []model.SecretSend {
	before, after := c.Before.Environment, c.After.Environment
	own := ChangedUsesIn(before, after)
	values := c.values[c.After.UserID]
	names := slices.Concat(Differing(before.Secrets, after.Secrets), Differing(values.Before, values.After))
	for _, uses := range []SecretUses{own.Before, own.After, c.changedUses.Before, c.changedUses.After} {
		names = slices.AppendSeq(names, maps.Keys(uses))
	}
	var sends []model.SecretSend
	for _, name := range model.SortedSet(names) {
		if secret := after.Secrets[name]; secret != nil {
			changed := slices.Concat(own.After[name], c.changedUses.After[name])
			shared, personal := c.sendsOf(secret, false, changed), c.sendsOf(secret, true, changed)
			sends = append(sends, slices.Concat(shared, personal, c.ownSends(secret))...)
		}
	}
	return sends
}

// sendsOf is Sends for a secret's shared value, or the user's own. It looks at the secret's other uses, of which
// there may be many, only if those that have changed do not give the answer.
func (c *Comparison) sendsOf(secret *Secret, personal bool, changed []model.SecretUse) (sends []model.SecretSend) {
	was := c.Before.Environment.Secrets.Get(secret.Name)
	known := was.approved(c.Before.UserID, personal)
	if len(known) > 1 { // A single one is known whether or not the value went there.
		if reached := was.reached(c.uses().Before[model.Fold(was.Name)], known); len(reached) > 0 {
			known = reached
		}
	}
	fresh := Without(secret.approved(c.After.UserID, personal), known)
	for _, destination := range model.SortedSet(fresh) {
		isReached := func(uses []model.SecretUse) bool { return len(secret.reached(uses, []string{destination})) > 0 }
		uses := changed
		if !isReached(uses) || sendOf(secret.Name, personal, destination, uses).AsKey {
			uses = c.uses().After[model.Fold(secret.Name)]
		}
		if isReached(uses) {
			sends = append(sends, sendOf(secret.Name, personal, destination, uses))
		}
	}
	return sends
}

// sendOf describes a value that goes to a destination through some uses.
func sendOf(secret string, personal bool, destination string, uses []model.SecretUse) model.SecretSend {
	sendsIt := func(use model.SecretUse) bool { return !use.AsKey && slices.Contains(use.Destinations, destination) }
	return model.SecretSend{
		Secret: secret, Personal: personal, Destination: destination,
		AsKey: destination != model.TaskDestination && !slices.ContainsFunc(uses, sendsIt),
	}
}

// approved returns where tasks may send the shared value, or a user's own. The secret may be nil.
func (s *Secret) approved(userID string, personal bool) []string {
	switch {
	case s == nil || !s.IsFor(model.ForTasks) || personal && s.ByUser[userID] == nil:
		return nil
	case personal:
		return s.ByUser[userID].Destinations
	default:
		return s.Destinations
	}
}

// reached returns those of some destinations that the secret goes to through its uses.
func (s *Secret) reached(uses []model.SecretUse, destinations []string) []string {
	named := SecretUses{model.Fold(s.Name): uses}
	named[model.Fold(s.Name)] = named.Suited(&s.Secret) // No other row gets it.
	isOther := func(destination string) bool { return !slices.Contains(destinations, destination) }
	return slices.DeleteFunc(named.Needed(&s.Secret), isOther)
}
