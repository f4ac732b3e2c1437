package projects

import (
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
)

// Readiness resolves the refs that an environment itself asks for, as the caller would get them with its default agent.
// Someone who may see the environment's servers but not the ledger gets every verdict, and no other scope's servers.
func (s *Service) Readiness(
	ctx context.Context, caller *access.Caller, place model.Place, query model.PageQuery,
) (model.Page[model.LedgerEntry], error) {
	c, err := s.view(ctx, caller, place, model.CreateTasks, model.AdministerProject, model.ManageEnvServers)
	if err != nil {
		return model.Page[model.LedgerEntry]{}, err
	}
	page := resolvePage(c, c.EnvironmentWants(), query)
	if caller.CanAny(place, model.ViewProjects, model.CreateTasks, model.AdministerProject) {
		return page, nil
	}
	return model.MapPage(page, withinEnvironment), nil
}

// withinEnvironment leaves out of an entry all that describes a server of another scope.
func withinEnvironment(entry model.LedgerEntry) model.LedgerEntry {
	entry.Candidates = slices.DeleteFunc(entry.Candidates, func(candidate model.Candidate) bool {
		return candidate.Scope != model.EnvironmentScope
	})
	if entry.Server != nil && entry.Server.Scope == model.EnvironmentScope {
		return entry
	}
	entry.Server, entry.Recommended, entry.Connection, entry.LastTest = nil, nil, nil, nil
	if health := entry.Health; health != nil {
		entry.Health = &model.Health{Reason: health.Reason, Source: health.Source, FailedAt: health.FailedAt}
	}
	return entry
}
