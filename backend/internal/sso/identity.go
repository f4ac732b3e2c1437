package sso

import (
	"context"
	"errors"
	"fmt"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// Identity is what the provider vouches for. Issuer and Subject name the person for good; the rest may change.
type Identity struct {
	Issuer, Subject string
	// VerifiedEmail is empty unless the provider says that the address is the person's own.
	VerifiedEmail string
	Name          string
	Groups        []string

	Offline Offline
	// ConsentMayHelp says that AskConsent is worth trying, if a refresh token is still wanted.
	ConsentMayHelp bool
}

type claims map[string]any

// verify returns the ID token of a reply, and its claims.
func (p *Provider) verify(
	ctx context.Context, provider *endpoints, tokens *oauth2.Token,
) (idToken *oidc.IDToken, signed claims, err error) {
	text, _ := tokens.Extra("id_token").(string) // A missing one fails to verify.
	if idToken, err = provider.Verifier(&oidc.Config{ClientID: p.settings.ClientID}).Verify(ctx, text); err != nil {
		return nil, nil, fmt.Errorf("verify the ID token: %w", err)
	}
	if err := idToken.Claims(&signed); err != nil {
		return nil, nil, fmt.Errorf("read the ID token: %w", err)
	}
	if idToken.Subject == "" {
		return nil, nil, errors.New("the ID token has no subject")
	}
	return idToken, signed, nil
}

// userInfo returns what the UserInfo endpoint, if there is one, says of a subject.
// A failure must not pass for an empty list of groups, which would take the person out of their teams.
func (e *endpoints) userInfo(ctx context.Context, tokens *oauth2.Token, subject string) (found claims, err error) {
	if e.UserInfoEndpoint() == "" {
		return nil, nil
	}
	info, err := e.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err == nil && info.Subject == subject {
		err = info.Claims(&found)
	}
	if err != nil {
		return nil, fmt.Errorf("ask for the user's claims: %w", err)
	}
	return found, nil
}

// identify reads the ID token. Providers may keep claims out of it, so what it lacks comes from the UserInfo endpoint.
func (p *Provider) identify(
	ctx context.Context, provider *endpoints, idToken *oidc.IDToken, signed claims, tokens *oauth2.Token,
) (_ Identity, err error) {
	var userInfo claims
	verified, groups := p.settings.EmailVerifiedClaim, p.settings.GroupsClaim
	if signed[verified] == nil || signed[groups] == nil {
		if userInfo, err = provider.userInfo(ctx, tokens, idToken.Subject); err != nil {
			return Identity{}, err
		}
	}
	sourceOf := func(name string) claims {
		if signed[name] != nil {
			return signed
		}
		return userInfo
	}

	identity := Identity{Issuer: idToken.Issuer, Subject: idToken.Subject, Groups: sourceOf(groups).list(groups)}
	identity.Name, _ = sourceOf("name")["name"].(string)
	// The address is taken from where it is vouched for. Some providers write the boolean as a string.
	if source := sourceOf(verified); source[verified] == true || source[verified] == "true" {
		identity.VerifiedEmail, _ = source["email"].(string)
	}
	return identity, nil
}

// list reads a claim that is a list of strings, or one string.
func (c claims) list(name string) []string {
	values, ok := c[name].([]any)
	if !ok {
		values = []any{c[name]}
	}
	var list []string
	for _, value := range values {
		if text, ok := value.(string); ok {
			list = append(list, text)
		}
	}
	return list
}
