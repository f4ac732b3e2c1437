package store

import (
	"context"

	"loadout/internal/model"
)

type grantRow struct {
	ID, UserEmail, Team, Role, Project, Environment string

	Stamp stampColumns `gorm:"embedded"`
}

func (grantRow) TableName() string { return "grants" }

func (r *grantRow) grant() *model.Grant {
	if r == nil {
		return nil
	}
	place := model.Place{Project: r.Project, Environment: r.Environment}
	spec := model.GrantSpec{User: r.UserEmail, Team: r.Team, Role: r.Role, Place: place}
	return &model.Grant{ID: r.ID, GrantSpec: spec, Stamp: model.Stamp(r.Stamp)}
}

// Grant returns a grant by ID.
func (r Reader) Grant(ctx context.Context, id string) (*model.Grant, error) {
	row, err := one[grantRow](r.query(ctx).Where("id = ?", id), "grant", id)
	return row.grant(), err
}

// SameGrant returns the grant that says just what spec says, or nil.
func (r Reader) SameGrant(ctx context.Context, spec model.GrantSpec) (*model.Grant, error) {
	const same = "user_email = ? AND team = ? AND role = ? AND project = ? AND environment = ?"
	db := r.query(ctx).Where(same, spec.User, spec.Team, spec.Role, spec.Project, spec.Environment)
	row, err := first[grantRow](db)
	return row.grant(), err
}

// Grants lists the grants in some places, newest first.
func (r Reader) Grants(
	ctx context.Context, in model.PlaceSet, filter model.GrantFilter, query model.PageQuery,
) (model.Page[*model.Grant], error) {
	db, err := r.whereGrantsNamed(whereWithin(r.query(ctx), in), query.Q)
	if err != nil {
		return model.Page[*model.Grant]{}, err
	}
	db = whereSet(db, "project", filter.Project)
	db = whereSet(db, "user_email", model.NormalEmail(filter.User))
	if email := model.NormalEmail(filter.Holder); email != "" {
		db = db.Where("user_email = ? OR team IN (SELECT team FROM memberships WHERE user_email = ?)", email, email)
	}
	if filter.Team != "" {
		db = db.Where("team = (SELECT name FROM teams WHERE lower(name) = ?)", model.Fold(filter.Team))
	}
	const searched = "user_email || team || ' ' || role || ' ' || project"
	newestFirst := order{column: "id", descending: true, searched: searched}
	rows, err := page(r, db, newestFirst, query, func(row *grantRow) string { return row.ID })
	return model.MapPage(rows, (*grantRow).grant), err
}

// GrantsOfUser returns the roles and places of a user's own grants and of their teams'.
func (r Reader) GrantsOfUser(ctx context.Context, email string) ([]model.GrantSpec, error) {
	return scan[model.GrantSpec]("read a user's grants", r.query(ctx).Raw(`
		SELECT role, project, environment FROM grants WHERE user_email = @email
		UNION SELECT role, project, environment FROM grants
			WHERE team IN (SELECT team FROM memberships WHERE user_email = @email)`, map[string]any{"email": email}))
}

// GrantsOfTeam returns a team's grants.
func (r Reader) GrantsOfTeam(ctx context.Context, team string) ([]*model.Grant, error) {
	rows, err := all[grantRow](r.query(ctx).Where("team = ?", team))
	return mapped(rows, (*grantRow).grant), err
}

// CountGrants counts the grants of a role.
func (r Reader) CountGrants(ctx context.Context, role string) (int, error) {
	return count("count the grants of a role", r.query(ctx).Model(&grantRow{}).Where("role = ?", role))
}

// HasAdmin reports whether some person who can still sign in is a global admin.
func (r Reader) HasAdmin(ctx context.Context) (bool, error) {
	return exists[userRow](r.query(ctx).Where(`NOT disabled
		AND (password_hash <> '' OR id IN (SELECT user_id FROM identities))
		AND email IN (
			SELECT user_email FROM grants WHERE role = @admin AND project = ''
			UNION SELECT m.user_email FROM grants g JOIN memberships m ON m.team = g.team
				WHERE g.role = @admin AND g.project = '')`, map[string]any{"admin": model.AdminRole}))
}

// SaveGrant creates or replaces a grant, and stamps it.
func (tx *Tx) SaveGrant(grant *model.Grant) error {
	if err := tx.DeleteGrant(grant.ID); err != nil { // Its former holders are affected too.
		return err
	}
	row := &grantRow{
		ID: grant.ID, UserEmail: grant.User, Team: grant.Team, Role: grant.Role,
		Project: grant.Project, Environment: grant.Environment, Stamp: tx.restamp(&grant.Stamp),
	}
	if err := tx.save(row); err != nil {
		return err
	}
	_, err := tx.touchGrantees("id = ?", grant.ID)
	return err
}

// DeleteGrant removes a grant.
func (tx *Tx) DeleteGrant(id string) error { return tx.deleteGrants("id = ?", id) }

func (tx *Tx) deleteGrants(condition string, args ...any) error {
	if err := tx.demoteGrantees(condition, args...); err != nil {
		return err
	}
	return tx.wrote("delete grants", tx.db.Where(condition, args...).Delete(&grantRow{}))
}

// DemoteHolders notes that a role gives less than it did.
func (tx *Tx) DemoteHolders(role string) error { return tx.demoteGrantees("role = ?", role) }

func (tx *Tx) demoteGrantees(condition string, args ...any) error {
	emails, err := tx.touchGrantees(condition, args...)
	tx.demoted = append(tx.demoted, emails...)
	return err
}

// touchGrantees touches everyone who holds one of the grants that a condition selects, directly or through a team.
func (tx *Tx) touchGrantees(condition string, args ...any) (emails []string, err error) {
	emails, err = scan[string]("find who holds a grant", tx.db.Raw(`
		WITH chosen AS (SELECT user_email, team FROM grants WHERE `+condition+`)
		SELECT user_email FROM chosen WHERE team = ''
		UNION SELECT user_email FROM memberships WHERE team IN (SELECT team FROM chosen)`, args...))
	if err != nil {
		return nil, err
	}
	return emails, tx.configure(mapped(emails, UserTopic)...)
}
