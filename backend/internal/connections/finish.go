package connections

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/store"
)

// finishTimeout is how long an attempt may take from the provider's answer to its outcome.
const finishTimeout = time.Minute

var (
	errRegistrationLost = model.Errorf(model.KindConflict, oauth.ClientRefused,
		"The provider no longer accepts the client that Loadout registered there. Connect again for a new one.")
	errAnsweredElsewhere = model.Errorf(model.KindForbidden, "wrong_browser",
		"The provider's answer came to a browser that was not signed in to Loadout as you, so nothing was connected. "+
			"Connect again, and finish in the browser that opens the link.")
)

// Finish takes a provider's answer from a browser, whose caller is nil if it is not signed in, and returns the ID of
// the attempt that has the outcome. Only the first answer counts, whoever brings it: the verifier is destroyed then,
// so a code that came to the wrong browser is of no use to anyone.
func (s *Service) Finish(ctx context.Context, caller *access.Caller, answer url.Values) (id string, err error) {
	// A code is good once, so what it gives must be stored even if the browser hangs up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTimeout)
	defer cancel()
	attempt, err := s.store.AttemptByState(ctx, access.HashToken(answer.Get("state")))
	if attempt == nil {
		return "", cmp.Or[error](err, errUnknownAttempt)
	}
	stranger := checkUser(caller, attempt)
	if attempt.Answered {
		return attempt.ID, stranger
	}
	secret, err := s.store.TakeAttemptRequest(ctx, attempt.ID, model.Now().Add(finishTimeout))
	switch {
	case err != nil || secret == "":
	case stranger != nil:
		err = s.fail(ctx, attempt, errAnsweredElsewhere)
	default:
		if err = s.redeem(ctx, caller, attempt, secret, answer); err != nil {
			err = s.fail(ctx, attempt, err)
		}
	}
	return attempt.ID, cmp.Or(err, stranger)
}

// redeem trades the answer's code for tokens, and stores them.
func (s *Service) redeem(
	ctx context.Context, caller *access.Caller, attempt *store.Attempt, secret string, answer url.Values,
) error {
	if err := targetOf(attempt).Rule(caller); err != nil {
		return err
	}
	tokens, err := s.exchange(ctx, secret, answer)
	if err != nil {
		return err
	}
	// The exchange can take a while, in which the caller may have lost the right to connect.
	if err := s.access.Sync(ctx); err != nil {
		return err
	}
	return s.access.RuntimeChange(ctx, caller, func(change access.Change) error {
		return change.Do(ctx, targetOf(attempt).Rule, func(op *access.Operation) error {
			return keep(ctx, op, *attempt, tokens)
		})
	})
}

func (s *Service) exchange(ctx context.Context, secret string, answer url.Values) (*oauth.Tokens, error) {
	var sent authorization
	if err := json.Unmarshal([]byte(secret), &sent); err != nil {
		return nil, err
	}
	tokens, err := s.providers.Exchange(ctx, sent.Request, answer)
	carriedOver := without(sent.Request.Scopes, sent.Request.Provider.Scopes)
	switch code := oauth.CodeOf(err); {
	case code == oauth.ClientRefused && sent.RegistrationID != "":
		return nil, cmp.Or[error](s.store.DeleteRegistration(ctx, sent.RegistrationID), errRegistrationLost)
	case code != "" && answer.Get("error") == "invalid_scope" && len(carriedOver) > 0:
		return nil, model.Errorf(model.KindConflict, code,
			"%v Connecting again has also asked for %s. To do without, disconnect first.", err, nameScopes(carriedOver))
	case err != nil:
		return nil, err
	}
	tokens.Provider.Scopes = sent.Request.Scopes // So that nobody is asked to connect again for one that was withheld.
	return tokens, nil
}

// keep stores the connection and the attempt's outcome. Tokens that it replaces are destroyed but not revoked, since
// some providers would end the whole grant, and the new tokens with it.
func keep(ctx context.Context, op *access.Operation, attempt store.Attempt, tokens *oauth.Tokens) error {
	connection := connectionOf(op, &attempt, tokens)
	if account, err := op.LockAccount(attempt.UserID); err != nil || account == nil || account.IsDisabled() {
		return cmp.Or[error](err, errNotSignedIn)
	}
	if err := op.LockPlace(targetOf(&attempt).place()); err != nil {
		return err
	}
	owned, err := op.Connections(ctx, connection.Owner)
	if err == nil {
		err = checkRoom(owned, connection.ID)
	}
	if err != nil {
		return err
	}
	_, earlier, err := op.LockConnection(connection.ID)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(decodeTokens(earlier).followedBy(tokens))
	if err != nil {
		return err
	}
	if err := op.SaveConnection(connection, string(encoded)); err != nil {
		return err
	}
	op.Record(subjectOf(connection), "connect", model.Diff(nil, audited(connection))...)
	attempt.Status = model.AttemptConnected
	return op.EndAttempt(&attempt)
}

func connectionOf(op *access.Operation, attempt *store.Attempt, tokens *oauth.Tokens) *model.OAuthConnection {
	connection := &model.OAuthConnection{
		ID: attempt.ConnectionID, Account: attempt.Account, Owner: targetOf(attempt).owner(attempt.UserID),
		URL: attempt.ServerURL, Issuer: attempt.Issuer, Scopes: tokens.Scopes,
		Status: model.Connected, Renewable: tokens.Refresh != "",
		ConnectedBy: op.Caller.User.Email, ConnectedAt: op.Now(), ConnectTarget: attempt.ConnectTarget,
	}
	if !connection.Renewable && !tokens.Expiry.IsZero() {
		connection.ExpiresAt = &tokens.Expiry
	}
	return connection
}
