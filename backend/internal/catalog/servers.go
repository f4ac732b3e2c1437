package catalog

import (
	"cmp"
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/credential"
	"loadout/internal/model"
)

// Servers lists the servers of a home.
func (s *Service) Servers(ctx context.Context, caller *access.Caller, home model.Home, query model.PageQuery) (model.Page[*model.Server], error) {
	c, err := s.collection(ctx, caller, home)
	if err != nil {
		return model.Page[*model.Server]{}, err
	}
	return model.MapPage(c.servers.Page(query), c.describe), nil
}

// Server returns a server.
func (s *Service) Server(ctx context.Context, caller *access.Caller, home model.Home, name string) (*model.Server, error) {
	c, server, err := s.find(ctx, caller, home, name)
	if err != nil {
		return nil, err
	}
	return c.describe(server), nil
}

// CreateServer adds a server. It neither connects to it nor runs it.
func (s *Service) CreateServer(ctx context.Context, caller *access.Caller, home model.Home, spec model.ServerSpec) (saved *model.Server, err error) {
	err = s.access.Change(ctx, caller, manages(home), func(change *access.Change) error {
		c, err := s.collection(ctx, change.Caller, home)
		if err != nil {
			return err
		}
		if spec.Enabled == nil {
			spec.Enabled = new(home.Scope != model.PlatformScope)
		}
		server, err := c.validate(spec, nil)
		if err != nil {
			return err
		}
		change.RecordDiff(serverSubject(server), nil, server.ServerSpec)
		saved, err = c.save(change, nil, server)
		return err
	})
	return saved, err
}

// UpdateServer replaces a server, and may rename it. A changed definition loses its trust.
func (s *Service) UpdateServer(ctx context.Context, caller *access.Caller, home model.Home, name string, spec model.ServerSpec) (saved *model.Server, err error) {
	err = s.access.Change(ctx, caller, manages(home), func(change *access.Change) error {
		c, current, err := s.find(ctx, change.Caller, home, name)
		if err != nil {
			return err
		}
		if err := change.Expect(&current.Stamp); err != nil {
			return err
		}
		spec.Enabled = cmp.Or(spec.Enabled, current.Enabled)
		server, err := c.validate(spec, current)
		if err != nil {
			return err
		}
		if !change.RecordDiff(serverSubject(server), current.ServerSpec, server.ServerSpec) {
			saved = c.describe(current)
			return nil
		}
		if model.Fold(server.Name) != model.Fold(current.Name) {
			if err := s.remove(ctx, change, c, current); err != nil {
				return err
			}
		}
		server.SetApproval(credential.MaskApproval(current.Approval()))
		saved, err = c.save(change, current, server)
		return err
	})
	return saved, err
}

// DeleteServer removes a server that no binding targets. Existing tasks keep it.
func (s *Service) DeleteServer(ctx context.Context, caller *access.Caller, home model.Home, name string) error {
	return s.access.Change(ctx, caller, manages(home), func(change *access.Change) error {
		c, server, err := s.find(ctx, change.Caller, home, name)
		if err != nil {
			return err
		}
		if err := change.Removing(serverSubject(server), &server.Stamp, server.ServerSpec); err != nil {
			return err
		}
		return s.remove(ctx, change, c, server)
	})
}

// validate builds the server that a spec asks for. current is the server being replaced, if any.
func (c *collection) validate(spec model.ServerSpec, current *model.Server) (*model.Server, error) {
	faults := spec.Validate(c.home.Scope)
	if c.home.Project != "" {
		faults = append(faults, c.Project.SecretFaults(c.home.Environment, "", &spec.Definition)...)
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
func (c *collection) save(change *access.Change, current, server *model.Server) (*model.Server, error) {
	if err := change.SaveServer(server); err != nil || c.home.Project == "" {
		return c.describe(server), err
	}
	before, after := c.Project.Draft(), c.Project.Draft()
	if current != nil {
		// Under its new name, so that a rename does not pass for a new use and approve what was waiting.
		renamed := *current
		renamed.Name = server.Name
		before.ServersAt(c.home.Environment).Add(server.Name, &renamed)
	}
	after.ServersAt(c.home.Environment).Add(server.Name, server)
	err := ApproveDestinations(change, c.Platform, before, after)
	c.Project = after
	return c.describe(server), err
}

func (s *Service) remove(ctx context.Context, change *access.Change, c *collection, server *model.Server) (err error) {
	bindings := slices.DeleteFunc(c.Project.Bindings.Sorted(), func(binding *model.Binding) bool { return !binding.Target.Is(server) })
	if server.Scope == model.PlatformScope {
		if bindings, err = s.store.BindingsTo(ctx, server); err != nil {
			return err
		}
	}
	if len(bindings) == 0 {
		return change.DeleteServer(server)
	}
	names := make([]string, len(bindings))
	for i, binding := range bindings {
		names[i] = binding.Project + "/" + binding.Ref
	}
	return model.InUse("server "+server.Name, "binding", names, "Change or delete them first, or disable the server.")
}
