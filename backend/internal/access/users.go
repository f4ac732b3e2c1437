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
	return s.store.Users(ctx, query)
}

// User returns a user.
func (s *Service) User(ctx context.Context, caller *Caller, id string) (*model.User, error) {
	if err := managesUsers(caller); err != nil {
		return nil, err
	}
	return s.store.User(ctx, id)
}

// CreateUser adds a person or a service user, with no grants.
func (s *Service) CreateUser(ctx context.Context, caller *Caller, spec model.UserSpec) (*model.User, error) {
	if err := managesUsers(caller); err != nil {
		return nil, err
	}
	faults := spec.Validate()
	user, err := s.newUser(ctx, spec, faults)
	if err != nil {
		return nil, err
	}
	return user, s.Change(ctx, caller, managesUsers, func(change *Change) error { return s.addUser(ctx, change, user) })
}

// newUser trades the password for its hash, which is too slow to do while holding the turn.
func (s *Service) newUser(ctx context.Context, spec model.UserSpec, faults model.Faults) (*model.User, error) {
	if err := faults.Err(); err != nil {
		return nil, err
	}
	hash, err := s.passwords.hash(ctx, spec.Password)
	spec.Password = ""
	return &model.User{ID: store.NewID(), UserSpec: spec, PasswordHash: hash}, err
}

func (s *Service) addUser(ctx context.Context, change *Change, user *model.User) error {
	user.Disabled = new(user.IsDisabled())
	if taken, err := s.store.UserByEmail(ctx, user.Email); err != nil {
		return err
	} else if taken != nil {
		return model.Duplicate("user", user.Email)
	}
	return change.Create(userSubject(user), user, user.UserSpec)
}

// UpdateUser renames, disables or enables a user, or resets their password.
func (s *Service) UpdateUser(ctx context.Context, caller *Caller, id string, spec model.UserSpec) (*model.User, error) {
	user, err := s.User(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	spec.Service = user.Service
	faults := spec.Validate()
	faults.Fixed("email", spec.Email, user.Email)
	edited, err := s.newUser(ctx, spec, faults)
	if err != nil {
		return nil, err
	}
	err = s.Change(ctx, caller, managesUsers, func(change *Change) (err error) {
		if user, err = s.subordinate(ctx, change, id); err != nil {
			return err
		}
		before := user.UserSpec
		user.Name, user.Disabled = spec.Name, cmp.Or(spec.Disabled, user.Disabled)
		if err := change.Update(userSubject(user), user, before, user.UserSpec); err != nil {
			return err
		}
		if edited.PasswordHash != "" {
			if err := change.setPassword(user, edited.PasswordHash, caller.token.ID); err != nil {
				return err
			}
		}
		if user.IsDisabled() && !before.IsDisabled() {
			return s.endAccess(ctx, change, user)
		}
		return nil
	})
	return user, err
}

// DeleteUser removes a user, and revokes their active tasks.
func (s *Service) DeleteUser(ctx context.Context, caller *Caller, id string) error {
	return s.Change(ctx, caller, managesUsers, func(change *Change) error {
		user, err := s.subordinate(ctx, change, id)
		if err != nil {
			return err
		}
		if err := change.Removing(userSubject(user), &user.Stamp, user.UserSpec); err != nil {
			return err
		}
		if err := change.DeleteUser(user); err != nil {
			return err
		}
		return s.endAccess(ctx, change, user)
	})
}

// subordinate returns a user who holds nothing that the caller does not, since resetting a password is taking over the account.
func (s *Service) subordinate(ctx context.Context, change *Change, id string) (*model.User, error) {
	user, err := s.store.User(ctx, id)
	if err != nil {
		return nil, err
	}
	member, err := s.Member(ctx, user.Email)
	if err != nil {
		return nil, err
	}
	return user, change.Caller.mustCover(member)
}

// endAccess ends a user's sign-ins, tokens and active tasks for good: enabling them again brings none back.
func (s *Service) endAccess(ctx context.Context, change *Change, user *model.User) error {
	if err := change.keepAnAdmin(); err != nil {
		return err
	}
	if err := change.DeleteCredentials(user.ID); err != nil {
		return err
	}
	tasks, err := s.store.ActiveTasks(ctx, model.Reach{Everywhere: true}, model.Revocation{User: user.Email})
	if err != nil {
		return err
	}
	return change.Finish(model.Revoked, tasks...)
}
