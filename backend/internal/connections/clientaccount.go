package connections

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/store"
)

const (
	// discoveryLife is how long a client account goes by what it has found out about its provider.
	discoveryLife = time.Hour
	// maxStepUps is how often within that time it asks for the scopes that a server misses.
	maxStepUps = 3
)

// clientAccount is the account of a server whose tokens are its client's own. Each replica gets them for itself, and
// stores nothing: there is no refresh token to guard.
type clientAccount struct {
	*Service
	server *model.Connection
	// key is equal only for definitions that could have got the same tokens by themselves.
	key string
}

// clientTokens is what the client accounts with one key share.
type clientTokens struct {
	token atomic.Pointer[Token]

	// mu is held while the provider is asked, and guards the rest.
	mu           sync.Mutex
	provider     *oauth.Provider
	discoveredAt time.Time
	// more are the scopes that step-ups have added, and tried those that they have asked for.
	more, tried []string
	stepUps     int
}

// weight allows for the provider's metadata, which the token has a copy of.
func (c *clientTokens) weight() int { return 2 * store.BySize(c.token.Load()) }

func (s *Service) newClientAccount(server *model.Connection) *clientAccount {
	certificates := ""
	if server.TLS != nil {
		certificates = server.TLS.Digest
	}
	key := model.DigestOf(server.URL, string(server.Transport), server.OAuth.Digest(), server.OAuth.Secret,
		strconv.FormatBool(server.Trusted), certificates)
	return &clientAccount{s, server, key}
}

func noClientTokens(context.Context, store.Reader) (*clientTokens, error) {
	shared := &clientTokens{}
	shared.token.Store(&Token{})
	return shared, nil
}

func (a *clientAccount) shared(ctx context.Context) *clientTokens {
	shared, _ := a.renewals.clients.Get(ctx, a.store.Reader, a.key, noClientTokens) // That cannot fail.
	return shared
}

func (a *clientAccount) known(ctx context.Context) (*Token, error) { return a.cached(ctx) }

func (a *clientAccount) cached(ctx context.Context) (*Token, error) {
	return a.shared(ctx).token.Load(), nil
}

func (a *clientAccount) flight(old *Token) string {
	return a.key + strconv.FormatInt(old.tokens.IssuedAt.UnixMicro(), 10)
}

func (a *clientAccount) renew(ctx context.Context, old *Token, mayAsk bool) (renewal, error) {
	shared := a.shared(ctx)
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if current := shared.token.Load(); current != old && current.isGood(model.Now()) {
		return renewal{current, false}, nil
	} else if !mayAsk {
		return renewal{}, ErrTokenRefused
	}
	next, err := a.ask(ctx, shared, shared.more)
	return renewal{next, true}, err
}

func (a *clientAccount) widen(ctx context.Context, refused string, scopes []string) (*Token, error) {
	flight := "widen/" + model.DigestOf(a.key, refused, model.DigestOf(scopes...))
	next, err := a.renewals.join(ctx, flight, func(ctx context.Context) (renewal, error) {
		token, err := a.stepUp(ctx, refused, scopes)
		return renewal{token: token}, err
	})
	return next.token, err
}

func (a *clientAccount) stepUp(ctx context.Context, refused string, scopes []string) (*Token, error) {
	shared := a.shared(ctx)
	shared.mu.Lock()
	defer shared.mu.Unlock()
	current := shared.token.Load()
	if current.Access() != refused && current.isGood(model.Now()) {
		return current, nil
	}
	untried := without(scopes, current.tokens.Scopes, current.tokens.Provider.Scopes, shared.tried)
	switch {
	case len(untried) > 0 && len(a.server.OAuth.Scopes) > 0: // Nobody is there to approve more than was configured.
		return nil, model.Errorf(model.KindForbidden, ScopeRefused,
			"%s wants %s. Its managers can add that to oauth.scopes.", model.Origin(a.server.URL), nameScopes(untried))
	case len(untried) == 0 || shared.stepUps == maxStepUps || len(shared.more)+len(untried) > model.MaxScopes:
		return nil, scopesRefused(a.server, scopes)
	}
	more := slices.Concat(shared.more, untried)
	next, err := a.ask(ctx, shared, more)
	if shared.stepUps++; oauth.CodeOf(err) != oauth.ProviderUnavailable {
		shared.tried = append(shared.tried, untried...)
	}
	if err == nil {
		shared.more = more
	}
	return next, err
}

// ask gets and keeps a token. shared must be locked.
func (a *clientAccount) ask(ctx context.Context, shared *clientTokens, more []string) (*Token, error) {
	var tokens *oauth.Tokens
	err := a.discover(ctx, shared)
	if err == nil {
		client, _ := a.providers.KnownClient(shared.provider, a.server) // A client account's definition has one.
		tokens, err = a.providers.ClientCredentials(ctx, shared.provider, client, more)
	}
	if a.renewals.count(err); err != nil {
		a.log.Warn("could not get a client's access token", "server", model.Origin(a.server.URL), "error", err)
		return nil, err
	}
	token := newToken(shared.token.Load().tokens.followedBy(tokens), nil)
	shared.token.Store(token)
	a.renewals.clients.Put(a.key, shared, a.store.Revision()) // It is weighed anew.
	return token, nil
}

// discover fails only if it has never succeeded, since a provider seldom moves.
func (a *clientAccount) discover(ctx context.Context, shared *clientTokens) error {
	if time.Since(shared.discoveredAt) < discoveryLife {
		return nil
	}
	if provider, err := a.providers.Discover(ctx, a.server); err == nil {
		shared.provider = provider
	} else if shared.provider == nil {
		return err
	}
	shared.discoveredAt, shared.tried, shared.stepUps = time.Now(), nil, 0
	return nil
}
