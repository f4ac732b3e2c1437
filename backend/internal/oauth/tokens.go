package oauth

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"loadout/internal/model"
)

const maxTokenBytes = 16 << 10

// Refresh sends the refresh token exactly once. What the reply leaves out is kept.
func (s *Service) Refresh(ctx context.Context, tokens *Tokens) (*Tokens, error) {
	if tokens.Refresh == "" {
		return nil, failf(GrantRefused,
			"The provider %s gave no way to renew this connection. Connect again.", tokens.Provider.Issuer)
	}
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {tokens.Refresh}}
	renewed, err := s.grant(ctx, &tokens.Provider, tokens.Client, form, tokens.Access)
	return renewed.orScopes(tokens.Scopes), err
}

// ClientCredentials gets tokens that are the client's own, for the provider's scopes and some more.
func (s *Service) ClientCredentials(
	ctx context.Context, provider *Provider, client Client, more []string,
) (*Tokens, error) {
	form, scopes := url.Values{"grant_type": {"client_credentials"}}, union(provider.Scopes, more)
	if len(scopes) > 0 {
		form.Set("scope", strings.Join(scopes, " "))
	}
	for name, value := range provider.Params {
		form.Set(name, value)
	}
	tokens, err := s.grant(ctx, provider, client, form)
	return tokens.orScopes(scopes), err
}

// grant asks the token endpoint. Package clientcredentials serves for every grant, as it alone takes any form:
// oauth2.Config would leave the resource out of a refresh.
func (s *Service) grant(
	ctx context.Context, provider *Provider, client Client, form url.Values, secrets ...string,
) (*Tokens, error) {
	if provider.Resource != "" {
		form.Set("resource", provider.Resource)
	}
	request, c, err := s.authenticated(provider, client, form)
	if err != nil {
		return nil, err
	}
	request.TokenURL, c.normalize, c.secrets = provider.TokenURL, normalizeTokens, append(c.secrets, secrets...)
	issuedAt := model.Now()
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, c.client()))
	if err != nil {
		return nil, c.explain()
	}
	if !fitsHeader(token.AccessToken) || len(token.RefreshToken) > maxTokenBytes {
		return nil, failf(providerUnfit, "The provider %s gave a token that cannot be sent: it must be up to %d KiB "+
			"of ASCII, with no space. Tell whoever runs the provider.", provider.Issuer, maxTokenBytes>>10)
	}
	scope, _ := token.Extra("scope").(string)
	tokens := &Tokens{
		Access: token.AccessToken, Refresh: token.RefreshToken, IssuedAt: issuedAt, Provider: *provider, Client: client,
		Scopes: union(strings.Fields(strings.ReplaceAll(scope, ",", " "))), // GitHub and Slack use commas.
	}
	if lifetime := time.Until(token.Expiry).Round(time.Second); lifetime > 0 {
		tokens.Expiry = issuedAt.Add(lifetime)
	}
	return tokens, nil
}

func fitsHeader(token string) bool {
	return len(token) <= maxTokenBytes && model.IsPrintableASCII(token) && !strings.Contains(token, " ")
}

// normalizeTokens corrects what would make x/oauth2 drop good tokens: JSON under another type, or an odd lifetime.
func normalizeTokens(header http.Header, body []byte) []byte {
	var fields map[string]any
	if json.Unmarshal(body, &fields) != nil || fields == nil {
		return body
	}
	seconds, err := strconv.ParseFloat(fmt.Sprint(fields["expires_in"]), 64)
	if delete(fields, "expires_in"); err == nil && seconds > 0 {
		fields["expires_in"] = int(min(math.Ceil(seconds), math.MaxInt32))
	}
	header.Set("Content-Type", "application/json")
	normalized, _ := json.Marshal(fields) // It came from JSON.
	return normalized
}

// orScopes gives tokens, which may be nil, the scopes that a reply stands for if it names none.
func (t *Tokens) orScopes(scopes []string) *Tokens {
	if t != nil && len(t.Scopes) == 0 {
		t.Scopes = scopes
	}
	return t
}
