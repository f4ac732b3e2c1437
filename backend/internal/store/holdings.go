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

// CountHolders counts, in each environment of a revocation's project or of all, the active tasks that have its
// server or secret.
func (r Reader) CountHolders(ctx context.Context, choice model.Revocation) (map[model.Place]int, error) {
	type holders struct {
		Project, Environment string
		Tasks                int
	}
	snapshots := r.query(ctx).Table("snapshot_uses").Select("digest").Where(useOf(choice).row())
	if choice.StaleOnly {
		// After a dry run, the value that it would replace is still the current one.
		current := whereSet(r.query(ctx).Table("secrets"), "project", choice.Project).Select("version_id")
		snapshots = snapshots.Where("version_id <> ''").Where(retiredVersion+" OR version_id IN (?)", current)
	}
	if choice.Project != "" {
		// A snapshot's tasks share its project, so one tells for all. The project's index would go through its history.
		const itsProject = "(SELECT project FROM tasks WHERE snapshot_digest = digest AND status = 'active' LIMIT 1)"
		snapshots = snapshots.Where(itsProject+" = ?", choice.Project)
	}
	query := r.activeTasksAt(ctx, model.Installation, model.Now(), true).Where("snapshot_digest IN (?)", snapshots).
		Select("project, environment, count(*) AS tasks").Group("project, environment")
	query = whereSet(query, r.store.db.unindexed("user_email"), choice.User)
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
