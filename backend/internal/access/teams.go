package access

import (
	"context"
	"slices"

	"loadout/internal/model"
)

func teamSubject(name string) Subject { return Subject{Noun: "team", Name: name} }

// Teams lists teams.
func (s *Service) Teams(ctx context.Context, caller *Caller, query model.PageQuery) (model.Page[*model.Team], error) {
	if err := managesUsers(caller); err != nil {
		return model.Page[*model.Team]{}, err
	}
	return s.store.Teams(ctx, query)
}

// Team returns a team.
func (s *Service) Team(ctx context.Context, caller *Caller, name string) (*model.Team, error) {
	if err := managesUsers(caller); err != nil {
		return nil, err
	}
	return s.store.Team(ctx, name)
}

// CreateTeam adds a team, with no grants.
func (s *Service) CreateTeam(ctx context.Context, caller *Caller, spec model.TeamSpec) (*model.Team, error) {
	team := &model.Team{TeamSpec: spec}
	return team, s.Change(ctx, caller, managesUsers, func(change *Change) error {
		if err := s.checkTeam(ctx, &team.TeamSpec, nil); err != nil {
			return err
		}
		if _, err := s.store.Team(ctx, spec.Name); err == nil {
			return model.Duplicate("team", spec.Name)
		} else if !model.IsKind(err, model.KindNotFound) {
			return err
		}
		change.RecordDiff(teamSubject(team.Name), nil, team.TeamSpec)
		return change.SaveTeam(team)
	})
}

// UpdateTeam replaces a team's description, members and groups.
func (s *Service) UpdateTeam(ctx context.Context, caller *Caller, name string, spec model.TeamSpec) (team *model.Team, err error) {
	err = s.Change(ctx, caller, managesUsers, func(change *Change) (err error) {
		if team, err = s.coveredTeam(ctx, change, name); err != nil {
			return err
		}
		var faults model.Faults
		faults.Fixed("name", spec.Name, team.Name)
		if err := s.checkTeam(ctx, &spec, faults); err != nil {
			return err
		}
		team.Members = model.SortedSet(team.Members)
		if err := change.Expect(&team.Stamp); err != nil || !change.RecordDiff(teamSubject(team.Name), team.TeamSpec, spec) {
			return err
		}
		if slices.ContainsFunc(team.Groups, func(group string) bool { return !slices.Contains(spec.Groups, group) }) {
			// Which group brought whom is not kept. Those who still belong return at their next sign-in.
			team.GroupMembers = nil
		}
		team.TeamSpec = spec
		if err := change.SaveTeam(team); err != nil {
			return err
		}
		return change.keepAnAdmin()
	})
	return team, err
}

// DeleteTeam removes a team and its grants.
func (s *Service) DeleteTeam(ctx context.Context, caller *Caller, name string) error {
	return s.Change(ctx, caller, managesUsers, func(change *Change) error {
		team, err := s.coveredTeam(ctx, change, name)
		if err != nil {
			return err
		}
		if err := change.Removing(teamSubject(team.Name), &team.Stamp, team.TeamSpec); err != nil {
			return err
		}
		if err := change.DeleteTeam(team); err != nil {
			return err
		}
		return change.keepAnAdmin()
	})
}

// checkTeam validates a spec and puts its members in order.
func (s *Service) checkTeam(ctx context.Context, spec *model.TeamSpec, faults model.Faults) error {
	if faults = append(faults, spec.Validate()...); len(faults) > 0 {
		return faults.Err()
	}
	unknown, err := s.store.UnknownEmails(ctx, spec.Members)
	if err != nil {
		return err
	}
	for i, email := range spec.Members {
		if unknown[email] {
			faults.Addf(model.Index("members", i), "there is no user %s", email)
		}
	}
	spec.Members = model.SortedSet(spec.Members)
	return faults.Err()
}

// coveredTeam returns a team that holds nothing that the caller does not, since membership hands all of it on.
func (s *Service) coveredTeam(ctx context.Context, change *Change, name string) (*model.Team, error) {
	team, err := s.store.Team(ctx, name)
	if err != nil {
		return nil, err
	}
	grants, err := s.store.GrantsOfTeam(ctx, team.Name)
	if err != nil {
		return nil, err
	}
	for _, grant := range grants {
		if err := change.Caller.mustHoldRole(grant.GrantSpec); err != nil {
			return nil, err
		}
	}
	return team, nil
}
