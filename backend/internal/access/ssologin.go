package access

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"loadout/internal/model"
	"loadout/internal/sso"
	"loadout/internal/store"
)

// unrefreshableSessionTTL is for a person whom only signing in can confirm. With SessionTTL, they would be asked to do
// that just as they were suspended.
const unrefreshableSessionTTL = 24 * time.Hour

// ssoProfile is an identity with as much of its profile as the sign-in needs, asked for before any lock is taken.
type ssoProfile struct {
	sso.Identity
	isNew bool
	// user has the email of their account or, if they are new, the verified email and the name to link or make one.
	user   model.UserSpec
	groups []string
	// groupsErr is why their groups are unknown, if they can do without.
	groupsErr error
}

// SignInWithSSO signs in someone whom the identity provider vouches for.
// It links or creates their account the first time, and brings their teams in line with their groups every time.
func (s *Service) SignInWithSSO(
	ctx context.Context, request Request, identity sso.Identity,
) (signIn SignIn, err error) {
	// An account made now could take the email that the first admin is about to choose.
	if done, err := s.store.HasAdmin(ctx); err != nil {
		return signIn, err
	} else if !done {
		return signIn, model.Errorf(model.KindConflict, "setup_needed",
			"There is no admin yet. Open the set-up link first.")
	}
	account, err := s.store.AccountByIdentity(ctx, identity.Issuer, identity.Subject)
	if err != nil {
		return signIn, err
	}
	person, err := s.fetchProfile(ctx, identity, account)
	if err != nil {
		return signIn, err
	}
	if account == nil {
		return s.provision(ctx, request, person)
	}
	moves, err := groupMoves(ctx, s.store.Reader, account.Email, person.groups)
	if err != nil {
		return signIn, err
	}
	if len(moves) > 0 {
		return s.provision(ctx, request, person)
	}
	err = s.withAccount(ctx, request, &account.User, func(op *Operation, current *store.Account) (err error) {
		switch {
		case current == nil || current.IsDisabled():
			return errDisabled(account.Email)
		case current.IsSuspended():
			return errMustProvision
		}
		signIn, err = s.startSSOSession(op, current, person)
		return err
	})
	if errors.Is(err, errMustProvision) {
		return s.provision(ctx, request, person)
	}
	return signIn, err
}

// fetchProfile asks about someone whose account, if their identity is new, is nil.
func (s *Service) fetchProfile(
	ctx context.Context, identity sso.Identity, account *store.Account,
) (person ssoProfile, err error) {
	person.Identity, person.isNew = identity, account == nil
	if !person.isNew {
		person.user.Email = account.Email
	} else if person.user, err = userOf(ctx, identity); err != nil {
		return person, err
	}
	if needed, err := s.store.HasGroupTeams(ctx); !needed {
		return person, err
	}
	if person.groups, person.groupsErr = identity.Groups(ctx); person.groupsErr == nil {
		return person, nil
	}
	if spared, err := hasAccessOnlyByEmail(ctx, s.store.Reader, person.user.Email); !spared {
		return person, cmp.Or(err, person.groupsErr)
	}
	return person, nil
}

// hasAccessOnlyByEmail reports whether someone has work to do here that none of their groups gave them.
func hasAccessOnlyByEmail(ctx context.Context, data store.Reader, email string) (bool, error) {
	if held, err := hasTeamsByGroup(ctx, data, email); held || err != nil {
		return false, err
	}
	grants, err := data.GrantsOfUser(ctx, email)
	return len(grants) > 0, err
}

func hasTeamsByGroup(ctx context.Context, data store.Reader, email string) (bool, error) {
	_, joined, err := data.GroupTeams(ctx, email)
	return len(joined) > 0, err
}

// userOf returns the user that an identity is to be linked to.
func userOf(ctx context.Context, identity sso.Identity) (spec model.UserSpec, err error) {
	if spec.Email, err = identity.VerifiedEmail(ctx); err != nil {
		return spec, err
	}
	if len(spec.Validate()) > 0 {
		return spec, model.Errorf(model.KindForbidden, "email_unverified",
			"The identity provider gave no verified email address for the subject %.100q. "+
				"Entra ID needs the optional claims email and xms_edov, and Google an account of Workspace or Gmail "+
				"unless LOADOUT_OIDC_EMAIL_VERIFIED_CLAIM is email_verified.",
			identity.Subject)
	}
	if named := (model.UserSpec{Email: spec.Email, Name: identity.Name(ctx)}); len(named.Validate()) == 0 {
		spec = named
	}
	return spec, nil
}

var errMustProvision = errors.New("this sign-in is a change of configuration")

func errDisabled(email string) error {
	return model.Errorf(model.KindForbidden, "account_disabled", "The user %s is disabled.", email)
}

