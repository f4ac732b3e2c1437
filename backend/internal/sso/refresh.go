package sso

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/oauth2"

	"loadout/internal/model"
)

// The errors of Refresh that call for something other than a later retry.
var (
	// ErrRefused says that the provider no longer vouches for the person. It does not tell why.
	ErrRefused = errors.New("the identity provider refused the refresh token")
	// ErrUnusable says that the token will never work again, for a reason that says nothing of the person.
	ErrUnusable = errors.New("the refresh token can no longer be used")
	// ErrReplyLost says that the provider may have acted on the request.
	ErrReplyLost = errors.New("the identity provider's reply did not arrive")
)

// refreshToken is a provider's token with what is known of it. Other packages have it only as secret text.
type refreshToken struct {
	Issuer   string `json:"issuer"`
	ClientID string `json:"clientId"`
	Subject  string `json:"subject"`
	Value    string `json:"value"`
	// ExpiresAt is zero if the provider did not say.
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	// Reusable says that it has been used and not replaced.
	Reusable bool `json:"reusable,omitempty"`
}

// Offline is the means to ask about a person who is away. It is zero if the provider gave none.
type Offline struct {
	// Token is a secret, for Refresh.
	Token string
	// ExpiresAt is zero if the provider did not say.
	ExpiresAt time.Time
}

// offline takes the refresh token from the reply to a request that was sent at a time, with a previous token or none.
func (p *Provider) offline(reply *oauth2.Token, sent time.Time, subject, previous string) Offline {
	if reply.RefreshToken == "" {
		return Offline{}
	}
	token := refreshToken{
		Issuer: p.settings.Issuer, ClientID: p.settings.ClientID, Subject: subject,
		Value: reply.RefreshToken, Reusable: reply.RefreshToken == previous,
	}
	// No standard names the field. The first is Keycloak's, which says 0 for no limit.
	for _, field := range []string{"refresh_expires_in", "refresh_token_expires_in"} {
		const century = 100 * 365 * 24 * 60 * 60
		if seconds, _ := strconv.ParseFloat(fmt.Sprint(reply.Extra(field)), 64); seconds > 0 && seconds < century {
			token.ExpiresAt = sent.Add(time.Duration(seconds) * time.Second)
		}
	}
	text, _ := json.Marshal(token) // Strings and a time of this era always encode.
	return Offline{string(text), token.ExpiresAt}
}

// Refreshed is the provider's word that a person is still there.
type Refreshed struct {
	// Offline replaces the token that was used, which may no longer work.
	Offline
	subject string
	reply   *oauth2.Token
}

// Refresh asks the provider whether it still vouches for the person of an Offline.Token. inDoubt says that the reply
// to an earlier use of that token was lost. Many providers take a second use for theft, so callers must take turns.
func (p *Provider) Refresh(ctx context.Context, text string, inDoubt bool) (Refreshed, error) {
	var token refreshToken
	err := json.Unmarshal([]byte(text), &token)
	if err != nil || token.Issuer != p.settings.Issuer || token.ClientID != p.settings.ClientID {
		return Refreshed{}, fmt.Errorf("%w: it is for another provider or client", ErrUnusable)
	}
	// Each token that is sent into silence is in doubt afterwards, so one with nothing to lose goes first.
	if p.lastReplyLost.Load() {
		if err := p.probe(ctx); errors.Is(err, ErrReplyLost) {
			return Refreshed{}, errors.New("the identity provider is still not answering")
		}
	}
	sent := model.Now()
	reply, err := p.requestTokens(ctx, func(ctx context.Context, client *oauth2.Config) (*oauth2.Token, error) {
		return client.TokenSource(ctx, &oauth2.Token{RefreshToken: token.Value}).Token()
	})
	switch {
	case err == nil:
		return Refreshed{p.offline(reply, sent, token.Subject, token.Value), token.Subject, reply}, nil
	case !p.refusesGrant(ctx, err):
		return Refreshed{}, err
	case !token.ExpiresAt.IsZero() && !model.Now().Before(token.ExpiresAt):
		return Refreshed{}, fmt.Errorf("%w: it expired when the provider said it would", ErrUnusable)
	case inDoubt && !token.Reusable:
		return Refreshed{}, fmt.Errorf("%w: the reply that replaced it was lost", ErrUnusable)
	default:
		return Refreshed{}, fmt.Errorf("%w: %w", ErrRefused, err)
	}
}

// refusesGrant reports whether a failure is about the token, and not about Loadout or the provider's health.
func (p *Provider) refusesGrant(ctx context.Context, err error) bool {
	switch refusalCode(err) {
	case invalidGrant:
		return true
	case "invalid_request", "access_denied", "unauthorized", "interaction_required", "login_required":
		// Dex, Entra ID and others say one of these instead. So they might of a faulty client, but then to any request.
		return refusalCode(p.probe(ctx)) == invalidGrant
	default:
		return false
	}
}
