package connections

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"loadout/internal/access"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

const (
	attemptTTL = 10 * time.Minute
	// maxConnections is the most that one user or environment has.
	maxConnections = 200
)

// authorization is the secret part of an attempt.
type authorization struct {
	Request *oauth.Attempt `json:"request"`
	// RegistrationID is set if the client is a stored one.
	RegistrationID string `json:"registrationId,omitempty"`
}

// Begin finds the provider of a server, and stores the caller's attempt to sign in there.
// The server is given as it is defined, and with its references filled in.
func (s *Service) Begin(
	ctx context.Context, caller *access.Caller, target Target, defined *model.Definition, server *model.Connection,
) (model.ConnectAttempt, error) {
	id := server.OAuth.ConnectionID
	owned, err := caller.Data.Connections(ctx, target.owner(caller.User.ID))
	if err == nil {
		err = checkRoom(owned, id)
	}
	if err != nil {
		return model.ConnectAttempt{}, err
	}
	provider, err := s.providers.Discover(ctx, server)
	if err != nil {
		return model.ConnectAttempt{}, err
	}
	var scopes []string
	if earlier := owned[id]; earlier != nil && earlier.Issuer == provider.Issuer {
		scopes = slices.Concat(earlier.Scopes, earlier.NeededScopes)
	}
	provider.FurtherScopes = append(provider.FurtherScopes, scopes...)
	client, registrationID, err := s.clientFor(ctx, caller.User.ID, provider, server)
	if err != nil {
		return model.ConnectAttempt{}, err
	}
	state := rand.Text()
	secret, err := json.Marshal(authorization{s.providers.Authorize(provider, client, state, scopes), registrationID})
	if err != nil {
		return model.ConnectAttempt{}, err
	}
	attempt := &store.Attempt{
		ConnectAttempt: model.ConnectAttempt{
			ID: store.NewID(), Status: model.AttemptPending, ExpiresAt: model.Now().Add(attemptTTL),
			Account: target.Account, Server: model.Origin(defined.URL), Issuer: provider.Issuer,
			ConnectionID: id, ConnectTarget: target.ConnectTarget,
		},
		UserID: caller.User.ID, ServerURL: shownURL(defined), ManagedWith: target.ManagedWith,
	}
	return s.describe(attempt), s.store.AddAttempt(ctx, attempt, access.HashToken(state), string(secret))
}

// HasProvider reports whether a server that has no OAuth settings names a provider at which one could sign in.
func (s *Service) HasProvider(ctx context.Context, server model.Connection) bool {
	server.OAuth = &model.FilledOAuth{OAuth: model.OAuth{Account: model.PersonalAccount}}
	_, err := s.providers.Discover(ctx, &server)
	return err == nil
}

// checkRoom fails if a connection would be one too many for its owner.
func checkRoom(owned resolve.Connections, id string) error {
	if owned[id] != nil || len(owned) < maxConnections {
		return nil
	}
	return model.Errorf(model.KindConflict, "too_many_connections",
		"A user or an environment can have %d connections. Disconnect one that is no longer needed.", maxConnections)
}

// shownURL returns a server's address with its placeholders, and without its query or a literal credential.
func shownURL(defined *model.Definition) string {
	return model.Origin(defined.URL) + model.SplitURL(credential.Mask(*defined).URL).Path
}
