package store

import (
	"context"
	"slices"

	"loadout/internal/model"
)

type teamRow struct {
	Name           string `gorm:"primaryKey"`
	Description    string
	ProviderGroups []string     `gorm:"serializer:json"`
	Stamp          stampColumns `gorm:"embedded"`
}

func (teamRow) TableName() string { return "teams" }

// team returns the team without its members.
func (r *teamRow) team() *model.Team {
	spec := model.TeamSpec{Name: r.Name, Description: r.Description, Groups: r.ProviderGroups}
	return &model.Team{TeamSpec: spec, Stamp: model.Stamp(r.Stamp)}
}

type membershipRow struct {
	Team, UserEmail string
	ViaGroup        bool
}

func (membershipRow) TableName() string { return "memberships" }

// Team returns a team with its members, whatever the letter case of its name.
func (r Reader) Team(ctx context.Context, name string) (*model.Team, error) {
	row, err := one[teamRow](r.query(ctx).Where("lower(name) = ?", model.Fold(name)), "team", name)
	if err != nil {
		return nil, err
	}
	team := row.team()
	return team, r.addMembers(ctx, team)
}

// Teams lists teams with their members.
func (r Reader) Teams(ctx context.Context, query model.PageQuery) (model.Page[*model.Team], error) {
	rows, err := page(r, r.query(ctx), byName, query, func(row *teamRow) string { return model.Fold(row.Name) })
	if err != nil {
		return model.Page[*model.Team]{}, err
	}
	teams := model.MapPage(rows, (*teamRow).team)
	if err := r.cutTeams(ctx, &teams); err != nil {
		return model.Page[*model.Team]{}, err
	}
	return teams, r.addMembers(ctx, teams.Items...)
}

// cutTeams ends a page early if its teams have more members than fit in one.
func (r Reader) cutTeams(ctx context.Context, page *model.Page[*model.Team]) error {
	const bytesPerMember = 256
	type teamSize struct {
		Team    string
		Members int
	}
	names := mapped(page.Items, func(team *model.Team) string { return team.Name })
	const count = "SELECT team, count(*) AS members FROM memberships WHERE team IN ? GROUP BY team"
	sizes, err := scan[teamSize]("count the members of teams", r.query(ctx).Raw(count, names))
	members, total := map[string]int{}, 0
	for _, size := range sizes {
		members[size.Team] = size.Members
	}
	for i, name := range names {
		if total += bytesPerMember * members[name]; total > model.MaxPageBytes && i > 0 {
			page.Items, page.NextCursor = page.Items[:i], model.Fold(names[i-1])
			break
		}
	}
	return err
}

func (r Reader) addMembers(ctx context.Context, teams ...*model.Team) error {
	named := make(map[string]*model.Team, len(teams))
	names := make([]string, len(teams))
	for i, team := range teams {
		named[team.Name], names[i] = team, team.Name
	}
	rows, err := all[membershipRow](r.query(ctx).Where("team IN ?", names).Order("user_email"))
	for _, row := range rows {
		if team := named[row.Team]; row.ViaGroup {
			team.GroupMembers = append(team.GroupMembers, row.UserEmail)
		} else {
			team.Members = append(team.Members, row.UserEmail)
		}
	}
	return err
}

// SaveTeam creates or replaces a team with its members, and stamps it.
func (tx *Tx) SaveTeam(team *model.Team) error {
	tx.touch(namesTopic)
	if err := tx.save(&teamRow{team.Name, team.Description, team.Groups, tx.restamp(&team.Stamp)}); err != nil {
		return err
	}
	const statement = "DELETE FROM memberships WHERE team = ? RETURNING user_email"
	before, err := tx.returning("delete a team's members", statement, team.Name)
	if err != nil {
		return err
	}
	var rows []membershipRow
	for _, email := range team.Members {
		rows = append(rows, membershipRow{team.Name, email, false})
	}
	for _, email := range team.GroupMembers {
		rows = append(rows, membershipRow{team.Name, email, true})
	}
	after := slices.Concat(team.Members, team.GroupMembers)
	left, joined := missingFrom(after, before), missingFrom(before, after)
	tx.touch(mapped(slices.Concat(left, joined), UserTopic)...)
	tx.demoted = append(tx.demoted, left...)
	return insertNew(tx, rows...)
}

// DeleteTeam removes a team and its grants.
func (tx *Tx) DeleteTeam(name string) error {
	if err := tx.deleteGrants("team = ?", name); err != nil {
		return err
	}
	return tx.delete(&teamRow{Name: name})
}
