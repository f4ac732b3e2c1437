package access

import (
	"context"
	"crypto/hmac"
	"slices"

	"loadout/internal/model"
	"loadout/internal/store"
)

// RequestLogin starts the request of a terminal at an address. The link's URL is left to the caller.
func (s *Service) RequestLogin(terminal model.Terminal, address string) (model.LoginLink, error) {
	if err := terminal.Validate().Err(); err != nil {
		return model.LoginLink{}, err
	}
	return s.linkTo(s.signTicket(terminal, address, newLogin)), nil
}

// RequestConfirmation is RequestLogin for a terminal that has a login.
func (s *Service) RequestConfirmation(caller *Caller, address string) (model.LoginLink, error) {
	login := caller.credential
	if login.Kind != model.LoginToken {
		return model.LoginLink{}, errNoLogin
	}
	return s.linkTo(s.signTicket(terminalOf(login), address, login.ID)), nil
}

func (s *Service) linkTo(t ticket) model.LoginLink {
	return model.LoginLink{ID: t.id, Code: t.code(), Secret: s.secretOf(t), ExpiresAt: t.expiresAt}
}

// inBrowser is the rule that keeps a terminal, or any other program, from answering for a person.
func inBrowser(caller *Caller) error {
	if !caller.credential.Session {
		return model.Errorf(model.KindForbidden, "browser_required",
			"Only a person who is signed in to the dashboard can answer a terminal.")
	}
	return RequireUnsuspended(caller.User)
}

// LoginRequest describes a terminal's request to a browser at an address.
func (s *Service) LoginRequest(ctx context.Context, caller *Caller, id, address string) (model.LoginRequest, error) {
	if err := inBrowser(caller); err != nil {
		return model.LoginRequest{}, err
	}
	t, status, err := s.answerable(ctx, caller, id)
	return t.describe(status, caller, address), err
}

func (t ticket) describe(status model.LoginStatus, viewer *Caller, viewerAddress string) model.LoginRequest {
	return model.LoginRequest{
		Kind: t.kind(), Terminal: t.terminal, Address: t.address, SameAddress: t.address == viewerAddress,
		Code: t.code(), Status: status, ExpiresAt: t.expiresAt, Adds: addedByConfirming(viewer),
		LoginDays: model.DefaultTokenDays, ConfirmationMinutes: int(model.ConfirmationTTL.Minutes()),
	}
}

func addedByConfirming(caller *Caller) []model.Permission {
	held := caller.Permissions(model.Installation)
	for _, permission := range model.ProjectPermissions {
		if !caller.PlacesWith(permission).IsEmpty() {
			held = append(held, permission)
		}
	}
	return slices.DeleteFunc(slices.Clone(model.Permissions), func(permission model.Permission) bool {
		return !slices.Contains(held, permission) || slices.Contains(model.LoginPermissions, permission)
	})
}

// answerable returns a request, unless it is another person's to answer.
func (s *Service) answerable(ctx context.Context, caller *Caller, id string) (ticket, model.LoginStatus, error) {
	t, err := s.openTicket(id)
	if err != nil {
		return t, "", err
	}
	if t.loginID != newLogin {
		login, err := caller.Data.Token(ctx, t.loginID)
		switch {
		case model.IsKind(err, model.KindNotFound):
			return t, model.LoginExpired, nil
		case err != nil:
			return t, "", err
		case login.UserID != caller.User.ID:
			return t, "", model.Errorf(model.KindForbidden, "other_user",
				"That terminal is logged in as someone else. Sign in here as them, or run loadout login there.")
		}
	}
	answer, err := caller.Data.LoginAnswer(ctx, t.digest())
	return t, t.status(answer), err
}

func (t ticket) status(answer *store.LoginAnswer) model.LoginStatus {
	switch {
	case answer != nil && answer.Status != model.LoginApproved:
		return answer.Status
	case !model.Now().Before(t.expiresAt):
		return model.LoginExpired
	case answer == nil:
		return model.LoginPending
	default:
		return model.LoginApproved
	}
}

// AnswerLogin approves or refuses a terminal's request. The first answer stands.
func (s *Service) AnswerLogin(
	ctx context.Context, change Change, id, address string, answer model.LoginAnswer,
) (model.LoginRequest, error) {
	return Do(ctx, change, inBrowser, func(op *Operation) (model.LoginRequest, error) {
		t, status, err := s.answerable(ctx, op.Caller, id)
		if err != nil {
			return model.LoginRequest{}, err
		} else if status != model.LoginPending {
			op.Unchanged()
			return t.describe(status, op.Caller, address), nil
		}
		status, verb := model.LoginRefused, "refuse"
		if answer.Approved {
			status, verb = model.LoginApproved, "approve"
		}
		op.Record(Subject{Noun: "login", Name: t.terminal.Host}, verb,
			model.Change{Field: "kind", After: t.kind()}, model.Change{Field: "address", After: t.address})
		stored := store.LoginAnswer{ID: t.digest(), UserID: op.Caller.User.ID, Status: status, ExpiresAt: t.expiresAt}
		return t.describe(status, op.Caller, address), op.AddLoginAnswer(stored)
	})
}

// ClaimLogin tells a terminal how its request stands, and gives it its tokens once.
func (s *Service) ClaimLogin(
	ctx context.Context, request Request, id string, claim model.LoginClaim,
) (tokens model.LoginTokens, err error) {
	t, err := s.openTicket(id)
	if err != nil || !hmac.Equal([]byte(claim.Secret), []byte(s.secretOf(t))) {
		return tokens, errNoLoginRequest
	}
	answer, err := s.store.LoginAnswer(ctx, t.digest())
	if tokens.Status = t.status(answer); err != nil || tokens.Status != model.LoginApproved {
		return tokens, err
	}
	account, err := s.store.Account(ctx, answer.UserID)
	if err != nil {
		return tokens, err
	}
	err = s.withAccount(ctx, request, &account.User, func(op *Operation, current *store.Account) (err error) {
		if current == nil || current.IsDisabled() || current.IsSuspended() {
			return ErrBadCredential
		}
		tokens, err = op.redeem(ctx, t, &current.User)
		return err
	})
	return tokens, err
}

func (op *Operation) redeem(ctx context.Context, t ticket, user *model.User) (tokens model.LoginTokens, err error) {
	if isFirst, err := op.ClaimLoginAnswer(t.digest()); err != nil {
		return tokens, err
	} else if !isFirst {
		return tokens, model.Errorf(model.KindConflict, "claimed", "This request has just been claimed.")
	}
	if t.loginID == newLogin {
		return op.logIn(user, t.terminal, nil)
	}
	login, err := op.Token(ctx, t.loginID)
	if err != nil {
		return tokens, err
	}
	return op.confirm(user, login)
}
