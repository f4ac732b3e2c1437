package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// CreateServers is CreateServer for many. It writes them together.
func (s *Service) CreateServers(
	ctx context.Context, change access.Change, home model.Home, specs []model.ServerSpec,
) error {
	return change.Do(ctx, Manages(home), func(op *access.Operation) error {
		_, _, err := s.create(ctx, op, home, specs...)
		return err
	})
}

// create stores new servers with the secret destinations that they introduce. It returns their home as it then is.
func (s *Service) create(
	ctx context.Context, op *access.Operation, home model.Home, specs ...model.ServerSpec,
) (c *collection, approved Approvals, err error) {
	if c, err = s.collection(ctx, op.Caller, home); err != nil {
		return nil, nil, err
	}
	before := c.Project
	c.draft()
	servers := make([]*model.Server, len(specs))
	for i, spec := range specs {
		if servers[i], err = c.created(op, spec); err != nil {
			return nil, nil, err
		}
	}
	approved, err = c.saveAll(op, before, servers)
	return c, approved, err
}

// created records a new server, and adds it to the collection, which must be a draft.
func (c *collection) created(op *access.Operation, spec model.ServerSpec) (*model.Server, error) {
	spec.Enabled = cmp.Or(spec.Enabled, new(c.home.Scope != model.PlatformScope))
	server, err := c.validate(spec, nil)
	if err == nil {
		c.servers.Add(spec.Name, server)
		op.RecordCreate(serverSubject(server), server.ServerSpec)
	}
	return server, err
}

func (c *collection) saveAll(
	op *access.Operation, before *resolve.Project, servers []*model.Server,
) (Approvals, error) {
	if err := op.SaveServers(c.home.Project, servers); err != nil || c.home.Project == "" {
		return nil, err
	}
	return ApproveDestinations(op, c.Platform, before, c.Project)
}

// PutServers is UpdateServer for each spec whose name is taken, and CreateServer for the others.
func (s *Service) PutServers(
	ctx context.Context, change access.Change, home model.Home, specs []model.ServerSpec,
) error {
	return change.Do(ctx, Manages(home), func(op *access.Operation) error {
		c, err := s.collection(ctx, op.Caller, home)
		if err != nil {
			return err
		}
		before := c.Project.Draft()
		c.draft()
		servers := make([]*model.Server, len(specs))
		for i, spec := range specs {
			current := c.servers.Get(spec.Name)
			if current == nil {
				servers[i], err = c.created(op, spec)
			} else if servers[i], err = c.updated(ctx, op, current, spec); home.Project != "" {
				rename(before, current, spec.Name)
			}
			if err != nil {
				return model.ItemError{Index: i, Err: err}
			}
			c.servers.Add(spec.Name, servers[i])
		}
		_, err = c.saveAll(op, before, servers)
		return err
	})
}

// draft makes the collection's servers a copy that can be added to.
func (c *collection) draft() {
	if c.home.Project == "" {
		c.servers = maps.Clone(c.servers)
		return
	}
	c.moveTo(c.Project.Draft())
	c.servers = c.Project.ServersAt(c.home.Environment)
}

// TrustServers is Trust for many of a project, an environment or the platform, by their names.
func (s *Service) TrustServers(
	ctx context.Context, change access.Change, home model.Home, requests map[string]model.TrustRequest,
) error {
	return change.Do(ctx, trusts(home), func(op *access.Operation) error {
		c, err := s.collection(ctx, op.Caller, home)
		if err != nil {
			return err
		}
		var changed []*model.Server
		for _, name := range slices.Sorted(maps.Keys(requests)) {
			current, err := c.servers.Find("server", name)
			if err != nil {
				return err
			}
			server, err := approve(op, current, requests[name])
			if err != nil {
				return err
			} else if server != current {
				changed = append(changed, server)
			}
		}
		return op.SaveServers(home.Project, changed)
	})
}
