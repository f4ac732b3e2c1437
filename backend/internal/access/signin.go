package access

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"encoding/hex"
	"strings"
	"time"

	"loadout/internal/model"
	"loadout/internal/store"
)

// SessionTTL is how long a browser stays signed in.
const SessionTTL = 7 * 24 * time.Hour

var errBadLogin = model.Errorf(model.KindUnauthenticated, "bad_login", "The email or the password is wrong.")

// Client is where a password comes from, which decides whose wrong ones can lock it out.
type Client struct {
	Address string
	// Device is what an earlier sign-in gave to that browser, if anything.
	Device string
}

// Login checks a password. It returns the secret of a new sign-in, and a Device for the client's later ones.
func (s *Service) Login(
	ctx context.Context, request Request, login model.Login, client Client,
) (secret, device string, err error) {
	email := model.NormalEmail(login.Email)
	if !model.IsText(email) || len(login.Password) > model.MaxPasswordBytes {
		return "", "", errBadLogin
	}
	account, err := s.store.AccountByEmail(ctx, email)
	if err != nil {
		return "", "", err
	}
	limits := strangerLimits(email, client.Address)
	id, _, _ := strings.Cut(client.Device, ".")
	if account != nil && hmac.Equal([]byte(client.Device), []byte(s.device(account, id))) {
		limits = ownLimit(client.Device)
	} else {
		id = rand.Text()
	}
	if err := s.checkPassword(ctx, account, login.Password, limits); err != nil {
		return "", "", err
	}
	secret, err = s.signIn(ctx, request, &account.User, func(current *store.Account) error {
		if current == nil || current.IsDisabled() || current.PasswordHash != account.PasswordHash {
			return errBadLogin
		}
		return nil
	})
	return secret, s.device(account, id), err
}

// device returns the proof that a browser once knew an account's present password. It opens nothing.
func (s *Service) device(account *store.Account, id string) string {
	return id + "." + hex.EncodeToString(s.store.Derive("device/"+model.DigestOf(account.PasswordHash, id)))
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

// checkPassword fails for an account that is nil, and takes as long over it.
func (s *Service) checkPassword(ctx context.Context, account *store.Account, password string, limits []limit) error {
	hash := ""
	if account != nil && !account.IsDisabled() {
		hash = account.PasswordHash
	}
	ok, err := s.throttle.attempt(ctx, limits, func() (bool, error) { return s.passwords.matches(ctx, password, hash) })
	if !ok && err == nil {
		return errBadLogin
	}
	return err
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
