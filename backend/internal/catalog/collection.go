package catalog

import (
	"cmp"
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// managedWith is the permission that manages the servers of each scope.
var managedWith = map[model.Scope]model.Permission{
	model.EnvironmentScope: model.ManageEnvServers,
	model.ProjectScope:     model.AdministerProject,
	model.PlatformScope:    model.ManageCatalog,
	model.PackageScope:     model.ManagePackages,
}

// Manages is the rule for saving the servers of a home.
func Manages(home model.Home) access.Rule { return access.Needs(home.Place(), managedWith[home.Scope]) }

func views(home model.Home) access.Rule {
	return func(caller *access.Caller) error {
		if home.Project == "" {
			return caller.RequireCatalog()
		}
		return caller.RequireView(home.Place(), managedWith[home.Scope])
	}
}

// collection is the servers of one home, and the context that they are seen in.
type collection struct {
	*resolve.Context
	caller  *access.Caller
	home    model.Home
	servers resolve.Named[model.Server]
}

// collection opens a home that the caller may view.
func (s *Service) collection(ctx context.Context, caller *access.Caller, home model.Home) (*collection, error) {
	if err := views(home)(caller); err != nil {
		return nil, err
	}
	resolving, err := s.Context(ctx, caller.Data, home.Place(), caller.User.ID)
	if err != nil {
		return nil, err
	}
	c := &collection{Context: resolving, caller: caller, home: home}
	switch home.Scope {
	case model.PlatformScope:
		c.servers = c.Platform.Servers
	case model.PackageScope:
		pkg, err := caller.Data.Package(ctx, home.Package, home.Version)
		if err != nil {
			return nil, err
		}
		c.servers = pkg.Servers
	default:
		c.servers = c.Project.ServersAt(home.Environment)
	}
	return c, nil
}

// find opens a home that the caller may view, and returns one of its servers.
func (s *Service) find(
	ctx context.Context, caller *access.Caller, home model.Home, name string,
) (*collection, *model.Server, error) {
	c, err := s.collection(ctx, caller, home)
	if err != nil {
		return nil, nil, err
	}
	server, err := c.servers.Find("server", name)
	return c, server, err
}

// findIn is find for a project's server that is to be resolved in an environment, unless that is empty.
func (s *Service) findIn(
	ctx context.Context, caller *access.Caller, home model.Home, name, environment string,
) (*collection, *model.Server, error) {
	c, server, err := s.find(ctx, caller, home, name)
	if err == nil && home.Scope == model.ProjectScope && environment != "" {
		place := model.Place{Project: home.Project, Environment: environment}
		c.Context, err = s.Context(ctx, caller.Data, place, caller.User.ID)
	}
	return c, server, err
}

// moveTo has the collection seen in a draft of its project.
func (c *collection) moveTo(draft *resolve.Project) {
	c.Project, c.Environment = draft, cmp.Or(draft.Environments[c.Environment.Name], c.Environment)
}

// describe returns a copy of a server with what depends on its surroundings and on the caller.
func (c *collection) describe(server *model.Server) *model.Server {
	described := *server
	described.Warnings = definitionWarnings(server)
	described.Projects = c.visibleProjects(server.Projects)
	if c.home.Project != "" {
		aboutSecrets := c.SecretWarnings(c.home.Environment, "", &server.Definition, server)
		described.Warnings = append(described.Warnings, aboutSecrets...)
	}
	if !server.Trusted {
		described.TrustMeans = described.DescribeTrust()
	}
	if c.Environment.Name != "" {
		described.Readiness = c.ReadinessOf(server)
	}
	if c.HasTests() || c.Health.Knows(server.Name) || server.OAuth != nil {
		effective := c.EvaluateOwn(server)
		described.LastTest, described.Connection = effective.LastTest, effective.Connection
		described.Health = effective.Health
	}
	return &described
}

// otherProjects stands for those that the caller may not know of. Without it, the list could read as "all".
const otherProjects = "…"

func (c *collection) visibleProjects(projects []string) []string {
	if len(projects) == 0 || c.caller.Can(model.ManageCatalog, model.Installation) {
		return projects
	}
	isHidden := func(project string) bool { return !c.caller.Sees(model.Place{Project: project}) }
	if visible := slices.DeleteFunc(slices.Clone(projects), isHidden); len(visible) < len(projects) {
		return append(visible, otherProjects)
	}
	return projects
}

func serverSubject(server *model.Server) access.Subject {
	subject := access.Subject{Noun: "server", Name: server.Name, Place: server.Place()}
	if server.Scope == model.PackageScope {
		subject.Name = server.Package + "/" + server.Name
	}
	return subject
}
