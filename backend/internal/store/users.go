package store

import (
	"context"
	"slices"

	"loadout/internal/model"
)

// User returns a user by ID.
func (s *Store) User(ctx context.Context, id string) (*model.User, error) {
	return one[model.User](s.read(ctx).Where("id = ?", id), "user", id)
}

// UserByEmail returns a user, or nil.
func (s *Store) UserByEmail(ctx context.Context, email string) (*model.User, error) {
	return first[model.User](s.read(ctx).Where("email = ?", model.NormalEmail(email)))
}

// UnknownEmails returns those of the emails that no user has.
func (s *Store) UnknownEmails(ctx context.Context, emails []string) (map[string]bool, error) {
	var known []string
	err := s.read(ctx).Model(&model.User{}).Where("email IN ?", emails).Pluck("email", &known).Error
	slices.Sort(known)
	unknown := map[string]bool{}
	for _, email := range emails {
		if _, found := slices.BinarySearch(known, email); !found {
			unknown[email] = true
		}
	}
	return unknown, err
}

// Users lists users by email.
func (s *Store) Users(ctx context.Context, query model.PageQuery) (model.Page[*model.User], error) {
	return page(s.read(ctx), order{column: "email", searched: "email || ' ' || name"}, query, func(user *model.User) string { return user.Email })
}

// DeleteUser removes a user with their credentials, grants, memberships and personal secrets.
func (tx *Tx) DeleteUser(user *model.User) error {
	var projects []string
	if err := tx.db.Model(&model.PersonalSecret{}).Where("user_id = ?", user.ID).Distinct().Pluck("project", &projects).Error; err != nil {
		return err
	}
	for _, project := range projects {
		tx.raise(ProjectTopic(project))
	}
	if err := tx.retire("id IN (SELECT version_id FROM personal_secrets WHERE user_id = ?)", user.ID); err != nil {
		return err
	}
	if err := tx.db.Exec("DELETE FROM grants WHERE user_email = ?", user.Email).Error; err != nil {
		return err
	}
	return tx.Delete(user)
}

// TokenByHash returns the token or sign-in that has a hash, or nil.
func (s *Store) TokenByHash(ctx context.Context, hash string) (*model.Token, error) {
	return first[model.Token](s.read(ctx).Where("hash = ?", hash))
}

// Token returns an API token by ID.
func (s *Store) Token(ctx context.Context, id string) (*model.Token, error) {
	return one[model.Token](s.read(ctx).Where("id = ? AND NOT session", id), "token", id)
}

// Tokens lists a user's API tokens, newest first.
func (s *Store) Tokens(ctx context.Context, userID string, query model.PageQuery) (model.Page[*model.Token], error) {
	db := s.read(ctx).Where("user_id = ? AND NOT session", userID)
	return page(db, order{column: "id", descending: true, searched: "name"}, query, func(token *model.Token) string { return token.ID })
}

// SaveToken stores a new token or sign-in, or a new name for one. Nothing cached depends on either.
func (tx *Tx) SaveToken(token *model.Token) error { return upsert(tx.db, []*model.Token{token}) }

// DeleteToken ends a token or sign-in.
func (tx *Tx) DeleteToken(id string) error { return tx.deleteTokens("id = ?", id) }

// DeleteSessions ends a user's sign-ins, but for the one whose ID is given.
func (tx *Tx) DeleteSessions(userID, keep string) error {
	return tx.deleteTokens("user_id = ? AND session AND id <> ?", userID, keep)
}

// DeleteCredentials ends all of a user's sign-ins and tokens.
func (tx *Tx) DeleteCredentials(userID string) error { return tx.deleteTokens("user_id = ?", userID) }

func (tx *Tx) deleteTokens(condition string, args ...any) error {
	tx.raise(TokensTopic)
	return tx.db.Where(condition, args...).Delete(&model.Token{}).Error
}
