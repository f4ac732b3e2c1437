package connections

import (
	"context"
	"encoding/json"

	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/store"
)

// CallbackURL returns where providers send browsers back to.
func (s *Service) CallbackURL() string { return s.publicURL + CallbackPath }

// Metadata returns the client ID metadata document.
func (s *Service) Metadata() (any, error) {
	if document := s.providers.Metadata(); document != nil {
		return document, nil
	}
	return nil, model.Errorf(model.KindNotFound, "not_found",
		"There is no such document: LOADOUT_PUBLIC_URL is no public https address, "+
			"or LOADOUT_OAUTH_CLIENT_METADATA_URL is none.")
}

// clientFor returns who Loadout is in a user's sign-in, with the ID of its registration if it has a stored one.
func (s *Service) clientFor(
	ctx context.Context, userID string, provider *oauth.Provider, server *model.Connection,
) (client oauth.Client, registrationID string, err error) {
	if client, ok := s.providers.KnownClient(provider, server); ok {
		return client, "", nil
	}
	digest := s.registrationDigest(provider, server)
	stored, err := s.store.UseRegistration(ctx, digest)
	if err != nil {
		return client, "", err
	}
	if stored.ID != "" {
		client, err = clientOf(stored)
		if err == nil && outlastsAttempt(client) && s.providers.Knows(ctx, provider, client) {
			return client, stored.ID, nil
		}
		if err := s.store.DeleteRegistration(ctx, stored.ID); err != nil {
			return client, "", err
		}
	}
	if stored, err = s.register(ctx, userID, digest, provider); err != nil {
		return client, "", err
	}
	client, err = clientOf(stored)
	return client, stored.ID, err
}

func (s *Service) register(
	ctx context.Context, userID, digest string, provider *oauth.Provider,
) (store.Registration, error) {
	client, err := s.providers.Register(ctx, provider)
	if err != nil {
		return store.Registration{}, err
	}
	encoded, err := json.Marshal(client)
	if err != nil {
		return store.Registration{}, err
	}
	return s.store.AddRegistration(context.WithoutCancel(ctx), digest, userID, string(encoded))
}

// registrationDigest is equal for the sign-ins that share a registration. Each server's origin has its own: providers
// remember consent by client, so a stranger's server that names an honest provider would get a token with none asked.
// So has each private CA, which could vouch for an impostor of the provider.
func (s *Service) registrationDigest(provider *oauth.Provider, server *model.Connection) string {
	return model.DigestOf(s.providers.ClientKey(provider), model.Origin(server.URL), provider.Policy.CA)
}

func clientOf(stored store.Registration) (client oauth.Client, err error) {
	err = json.Unmarshal([]byte(stored.Client), &client)
	return client, err
}

func outlastsAttempt(client oauth.Client) bool {
	return client.ExpiresAt.IsZero() || client.ExpiresAt.After(model.Now().Add(attemptTTL))
}
