package access

import (
	"cmp"
	"context"

	"loadout/internal/model"
	"loadout/internal/store"
)

// managesAccount is the rule that the caller is that user, or manages users.
func managesAccount(userID string) Rule {
	return func(caller *Caller) error {
		if caller.User.ID == userID {
			return nil
		}
		return managesUsers(caller)
	}
}

func tokenSubject(token *model.Token) Subject { return Subject{Noun: "token", Name: token.Name} }

// Tokens lists a user's API tokens.
func (s *Service) Tokens(ctx context.Context, caller *Caller, userID string, query model.PageQuery) (tokens model.Page[*model.Token], err error) {
	if err := managesAccount(userID)(caller); err != nil {
		return tokens, err
	}
	if _, err := s.store.User(ctx, userID); err != nil {
		return tokens, err
	}
	return s.store.Tokens(ctx, userID, query)
}

// Token describes an API token, without its secret.
func (s *Service) Token(ctx context.Context, caller *Caller, id string) (*model.Token, error) {
	token, err := s.store.Token(ctx, id)
	if err == nil && managesAccount(token.UserID)(caller) != nil {
		return nil, model.NotFound("token", id)
	}
	return token, err
}

// editableToken returns a token that the caller may rename or revoke. A narrowed token has no say over its owner's others.
func (s *Service) editableToken(ctx context.Context, caller *Caller, id string) (*model.Token, error) {
	token, err := s.Token(ctx, caller, id)
	if err == nil && caller.isNarrowed() && id != caller.token.ID {
		return token, managesUsers(caller)
	}
	return token, err
}

// CreateToken issues an API token for the caller or for a service user.
func (s *Service) CreateToken(ctx context.Context, caller *Caller, userID string, spec model.TokenSpec) (token *model.Token, err error) {
	err = s.Change(ctx, caller, managesAccount(userID), func(change *Change) error {
		if err := spec.Validate().Err(); err != nil {
			return err
		}
		if spec.Permissions == nil {
			spec.Permissions = change.Caller.limit
		}
		owner, err := s.tokenOwner(ctx, change.Caller, userID, spec.Permissions)
		if err != nil {
			return err
		}
		secret, hash := NewToken("ldo_")
		token = &model.Token{
			ID: store.NewID(), UserID: userID, Name: spec.Name, Hash: hash, Permissions: model.SortedSet(spec.Permissions),
			CreatedAt: change.Now(), ExpiresAt: change.Now().AddDate(0, 0, cmp.Or(spec.ExpiresInDays, model.DefaultTokenDays)),
		}
		if caller.isNarrowed() && token.ExpiresAt.After(caller.token.ExpiresAt) {
			token.ExpiresAt = caller.token.ExpiresAt
		}
		change.Record(tokenSubject(token), "create", append(model.Diff(nil, token), model.Change{Field: "user", After: owner.Email})...)
		if !caller.Request.DryRun {
			token.Token = secret
		}
		return change.SaveToken(token)
	})
	return token, err
}

// tokenOwner returns the user, provided that the caller may make them a token with these permissions.
func (s *Service) tokenOwner(ctx context.Context, caller *Caller, userID string, permissions []model.Permission) (*model.User, error) {
	for _, permission := range permissions {
		if caller.Reach(permission).IsEmpty() {
			return nil, escalation(permission, "some project")
		}
	}
	if userID == caller.User.ID {
		return caller.User, nil
	}
	user, err := s.store.User(ctx, userID)
	if err != nil {
		return nil, err
	}
	if !user.Service || user.IsDisabled() {
		return nil, model.Errorf(model.KindConflict, "not_a_service_user", "People create their own tokens. You can create one only for a service user that is enabled.")
	}
	member, err := s.Member(ctx, user.Email)
	if err != nil {
		return nil, err
	}
	return user, caller.mustCover(member.narrowed(permissions))
}

// RenameToken changes the one thing about a token that can change.
func (s *Service) RenameToken(ctx context.Context, caller *Caller, id, name string) (token *model.Token, err error) {
	err = s.Change(ctx, caller, Anyone, func(change *Change) (err error) {
		if token, err = s.editableToken(ctx, change.Caller, id); err != nil || token.Name == name {
			return err
		}
		if err := (&model.TokenSpec{Name: name}).Validate().Err(); err != nil {
			return err
		}
		change.Record(tokenSubject(token), "update", model.Change{Field: "name", Before: token.Name, After: name})
		token.Name = name
		return change.SaveToken(token)
	})
	return token, err
}

// DeleteToken revokes an API token.
func (s *Service) DeleteToken(ctx context.Context, caller *Caller, id string) error {
	return s.Change(ctx, caller, Anyone, func(change *Change) error {
		token, err := s.editableToken(ctx, change.Caller, id)
		if err != nil {
			return err
		}
		change.RecordDiff(tokenSubject(token), token, nil)
		return change.DeleteToken(id)
	})
}
