package connections

import (
	"context"
	"errors"

	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/store"
)

// signedIn is the account of a server that takes its tokens from someone's connection.
type signedIn struct {
	*Service
	server *model.Connection
	id     string
	// secretDigest keeps a definition's wrong secret from failing the calls of one that has the right one.
	secretDigest string
	topics       []store.Topic
	load         store.Loader[*Token]
}

func (s *Service) newSignedIn(server *model.Connection) *signedIn {
	id := server.OAuth.ConnectionID
	account := &signedIn{
		Service: s, server: server, id: id,
		secretDigest: model.DigestOf(server.OAuth.Secret), topics: []store.Topic{store.ConnectionTopic(id)},
	}
	account.load = account.read
	return account
}

// read returns nil if there is no connection.
func (a *signedIn) read(ctx context.Context, data store.Reader) (*Token, error) {
	generation, stored, err := data.ConnectionTokens(ctx, a.id)
	if generation == nil {
		return nil, err
	}
	return newToken(decodeTokens(stored), generation), nil
}

func (a *signedIn) cached(ctx context.Context) (*Token, error) {
	return a.renewals.tokens.Get(ctx, a.store.Reader, a.id, a.load, a.topics...)
}

func (a *signedIn) known(ctx context.Context) (*Token, error) {
	token, err := a.usable(a.cached(ctx))
	if IsSignInRequired(err) {
		return a.latest(ctx) // Its owner may just have connected through another replica.
	}
	return token, err
}

// latest is known with every acknowledged change taken into account.
func (a *signedIn) latest(ctx context.Context) (*Token, error) {
	if err := a.store.Sync(ctx); err != nil {
		return nil, err
	}
	return a.usable(a.cached(ctx))
}

func (a *signedIn) usable(token *Token, err error) (*Token, error) {
	switch {
	case err != nil:
		return nil, err
	case token == nil:
		return nil, signInRequired("There is no connection to " + model.Origin(a.server.URL) + ".")
	case token.generation.Connection.Status == model.ConnectionExpired:
		return nil, signInRequired(token.generation.Connection.Message)
	}
	return token, nil
}

func (a *signedIn) flight(old *Token) string { return old.generation.ID + a.secretDigest }

func (a *signedIn) renew(ctx context.Context, old *Token, mayAsk bool) (renewal, error) {
	for {
		lapsed, err := a.awaitClaim(ctx, old.generation)
		switch {
		case errors.Is(err, store.ErrOvertaken):
			next, err := a.latest(ctx)
			return renewal{next, false}, err
		case err != nil:
			return renewal{}, err
		case !mayAsk:
			return renewal{}, ErrTokenRefused
		case old.tokens.Refresh == "":
			err = a.expire(ctx, old.generation, "", whyUnrenewable(old))
		default:
			err = a.refresh(ctx, old, lapsed)
		}
		if errors.Is(err, store.ErrOvertaken) {
			continue // Another replica has the claim, or has already used it.
		} else if err != nil {
			return renewal{}, err
		}
		next, err := a.latest(ctx)
		return renewal{next, true}, err
	}
}

func signInRequired(why string) error {
	return model.Errorf(model.KindConflict, string(model.SignInRequired), "%s", why)
}

// IsSignInRequired reports whether an error says that someone has to connect.
func IsSignInRequired(err error) bool { return oauth.CodeOf(err) == string(model.SignInRequired) }
