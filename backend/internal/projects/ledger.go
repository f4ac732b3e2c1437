package projects

import (
	"cmp"
	"context"
	"maps"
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
	c, err := s.ledgerContext(ctx, caller, project, view)
	if err != nil {
		return model.Page[model.LedgerEntry]{}, err
	}
	return resolvePage(c, only(c.LedgerWants(), view.Ref), query), nil
}

// RefChoices resolves the ledger's refs and every other that a server offers to the project.
func (s *Service) RefChoices(
	ctx context.Context, caller *access.Caller, project string, view model.LedgerQuery, query model.PageQuery,
) (model.Page[model.LedgerEntry], error) {
	c, err := s.ledgerContext(ctx, caller, project, view)
	if err != nil {
		return model.Page[model.LedgerEntry]{}, err
	}
	c.Agent = cmp.Or(c.Agent, c.Environment.DefaultAgent) // Whoever chooses a ref is none of its sources yet.
	return resolvePage(c, only(c.Choices(), view.Ref), query), nil
}

// only keeps one ref, unless that is empty.
func only(wants resolve.Named[resolve.Want], ref string) resolve.Named[resolve.Want] {
	if ref != "" {
		maps.DeleteFunc(wants, func(_ string, want *resolve.Want) bool { return !strings.EqualFold(want.Ref, ref) })
	}
	return wants
}

func resolvePage(
	c *resolve.Context, wants resolve.Named[resolve.Want], query model.PageQuery,
) model.Page[model.LedgerEntry] {
	return model.MapPage(wants.Page(query), func(want *resolve.Want) model.LedgerEntry {
		return c.ResolveForSources(*want)
	})
}

func (s *Service) ledgerContext(
	ctx context.Context, caller *access.Caller, project string, view model.LedgerQuery,
) (*resolve.Context, error) {
	place := model.Place{Project: project, Environment: cmp.Or(view.Environment, model.DefaultEnvironment)}
	c, err := s.view(ctx, caller, place, model.CreateTasks, model.AdministerProject)
	if err != nil {
		return nil, err
	}
	var faults model.Faults
	if view.Ref != "" {
		faults.Name("ref", view.Ref)
	}
	if faults.Agent("agent", view.Agent); len(faults) > 0 {
		return nil, faults.Err()
	}
	if err := budget.Claim(ctx, c.Project.Cost()); err != nil {
		return nil, err
	}
	c.Agent = view.Agent
	if view.HostEnv != nil {
		names := strings.Split(*view.HostEnv, ",")
		if faults.HostEnv(names); len(faults) > 0 {
			return nil, faults.Err()
		}
		c.Host = c.Host.WithTaskEnv(names)
	}
	return c, nil
}
