package store

import (
	"context"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// Account is a user with the hash of their password, which is empty if they have none.
type Account struct {
	model.User
	PasswordHash string
}

type userRow struct {
	ID, Email, Name   string
	Service, Disabled bool
	Suspension        model.Suspension
	PasswordHash      string
	Identities        []model.Identity `gorm:"column:workload_identities;serializer:json"`
	Stamp             stampColumns     `gorm:"embedded"`
}

func (userRow) TableName() string { return "users" }

func (r *userRow) account() *Account {
	if r == nil {
		return nil
	}
	spec := model.UserSpec{
		Email: r.Email, Name: r.Name, Service: r.Service, Disabled: &r.Disabled, Identities: r.Identities,
	}
	user := model.User{ID: r.ID, UserSpec: spec, Suspension: r.Suspension, Stamp: model.Stamp(r.Stamp)}
	return &Account{user, r.PasswordHash}
}

func firstAccount(query *gorm.DB) (*Account, error) {
	row, err := first[userRow](query)
	return row.account(), err
}

// Account returns the account of a user ID.
func (r Reader) Account(ctx context.Context, id string) (*Account, error) {
	row, err := one[userRow](r.query(ctx).Where("id = ?", id), "user", id)
	return row.account(), err
}

// AccountByEmail returns an account, or nil.
func (r Reader) AccountByEmail(ctx context.Context, email string) (*Account, error) {
	return firstAccount(r.query(ctx).Where("email = ?", model.NormalEmail(email)))
}

// LockAccount returns the account of a user ID, or nil, and keeps it as it is until the transaction ends. A change
// that disables the user or resets their password therefore either shows here, or sees what this transaction writes.
func (tx *Tx) LockAccount(id string) (*Account, error) {
	return firstAccount(tx.locking(againstChange).Where("id = ?", id))
}

// KnownEmails returns those of the emails that some user has.
func (r Reader) KnownEmails(ctx context.Context, emails []string) ([]string, error) {
	return scan[string]("look up emails", r.query(ctx).Raw("SELECT email FROM users WHERE email IN ?", emails))
}

// Users lists users by email.
func (r Reader) Users(ctx context.Context, query model.PageQuery) (model.Page[*model.User], error) {
	db, err := r.whereNamed(r.query(ctx), "email", "user_email", query.Q)
	if err != nil {
		return model.Page[*model.User]{}, err
	}
	byEmail := order{column: "email", searched: "email || ' ' || name"}
	rows, err := page(r, db, byEmail, query, func(row *userRow) string { return row.Email })
	return model.MapPage(rows, func(row *userRow) *model.User { return &row.account().User }), err
}

// UsersWithIdentities lists, by email, the enabled service users for whom some OIDC token can stand.
func (r Reader) UsersWithIdentities(ctx context.Context) ([]*model.User, error) {
	rows, err := all[userRow](r.query(ctx).Where("workload_identities IS NOT NULL AND NOT disabled").Order("email"))
	return mapped(rows, func(row *userRow) *model.User { return &row.account().User }), err
}

func usersByID(users []*model.User) map[string]*model.User {
	byID := make(map[string]*model.User, len(users))
	for _, user := range users {
		byID[user.ID] = user
	}
	return byID
}

// SaveAccount creates or replaces a user, and stamps them.
func (tx *Tx) SaveAccount(account *Account) error {
	if len(account.Identities) == 0 {
		account.Identities = nil // It is stored as NULL.
	}
	tx.touch(namesTopic)
	return tx.save(&userRow{
		ID: account.ID, Email: account.Email, Name: account.Name, Service: account.Service,
		Disabled: account.IsDisabled(), Suspension: account.Suspension, PasswordHash: account.PasswordHash,
		Identities: account.Identities, Stamp: tx.restamp(&account.Stamp),
	}, accountTopics(&account.User)...)
}

func accountTopics(user *model.User) []Topic {
	if user.Service {
		return []Topic{UserTopic(user.Email), IdentitiesTopic}
	}
	return []Topic{UserTopic(user.Email)}
}

// DeleteUser removes a user with their credentials, grants, memberships, personal secrets and refresh token.
func (tx *Tx) DeleteUser(user *model.User) error {
	projects, err := scan[string]("find the user's personal secrets",
		tx.db.Raw("SELECT DISTINCT project FROM personal_secrets WHERE user_id = ?", user.ID))
	if err != nil {
		return err
	}
	tx.touch(append(mapped(projects, projectTopic), personTopic(user.ID))...)
	const theirs = `id IN (SELECT version_id FROM personal_secrets WHERE user_id = ?
		UNION ALL SELECT version_id FROM user_secrets WHERE user_id = ?)`
	if err := tx.retire(theirs, user.ID, user.ID); err != nil {
		return err
	}
	if err := tx.deleteGrants("user_email = ?", user.Email); err != nil {
		return err
	}
	if err := lockForDeletion[userRow](tx, "id = ?", user.ID); err != nil {
		return err
	}
	if err := tx.deleteConnections("user_id = ?", user.ID); err != nil {
		return err
	}
	if err := tx.delete(&userRow{ID: user.ID}, accountTopics(user)...); err != nil {
		return err
	}
	return tx.setRefreshToken(user.ID, "")
}
