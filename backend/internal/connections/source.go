package connections

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"loadout/internal/model"
)

// trialLength is how long a server that has refused even a new token gets no other for its refusals.
const trialLength = 30 * time.Second

// ErrTokenRefused says that a server refuses a token that was renewed for it a moment ago.
var ErrTokenRefused = model.Errorf(model.KindConflict, "token_refused",
	"The server refuses even a new access token. Check its OAuth settings, above all the resource and the scopes.")

// account is where a Source gets its tokens: someone's sign-in, or a client's own credentials.
type account interface {
	// known returns the newest token that this replica knows, good or not, and usually from memory.
	known(ctx context.Context) (*Token, error)
	// cached is known without a look at whether others know better. It returns nil if there is no connection.
	cached(ctx context.Context) (*Token, error)
	// renew fails with ErrTokenRefused if it may not ask the provider, and nobody else has.
	renew(ctx context.Context, old *Token, mayAsk bool) (renewal, error)
	// flight is equal for the renewals that would do the same.
	flight(old *Token) string
	// widen is Source.NeedScopes, with valid scopes.
	widen(ctx context.Context, refused string, scopes []string) (*Token, error)
}

// Source gives the access tokens for one server. It is safe for concurrent use.
// It checks no permission: whoever serves a task first asks whether that may use the connection.
type Source struct {
	service *Service
	server  *model.Connection
	account account
	// renewing says that a renewal is under way for which no call waits.
	renewing atomic.Bool
	trial    atomic.Pointer[trial]
}

// trial follows a token that a refusal has brought, to see whether the server takes any at all.
type trial struct {
	access         string
	until          time.Time
	passed, failed atomic.Bool
}

// Source returns the source for a server that has OAuth. Those who make many calls keep it.
func (s *Service) Source(server *model.Connection) *Source {
	source := &Source{service: s, server: server}
	if server.OAuth.NeedsSignIn() {
		source.account = s.newSignedIn(server)
	} else {
		source.account = s.newClientAccount(server)
	}
	return source
}

// Token returns a token to send. It waits for the provider only if there is none that is still good.
// A connection that is missing or has expired is an error with the code sign_in_required.
func (s *Source) Token(ctx context.Context) (*Token, error) {
	token, err := s.account.known(ctx)
	if err != nil {
		return nil, err
	}
	switch now := model.Now(); {
	case !token.isGood(now):
		next, err := s.service.renewals.await(ctx, s.account, token, true)
		return next.token, err
	case token.isDue(now):
		s.renewAhead(token)
	}
	return token, nil
}

// Known returns the newest token that this replica has heard of, good or not, or nil. It asks no provider.
func (s *Source) Known() *Token {
	token, _ := s.account.cached(s.service.renewals.ctx) // Without the database there is no newer one.
	return token
}

// CatchUp lets Known hear of the tokens that other replicas have stored by now, unless the database is slow to say.
func (s *Source) CatchUp(ctx context.Context) {
	const timeout = time.Second
	if s.server.OAuth.NeedsSignIn() {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		_ = s.service.store.Sync(ctx)
	}
}

func (s *Source) renewAhead(token *Token) {
	renewals := s.service.renewals
	if s.renewing.Load() || renewals.recentFailure(s.account.flight(token), longestPause) != nil ||
		s.renewing.Swap(true) {
		return
	}
	go func() {
		defer s.renewing.Store(false)
		_, _ = renewals.await(renewals.ctx, s.account, token, true) // A failure has been logged.
	}()
}

// Renew returns the token to send in place of one that the server has answered with 401.
// Unless Accepted follows, the next refusals fail with ErrTokenRefused for a while.
func (s *Source) Renew(ctx context.Context, refused string) (*Token, error) {
	token, err := s.account.known(ctx)
	if err != nil {
		return nil, err
	}
	if token.Access() != refused {
		return s.Token(ctx)
	}
	trial := s.trial.Load()
	isFutile := trial != nil && time.Now().Before(trial.until) && (trial.failed.Load() || !trial.passed.Load())
	mayAsk := !isFutile || !token.isGood(model.Now())
	next, err := s.service.renewals.await(ctx, s.account, token, mayAsk)
	if err == nil && next.asked {
		s.beginTrial(next.token)
	} else if !mayAsk && errors.Is(err, ErrTokenRefused) {
		trial.failed.Store(true)
	}
	return next.token, err
}

// beginTrial is run by all who have waited for the token, and only the first counts.
func (s *Source) beginTrial(token *Token) {
	if last := s.trial.Load(); last == nil || last.access != token.Access() {
		s.trial.CompareAndSwap(last, &trial{access: token.Access(), until: time.Now().Add(trialLength)})
	}
}

// Accepted notes that the server has taken a token.
func (s *Source) Accepted() {
	if trial := s.trial.Load(); trial != nil && !trial.passed.Load() {
		trial.passed.Store(true)
	}
}

// NeedScopes follows a refusal with insufficient_scope. It returns a token that may do better, or else an error with
// that code. If connecting again could help, the connection says so from now on. The scopes are stored and shown, so
// the caller leaves out those that repeat a credential.
func (s *Source) NeedScopes(ctx context.Context, refused string, scopes []string) (*Token, error) {
	return s.account.widen(ctx, refused, validScopes(scopes))
}
