package access

import (
	"context"
	"strings"
	"time"

	"loadout/internal/model"
	"loadout/internal/store"
)

// A terminal's login lies in a file that its agents can read, so it cannot manage. That takes a second token, a
// confirmation, which only a person or a stronger credential can give.

var errNoLogin = model.Errorf(model.KindForbidden, "login_required", "This takes a terminal's login.")

// loginNamePrefix comes before the host in a login's name.
const loginNamePrefix = "loadout login on "

// CreateLogin gives a terminal a login and a confirmation, which hold no more than the caller's credential.
// If that is an API token, they end with it.
func (s *Service) CreateLogin(ctx context.Context, change Change, terminal model.Terminal) (model.LoginTokens, error) {
	rule := func(caller *Caller) error {
		if caller.credential.Kind != model.APIToken {
			return model.Errorf(model.KindForbidden, "forbidden",
				"Logging in takes a password, a browser or an API token. A login cannot renew itself.")
		}
		return RequireUnsuspended(caller.User)
	}
	return Do(ctx, change, rule, func(op *Operation) (model.LoginTokens, error) {
		if err := terminal.Validate().Err(); err != nil {
			return model.LoginTokens{}, err
		}
		parent := op.Caller.credential
		if parent.Session {
			parent = nil
		}
		return op.logIn(op.Caller.User, terminal, parent)
	})
}

// logIn takes a parent that may be nil.
func (op *Operation) logIn(
	user *model.User, terminal model.Terminal, parent *store.Credential,
) (tokens model.LoginTokens, err error) {
	login := op.newCredential(user, model.LoginToken, model.DefaultTokenDays*24*time.Hour, parent)
	login.Name = loginNamePrefix + terminal.Host
	issued, err := op.issue(user, login)
	if err != nil {
		return tokens, err
	}
	tokens, err = op.confirm(user, login)
	tokens.Login = issued
	return tokens, err
}

func (op *Operation) confirm(user *model.User, login *store.Credential) (model.LoginTokens, error) {
	confirmation := op.newCredential(user, model.ConfirmationToken, model.ConfirmationTTL, login)
	confirmation.Name = login.Name
	issued, err := op.issue(user, confirmation)
	return model.LoginTokens{Status: model.LoginApproved, Confirmation: issued}, err
}

// newCredential returns one that holds no more than its parent, if it has one, and ends with it at the latest.
func (op *Operation) newCredential(
	user *model.User, kind model.TokenKind, lifetime time.Duration, parent *store.Credential,
) *store.Credential {
	token := model.Token{ID: store.NewID(), Kind: kind, CreatedAt: op.Now(), ExpiresAt: op.Now().Add(lifetime)}
	if parent == nil {
		return &store.Credential{Token: token, UserID: user.ID}
	}
	if token.Permissions = parent.Permissions; parent.ExpiresAt.Before(token.ExpiresAt) {
		token.ExpiresAt = parent.ExpiresAt
	}
	return &store.Credential{Token: token, UserID: user.ID, ParentID: parent.ID}
}

func terminalOf(login *store.Credential) model.Terminal {
	return model.TerminalOn(strings.TrimPrefix(login.Name, loginNamePrefix))
}

// EndConfirmations ends those of the caller's login.
func (s *Service) EndConfirmations(ctx context.Context, caller *Caller) error {
	loginID := caller.credential.ID
	if caller.credential.Kind == model.ConfirmationToken {
		loginID = caller.credential.ParentID
	} else if caller.credential.Kind != model.LoginToken {
		return errNoLogin
	}
	return s.ChangeAs(ctx, caller.Actor(), store.Runtime, func(op *Operation) error {
		ended, err := op.DeleteChildren(loginID)
		if ended {
			kind := model.Change{Field: "kind", Before: model.ConfirmationToken}
			op.Record(tokenSubject(caller.credential.Name, caller.User), "delete", kind)
		} else {
			op.Unchanged()
		}
		return err
	})
}
