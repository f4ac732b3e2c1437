package access

import (
	"context"
	"time"

	"loadout/internal/model"
	"loadout/internal/store"
)

// SessionTTL is how long a browser stays signed in.
const SessionTTL = 7 * 24 * time.Hour

var errBadLogin = model.Errorf(model.KindUnauthenticated, "bad_login", "The email or the password is wrong.")

// Login checks a password and returns the secret of a new sign-in. address is the client's, for the rate limit.
func (s *Service) Login(ctx context.Context, request Request, login model.Login, address string) (string, error) {
	email := model.NormalEmail(login.Email)
	if !model.IsText(email) || len(login.Password) > model.MaxPasswordBytes {
		return "", errBadLogin
	}
	account, err := s.checkPassword(ctx, email, login.Password, address)
	if err != nil {
		return "", err
	}
	return s.signIn(ctx, request, &account.User, func(current *store.Account) error {
		if current == nil || current.IsDisabled() || current.PasswordHash != account.PasswordHash {
			return errBadLogin
		}
		return nil
	})
}

// signIn starts a session for a user who has proved who they are. Their account may have been changed or deleted since,
// so check looks at it again, under a lock on that one row.
func (s *Service) signIn(
	ctx context.Context, request Request, user *model.User, check func(current *store.Account) error,
) (secret string, err error) {
	err = s.ChangeAs(ctx, Actor{user.Email, request}, store.Runtime, func(op *Operation) error {
		current, err := op.LockAccount(user.ID)
		if err != nil {
			return err
		}
		if err := check(current); err != nil {
			return err
		}
		secret, err = op.startSession(user)
		return err
	})
	return secret, err
}

func (s *Service) checkPassword(ctx context.Context, email, password, address string) (*store.Account, error) {
	forgive, err := s.throttle.attempt(email, address)
	if err != nil {
		return nil, err
	}
	account, err := s.store.AccountByEmail(ctx, email)
	if err != nil {
		forgive()
		return nil, err
	}
	hash := ""
	if account != nil && !account.IsDisabled() {
		hash = account.PasswordHash
	}
	ok, err := s.passwords.matches(ctx, password, hash)
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, errBadLogin
	}
	forgive()
	return account, nil
}

func (op *Operation) startSession(user *model.User) (string, error) {
	secret, hash := NewToken("lds_")
	op.Record(userSubject(user), "login")
	token := model.Token{ID: store.NewID(), CreatedAt: op.Now(), ExpiresAt: op.Now().Add(SessionTTL)}
	return secret, op.SaveCredential(&store.Credential{Token: token, UserID: user.ID, Session: true, Hash: hash})
}

// Logout ends the caller's sign-in. It leaves an API token as it is.
func (s *Service) Logout(ctx context.Context, caller *Caller) error {
	if !caller.credential.Session {
		return nil
	}
	return s.ChangeAs(ctx, caller.Actor(), store.Runtime, func(op *Operation) error {
		ended, err := op.DeleteCredential(caller.credential.ID)
		if ended {
			op.Record(userSubject(caller.User), "logout")
		} else {
			op.Unchanged()
		}
		return err
	})
}
