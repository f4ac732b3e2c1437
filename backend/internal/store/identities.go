package store

import (
	"context"

	"loadout/internal/model"
)

type identity struct{ Issuer, Subject, UserID string }

// UserByIdentity returns the user that an identity provider's subject is linked to, or nil.
func (s *Store) UserByIdentity(ctx context.Context, issuer, subject string) (*model.User, error) {
	return first[model.User](s.read(ctx).Where("id = (SELECT user_id FROM identities WHERE issuer = ? AND subject = ?)", issuer, subject))
}

// HasIdentity reports whether a user is linked to some subject of an identity provider.
func (s *Store) HasIdentity(ctx context.Context, userID, issuer string) (bool, error) {
	linked, err := first[identity](s.read(ctx).Where("user_id = ? AND issuer = ?", userID, issuer))
	return linked != nil, err
}

// AddIdentity links a user to an identity provider's subject.
func (tx *Tx) AddIdentity(userID, issuer, subject string) error {
	return tx.db.Create(&identity{issuer, subject, userID}).Error
}

// GroupTeams returns every team without its members, and the names of those that a user is in through a group.
func (s *Store) GroupTeams(ctx context.Context, email string) (teams []*model.Team, joined map[string]bool, err error) {
	if teams, err = all[model.Team](s.read(ctx).Order("name")); err != nil {
		return nil, nil, err
	}
	rows, err := all[membership](s.read(ctx).Where("user_email = ? AND via_group", email))
	joined = make(map[string]bool, len(rows))
	for _, row := range rows {
		joined[row.Team] = true
	}
	return teams, joined, err
}

// SetGroupMember adds a user to a team's group members, or takes them out.
func (tx *Tx) SetGroupMember(team, email string, member bool) error {
	tx.raise(UserTopic(email))
	if member {
		return insertNew(tx.db, []membership{{team, email, true}})
	}
	return tx.db.Exec("DELETE FROM memberships WHERE team = ? AND user_email = ? AND via_group", team, email).Error
}
