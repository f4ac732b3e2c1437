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

func tokenSubject(name string) Subject { return Subject{Noun: "token", Name: name} }

// Tokens lists a user's API tokens.
func (s *Service) Tokens(
	ctx context.Context, caller *Caller, userID string, query model.PageQuery,
) (tokens model.Page[*model.Token], err error) {
	if err := managesAccount(userID)(caller); err != nil {
		return tokens, err
	}
	if _, err := caller.Data.Account(ctx, userID); err != nil {
		return tokens, err
	}
	return caller.Data.Tokens(ctx, userID, query)
}

// Token describes an API token, without its secret.
func (s *Service) Token(ctx context.Context, caller *Caller, id string) (*model.Token, error) {
	stored, err := visibleToken(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return &stored.Token, nil
}

func visibleToken(ctx context.Context, caller *Caller, id string) (*store.Credential, error) {
	stored, err := caller.Data.Token(ctx, id)
	if err == nil && managesAccount(stored.UserID)(caller) != nil {
		return nil, model.NotFound("token", id)
	}
	return stored, err
}

// editableToken returns a token that the caller may rename or revoke.
// A narrowed token has no say over its owner's others.
func editableToken(ctx context.Context, caller *Caller, id string) (*store.Credential, error) {
	stored, err := visibleToken(ctx, caller, id)
	if err == nil && caller.isNarrowed() && id != caller.credential.ID {
		return stored, managesUsers(caller)
	}
	return stored, err
}

// CreateToken issues an API token for the caller or for a service user.
func (s *Service) CreateToken(
	ctx context.Context, change Change, userID string, spec model.TokenSpec,
) (*model.Token, error) {
	return Do(ctx, change, managesAccount(userID), func(op *Operation) (*model.Token, error) {
		if err := spec.Validate().Err(); err != nil {
			return nil, err
		}
		caller := op.Caller
		if spec.Permissions == nil {
			spec.Permissions = caller.credential.Permissions
		}
		owner, err := s.tokenOwner(ctx, caller, userID, spec.Permissions)
		if err != nil {
			return nil, err
		}
		token := model.Token{
			ID: store.NewID(), Name: spec.Name, Permissions: model.SortedSet(spec.Permissions),
			CreatedAt: op.Now(), ExpiresAt: op.Now().AddDate(0, 0, cmp.Or(spec.ExpiresInDays, model.DefaultTokenDays)),
		}
		if caller.isNarrowed() && token.ExpiresAt.After(caller.credential.ExpiresAt) {
			token.ExpiresAt = caller.credential.ExpiresAt
		}
		changes := append(model.Diff(nil, token), model.Change{Field: "user", After: owner.Email})
		op.Record(tokenSubject(token.Name), "create", changes...)

		secret, hash := NewToken("ldo_")
		if !caller.Request.DryRun {
			token.Token = secret
		}
		return &token, op.SaveCredential(&store.Credential{Token: token, UserID: userID, Hash: hash})
	})
}

// tokenOwner returns the user, provided that the caller may make them a token with these permissions.
func (s *Service) tokenOwner(
	ctx context.Context, caller *Caller, userID string, permissions []model.Permission,
) (*model.User, error) {
	for _, permission := range permissions {
		if caller.PlacesWith(permission).IsEmpty() {
			return nil, escalation(permission, "some project")
		}
	}
	if userID == caller.User.ID {
		return caller.User, RequireUnsuspended(caller.User)
	}
	account, err := caller.Data.Account(ctx, userID)
	if err != nil {
		return nil, err
	}
	if !account.Service || account.IsDisabled() {
		return nil, model.Errorf(model.KindConflict, "not_a_service_user",
			"People create their own tokens. You can create one only for a service user that is enabled.")
	}
	owner, err := s.Member(ctx, caller.Data, account.Email)
	if err != nil {
		return nil, err
	}
	return owner.User, caller.mustHoldAllOf(owner.narrowed(permissions))
}

// RenameToken changes the one thing about a token that can change.
func (s *Service) RenameToken(ctx context.Context, change Change, id, name string) (*model.Token, error) {
	return Do(ctx, change, Anyone, func(op *Operation) (*model.Token, error) {
		stored, err := editableToken(ctx, op.Caller, id)
		if err != nil {
			return nil, err
		}
		if stored.Name == name {
			op.Unchanged()
			return &stored.Token, nil
		}
		if err := (&model.TokenSpec{Name: name}).Validate().Err(); err != nil {
			return nil, err
		}
		op.Record(tokenSubject(stored.Name), "update", model.Change{Field: "name", Before: stored.Name, After: name})
		stored.Name = name
		return &stored.Token, op.SaveCredential(stored)
	})
}

// DeleteToken revokes an API token.
func (s *Service) DeleteToken(ctx context.Context, change Change, id string) error {
	return change.Do(ctx, Anyone, func(op *Operation) error {
		stored, err := editableToken(ctx, op.Caller, id)
		if err != nil {
			return err
		}
		op.recordDiff(tokenSubject(stored.Name), "delete", stored.Token, nil)
		_, err = op.DeleteCredential(id)
		return err
	})
}
