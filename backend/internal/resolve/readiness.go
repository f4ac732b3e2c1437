package resolve

import (
	"slices"

	"loadout/internal/model"
)

// EvaluateOwn evaluates a server as its own name would use it: with that name's binding, if it is the target.
func (c *Context) EvaluateOwn(server *model.Server) *Effective {
	return c.Evaluate(server, c.OwnBinding(server))
}

// OwnBinding returns the binding of a server's name, if that chooses the server.
func (c *Context) OwnBinding(server *model.Server) *model.Binding {
	binding := c.Project.Bindings.Get(server.Name)
	if binding != nil && binding.IsEnabled() && binding.Target.Is(server) {
		return binding
	}
	return nil
}

// ReadinessOf says what a task that asks for a project's or an environment's server by its name would get.
func (c *Context) ReadinessOf(server *model.Server) *model.Readiness {
	if server.Scope == model.EnvironmentScope {
		c = c.withAgent(c.Environment.DefaultAgent) // Its environment asks for it. Any agent may ask for a project's.
	}
	effective := c.EvaluateOwn(server)
	readiness := &model.Readiness{Environment: c.Environment.Name, Reasons: effective.Reasons}
	if len(effective.Server.Overlaid) > 0 {
		readiness.Overlaid = &effective.Server
	}
	if binding := c.OwnBinding(server); binding != nil && !binding.Rules().IsEmpty() {
		readiness.BindingRules = new(binding.Rules())
	}
	// The server may be newer than the context, as in the reply to a save.
	isIt := func(other *model.Server) bool { return other.Key(other.Name) == server.Key(server.Name) }
	candidates := c.Candidates(server.Name)
	if at := slices.IndexFunc(candidates, isIt); at >= 0 {
		candidates[at] = server
	}
	binding := c.Project.Bindings.Get(server.Name)
	switch winner, obstacle := c.choose(server.Name, binding, candidates); {
	case winner == nil && server.IsEnabled():
		obstacle.Fix = c.fixChoice(obstacle.Code, server.Name, binding, candidates)
		readiness.Reasons = []model.Reason{obstacle}
	case winner != nil && !isIt(winner):
		readiness.Instead = new(model.CandidateOf(winner).Target)
	}
	return readiness
}
