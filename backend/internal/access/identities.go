package access

import (
	"context"
	"slices"

	"loadout/internal/model"
	"loadout/internal/sso"
)

// LoginWith returns the secret of a new sign-in for someone whom the identity provider vouches for.
// It links or creates their account the first time, and brings their teams in line with their groups every time.
func (s *Service) LoginWith(ctx context.Context, request Request, identity sso.Identity) (secret string, err error) {
	err = s.ChangeAs(ctx, SystemActor, request, func(change *Change) error {
		// An account made now could take the email that the first admin is about to choose.
		if done, err := change.HasAdmin(); err != nil {
			return err
		} else if !done {
			return model.Errorf(model.KindConflict, "setup_needed", "There is no admin yet. Open the set-up link first.")
		}
		user, err := s.store.UserByIdentity(ctx, identity.Issuer, identity.Subject)
		if user == nil && err == nil {
			user, err = s.link(ctx, change, identity)
		}
		if err != nil {
			return err
		}
		if user.IsDisabled() {
			return model.Errorf(model.KindForbidden, "account_disabled", "The user %s is disabled.", user.Email)
		}
		change.actor = user.Email
		if err := s.followGroups(ctx, change, user, identity.Groups); err != nil {
			return err
		}
		secret, err = change.signIn(user)
		return err
	})
	return secret, err
}

// link ties a new identity to the account that has its email, which it creates if need be.
func (s *Service) link(ctx context.Context, change *Change, identity sso.Identity) (*model.User, error) {
	spec := model.UserSpec{Email: identity.VerifiedEmail}
	if len(spec.Validate()) > 0 {
		return nil, model.Errorf(model.KindForbidden, "email_unverified", "The identity provider gave no verified email address for the subject %.100q.", identity.Subject)
	}
	if named := (model.UserSpec{Email: spec.Email, Name: identity.Name}); len(named.Validate()) == 0 {
		spec = named
	}
	change.actor = spec.Email
	user, err := s.store.UserByEmail(ctx, spec.Email)
	if user == nil && err == nil {
		if user, err = s.newUser(ctx, spec, nil); err == nil {
			err = s.addUser(ctx, change, user)
		}
	}
	if err != nil {
		return nil, err
	}
	// An address can pass to another person, who must not inherit the account.
	taken, err := s.store.HasIdentity(ctx, user.ID, identity.Issuer)
	if err != nil {
		return nil, err
	}
	if taken || user.Service {
		return nil, model.Errorf(model.KindConflict, "account_conflict", "%s is a service user, or is linked to another subject than %.100q.", user.Email, identity.Subject)
	}
	change.Record(userSubject(user), "link", model.Diff(nil, map[string]string{"issuer": identity.Issuer, "subject": identity.Subject})...)
	return user, change.AddIdentity(user.ID, identity.Issuer, identity.Subject)
}

// followGroups makes a user a group member of just the teams that list one of their groups. Members added by hand stay.
func (s *Service) followGroups(ctx context.Context, change *Change, user *model.User, groups []string) error {
	teams, joined, err := s.store.GroupTeams(ctx, user.Email)
	if err != nil {
		return err
	}
	groups = model.SortedSet(groups)
	for _, team := range teams {
		belongs := slices.ContainsFunc(team.Groups, func(group string) bool {
			_, found := slices.BinarySearch(groups, group)
			return found
		})
		switch {
		case belongs == joined[team.Name]:
			continue
		case belongs:
			change.Record(teamSubject(team.Name), "join", model.Change{Field: "groupMembers", After: user.Email})
		default:
			change.Record(teamSubject(team.Name), "leave", model.Change{Field: "groupMembers", Before: user.Email})
		}
		if err := change.SetGroupMember(team.Name, user.Email, belongs); err != nil {
			return err
		}
	}
	return change.keepAnAdmin()
}
