// Package sso asks an OpenID Connect provider who a browser's user is, by the code flow with PKCE.
//
// It keeps nothing between the two halves of a sign-in. The browser carries the Attempt, so any
// replica can finish what another began.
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
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// Settings describe the provider, and Loadout as its client.
type Settings struct {
	Issuer       string `env:"ISSUER"`
	ClientID     string `env:"CLIENT_ID"`
	ClientSecret string `env:"CLIENT_SECRET"`
	// Scopes are asked for beside openid. If empty, they are email, profile and, where the provider offers it, groups.
	Scopes             string `env:"SCOPES"`
	GroupsClaim        string `env:"GROUPS_CLAIM" envDefault:"groups"`
	EmailVerifiedClaim string `env:"EMAIL_VERIFIED_CLAIM" envDefault:"email_verified"`
}

// Provider is one identity provider. It is contacted at the first sign-in, so Loadout starts while it is down.
type Provider struct {
	settings    Settings
	callbackURL string
	client      *http.Client
	discovered  atomic.Pointer[endpoints]
}

// endpoints is what the provider says of itself.
type endpoints struct {
	*oidc.Provider
	oauth oauth2.Config
}

// New returns a provider that sends browsers back to callbackURL.
func New(settings Settings, callbackURL string) *Provider {
	return &Provider{settings: settings, callbackURL: callbackURL, client: &http.Client{Timeout: 10 * time.Second}}
}

func (p *Provider) discover(ctx context.Context) (*endpoints, error) {
	if known := p.discovered.Load(); known != nil {
		return known, nil
	}
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.settings.Issuer)
	if err != nil {
		return nil, fmt.Errorf("discover the identity provider: %w", err)
	}
	var offered struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := provider.Claims(&offered); err != nil {
		return nil, fmt.Errorf("discover the identity provider: %w", err)
	}
	found := &endpoints{provider, oauth2.Config{
		ClientID: p.settings.ClientID, ClientSecret: p.settings.ClientSecret, RedirectURL: p.callbackURL,
		Endpoint: provider.Endpoint(), Scopes: p.scopes(offered.Scopes),
	}}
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

// Attempt holds the secrets that tie the provider's answer to the browser that asked.
type Attempt struct{ State, Nonce, Verifier string }

// Start returns a new attempt, and the provider's URL to send the browser to.
func (p *Provider) Start(ctx context.Context) (Attempt, string, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return Attempt{}, "", err
	}
	attempt := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	challenge := oauth2.S256ChallengeOption(attempt.Verifier)
	return attempt, provider.oauth.AuthCodeURL(attempt.State, oidc.Nonce(attempt.Nonce), challenge), nil
}

// Finish trades the code that the browser came back with for the identity of its user.
func (p *Provider) Finish(ctx context.Context, attempt Attempt, code string) (Identity, error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	ctx = oidc.ClientContext(ctx, p.client)
	tokens, err := provider.oauth.Exchange(ctx, code, oauth2.VerifierOption(attempt.Verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The rest of the reply may quote the client secret.
		return Identity{}, fmt.Errorf("the identity provider refused the code or the client: %s %.100q",
			refusal.Response.Status, refusal.ErrorCode)
	} else if err != nil {
		return Identity{}, fmt.Errorf("redeem the code: %w", err)
	}
	signed, _ := tokens.Extra("id_token").(string) // A missing one fails to verify.
	idToken, err := provider.Verifier(&oidc.Config{ClientID: p.settings.ClientID}).Verify(ctx, signed)
	if err != nil {
		return Identity{}, fmt.Errorf("verify the ID token: %w", err)
	}
	if attempt.Nonce == "" || idToken.Nonce != attempt.Nonce {
		return Identity{}, errors.New("the ID token answers another sign-in")
	}
	return p.identify(ctx, provider, idToken, tokens)
}
