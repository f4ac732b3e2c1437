package store

import (
	"context"
	"slices"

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
	release, err := r.reserveHistory(ctx)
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
		if *total, err = count("count what a user holds", rows); err != nil {
			return held, err
		}
	}
	if user.Invitation != nil {
		held.Invitations = 1
	}
	return held, nil
}

// CountHolders counts, in each environment, the active tasks that have the server or the secret of a revocation.
func (r Reader) CountHolders(ctx context.Context, choice model.Revocation) (map[model.Place]int, error) {
	type holders struct {
		Project, Environment string
		Tasks                int
	}
	use := useOf(choice)
	if choice.StaleOnly {
		// After a dry run, the value that it would replace is still the current one.
		use.version = "version_id <> '' AND (" + retiredVersion + " OR version_id IN (SELECT version_id FROM secrets))"
	}
	query := whereSet(r.activeTasks(ctx, model.Installation), "user_email", choice.User).Where(use.inTask()).
		Select("project, environment, count(*) AS tasks").Group("project, environment")
	rows, err := scan[holders]("count active tasks", query)
	counts := make(map[model.Place]int, len(rows))
	for _, row := range rows {
		counts[model.Place{Project: row.Project, Environment: row.Environment}] = row.Tasks
	}
	return counts, err
}

// IsHeld reports whether an active task in an environment has this very server, and not another of its name.
func (r Reader) IsHeld(ctx context.Context, place model.Place, server *model.Server) (bool, error) {
	name := model.Fold(server.Name)
	query := r.activeTasks(ctx, place).Where(useOfServer(name).inTask()).Distinct("snapshot_digest")
	digests, err := scan[string]("find the snapshots of active tasks", query)
	if err != nil {
		return false, err
	}
	for _, digest := range digests {
		snapshot, err := r.Snapshot(ctx, digest)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(snapshot.Servers, func(held model.ResolvedServer) bool {
			return held.Scope == server.Scope && held.Package == server.Package && model.Fold(held.Name) == name
		}) {
			return true, nil
		}
	}
	return false, nil
}
