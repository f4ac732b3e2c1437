package resolve

import (
	"fmt"
	"slices"
	"strings"

	"loadout/internal/model"
)

// Host is what is known of the process that would connect to a server or start it.
type Host struct {
	// Getenv reads a variable of Loadout's server.
	Getenv func(name string) string
	// Blocks reports whether the address guard is sure to refuse a URL.
	Blocks func(url string, trusted bool) bool
	// Hosting says why no server can be hosted, or returns nil.
	Hosting func() *model.Reason
	// TaskEnv, unless nil, holds the variables that are set on the task's own host, which then judges direct servers.
	TaskEnv map[string]bool
}

// WithTaskEnv returns the host for a launch from elsewhere. A nil list changes nothing.
func (h Host) WithTaskEnv(names []string) Host {
	if names != nil {
		h.TaskEnv = make(map[string]bool, len(names))
		for _, name := range names {
			h.TaskEnv[name] = true
		}
	}
	return h
}

// Context is everything that the resolution of a ref depends on.
type Context struct {
	Platform    *Platform
	Project     *Project
	Environment *Environment
	// ProjectTests and PlatformTests hold the connection tests that were run in each.
	ProjectTests, PlatformTests Tests
	Health                      Health
	// Agent may be empty, and then every server suits it.
	Agent  model.Agent
	UserID string
	Person Person
	// SharedConnections are the environment's.
	SharedConnections Connections
	Host              Host
	// undelegated says that the person is left out, because someone else launches where they have not allowed it.
	undelegated bool
}

// Outside returns the context of a platform server or a template that is looked at from no project.
func Outside(platform *Platform, host Host) *Context {
	return &Context{Platform: platform, Project: &Project{}, Environment: &Environment{}, Host: host}
}

// Resolve returns the effective server of a ref with its provenance, and every reason why it is unavailable.
func (c *Context) Resolve(want Want) model.LedgerEntry {
	entry := model.LedgerEntry{Ref: want.Ref, Required: want.Required, Sources: want.Sources, Class: model.Auto}
	candidates := c.Candidates(want.Ref)
	binding := c.Project.Bindings.Get(want.Ref)
	winner, obstacle := c.choose(want.Ref, binding, candidates)
	if binding != nil {
		entry.Class = model.Bound
	}
	if winner == nil {
		obstacle.Fix = c.fixChoice(obstacle.Code, want.Ref, binding, candidates)
		if entry.Reasons = []model.Reason{obstacle}; binding == nil {
			c.recommend(&entry)
		} else if binding.Target == nil {
			entry.Recommended = bindable(want.Ref, candidates)
		}
	} else {
		effective := c.evaluateAs(want.Ref, winner, binding)
		effective.Server.Required = want.Required
		entry.Server, entry.Reasons, entry.LastTest = &effective.Server, effective.Reasons, effective.LastTest
		entry.Connection, entry.Health = effective.Connection, effective.Health
		if !slices.Contains(candidates, winner) {
			candidates = slices.Insert(candidates, 0, winner)
		}
	}
	for _, server := range candidates {
		candidate := model.CandidateOf(server)
		candidate.Winner = server == winner
		entry.Candidates = append(entry.Candidates, candidate)
	}
	for _, reason := range entry.Reasons {
		// A mistake in the configuration outranks a server that is merely not ready.
		if entry.Class != model.Misconfigured {
			entry.Class = reason.Code.Class()
		}
	}
	return entry
}

// Candidates lists the servers that bear a ref's name and that the project may use, enabled or not,
// in order of precedence.
func (c *Context) Candidates(ref string) []*model.Server {
	servers := []*model.Server{c.Environment.Servers.Get(ref), c.Project.Servers.Get(ref), c.Platform.Servers.Get(ref)}
	firstTemplate := len(servers)
	for _, attached := range c.Project.Packages {
		if template := attached.Package.Servers.Get(ref); template != nil {
			servers = append(servers, template)
		}
	}
	slices.SortFunc(servers[firstTemplate:], func(a, b *model.Server) int {
		return strings.Compare(a.Package, b.Package)
	})
	return slices.DeleteFunc(servers, func(server *model.Server) bool { return server == nil || !c.isOffered(server) })
}

// isOffered reports whether the project may use a server. From outside any project, all can be looked at.
func (c *Context) isOffered(server *model.Server) bool {
	return c.Project.Name == "" || server.IsOfferedTo(c.Project.Name)
}

// Winner returns the server that a ref stands for, ready or not, or nil.
func (c *Context) Winner(ref string) *model.Server {
	winner, _ := c.choose(ref, c.Project.Bindings.Get(ref), c.Candidates(ref))
	return winner
}

// choose picks the server for a ref, or says why there is none.
func (c *Context) choose(ref string, binding *model.Binding, candidates []*model.Server) (*model.Server, model.Reason) {
	if binding == nil {
		return byPrecedence(ref, candidates)
	}
	if !binding.IsEnabled() {
		return nil, model.Reason{
			Code: model.OptedOut, Message: fmt.Sprintf("The project has opted out of %s.", ref),
			Remedy: "Enable or delete the binding under Project → MCPs.",
		}
	}
	switch target := c.Project.Target(c.Platform, binding.Target); {
	case target == nil:
		return nil, model.Reason{
			Code: model.TargetMissing,
			Message: fmt.Sprintf("The binding targets the %s server %s, which is gone.",
				binding.Target.Scope, binding.Target.Name),
			Remedy: "Choose another target for the binding, or delete it.",
		}
	case !c.isOffered(target):
		return nil, NotOffered(target, c.Project.Name)
	default:
		return target, model.Reason{}
	}
}

// NotOffered explains a binding to a platform server that is kept for other projects.
func NotOffered(server *model.Server, project string) model.Reason {
	return model.Reason{
		Code:    model.NotOffered,
		Message: fmt.Sprintf("The platform server %s is not offered to the project %s.", server.Name, project),
		Remedy:  "Ask someone with catalog:manage to add it to the server's projects, or choose another target.",
	}
}

// bindable returns the server that would win without a binding, unless no binding can target it.
func bindable(ref string, candidates []*model.Server) *model.Target {
	if winner, _ := byPrecedence(ref, candidates); winner != nil && winner.Scope != model.EnvironmentScope {
		return new(model.CandidateOf(winner).Target)
	}
	return nil
}

func byPrecedence(ref string, candidates []*model.Server) (*model.Server, model.Reason) {
	isDisabled := func(server *model.Server) bool { return !server.IsEnabled() }
	enabled := slices.DeleteFunc(slices.Clone(candidates), isDisabled)
	switch {
	case len(candidates) == 0:
		return nil, model.Reason{
			Code: model.NoCandidate, Message: fmt.Sprintf("No server is named %s.", ref),
			Remedy: "Add a server of that name, or bind the ref to an existing one under Project → MCPs.",
		}
	case len(enabled) == 0:
		return nil, model.Reason{
			Code: model.NoCandidate, Message: fmt.Sprintf("Every server named %s is disabled.", ref),
			Remedy: fmt.Sprintf("Enable the %s server, or bind the ref to another one.", candidates[0].Scope),
		}
	case enabled[0].Scope == model.PackageScope && len(enabled) > 1:
		return nil, model.Reason{
			Code:    model.Ambiguous,
			Message: fmt.Sprintf("The packages %s and %s both offer %s.", enabled[0].Package, enabled[1].Package, ref),
			Remedy:  "Bind the ref to one of them under Project → MCPs.",
		}
	}
	return enabled[0], model.Reason{}
}
