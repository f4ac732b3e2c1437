package access

import (
	"context"

	"loadout/internal/model"
	"loadout/internal/sso"
	"loadout/internal/store"
)

// ChangePassword replaces the caller's password, and ends their other sign-ins. It returns a Device in place of the
// one that goes with the old password.
func (s *Service) ChangePassword(ctx context.Context, caller *Caller, input model.PasswordChange) (Device, error) {
	if err := Confirmed(caller); err != nil {
		return Device{}, err
	}
	var faults model.Faults
	faults.Password("password", input.Password)
	account, err := s.store.AccountByEmail(ctx, caller.User.Email)
	if err != nil {
		return Device{}, err
	}
	err = s.checkPassword(ctx, account, input.CurrentPassword, ownAllowance(caller.User.ID))
	if model.IsKind(err, model.KindUnauthenticated) {
		faults.Addf("currentPassword", "is not your current password")
	} else if err != nil {
		return Device{}, err
	}
	hash, err := s.hashIfValid(ctx, input.Password, faults)
	if err != nil {
		return Device{}, err
	}
	err = s.Change(ctx, caller, func(change Change) error {
		return change.Do(ctx, Anyone, func(op *Operation) error {
			account = &store.Account{User: *op.Caller.User}
			return op.setPassword(account, hash, caller.credential.ID)
		})
	})
	return s.newDevice(account), err
}

// ResetPassword gives a person a new password and ends their sign-ins. It checks no permission:
// it is for an operator who can open the database.
func (s *Service) ResetPassword(ctx context.Context, email, password string) error {
	var faults model.Faults
	faults.Password("password", password)
	hash, err := s.hashIfValid(ctx, password, faults)
	if err != nil {
		return err
	}
	return s.ChangeAs(ctx, System, store.Configuration, func(op *Operation) error {
		account, err := op.AccountByEmail(ctx, email)
		switch {
		case err != nil:
			return err
		case account == nil:
			return model.Errorf(model.KindNotFound, "not_found", "there is no user %q", email)
		}
		if err := requirePasswordUser(account); err != nil {
			return err
		}
		return op.resetPassword(account, hash, "")
	})
}

// requirePasswordUser fails for a user who could not sign in with a new password.
func requirePasswordUser(account *store.Account) error {
	switch {
	case account.Service:
		return model.Errorf(model.KindConflict, "service_user",
			"%s is a service user, which has API tokens and no password", account.Email)
	case account.IsDisabled():
		return model.Errorf(model.KindConflict, "account_disabled",
			"%s is disabled; an admin must enable them first", account.Email)
	}
	return nil
}

// hashIfValid hashes the password of a request that has no faults. That is too slow to do while holding a lock.
func (s *Service) hashIfValid(ctx context.Context, password string, faults model.Faults) (string, error) {
	if err := faults.Err(); err != nil {
		return "", err
	}
	return s.passwords.hash(ctx, password)
}

// resetPassword is setPassword on an admin's word, which also ends a suspension. It is the way back when the provider
// is gone, so nobody has vouched for the person's API tokens, and those end.
func (op *Operation) resetPassword(account *store.Account, hash, keepSession string) error {
	if !account.IsSuspended() {
		return op.setPassword(account, hash, keepSession)
	}
	op.setSuspension(account, "")
	if err := op.setPassword(account, hash, keepSession); err != nil {
		return err
	}
	if err := op.DeleteTokens(account.ID); err != nil {
		return err
	}
	standing, err := op.LockStanding(account.ID)
	if err != nil {
		return err
	}
	standing.Deadline = new(op.Now().Add(standingTTL))
	schedule(standing, sso.Offline{}, op.Now())
	return op.SaveStanding(standing)
}

// setPassword stores an account with a new password hash, and ends its invitation, and its sign-ins but for one.
func (op *Operation) setPassword(account *store.Account, hash, keepSession string) error {
	op.Record(userSubject(&account.User), "password")
	account.PasswordHash = hash
	// Saving waits for the sign-ins in flight, so it goes first.
	if err := op.SaveAccount(account); err != nil {
		return err
	}
	if err := op.endInvitation(account.ID); err != nil {
		return err
	}
	return op.DeleteSessions(account.ID, keepSession)
}
