package access

import (
	"context"

	"loadout/internal/model"
)

// ResetPassword gives a person a new password and ends their sign-ins. It checks no permission:
// it is for an operator who can open the database.
func (s *Service) ResetPassword(ctx context.Context, email, password string) error {
	var faults model.Faults
	if faults.Password("password", password); len(faults) > 0 {
		return faults.Err()
	}
	hash, err := s.passwords.hash(ctx, password)
	if err != nil {
		return err
	}
	return s.ChangeAs(ctx, SystemActor, Request{}, func(change *Change) error {
		user, err := s.store.UserByEmail(ctx, email)
		switch {
		case err != nil:
			return err
		case user == nil:
			return model.Errorf(model.KindNotFound, "not_found", "there is no user %q", email)
		case user.Service:
			return model.Errorf(model.KindConflict, "service_user", "%s is a service user, which has API tokens and no password", user.Email)
		case user.IsDisabled():
			return model.Errorf(model.KindConflict, "account_disabled", "%s is disabled; an admin must enable them first", user.Email)
		}
		return change.setPassword(user, hash, "")
	})
}
