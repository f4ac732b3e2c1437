package access

import (
	"cmp"
	"context"

	"loadout/internal/model"
	"loadout/internal/store"
)

var managesUsers = Needs(model.Installation, model.ManageUsers)

func userSubject(user *model.User) Subject { return Subject{Noun: "user", Name: user.Email} }

// Users lists users.
func (s *Service) Users(ctx context.Context, caller *Caller, query model.PageQuery) (model.Page[*model.User], error) {
	if err := managesUsers(caller); err != nil {
		return model.Page[*model.User]{}, err
	}
	users, err := caller.Data.Users(ctx, query)
	if err != nil {
		return users, err
	}
	return users, describe(ctx, caller.Data, users.Items...)
}

// User returns a user.
func (s *Service) User(ctx context.Context, caller *Caller, id string) (*model.User, error) {
	if err := managesUsers(caller); err != nil {
		return nil, err
	}
	account, err := caller.Data.Account(ctx, id)
	if err != nil {
		return nil, err
	}
	return &account.User, describe(ctx, caller.Data, &account.User)
}

// UserAccess returns a user's teams, and what disabling them would end.
func (s *Service) UserAccess(ctx context.Context, caller *Caller, id string) (held model.UserAccess, err error) {
	user, err := s.User(ctx, caller, id)
	if err != nil {
		return held, err
	}
	if held.Teams, err = caller.Data.Memberships(ctx, user.Email); err != nil {
		return held, err
	}
	held.Ends, err = caller.Data.Holdings(ctx, user)
	return held, err
}

// describe adds to users what is stored apart from their accounts.
func describe(ctx context.Context, data store.Reader, users ...*model.User) error {
	if err := data.AddSingleSignOn(ctx, users...); err != nil {
		return err
	}
	return data.AddInvitations(ctx, users...)
}

// CreateUser adds a person or a service user, with no grants.
func (s *Service) CreateUser(ctx context.Context, change Change, spec model.UserSpec) (*model.User, error) {
	var hash string
	err := change.Prepare(ctx, managesUsers, func(*Caller) (err error) {
		hash, err = s.hashIfValid(ctx, spec.Password, validateUser(&spec))
		return err
	})
	if err != nil {
		return nil, err
	}
	return Do(ctx, change, managesUsers, func(op *Operation) (*model.User, error) {
		account, err := op.addAccount(ctx, spec, hash)
		if err != nil {
			return nil, err
		}
		return &account.User, nil
	})
}

// addAccount stores a new user from a valid spec, whose password has been hashed.
func (op *Operation) addAccount(ctx context.Context, spec model.UserSpec, passwordHash string) (*store.Account, error) {
	if taken, err := op.AccountByEmail(ctx, spec.Email); err != nil {
		return nil, err
	} else if taken != nil {
		return nil, model.Duplicate("user", spec.Email)
	}
	spec.Password, spec.Disabled = "", new(spec.IsDisabled())
	account := &store.Account{User: model.User{ID: store.NewID(), UserSpec: spec}, PasswordHash: passwordHash}
	op.RecordCreate(userSubject(&account.User), spec)
	return account, op.SaveAccount(account)
}

// UpdateUser renames, disables or enables a user, resets their password, or replaces their identities.
func (s *Service) UpdateUser(ctx context.Context, change Change, id string, spec model.UserSpec) (*model.User, error) {
	var hash string
	err := change.Prepare(ctx, managesUsers, func(caller *Caller) error {
		user, err := s.User(ctx, caller, id)
		if err != nil {
			return err
		}
		spec.Service = user.Service
		faults := validateUser(&spec)
		faults.Fixed("email", spec.Email, user.Email)
		hash, err = s.hashIfValid(ctx, spec.Password, faults)
		return err
	})
	if err != nil {
		return nil, err
	}
	return Do(ctx, change, managesUsers, func(op *Operation) (*model.User, error) {
		account, err := s.editableAccount(ctx, op.Caller, id)
		if err != nil {
			return nil, err
		}
		if err := op.updateAccount(ctx, account, spec, hash); err != nil {
			return nil, err
		}
		return &account.User, describe(ctx, op.Reader, &account.User)
	})
}

func (op *Operation) updateAccount(
	ctx context.Context, account *store.Account, spec model.UserSpec, passwordHash string,
) error {
	before := account.UserSpec
	account.Name, account.Disabled = spec.Name, cmp.Or(spec.Disabled, account.Disabled)
	if spec.Identities != nil {
		account.Identities = spec.Identities
	}
	changed, err := op.RecordUpdate(userSubject(&account.User), account.Stamp, before, account.UserSpec)
	switch {
	case err != nil:
	case passwordHash != "":
		err = op.resetPassword(account, passwordHash, op.Caller.credential.ID)
	case changed:
		err = op.SaveAccount(account)
	}
	switch {
	case err != nil:
		return err
	case account.IsDisabled() && !before.IsDisabled():
		return op.endAccess(ctx, &account.User)
	default:
		return op.endLostIdentities(account, before.Identities)
	}
}

// DeleteUser removes a user, and revokes their active tasks.
func (s *Service) DeleteUser(ctx context.Context, change Change, id string) error {
	return change.Do(ctx, managesUsers, func(op *Operation) error {
		account, err := s.editableAccount(ctx, op.Caller, id)
		if err != nil {
			return err
		}
		user := &account.User
		if err := op.RecordDelete(userSubject(user), user.Stamp, user.UserSpec); err != nil {
			return err
		}
		if err := op.DeleteUser(user); err != nil {
			return err
		}
		return op.endAccess(ctx, user)
	})
}

// editableAccount returns the account of a user who holds nothing that the caller does not, since resetting a password
// is taking over the account.
func (s *Service) editableAccount(ctx context.Context, caller *Caller, id string) (*store.Account, error) {
	account, err := caller.Data.Account(ctx, id)
	if err != nil {
		return nil, err
	}
	member, err := s.Member(ctx, caller.Data, account.Email)
	if err != nil {
		return nil, err
	}
	return account, caller.mustHoldAllOf(member)
}

// endAccess ends a user's sign-ins, tokens, invitation and active tasks for good: enabling them brings none back.
func (op *Operation) endAccess(ctx context.Context, user *model.User) error {
	if err := op.requireAnAdmin(ctx); err != nil {
		return err
	}
	if err := op.DeleteCredentials(user.ID); err != nil {
		return err
	}
	if err := op.endInvitation(user.ID); err != nil {
		return err
	}
	return op.revokeTasksOf(user)
}

// revokeTasksOf revokes a user's active tasks, and those that they launched for others.
func (op *Operation) revokeTasksOf(user *model.User) error {
	everywhere := model.PlaceSet{Everywhere: true}
	return op.RevokeLater(store.TaskChoice{Revocation: model.Revocation{User: user.Email}, In: everywhere})
}
