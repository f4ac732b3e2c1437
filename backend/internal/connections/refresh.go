package connections

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/store"
)

// savePause is well within claimGrace, so that after an outage the new tokens come before anyone takes over.
const savePause = 100 * time.Millisecond

// refresh trades a refresh token under a claim, and stores what comes of it: new tokens, or the connection's end.
// lapsed is the claim of a replica that has died in the middle of the same.
func (a *signedIn) refresh(ctx context.Context, old *Token, lapsed string) error {
	if !a.renewals.inFlight.TryAcquire(1) {
		return errStopping
	}
	defer a.renewals.inFlight.Release(1)
	claim, err := a.takeClaim(ctx, old.generation, lapsed)
	if err != nil {
		return err
	}
	tokens, err := a.ask(ctx, old.tokens.Tokens)
	defer claim.release(err == nil)
	if err == nil {
		return a.keep(ctx, old.generation, old.tokens.followedBy(tokens))
	}
	a.log.Warn("could not renew an access token", "connection", a.id, "error", err)
	if why := whyEnded(old, err, lapsed != ""); why != "" {
		return a.expire(ctx, old.generation, claim.id, why)
	}
	return err
}

// ask refreshes with the client's secret that the calling task has, which may be newer than the sign-in.
// It may also be wrong, so it alone cannot show that the grant has ended.
func (a *signedIn) ask(ctx context.Context, kept oauth.Tokens) (*oauth.Tokens, error) {
	own := kept
	if a.server.OAuth.ClientID != "" {
		own.Client.Secret = a.server.OAuth.Secret
	}
	tokens, err := a.askOnce(ctx, &own)
	if oauth.CodeOf(err) != oauth.GrantRefused || own.Client.Secret == kept.Client.Secret {
		return tokens, err
	}
	tokens, again := a.askOnce(ctx, &kept)
	if oauth.CodeOf(again) == oauth.ClientRefused {
		return nil, err // The secret that was kept is the wrong one.
	}
	return tokens, again
}

func (a *signedIn) askOnce(ctx context.Context, with *oauth.Tokens) (*oauth.Tokens, error) {
	tokens, err := a.providers.Refresh(ctx, with)
	a.renewals.count(err)
	return tokens, err
}

// keep stores new tokens. The old ones may be spent, so it tries for as long as the replica runs.
func (a *signedIn) keep(ctx context.Context, of *store.Generation, tokens keptTokens) error {
	encoded, _ := json.Marshal(tokens) // It has been decoded from JSON.
	for tries := 0; ; tries++ {
		err := a.store.SaveRefresh(ctx, of, string(encoded), tokens.describe)
		if errors.Is(err, store.ErrStatusChanges) {
			err = a.restore(ctx, of, string(encoded), tokens.describe)
		}
		switch {
		case err == nil:
			return nil
		case errors.Is(err, store.ErrOvertaken):
			a.revokeIfDisconnected(ctx, string(encoded))
			return err
		case tries == 0:
			a.log.Error("could not store new tokens yet", "connection", a.id, "error", err)
		}
		if !sleep(ctx, savePause) {
			return err
		}
	}
}

// revokeIfDisconnected ends tokens that came too late for a disconnect to know of them.
// After a new sign-in they are only dropped, since the provider may take both for one grant.
func (a *signedIn) revokeIfDisconnected(ctx context.Context, tokens string) {
	if current, err := a.store.Generation(ctx, a.id); current != nil || err != nil {
		return
	}
	if err := a.revoke(ctx, tokens); err != nil {
		a.log.Warn("could not revoke a connection's tokens", "connection", a.id, "error", err)
	}
}

// whyEnded returns the message for a connection that a provider's refusal has ended, or "" if it may yet be renewed.
func whyEnded(old *Token, refusal error, wasInterrupted bool) string {
	provider := "The provider of " + model.Origin(old.generation.Connection.URL)
	switch code := oauth.CodeOf(refusal); {
	case code == oauth.GrantRefused && wasInterrupted:
		return provider + " no longer accepts the sign-in, since Loadout was interrupted while it renewed it."
	case code == oauth.GrantRefused:
		return provider + " no longer accepts the sign-in: it has run out, or was revoked there."
	case code == oauth.ClientRefused && old.tokens.Client.Registered:
		return provider + " has dropped Loadout's registration, and the sign-in with it."
	}
	return ""
}
