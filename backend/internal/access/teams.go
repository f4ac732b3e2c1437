package access

import (
	"context"
	"slices"

	"loadout/internal/model"
	"loadout/internal/store"
)

func teamSubject(name string) Subject { return Subject{Noun: "team", Name: name} }

// Teams lists teams.
func (s *Service) Teams(ctx context.Context, caller *Caller, query model.PageQuery) (model.Page[*model.Team], error) {
	if err := managesUsers(caller); err != nil {
		return model.Page[*model.Team]{}, err
	}
	return caller.Data.Teams(ctx, query)
}

// Team returns a team.
func (s *Service) Team(ctx context.Context, caller *Caller, name string) (*model.Team, error) {
	if err := managesUsers(caller); err != nil {
		return nil, err
	}
	return caller.Data.Team(ctx, name)
}

// CreateTeam adds a team, with no grants.
func (s *Service) CreateTeam(ctx context.Context, change Change, spec model.TeamSpec) (*model.Team, error) {
	return Do(ctx, change, managesUsers, func(op *Operation) (*model.Team, error) {
		if err := checkTeam(ctx, op.Reader, &spec, nil); err != nil {
			return nil, err
		}
		if _, err := op.Team(ctx, spec.Name); err == nil {
			return nil, model.Duplicate("team", spec.Name)
		} else if !model.IsKind(err, model.KindNotFound) {
			return nil, err
		}
		team := &model.Team{TeamSpec: spec}
		op.RecordCreate(teamSubject(team.Name), spec)
		return team, op.SaveTeam(team)
	})
}

// UpdateTeam replaces a team's description, members and groups.
func (s *Service) UpdateTeam(
	ctx context.Context, change Change, name string, spec model.TeamSpec,
) (*model.Team, error) {
	return Do(ctx, change, managesUsers, func(op *Operation) (*model.Team, error) {
		team, err := editableTeam(ctx, op.Caller, name)
		if err != nil {
			return nil, err
		}
		var faults model.Faults
		faults.Fixed("name", spec.Name, team.Name)
		if err := checkTeam(ctx, op.Reader, &spec, faults); err != nil {
			return nil, err
		}
		team.Members = model.SortedSet(team.Members) // The database's order depends on its locale.
		if changed, err := op.RecordUpdate(teamSubject(team.Name), team.Stamp, team.TeamSpec, spec); !changed {
			return team, err
		}
		if slices.ContainsFunc(team.Groups, func(group string) bool { return !slices.Contains(spec.Groups, group) }) {
			if team.GroupMembers, err = op.stillInGroups(ctx, team.Name, spec.Groups); err != nil {
				return nil, err
			}
		}
		team.TeamSpec = spec
		if err := op.SaveTeam(team); err != nil {
			return nil, err
		}
		return team, op.requireAnAdmin(ctx)
	})
}

// stillInGroups returns those of a team's group members who were last known to be in one of the groups.
func (op *Operation) stillInGroups(ctx context.Context, team string, groups []string) (emails []string, err error) {
	members, err := op.GroupsOfMembers(ctx, team)
	for email, theirs := range members {
		if slices.ContainsFunc(theirs, func(group string) bool { return slices.Contains(groups, group) }) {
			emails = append(emails, email)
		}
	}
	return model.SortedSet(emails), err
}

// DeleteTeam removes a team and its grants.
func (s *Service) DeleteTeam(ctx context.Context, change Change, name string) error {
	return change.Do(ctx, managesUsers, func(op *Operation) error {
		team, err := editableTeam(ctx, op.Caller, name)
		if err != nil {
			return err
		}
		if err := op.RecordDelete(teamSubject(team.Name), team.Stamp, team.TeamSpec); err != nil {
			return err
		}
		if err := op.DeleteTeam(team.Name); err != nil {
			return err
		}
		return op.requireAnAdmin(ctx)
	})
}

// checkTeam validates a spec and puts its members in order.
func checkTeam(ctx context.Context, data store.Reader, spec *model.TeamSpec, faults model.Faults) error {
	if faults = append(faults, spec.Validate()...); len(faults) > 0 {
		return faults.Err()
	}
	known, err := data.KnownEmails(ctx, spec.Members)
	if err != nil {
		return err
	}
	slices.Sort(known)
	for i, email := range spec.Members {
		if _, found := slices.BinarySearch(known, email); !found {
			faults.Addf(model.Index("members", i), "there is no user %s", email)
		}
	}
	spec.Members = model.SortedSet(spec.Members)
	return faults.Err()
}

// editableTeam returns a team that holds nothing that the caller does not, since membership hands all of it on.
func editableTeam(ctx context.Context, caller *Caller, name string) (*model.Team, error) {
	team, err := caller.Data.Team(ctx, name)
	if err != nil {
		return nil, err
	}
	grants, err := caller.Data.GrantsOfTeam(ctx, team.Name)
	if err != nil {
		return nil, err
	}
	for _, grant := range grants {
		if err := caller.mustHoldRole(grant.GrantSpec); err != nil {
			return nil, err
		}
	}
	return team, nil
}
