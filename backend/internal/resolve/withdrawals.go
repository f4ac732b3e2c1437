package resolve

import (
	"maps"
	"slices"

	"loadout/internal/model"
)

// IsWithdrawn reports whether a server was removed, renamed or disabled, or lost its trust.
func IsWithdrawn(before, after *model.Server) bool {
	if before == nil || after == nil {
		return before != nil
	}
	return before.IsEnabled() && !after.IsEnabled() || before.Trusted && !after.Trusted
}

// Withdrawals lists what the change takes from new tasks, and so running ones may still have.
// Each is the choice of a revocation, with no place.
func (c *Comparison) Withdrawals() []model.Revocation {
	var withdrawals []model.Revocation
	secrets := Named[Secret]{}
	for _, name := range Differing(c.Before.Environment.Secrets, c.After.Environment.Secrets) {
		secret, now := c.Before.Environment.Secrets[name], c.After.Environment.Secrets[name]
		if secret == nil {
			continue
		}
		if now == nil || secret.VersionID != "" && now.VersionID == "" || secret.IsExposed() && !now.IsExposed() ||
			len(Without(secret.Destinations, now.Destinations)) > 0 {
			secrets.Add(secret.Name, secret)
			withdrawals = append(withdrawals, model.Revocation{Secret: secret.Name})
		} else if secret.VersionID != "" && secret.VersionID != now.VersionID {
			withdrawals = append(withdrawals, model.Revocation{Secret: secret.Name, StaleOnly: true})
		}
	}

	refs := maps.Clone(c.wants.Before)
	maps.Copy(refs, c.wants.After)
	for _, name := range c.changedServers {
		refs[name] = nil
	}
	var servers []string
	for ref := range refs {
		switch holder := c.Before.holder(ref); {
		case holder == nil || c.leavesAlone(ref, holder):
		case !c.withdraws(holder):
			if c.gainsObstacle(ref, secrets) {
				servers = append(servers, ref)
			}
		case c.Before.holder(holder.Name) == holder:
			servers = append(servers, model.Fold(holder.Name)) // This finds it under any ref.
		default:
			servers = append(servers, ref)
		}
	}
	for _, name := range model.SortedSet(servers) {
		withdrawals = append(withdrawals, model.Revocation{Server: name})
	}
	return withdrawals
}

// Shadowed lists the withdrawn servers whose name stands for another. Only a task from before that can have one.
func (c *Comparison) Shadowed() (servers []*model.Server) {
	for _, name := range c.changedServers {
		holder := c.Before.holder(name)
		for _, server := range c.Before.Candidates(name) {
			if server != holder && c.withdraws(server) {
				servers = append(servers, server)
			}
		}
	}
	return servers
}

// leavesAlone reports that a ref has the same server, and that nothing which resolving it reads has changed.
func (c *Comparison) leavesAlone(ref string, holder *model.Server) bool {
	before, after := c.Before, c.After
	if before.Project.Bindings[ref] != nil || after.Project.Bindings[ref] != nil || after.Winner(ref) != holder {
		return false
	}
	for _, row := range holder.Rows() {
		if differ(before.Environment.Secrets.Get(row.Secret), after.Environment.Secrets.Get(row.Secret)) {
			return false
		}
	}
	return true
}

// withdraws reports whether the change withdraws a server, from all projects or from this one.
func (c *Comparison) withdraws(server *model.Server) bool {
	after := c.After.counterpart(server)
	return IsWithdrawn(server, after) || c.Before.isOffered(server) && !c.After.isOffered(after)
}

// gainsObstacle reports whether there is a new kind of obstacle to a ref, other than one of some secrets.
func (c *Comparison) gainsObstacle(ref string, secrets Named[Secret]) bool {
	return slices.ContainsFunc(c.After.obstacles(ref, "", ""), func(reason model.Reason) bool {
		sameKind := func(earlier model.Reason) bool { return earlier.Code == reason.Code }
		return secrets.Get(reason.Subject) == nil && !slices.ContainsFunc(c.Before.obstacles(ref, "", ""), sameKind)
	})
}

// holder returns the server that tasks have under a ref: its winner or, if all are switched off, the likeliest one.
func (c *Context) holder(ref string) *model.Server {
	if winner := c.Winner(ref); winner != nil {
		return winner
	}
	if binding := c.Project.Bindings.Get(ref); binding != nil && binding.Target != nil {
		return c.Project.Target(c.Platform, binding.Target)
	}
	if candidates := c.Candidates(ref); len(candidates) > 0 {
		return candidates[0]
	}
	return nil
}

// counterpart returns the server of the same home and name, or nil.
func (c *Context) counterpart(server *model.Server) *model.Server {
	if server.Scope == model.EnvironmentScope {
		return c.Environment.Servers.Get(server.Name)
	}
	return c.Project.Target(c.Platform, new(model.CandidateOf(server).Target))
}
