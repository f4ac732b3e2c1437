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
func (s *Service) Login(ctx context.Context, request Request, login model.Login, address string) (secret string, err error) {
	email := model.NormalEmail(login.Email)
	if !model.IsText(email) || len(login.Password) > model.MaxPasswordBytes {
		return "", errBadLogin
	}
	user, err := s.checkPassword(ctx, email, login.Password, address)
	if err != nil {
		return "", err
	}
	err = s.ChangeAs(ctx, email, request, func(change *Change) error {
		// The password was checked outside the turn, and may have been reset since.
		current, err := s.store.UserByEmail(ctx, email)
		if err != nil {
			return err
		}
		if current == nil || current.IsDisabled() || current.PasswordHash != user.PasswordHash {
			return errBadLogin
		}
		secret, err = change.signIn(current)
		return err
	})
	return secret, err
}

func (s *Service) checkPassword(ctx context.Context, email, password, address string) (*model.User, error) {
	forgive, err := s.throttle.attempt(email, address)
	if err != nil {
		return nil, err
	}
	user, err := s.store.UserByEmail(ctx, email)
	if err != nil {
		forgive()
		return nil, err
	}
	hash := ""
	if user != nil && !user.IsDisabled() {
		hash = user.PasswordHash
	}
	ok, err := s.passwords.matches(ctx, password, hash)
	if err != nil {
		return nil, err
	}
	if !ok {
		return nil, errBadLogin
	}
	forgive()
	return user, nil
}

func (c *Change) signIn(user *model.User) (string, error) {
	secret, hash := NewToken("lds_")
	c.Record(userSubject(user), "login")
	return secret, c.SaveToken(&model.Token{
		ID: store.NewID(), UserID: user.ID, Session: true, Hash: hash, CreatedAt: c.Now(), ExpiresAt: c.Now().Add(SessionTTL),
	})
}

// Logout ends the caller's sign-in. It leaves an API token as it is.
func (s *Service) Logout(ctx context.Context, caller *Caller) error {
	if !caller.token.Session {
		return nil
	}
	return s.Change(ctx, caller, Anyone, func(change *Change) error {
		change.Record(userSubject(caller.User), "logout")
		return change.DeleteToken(caller.token.ID)
	})
}

// Me describes the caller.
func (c *Caller) Me() model.Me {
	return model.Me{
		ID: c.User.ID, Email: c.User.Email, Name: c.User.Name, Service: c.User.Service,
		Permissions: c.Permissions(model.Installation), HasGrants: c.HasGrants(), HasPassword: c.User.PasswordHash != "",
	}
}

// ChangePassword replaces the caller's password, and ends their other sign-ins.
func (s *Service) ChangePassword(ctx context.Context, caller *Caller, input model.PasswordChange, address string) error {
	var faults model.Faults
	faults.Password("password", input.Password)
	if _, err := s.checkPassword(ctx, caller.User.Email, input.CurrentPassword, address); model.IsKind(err, model.KindUnauthenticated) {
		faults.Addf("currentPassword", "is not your current password")
	} else if err != nil {
		return err
	}
	if err := faults.Err(); err != nil {
		return err
	}
	hash, err := s.passwords.hash(ctx, input.Password)
	if err != nil {
		return err
	}
	return s.Change(ctx, caller, Anyone, func(change *Change) error {
		return change.setPassword(new(*change.Caller.User), hash, caller.token.ID)
	})
}

// setPassword stores a user with a new password hash, and ends their sign-ins but for one.
func (c *Change) setPassword(user *model.User, hash, keepSession string) error {
	c.Record(userSubject(user), "password")
	user.PasswordHash = hash
	if err := c.Save(user); err != nil {
		return err
	}
	return c.DeleteSessions(user.ID, keepSession)
}
