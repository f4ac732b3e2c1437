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

// SignIn is what a browser is given when it signs in.
type SignIn struct {
	Secret string
	Device Device
	// Refreshable says, of a single sign-on, that the provider can be asked about the person later.
	Refreshable bool
	// GroupsErr says why a single sign-on could not tell the groups of someone who can do without them.
	GroupsErr error
}

// SignInWithPassword checks a password, and starts a sign-in.
func (s *Service) SignInWithPassword(
	ctx context.Context, request Request, login model.Login, client Client,
) (SignIn, error) {
	email := model.NormalEmail(login.Email)
	if !model.IsText(email) || len(login.Password) > model.MaxPasswordBytes {
		return SignIn{}, errBadLogin
	}
	account, err := s.store.AccountByEmail(ctx, email)
	if err != nil {
		return SignIn{}, err
	}
	allowances := strangerAllowances(email, client.Address)
	device, known := s.knownDevice(account, client)
	if known {
		allowances = ownAllowance(device.Proof)
	}
	if err := s.checkPassword(ctx, account, login.Password, allowances); err != nil {
		return SignIn{}, err
	}
	if !known {
		device = s.newDevice(account)
	}
	signIn := SignIn{Device: device}
	err = s.withAccount(ctx, request, &account.User, func(op *Operation, current *store.Account) (err error) {
		if current == nil || current.IsDisabled() || current.PasswordHash != account.PasswordHash {
			return errBadLogin
		}
		if current.IsSuspended() {
			if err := requireGlobalAdmin(ctx, op.Reader, current); err != nil {
				return err
			}
		}
		signIn.Secret, err = op.startSession(&account.User, SessionTTL)
		return err
	})
	return signIn, err
}

// withAccount runs the sign-in of a user who has proved who they are. Their account may have been changed or deleted
// since, so signIn is given it as it is now, or nil, under a lock on that one row.
func (s *Service) withAccount(
	ctx context.Context, request Request, user *model.User, signIn func(*Operation, *store.Account) error,
) error {
	return s.ChangeAs(ctx, Actor{user.Email, request}, store.Runtime, func(op *Operation) error {
		current, err := op.LockAccount(user.ID)
		if err != nil {
			return err
		}
		return signIn(op, current)
	})
}

// checkPassword fails for an account that is nil, and takes as long over it.
func (s *Service) checkPassword(
	ctx context.Context, account *store.Account, password string, allowances []allowance,
) error {
	hash := ""
	if account != nil && !account.IsDisabled() {
		hash = account.PasswordHash
	}
	matches := func() (bool, error) { return s.passwords.matches(ctx, password, hash) }
	ok, err := s.throttle.attempt(ctx, allowances, matches)
	if !ok && err == nil {
		return errBadLogin
	}
	return err
}

func (op *Operation) startSession(user *model.User, lifetime time.Duration) (string, error) {
	secret, hash := NewToken("lds_")
	op.Record(userSubject(user), "login")
	session := op.newCredential(user, model.APIToken, lifetime, nil)
	session.Session, session.Hash = true, hash
	return secret, op.SaveCredential(session)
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
