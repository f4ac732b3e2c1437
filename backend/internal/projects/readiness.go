package projects

import (
	"context"
	"maps"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// Readiness resolves the refs that an environment itself asks for, as the caller would get them with its default agent.
// Someone who may see the environment's servers but not the ledger gets only the refs that those servers answer.
func (s *Service) Readiness(
	ctx context.Context, caller *access.Caller, place model.Place, query model.PageQuery,
) (model.Page[model.LedgerEntry], error) {
	c, err := s.view(ctx, caller, place, model.CreateTasks, model.AdministerProject, model.ManageEnvServers)
	if err != nil {
		return model.Page[model.LedgerEntry]{}, err
	}
	c.Agent = c.Environment.DefaultAgent
	wants := c.EnvironmentWants()
	readsLedger := caller.CanAny(place, model.ViewProjects, model.CreateTasks, model.AdministerProject)
	if !readsLedger {
		maps.DeleteFunc(wants, func(ref string, _ *resolve.Want) bool {
			winner := c.Winner(ref)
			return winner == nil || winner.Scope != model.EnvironmentScope
		})
	}
	return model.MapPage(wants.Page(query), func(want *resolve.Want) model.LedgerEntry {
		entry := c.Resolve(*want)
		if !readsLedger {
			lost := func(candidate model.Candidate) bool { return !candidate.Winner }
			entry.Candidates = slices.DeleteFunc(entry.Candidates, lost)
		}
		return entry
	}), nil
}
