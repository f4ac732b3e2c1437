package store

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// Memberships lists a user's teams, by name.
func (r Reader) Memberships(ctx context.Context, email string) ([]model.Membership, error) {
	return scan[model.Membership]("read a user's teams", r.query(ctx).Table("memberships").
		Select("team, max(CASE WHEN via_group THEN 1 ELSE 0 END) = 1 AS via_group").
		Where("user_email = ?", email).Group("team").Order("lower(team)"))
}

// Holdings counts a user's live credentials, and the active tasks that a revocation by that user would choose.
func (r Reader) Holdings(ctx context.Context, user *model.User) (held model.Holdings, err error) {
	release, err := r.reserveFor(ctx, tasksByID, model.PageQuery{})
	if err != nil {
		return held, err
	}
	defer release()
	tokens := r.query(ctx).Model(&tokenRow{}).Where("user_id = ? AND expires_at > ?", user.ID, model.Now()).
		Session(&gorm.Session{})
	// By status, the database goes through the active tasks. By user, it would go through all their history.
	tasks := r.activeTasks(ctx, model.Installation).Session(&gorm.Session{})
	programs := []model.TokenKind{model.APIToken, model.ExchangedToken}
	owner, launcher := r.store.db.unindexed("user_email"), r.store.db.unindexed("launched_by")
	for total, rows := range map[*int]*gorm.DB{
		&held.SignIns:        tokens.Where("session"),
		&held.Tokens:         tokens.Where("NOT session AND kind IN ?", programs),
		&held.Logins:         tokens.Where("NOT session AND kind = ?", model.LoginToken),
		&held.Tasks:          tasks.Where(owner+" = ?", user.Email),
		&held.TasksForOthers: tasks.Where(launcher+" = ? AND launched_by <> user_email", user.Email),
	} {
		var count int64
		if err := rows.Count(&count).Error; err != nil {
			return held, fmt.Errorf("count what a user holds: %w", err)
		}
		*total = int(count)
	}
	if user.Invitation != nil {
		held.Invitations = 1
	}
	return held, nil
}