// provision is the sign-in that also changes who someone is or what they hold, so it is a change of configuration.
func (s *Service) provision(ctx context.Context, request Request, person ssoProfile) (signIn SignIn, err error) {
	err = s.ChangeAs(ctx, Actor{System.Name, request}, store.Configuration, func(op *Operation) error {
		account, err := op.AccountByIdentity(ctx, person.Issuer, person.Subject)
		if account == nil && err == nil {
			if !person.isNew {
				return errors.New("the user was deleted during the sign-in")
			}
			account, err = op.link(ctx, person.Identity, person.user)
		}
		if err != nil {
			return err
		}
		if account.IsDisabled() {
			return errDisabled(account.Email)
		}
		op.actor = account.Email
		if account.IsSuspended() {
			if err := op.resume(account); err != nil {
				return err
			}
		}
		if err := op.followGroups(ctx, account.Email, person.groups); err != nil {
			return err
		}
		signIn, err = s.startSSOSession(op, account, person)
		return err
	})
	return signIn, err
}

// startSSOSession notes that the provider has vouched for a person, and signs them in.
func (s *Service) startSSOSession(
	op *Operation, account *store.Account, person ssoProfile,
) (signIn SignIn, err error) {
	if err := op.endInvitation(account.ID); err != nil {
		return signIn, err
	}
	standing, err := op.LockStanding(account.ID)
	if err != nil {
		return signIn, err
	}
	markVouchedFor(standing, op.Now())
	standing.Groups = model.SortedSet(person.groups)
	// Some providers give a token only once, so a sign-in that brings none leaves the one before.
	if person.Offline.Token != "" || standing.RefreshToken == "" {
		schedule(standing, person.Offline, op.Now())
	}
	if err := op.SaveStanding(standing); err != nil {
		return signIn, err
	}
	// All such browsers share one allowance, or signing in again and again would buy guesses at the password.
	signIn = SignIn{
		Device: s.device(account, "sso"), Refreshable: standing.RefreshToken != "", GroupsErr: person.groupsErr,
	}
	lifetime := unrefreshableSessionTTL
	if signIn.Refreshable {
		lifetime = SessionTTL
	}
	signIn.Secret, err = op.startSession(&account.User, lifetime)
	return signIn, err
}

// link ties a new identity to the account that has its email, which it creates if need be.
func (op *Operation) link(ctx context.Context, identity sso.Identity, spec model.UserSpec) (*store.Account, error) {
	op.actor = spec.Email
	account, err := op.AccountByEmail(ctx, spec.Email)
	if account == nil && err == nil {
		account, err = op.addAccount(ctx, spec, "")
	}
	if err != nil {
		return nil, err
	}
	// An address can pass to another person, who must not inherit the account.
	taken, err := op.HasIdentity(ctx, account.ID, identity.Issuer)
	if err != nil {
		return nil, err
	}
	if taken || account.Service {
		return nil, model.Errorf(model.KindConflict, "account_conflict",
			"%s is a service user, or is linked to another subject than %.100q.", account.Email, identity.Subject)
	}
	linked := map[string]string{"issuer": identity.Issuer, "subject": identity.Subject}
	op.Record(userSubject(&account.User), "link", model.Diff(nil, linked)...)
	return account, op.AddIdentity(account.ID, identity.Issuer, identity.Subject)
}

// groupMove is a team that a user is to join or leave.
type groupMove struct {
	team string
	join bool
}

// groupMoves lists what it takes to make a user a group member of just the teams that list one of their groups.
func groupMoves(ctx context.Context, data store.Reader, email string, groups []string) ([]groupMove, error) {
	teams, joined, err := data.GroupTeams(ctx, email)
	if err != nil {
		return nil, err
	}
	groups = model.SortedSet(groups)
	isTheirs := func(group string) bool {
		_, found := slices.BinarySearch(groups, group)
		return found
	}
	var moves []groupMove
	for _, team := range teams {
		if belongs := slices.ContainsFunc(team.Groups, isTheirs); belongs != joined[team.Name] {
			moves = append(moves, groupMove{team.Name, belongs})
		}
	}
	return moves, nil
}

// followGroups makes those moves. Members who were added by hand stay. why is added to the events.
func (op *Operation) followGroups(ctx context.Context, email string, groups []string, why ...model.Change) error {
	moves, err := groupMoves(ctx, op.Reader, email, groups)
	if err != nil || len(moves) == 0 {
		op.Unchanged()
		return err
	}
	for _, move := range moves {
		verb, change := "leave", model.Change{Field: "groupMembers", Before: email}
		if move.join {
			verb, change = "join", model.Change{Field: "groupMembers", After: email}
		}
		op.Record(teamSubject(move.team), verb, append([]model.Change{change}, why...)...)
		if err := op.SetGroupMember(move.team, email, move.join); err != nil {
			return err
		}
	}
	return op.requireAnAdmin(ctx)
}
