package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// Standing is where a person stands with the identity provider.
type Standing struct {
	UserID string `gorm:"primaryKey"`
	// ConfirmedAt is when the provider last vouched for them, and Deadline is when that runs out.
	ConfirmedAt, Deadline *time.Time
	// CheckAt is when a replica is to look at them next. It is nil while they are suspended.
	CheckAt *time.Time
	Groups  []string `gorm:"column:provider_groups;serializer:json"`
	// RefreshToken is empty if there is none. It is stored encrypted.
	RefreshToken string `gorm:"-"`
	// Claim identifies the check that is under way, if any.
	Claim string
	// InDoubt says that the token has been sent, or may have been, and no reply was stored.
	InDoubt bool
	// Failures counts the latest checks that told nothing, or nothing of the groups that their teams rest on.
	Failures int
}

type standingRow struct {
	Standing
	Refreshable bool
}

func (standingRow) TableName() string { return "standings" }

func refreshTokenID(userID string) string { return "refresh/" + userID }

// LockStanding returns a user's standing, which is blank if they have none, and keeps others from it until the
// transaction ends. A transaction that also locks or saves the user does that first.
func (tx *Tx) LockStanding(userID string) (*Standing, error) {
	standing, err := tx.firstStanding(tx.locking(forUpdate).Where("user_id = ?", userID))
	if standing == nil && err == nil {
		return &Standing{UserID: userID}, nil
	}
	return standing, err
}

func (tx *Tx) firstStanding(query *gorm.DB) (*Standing, error) {
	row, err := first[standingRow](query)
	if row == nil {
		return nil, err
	}
	id := refreshTokenID(row.UserID)
	tokens, err := tx.store.decrypt(tx.db.Where("id = ?", id))
	row.RefreshToken = tokens[id]
	return &row.Standing, err
}

// SaveStanding stores a standing that the transaction has locked.
func (tx *Tx) SaveStanding(c *Standing) error {
	if err := upsert(tx, standingRow{*c, c.RefreshToken != ""}); err != nil {
		return err
	}
	return tx.setRefreshToken(c.UserID, c.RefreshToken)
}

// setRefreshToken replaces a user's refresh token or, given "", destroys it.
func (tx *Tx) setRefreshToken(userID, token string) error {
	id := refreshTokenID(userID)
	if token == "" {
		return tx.wrote("destroy a refresh token", tx.db.Delete(&ciphertext{ID: id}))
	}
	return upsert(tx, tx.sealed(id, token))
}

// ClaimStanding returns the standing whose check is most overdue, or nil. Nobody else is given it until the
// claim is over, and no lock is held meanwhile.
func (s *Store) ClaimStanding(ctx context.Context, length time.Duration) (claimed *Standing, err error) {
	const due = "check_at <= ?"
	if found, err := exists[standingRow](s.query(ctx).Where(due, model.Now())); !found {
		return nil, err
	}
	err = s.inTx(ctx, Runtime, func(tx *Tx) (err error) {
		claimed, err = tx.firstStanding(tx.locking(forUpdateIfFree).Where(due, model.Now()).Order("check_at"))
		if claimed == nil || err != nil {
			return err
		}
		// A claim that is still there is that of a replica that died in the middle.
		claimed.InDoubt = claimed.InDoubt || claimed.Claim != ""
		claimed.Claim, claimed.CheckAt = NewID(), new(tx.Now().Add(length))
		return upsert(tx, standingRow{*claimed, claimed.RefreshToken != ""})
	})
	if err != nil {
		return nil, err
	}
	return claimed, nil
}

// ErrOvertaken says that a sign-in, a deletion or another replica has made a check or a refresh out of date.
var ErrOvertaken = errors.New("the work was overtaken")

// UpdateClaimed lets update change a standing, provided that it is still under the claim that it was returned with.
func (tx *Tx) UpdateClaimed(claimed *Standing, update func(*Standing)) error {
	current, err := tx.LockStanding(claimed.UserID)
	if err != nil {
		return err
	}
	if current.Claim != claimed.Claim {
		return ErrOvertaken
	}
	update(current)
	return tx.SaveStanding(current)
}

// UpdateClaimed is Tx.UpdateClaimed for what is routine, and so has no audit event.
func (s *Store) UpdateClaimed(ctx context.Context, claimed *Standing, update func(*Standing)) error {
	return s.inTx(ctx, Runtime, func(tx *Tx) error { return tx.UpdateClaimed(claimed, update) })
}

// UpdateConfirmed lets update change the standing that a person got at a time, unless they have had another since.
func (s *Store) UpdateConfirmed(
	ctx context.Context, userID string, confirmedAt time.Time, update func(*Standing),
) error {
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		current, err := tx.LockStanding(userID)
		if err != nil {
			return err
		}
		if current.ConfirmedAt == nil || !current.ConfirmedAt.Equal(confirmedAt) {
			return ErrOvertaken
		}
		update(current)
		return tx.SaveStanding(current)
	})
}

// AddSingleSignOn fills in that field of those users who have a standing.
func (r Reader) AddSingleSignOn(ctx context.Context, users ...*model.User) error {
	byID := usersByID(users)
	ids := slices.Collect(maps.Keys(byID))
	rows, err := all[standingRow](r.query(ctx).Omit("provider_groups").Where("user_id IN ?", ids))
	for _, row := range rows {
		byID[row.UserID].SingleSignOn = &model.SingleSignOn{
			ConfirmedAt: row.ConfirmedAt, Refreshable: row.Refreshable, Deadline: row.Deadline,
		}
	}
	return err
}

// GroupsOfMembers returns the groups that were last reported for each of a team's group members, by email.
func (r Reader) GroupsOfMembers(ctx context.Context, team string) (map[string][]string, error) {
	type member struct {
		Email          string
		ProviderGroups []string `gorm:"serializer:json"`
	}
	members, err := scan[member]("read the groups of a team's members", r.query(ctx).Raw(`
		SELECT u.email, c.provider_groups FROM memberships m
		JOIN users u ON u.email = m.user_email JOIN standings c ON c.user_id = u.id
		WHERE m.team = ? AND m.via_group`, team))
	groups := make(map[string][]string, len(members))
	for _, member := range members {
		groups[member.Email] = member.ProviderGroups
	}
	return groups, err
}
