package store

import (
	"context"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// Roles returns the roles that admins have defined.
func (s *Store) Roles(ctx context.Context) ([]*model.Role, error) {
	return all[model.Role](s.read(ctx))
}

// Grant returns a grant by ID.
func (s *Store) Grant(ctx context.Context, id string) (*model.Grant, error) {
	return one[model.Grant](s.read(ctx).Where("id = ?", id), "grant", id)
}

// SameGrant returns the grant that says just what spec says, or nil.
func (s *Store) SameGrant(ctx context.Context, spec model.GrantSpec) (*model.Grant, error) {
	return first[model.Grant](s.read(ctx).Where("user_email = ? AND team = ? AND role = ? AND project = ? AND environment = ?",
		spec.User, spec.Team, spec.Role, spec.Project, spec.Environment))
}

// Grants lists the grants inside a reach, newest first.
func (s *Store) Grants(ctx context.Context, reach model.Reach, filter model.GrantFilter, query model.PageQuery) (model.Page[*model.Grant], error) {
	db := whereSet(whereWithin(s.read(ctx), reach), "project", filter.Project)
	db = whereSet(db, "user_email", model.NormalEmail(filter.User))
	if filter.Team != "" {
		db = db.Where("team = (SELECT name FROM teams WHERE lower(name) = ?)", model.Fold(filter.Team))
	}
	byID := order{column: "id", descending: true, searched: "user_email || team || ' ' || role || ' ' || project"}
	return page(db, byID, query, func(grant *model.Grant) string { return grant.ID })
}

// GrantsOfUser returns a user's own grants and those of their teams.
func (s *Store) GrantsOfUser(ctx context.Context, email string) (grants []model.GrantSpec, err error) {
	err = s.read(ctx).Raw(`SELECT role, project, environment FROM grants WHERE user_email = ?
		UNION ALL SELECT role, project, environment FROM grants WHERE team IN (SELECT team FROM memberships WHERE user_email = ?)`,
		email, email).Scan(&grants).Error
	return grants, err
}

// GrantsOfTeam returns a team's grants.
func (s *Store) GrantsOfTeam(ctx context.Context, team string) ([]*model.Grant, error) {
	return all[model.Grant](s.read(ctx).Where("team = ?", team))
}

// CountGrants counts the grants of a role.
func (s *Store) CountGrants(ctx context.Context, role string) (count int64, err error) {
	err = s.read(ctx).Model(&model.Grant{}).Where("role = ?", role).Count(&count).Error
	return count, err
}

// HasAdmin reports whether some person who can still sign in is a global admin.
func (s *Store) HasAdmin(ctx context.Context) (bool, error) { return hasAdmin(s.read(ctx)) }

// HasAdmin reports the same of the state that the change would leave.
func (tx *Tx) HasAdmin() (bool, error) { return hasAdmin(tx.db) }

func hasAdmin(db *gorm.DB) (bool, error) {
	admin, err := first[model.User](db.Where(`NOT disabled AND (password_hash <> '' OR id IN (SELECT user_id FROM identities)) AND email IN (
		SELECT user_email FROM grants WHERE role = @admin AND project = ''
		UNION SELECT m.user_email FROM grants g JOIN memberships m ON m.team = g.team WHERE g.role = @admin AND g.project = '')`,
		map[string]any{"admin": model.AdminRole}))
	return admin != nil, err
}
