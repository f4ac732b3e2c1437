package projects

import (
	"cmp"
	"context"
	"strings"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// Ledger resolves every ref that a project's configuration names, as the caller would get it.
func (s *Service) Ledger(
	ctx context.Context, caller *access.Caller, project string, view model.LedgerQuery, query model.PageQuery,
) (model.Page[model.LedgerEntry], error) {
	return s.resolveAll(ctx, caller, project, view, query, (*resolve.Context).LedgerWants)
}

// RefChoices resolves the ledger's refs and every other that a server offers to the project.
func (s *Service) RefChoices(
	ctx context.Context, caller *access.Caller, project string, view model.LedgerQuery, query model.PageQuery,
) (model.Page[model.LedgerEntry], error) {
	return s.resolveAll(ctx, caller, project, view, query, (*resolve.Context).Choices)
}

func (s *Service) resolveAll(
	ctx context.Context, caller *access.Caller, project string, view model.LedgerQuery, query model.PageQuery,
	wants func(*resolve.Context) resolve.Named[resolve.Want],
) (entries model.Page[model.LedgerEntry], err error) {
	place := model.Place{Project: project, Environment: cmp.Or(view.Environment, model.DefaultEnvironment)}
	c, err := s.view(ctx, caller, place, model.CreateTasks, model.AdministerProject)
	if err != nil {
		return entries, err
	}
	var faults model.Faults
	if faults.Agent("agent", view.Agent); len(faults) > 0 {
		return entries, faults.Err()
	}
	if err := budget.Claim(ctx, c.Project.Cost()); err != nil {
		return entries, err
	}
	c.Agent = cmp.Or(view.Agent, c.Environment.DefaultAgent)
	if view.HostEnv != nil {
		names := strings.Split(*view.HostEnv, ",")
		if faults.HostEnv(names); len(faults) > 0 {
			return entries, faults.Err()
		}
		c.Host = c.Host.WithTaskEnv(names)
	}
	return model.MapPage(wants(c).Page(query), func(want *resolve.Want) model.LedgerEntry {
		return c.Resolve(*want)
	}), nil
}
