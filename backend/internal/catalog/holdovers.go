package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"loadout/internal/model"
)

// holdersOf counts the active tasks that have a server or a secret, in each environment that the caller sees.
func (s *survey) holdersOf(ctx context.Context, choice model.Revocation) (map[model.Place]int, error) {
	if counts, known := s.holders[choice]; known {
		return counts, nil
	}
	counts, err := s.caller.Data.CountHolders(ctx, choice)
	maps.DeleteFunc(counts, func(place model.Place, _ int) bool { return !s.caller.Sees(place) })
	s.holders[choice] = counts
	return counts, err
}

func (s *survey) projectsHolding(ctx context.Context, server string) (projects []string, err error) {
	counts, err := s.holdersOf(ctx, model.Revocation{Server: server})
	for place := range counts {
		projects = append(projects, place.Project)
	}
	return projects, err
}

type shadowedServer struct {
	*model.Server
	place model.Place
}

// withdrawIfHeld counts a shadowed server as taken away if a running task has it, which its name cannot tell.
func (s *survey) withdrawIfHeld(ctx context.Context, server shadowedServer) error {
	choice := model.Revocation{Server: model.Fold(server.Name)}
	counts, err := s.holdersOf(ctx, choice)
	if err != nil || counts[server.place] == 0 || slices.Contains(s.withdrawn[choice], server.place) {
		return err
	}
	held, err := s.caller.Data.IsHeld(ctx, server.place, server.Server)
	if held {
		s.withdrawn[choice] = append(s.withdrawn[choice], server.place)
	}
	return err
}

func (s *survey) countHoldovers(ctx context.Context) error {
	for _, server := range s.shadowed {
		if err := s.withdrawIfHeld(ctx, server); err != nil {
			return err
		}
	}
	const many = 20 // Each takes a query, unless one shows that no task could have any.
	if len(s.withdrawn) > many {
		within := model.Covering(slices.Concat(slices.Collect(maps.Values(s.withdrawn))...))
		if tasks, err := s.caller.Data.CountActiveTasks(ctx, within); err != nil || tasks == 0 {
			return err
		}
	}
	byName := func(a, b model.Revocation) int {
		return cmp.Or(cmp.Compare(a.Secret, b.Secret), cmp.Compare(a.Server, b.Server))
	}
	for _, choice := range slices.SortedFunc(maps.Keys(s.withdrawn), byName) {
		here := choice
		here.Project = model.Covering(s.withdrawn[choice]).Project
		counts, err := s.holdersOf(ctx, here)
		if err != nil {
			return err
		}
		places := slices.DeleteFunc(s.withdrawn[choice], func(place model.Place) bool { return counts[place] == 0 })
		s.addHoldovers(choice, places, counts)
	}
	return nil
}

// addHoldovers reports the tasks in some environments under as few revocations as end just those.
// A revocation goes by name, and elsewhere that name may stand for something else.
func (s *survey) addHoldovers(choice model.Revocation, places []model.Place, counts map[model.Place]int) {
	if len(places) == 0 {
		return
	}
	within := model.Covering(places)
	mayRevoke := s.caller.Can(model.RevokeAnyTask, places[0])
	tasks, alike := 0, 0
	for place, count := range counts {
		if within.Covers(place) {
			tasks += count
		}
	}
	for _, place := range places {
		if s.caller.Can(model.RevokeAnyTask, place) == mayRevoke {
			alike += counts[place]
		}
	}
	if alike == tasks {
		choice.Project, choice.Environment = within.Project, within.Environment
		s.report.addHoldover(model.Holdover{Tasks: tasks, Revocation: choice, MayRevoke: mayRevoke})
		return
	}
	parts := map[model.Place][]model.Place{}
	for _, place := range places {
		part := place
		if within == model.Installation {
			part = place.WholeProject()
		}
		parts[part] = append(parts[part], place)
	}
	for _, part := range slices.SortedFunc(maps.Keys(parts), comparePlaces) {
		s.addHoldovers(choice, parts[part], counts)
	}
}

func comparePlaces(a, b model.Place) int {
	return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Environment, b.Environment))
}
