package catalog

import (
	"cmp"
	"context"

	"loadout/internal/access"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// Servers lists the servers of a home.
func (s *Service) Servers(
	ctx context.Context, caller *access.Caller, home model.Home, query model.PageQuery,
) (model.Page[*model.Server], error) {
	c, err := s.collection(ctx, caller, home)
	if err != nil {
		return model.Page[*model.Server]{}, err
	}
	page := model.MapPage(c.servers.Page(query), c.describe)
	return page, countChangedTools(ctx, caller.Data, page.Items...)
}

// Server returns a server. A project's is seen from the given environment, or from the default one.
func (s *Service) Server(
	ctx context.Context, caller *access.Caller, home model.Home, name, environment string,
) (*model.Server, error) {
	c, server, err := s.findIn(ctx, caller, home, name, environment)
	if err != nil {
		return nil, err
	}
	described := c.describe(server)
	return described, countChangedTools(ctx, caller.Data, described)
}

// CreateServer adds a server. It neither connects to it nor runs it.
func (s *Service) CreateServer(
	ctx context.Context, change access.Change, home model.Home, spec model.ServerSpec,
) (*model.Server, error) {
	return access.Do(ctx, change, Manages(home), func(op *access.Operation) (*model.Server, error) {
		c, approved, err := s.create(ctx, op, home, spec)
		if err != nil {
			return nil, err
		}
		return c.describeSaved(c.servers.Get(spec.Name), approved), nil
	})
}

// UpdateServer replaces a server, and may rename it. A changed definition loses its trust.
func (s *Service) UpdateServer(
	ctx context.Context, change access.Change, home model.Home, name string, spec model.ServerSpec,
) (*model.Server, error) {
	return access.Do(ctx, change, Manages(home), func(op *access.Operation) (*model.Server, error) {
		c, current, err := s.find(ctx, op.Caller, home, name)
		if err != nil {
			return nil, err
		}
		server, err := c.updated(ctx, op, current, spec)
		if err != nil {
			return nil, err
		} else if server == current {
			return c.describe(current), nil
		}
		return c.save(ctx, op, current, server)
	})
}

// updated records the update of a server. It returns the one to be saved or, if nothing changes, the server itself.
func (c *collection) updated(
	ctx context.Context, op *access.Operation, current *model.Server, spec model.ServerSpec,
) (*model.Server, error) {
	spec.Enabled = cmp.Or(spec.Enabled, current.Enabled)
	if spec.Projects == nil {
		spec.Projects = current.Projects
	}
	spec.Normalize()
	// A server that is left as it is need not pass again: its secrets may have changed around it.
	subject := access.Subject{Noun: "server", Name: spec.Name, Place: c.home.Place()}
	if changed, err := op.RecordUpdate(subject, current.Stamp, current.ServerSpec, spec); !changed {
		return current, err
	}
	server, err := c.validate(spec, current)
	if err != nil {
		return nil, err
	}
	approval := credential.MaskApproval(current.Approval())
	if model.Fold(server.Name) != model.Fold(current.Name) {
		if err := c.remove(ctx, op, current); err != nil {
			return nil, err
		}
		// Its name is the destination of its secrets, so another name could get it values that it did not have.
		if approval != nil && server.IsHosted() && len(server.SecretNames()) > 0 {
			approval.Lapsed = true
		}
	}
	server.SetApproval(approval)
	return server, nil
}

// DeleteServers removes servers that no binding targets. Existing tasks keep them.
func (s *Service) DeleteServers(ctx context.Context, change access.Change, home model.Home, names ...string) error {
	return change.Do(ctx, Manages(home), func(op *access.Operation) error {
		c, err := s.collection(ctx, op.Caller, home)
		if err != nil {
			return err
		}
		servers := make([]*model.Server, len(names))
		for i, name := range names {
			server, err := c.servers.Find("server", name)
			if err != nil {
				return err
			}
			if err := op.RecordDelete(serverSubject(server), server.Stamp, server.ServerSpec); err != nil {
				return err
			}
			servers[i] = server
		}
		return c.remove(ctx, op, servers...)
	})
}

// validate builds the server that a spec asks for. current is the server being replaced, if any.
func (c *collection) validate(spec model.ServerSpec, current *model.Server) (*model.Server, error) {
	faults := spec.Validate(c.home.Scope)
	if c.home.Project != "" {
		faults = append(faults, c.Project.SecretFaults(c.home.Environment, "", &spec.Definition, spec.Transport)...)
	}
	if current == nil && c.home.Scope == model.EnvironmentScope && len(c.servers) >= model.MaxRefs {
		faults.Addf("name", "the environment already has %d servers, which is the limit of a launch", model.MaxRefs)
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	if taken := c.servers.Get(spec.Name); taken != nil && taken != current {
		return nil, model.Duplicate("server", taken.Name)
	}
	return model.NewServer(c.home, spec), nil
}

// save stores a server with the secret destinations that it introduces, and describes it as it then is.
func (c *collection) save(
	ctx context.Context, op *access.Operation, current, server *model.Server,
) (*model.Server, error) {
	if err := op.SaveServer(ctx, server); err != nil || c.home.Project == "" {
		return c.describe(server), err
	}
	before, after := c.drafts(current, server)
	approved, err := ApproveDestinations(op, c.Platform, before, after)
	c.moveTo(after)
	return c.describeSaved(server, approved), err
}

// describeSaved is describe for the reply to a save.
func (c *collection) describeSaved(server *model.Server, approved Approvals) *model.Server {
	described := c.describe(server)
	described.Warnings = append(described.Warnings, approved.Warnings("", &server.Definition)...)
	return described
}

// drafts returns the project without and with a server that replaces current, which may be nil.
func (c *collection) drafts(current, server *model.Server) (before, after *resolve.Project) {
	before, after = c.Project.Draft(), c.Project.Draft()
	if current != nil {
		rename(before, current, server.Name)
	}
	after.ServersAt(c.home.Environment).Add(server.Name, server)
	return before, after
}

// rename gives a server its new name in the draft of what was, so that a rename does not pass for a new use and
// approve what was waiting.
func rename(before *resolve.Project, current *model.Server, name string) {
	renamed := *current
	renamed.Name = name
	before.ServersAt(current.Environment).Add(name, &renamed)
}

func (c *collection) remove(ctx context.Context, op *access.Operation, servers ...*model.Server) (err error) {
	byTarget := map[*model.Server][]*model.Binding{}
	for _, binding := range c.Project.Bindings.Sorted() {
		target := c.Project.Target(c.Platform, binding.Target)
		byTarget[target] = append(byTarget[target], binding)
	}
	for _, server := range servers {
		bindings := byTarget[server]
		if server.Scope == model.PlatformScope {
			if bindings, err = op.BindingsTo(ctx, server); err != nil {
				return err
			}
		}
		if len(bindings) == 0 {
			continue
		}
		names := make([]string, len(bindings))
		for i, binding := range bindings {
			names[i] = binding.Project + "/" + binding.Ref
		}
		return model.InUse("server "+server.Name, "binding", names,
			"Change or delete them first, or disable the server.")
	}
	return op.DeleteServers(c.home, servers)
}
