package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// Impact says which refs resolve to a server, and which server would take over from it.
func (s *Service) Impact(
	ctx context.Context, caller *access.Caller, home model.Home, name string,
) (impact model.ServerImpact, err error) {
	c, server, err := s.find(ctx, caller, home, name)
	if err != nil {
		return impact, err
	}
	if successor := c.Successor(server); successor != nil {
		impact.Successor = new(model.CandidateOf(successor))
	}
	projects := []string{home.Project}
	if home.Project == "" {
		if projects, err = caller.Data.ProjectsMentioning(ctx, server.Name); err != nil {
			return impact, err
		}
	}
	for _, name := range projects {
		if !caller.Sees(model.Place{Project: name}) {
			continue
		}
		project, err := caller.Data.Project(ctx, name)
		if err != nil {
			return impact, err
		}
		for _, environment := range slices.Sorted(maps.Keys(project.Environments)) {
			if caller.Sees(model.Place{Project: name, Environment: environment}) {
				there := resolve.Context{
					Platform: c.Platform, Project: project, Environment: project.Environments[environment],
				}
				impact.Uses = append(impact.Uses, there.UsesOf(server)...)
			}
		}
	}
	return impact, nil
}

// ToolDrifts lists a server's pinned tools that have been seen changed.
func (s *Service) ToolDrifts(
	ctx context.Context, caller *access.Caller, home model.Home, name string,
) (drifts model.Page[model.ToolDrift], err error) {
	_, server, err := s.find(ctx, caller, home, name)
	if err != nil {
		return drifts, err
	}
	drifts.Items, err = caller.Data.ToolDrifts(ctx, home.Key(name), server.Tools, model.PinnedByServer)
	return drifts, err
}

// CallStats sums up the tool calls that tasks made to a server in the last hours: 24, unless given.
func (s *Service) CallStats(
	ctx context.Context, caller *access.Caller, home model.Home, name string, hours int,
) (model.CallStats, error) {
	const maxHours = 90 * 24
	if _, _, err := s.find(ctx, caller, home, name); err != nil {
		return model.CallStats{}, err
	}
	if hours < 0 || hours > maxHours {
		return model.CallStats{}, model.Invalid("hours", "must be from 1 to %d", maxHours)
	}
	return caller.Data.CallStats(ctx, home.Key(name), time.Duration(cmp.Or(hours, 24))*time.Hour)
}
