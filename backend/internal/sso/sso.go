// Package sso asks an OpenID Connect provider who a browser's user is, by the code flow with PKCE, and later
// whether they are still there, with a refresh token.
//
// It keeps nothing between the two halves of a sign-in. The browser carries the Attempt, so any
// replica can finish what another began.
//
// Issuers is its part for programs: it verifies the token that a CI job or a pod was given by its platform.
package sso

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"loadout/internal/model"
)

// Settings describe the provider, and Loadout as its client.
type Settings struct {
	Issuer       string `env:"ISSUER"`
	ClientID     string `env:"CLIENT_ID"`
	ClientSecret string `env:"CLIENT_SECRET"`
	// Scopes are asked for beside openid. If empty, they are email, profile and, where the provider offers it, groups.
	Scopes      string `env:"SCOPES"`
	GroupsClaim string `env:"GROUPS_CLAIM" envDefault:"groups"`
	// EmailVerifiedClaim, if empty, is email_verified or, where that is missing, Entra ID's xms_edov.
	EmailVerifiedClaim string `env:"EMAIL_VERIFIED_CLAIM"`
}

// Provider is one identity provider. It is contacted at the first sign-in, so Loadout starts while it is down.
type Provider struct {
	settings    Settings
	callbackURL string
	client      *http.Client
	discovered  atomic.Pointer[endpoints]
	// lastReplyLost says that the last request to the token endpoint got no reply.
	lastReplyLost atomic.Bool
}

// endpoints is what the provider says of itself.
type endpoints struct {
	*oidc.Provider
	// oauth has every scope but offline_access.
	oauth                             oauth2.Config
	offersOfflineScope, offersRefresh bool
	// authStyle is nil until a refresh has shown where the client secret goes.
	authStyle atomic.Pointer[oauth2.AuthStyle]
}

// New returns a provider that sends browsers back to callbackURL.
func New(settings Settings, callbackURL string) *Provider {
	return &Provider{settings: settings, callbackURL: callbackURL, client: &http.Client{Timeout: fetchTimeout}}
}

func (p *Provider) discover(ctx context.Context) (*endpoints, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.settings.Issuer)
	other, isOther := errors.AsType[*oidc.IssuerMismatchError](err)
	if isOther && strings.Contains(other.Discovered, "{tenantid}") {
		return nil, fmt.Errorf("LOADOUT_OIDC_ISSUER would let in every tenant of Entra ID: "+
			"set it to %.200q, with your tenant's ID filled in", other.Discovered)
	} else if err != nil {
		return nil, fmt.Errorf("discover the identity provider: %w", err)
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
		Grants []string `json:"grant_types_supported"`
	}
	if err := provider.Claims(&offered); err != nil {
		return nil, fmt.Errorf("discover the identity provider: %w", err)
	}
	scopes := p.scopes(offered.Scopes)
	isOffline := func(scope string) bool { return scope == oidc.ScopeOfflineAccess }
	found := &endpoints{Provider: provider}
	found.offersOfflineScope = slices.ContainsFunc(slices.Concat(scopes, offered.Scopes), isOffline)
	found.offersRefresh = found.offersOfflineScope || slices.Contains(offered.Grants, "refresh_token")
	found.oauth = oauth2.Config{
		ClientID: p.settings.ClientID, ClientSecret: p.settings.ClientSecret, RedirectURL: p.callbackURL,
		Endpoint: provider.Endpoint(), Scopes: slices.DeleteFunc(scopes, isOffline),
	}
	p.discovered.Store(found)
	return found, nil
}

func (p *Provider) scopes(offered []string) []string {
	scopes := strings.Fields(strings.ReplaceAll(p.settings.Scopes, ",", " "))
	if len(scopes) == 0 {
		scopes = []string{"email", "profile"}
		// It is no standard scope, and some providers refuse a request for one that they do not know.
		if slices.Contains(offered, "groups") {
			scopes = append(scopes, "groups")
		}
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = slices.Insert(scopes, 0, oidc.ScopeOpenID)
	}
	return scopes
}

// Attempt holds the secrets that tie the provider's answer to the browser that asked, and how it asked.
type Attempt struct {
	State, Nonce, Verifier string
	Ask                    Ask
}

// Start returns a new attempt, and the provider's URL to send the browser to.
func (p *Provider) Start(ctx context.Context, ask Ask) (Attempt, string, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return Attempt{}, "", err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Ask: ask}
	options := append(provider.askOptions(ask), oidc.Nonce(attempt.Nonce), oauth2.S256ChallengeOption(attempt.Verifier))
	return attempt, provider.oauth.AuthCodeURL(attempt.State, options...), nil
}

// Answer is what the browser brings back from the provider: a code, or an error.
type Answer struct{ Code, Error, ErrorDescription string }

// Finish trades the provider's answer for the identity of the browser's user.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, answer Answer) (Identity, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	if answer.Error != "" {
		// Providers have no one error for a scope that they deny.
		return Identity{}, provider.blameOfflineScope(attempt, model.Errorf(model.KindUnauthenticated, "denied",
			"The identity provider answered %.100q: %.500q.", answer.Error, answer.ErrorDescription))
	}
	ctx, sent := oidc.ClientContext(ctx, p.client), model.Now()
	tokens, err := provider.oauth.Exchange(ctx, answer.Code, oauth2.VerifierOption(attempt.Verifier))
	if refusal := asTokenError(err); refusal != nil {
		// Keycloak denies the scope only now. The code is then spent, which is all that a second try by oauth2 reports.
		return Identity{}, provider.blameOfflineScope(attempt,
			fmt.Errorf("the identity provider refused the code or the client: %w", refusal))
	} else if err != nil {
		return Identity{}, fmt.Errorf("redeem the code: %w", err)
	}
	idToken, signed, err := p.verify(ctx, tokens)
	if err != nil {
		return Identity{}, err
	}
	if attempt.Nonce == "" || idToken.Nonce != attempt.Nonce {
		return Identity{}, errors.New("the ID token answers another sign-in")
	}
	return Identity{
		Issuer: p.settings.Issuer, Subject: idToken.Subject, // Google spells its iss in two ways.
		Profile:        &Profile{provider: p, tokens: tokens, subject: idToken.Subject, signed: signed},
		Offline:        p.offline(tokens, sent, idToken.Subject, ""),
		ConsentMayHelp: attempt.Ask == AskOffline && provider.offersRefresh,
	}, nil
}

// FailureCode names why a sign-in or a check failed.
func FailureCode(err error) string {
	if refusal, ok := errors.AsType[*model.Error](err); ok && refusal.Kind != model.KindUnavailable {
		return refusal.Code
	}
	return "failed"
}
