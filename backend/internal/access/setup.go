package access

import (
	"context"
	"crypto/subtle"
	"encoding/base64"

	"loadout/internal/model"
	"loadout/internal/store"
)

var errSetUp = model.Errorf(model.KindConflict, "already_set_up", "Loadout already has an admin. Sign in instead.")

// SetupToken returns the secret of the one-time link that creates the first admin, or "" once there is one.
func (s *Service) SetupToken(ctx context.Context) (string, error) {
	if done, err := s.store.HasAdmin(ctx); done || err != nil {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString(s.store.Derive("setup")), nil
}

// Setup creates the first admin through the one-time link, and signs them in.
func (s *Service) Setup(ctx context.Context, request Request, setup model.Setup) (signIn SignIn, err error) {
	token, err := s.SetupToken(ctx)
	switch {
	case err != nil:
		return signIn, err
	case token == "":
		return signIn, errSetUp
	case subtle.ConstantTimeCompare([]byte(token), []byte(setup.Token)) != 1:
		return signIn, model.Errorf(model.KindForbidden, "bad_setup_token",
			"Open the set-up link that loadout serve printed when it started.")
	}
	spec := model.UserSpec{Email: setup.Email, Name: setup.Name, Password: setup.Password}
	err = s.createFirstAdmin(ctx, request, spec, func(op *Operation, admin *store.Account) (err error) {
		signIn.Device = s.newDevice(admin)
		signIn.Secret, err = op.startSession(&admin.User, SessionTTL)
		return err
	})
	return signIn, err
}

// Bootstrap creates the first admin from settings. Once there is an admin it does nothing.
func (s *Service) Bootstrap(ctx context.Context, email, password string) error {
	if done, err := s.store.HasAdmin(ctx); done || err != nil {
		return err
	}
	spec := model.UserSpec{Email: email, Password: password}
	err := s.createFirstAdmin(ctx, Request{}, spec, func(*Operation, *store.Account) error { return nil })
	if model.IsKind(err, model.KindConflict) {
		return nil // Another replica was first.
	}
	return err
}

func (s *Service) createFirstAdmin(
	ctx context.Context, request Request, spec model.UserSpec, then func(*Operation, *store.Account) error,
) error {
	faults := spec.Validate()
	if spec.Password == "" {
		faults.Password("password", "")
	}
	hash, err := s.hashIfValid(ctx, spec.Password, faults)
	if err != nil {
		return err
	}
	return s.ChangeAs(ctx, Actor{System.Name, request}, store.Configuration, func(op *Operation) error {
		if done, err := op.HasAdmin(ctx); err != nil {
			return err
		} else if done {
			return errSetUp
		}
		admin, err := op.addAccount(ctx, spec, hash)
		if err != nil {
			return err
		}
		if _, err := op.AddGrant(model.GrantSpec{User: admin.Email, Role: model.AdminRole}); err != nil {
			return err
		}
		return then(op, admin)
	})
}

// requireAnAdmin fails an operation that has left nobody in charge.
func (op *Operation) requireAnAdmin(ctx context.Context) error {
	if ok, err := op.HasAdmin(ctx); ok || err != nil {
		return err
	}
	return model.Errorf(model.KindConflict, "last_admin",
		"This would leave Loadout without an admin who can sign in. Make someone else an admin first.")
}
