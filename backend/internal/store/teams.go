package store

import (
	"context"

	"loadout/internal/model"
)

type membership struct {
	Team      string
	UserEmail string
	ViaGroup  bool
}

// Team returns a team with its members, whatever the letter case of its name.
func (s *Store) Team(ctx context.Context, name string) (*model.Team, error) {
	team, err := one[model.Team](s.read(ctx).Where("lower(name) = ?", model.Fold(name)), "team", name)
	if err != nil {
		return nil, err
	}
	return team, s.addMembers(ctx, team)
}

// Teams lists teams with their members.
func (s *Store) Teams(ctx context.Context, query model.PageQuery) (model.Page[*model.Team], error) {
	teams, err := page(s.read(ctx), order{column: "lower(name)", searched: "name"}, query, func(team *model.Team) string { return model.Fold(team.Name) })
	if err != nil {
		return teams, err
	}
	return teams, s.addMembers(ctx, teams.Items...)
}

func (s *Store) addMembers(ctx context.Context, teams ...*model.Team) error {
	byName := make(map[string]*model.Team, len(teams))
	names := make([]string, len(teams))
	for i, team := range teams {
		byName[team.Name], names[i] = team, team.Name
	}
	rows, err := all[membership](s.read(ctx).Where("team IN ?", names).Order("user_email"))
	for _, row := range rows {
		if team := byName[row.Team]; row.ViaGroup {
			team.GroupMembers = append(team.GroupMembers, row.UserEmail)
		} else {
			team.Members = append(team.Members, row.UserEmail)
		}
	}
	return err
}

// SaveTeam creates or replaces a team with its members.
func (tx *Tx) SaveTeam(team *model.Team) error {
	if err := tx.Save(team); err != nil {
		return err
	}
	if err := tx.db.Exec("DELETE FROM memberships WHERE team = ?", team.Name).Error; err != nil {
		return err
	}
	var rows []membership
	for _, email := range team.Members {
		rows = append(rows, membership{team.Name, email, false})
	}
	for _, email := range team.GroupMembers {
		rows = append(rows, membership{team.Name, email, true})
	}
	return insertNew(tx.db, rows)
}

// DeleteTeam removes a team and its grants.
func (tx *Tx) DeleteTeam(team *model.Team) error {
	if err := tx.db.Exec("DELETE FROM grants WHERE team = ?", team.Name).Error; err != nil {
		return err
	}
	return tx.Delete(team)
}
