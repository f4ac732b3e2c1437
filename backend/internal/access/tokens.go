package access

import (
	"cmp"
	"context"
	"time"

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

func tokenSubject(name string, owner *model.User) Subject {
	return Subject{Noun: "token", Name: name, Owner: owner.Email}
}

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
	if err != nil {
		return nil, err
	}
	return stored, caller.Check(hides(managesAccount(stored.UserID), "token", id))
}

// editableToken returns a token that the caller may rename or revoke.
func editableToken(ctx context.Context, caller *Caller, id string) (*store.Credential, Subject, error) {
	stored, err := visibleToken(ctx, caller, id)
	if err == nil && id != caller.credential.ID {
		err = managesOtherTokens(caller)
	}
	if err != nil {
		return nil, Subject{}, err
	}
	owner, err := caller.Data.Account(ctx, stored.UserID)
	if err != nil {
		return nil, Subject{}, err
	}
	return stored, tokenSubject(stored.Name, &owner.User), nil
}

// managesOtherTokens is the rule that a narrowed token has no say over its owner's others.
func managesOtherTokens(caller *Caller) error {
	if err := Confirmed(caller); err != nil || !caller.isNarrowed() {
		return err
	}
	return managesUsers(caller)
}

// CreateToken issues an API token for the caller or for a service user.
func (s *Service) CreateToken(
	ctx context.Context, change Change, userID string, spec model.TokenSpec,
) (*model.Token, error) {
	return Do(ctx, change, managesAccount(userID), func(op *Operation) (*model.Token, error) {
		caller := op.Caller
		if err := cmp.Or(Confirmed(caller), notExchanged(caller), spec.Validate().Err()); err != nil {
			return nil, err
		}
		if spec.Permissions == nil {
			spec.Permissions = caller.credential.Permissions
		}
		owner, err := s.tokenOwner(ctx, caller, userID, spec.Permissions)
		if err != nil {
			return nil, err
		}
		lifetime := time.Duration(cmp.Or(spec.ExpiresInDays, model.DefaultTokenDays)) * 24 * time.Hour
		token := op.newCredential(owner, model.APIToken, lifetime, nil)
		token.Name, token.Permissions = spec.Name, model.SortedSet(spec.Permissions)
		if err := holdToCaller(ctx, caller, token); err != nil {
			return nil, err
		}
		return op.issue(owner, token)
	})
}

// holdToCaller keeps a token from outliving a narrowed one that makes it.
func holdToCaller(ctx context.Context, caller *Caller, token *store.Credential) (err error) {
	if !caller.isNarrowed() {
		return nil
	}
	maker := caller.credential
	if maker.Kind == model.ConfirmationToken {
		maker, err = caller.Data.Token(ctx, maker.ParentID)
	}
	if err == nil && token.ExpiresAt.After(maker.ExpiresAt) {
		token.ExpiresAt = maker.ExpiresAt
	}
	return err
}

// issue stores a new token, and returns it with its secret unless this is a dry run.
func (op *Operation) issue(owner *model.User, token *store.Credential) (*model.Token, error) {
	shown := token.Token
	changes := append(model.Diff(nil, shown), model.Change{Field: "user", After: owner.Email})
	op.Record(tokenSubject(token.Name, owner), "create", changes...)
	secret, hash := NewToken(token.Kind.Prefix())
	if token.Hash = hash; op.Caller == nil || !op.Caller.Request.DryRun {
		shown.Token = secret
	}
	return &shown, op.SaveCredential(token)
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
		stored, subject, err := editableToken(ctx, op.Caller, id)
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
		op.Record(subject, "update", model.Change{Field: "name", Before: stored.Name, After: name})
		stored.Name = name
		return &stored.Token, op.SaveCredential(stored)
	})
}

// DeleteToken revokes an API token.
func (s *Service) DeleteToken(ctx context.Context, change Change, id string) error {
	return change.Do(ctx, Anyone, func(op *Operation) error {
		stored, subject, err := editableToken(ctx, op.Caller, id)
		if err != nil {
			return err
		}
		op.recordDiff(subject, "delete", stored.Token, nil)
		_, err = op.DeleteCredential(id)
		return err
	})
}
