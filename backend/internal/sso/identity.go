package sso

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// Identity is a person whom the provider has just vouched for. Issuer and Subject name them for good.
type Identity struct {
	Issuer, Subject string
	*Profile

	Offline Offline
	// ConsentMayHelp says that AskConsent is worth trying, if a refresh token is still wanted.
	ConsentMayHelp bool
}

// Profile is what else the provider says of a person. What its ID token lacks comes from the UserInfo endpoint, which
// is asked only then, so that an outage there troubles nobody who does not need it. It is not for concurrent use.
type Profile struct {
	provider *Provider
	tokens   *oauth2.Token
	subject  string
	// signed are the claims of the ID token. A refresh may bring none.
	signed claims

	asked   bool
	info    claims
	infoErr error
}

// verify returns the ID token of a reply, and its claims.
func (p *Provider) verify(ctx context.Context, tokens *oauth2.Token) (*oidc.IDToken, claims, error) {
	text, _ := tokens.Extra("id_token").(string) // A missing one fails to verify.
	idToken, signed, err := p.readToken(ctx, text, oidc.Config{ClientID: p.settings.ClientID})
	if err != nil {
		return nil, nil, fmt.Errorf("verify the ID token: %w", err)
	}
	if idToken.Subject == "" {
		return nil, nil, errors.New("the ID token has no subject")
	}
	return idToken, signed, nil
}

// readToken checks that the provider signed a JWT.
func (p *Provider) readToken(
	ctx context.Context, text string, checks oidc.Config,
) (token *oidc.IDToken, signed claims, err error) {
	provider, err := p.discover(ctx)
	if err != nil {
		return nil, nil, err
	}
	if token, err = provider.Verifier(&checks).Verify(oidc.ClientContext(ctx, p.client), text); err == nil {
		err = token.Claims(&signed)
	}
	return token, signed, err
}

var errSomeoneElse = errors.New("the identity provider answered about someone else")

// userInfo returns what the UserInfo endpoint, if there is one, says of the person.
func (p *Profile) userInfo(ctx context.Context) (claims, error) {
	if !p.asked {
		p.asked = true
		if p.info, p.infoErr = p.askUserInfo(ctx); p.infoErr != nil {
			p.infoErr = fmt.Errorf("ask the UserInfo endpoint: %w", p.infoErr)
		}
	}
	return p.info, p.infoErr
}

func (p *Profile) askUserInfo(ctx context.Context) (found claims, err error) {
	provider, err := p.provider.discover(ctx)
	if err != nil || provider.UserInfoEndpoint() == "" {
		return nil, err
	}
	info, err := provider.UserInfo(oidc.ClientContext(ctx, p.provider.client), oauth2.StaticTokenSource(p.tokens))
	if err != nil {
		return nil, err
	}
	if info.Subject != p.subject {
		return nil, errSomeoneElse
	}
	err = info.Claims(&found)
	return found, err
}

// Name returns the person's name, or "" if it cannot be had.
func (p *Profile) Name(ctx context.Context) string {
	source := p.signed
	if source["name"] == nil {
		source, _ = p.userInfo(ctx) // An account can do without.
	}
	name, _ := source["name"].(string)
	return name
}

// VerifiedEmail returns "" unless the provider says that the address is the person's own.
func (p *Profile) VerifiedEmail(ctx context.Context) (_ string, err error) {
	// The address is taken from where it is vouched for.
	source := p.signed
	if p.emailVerifiedClaim(source) == nil {
		if source, err = p.userInfo(ctx); err != nil && !errors.Is(err, errSomeoneElse) {
			return "", err
		}
	}
	email, _ := source["email"].(string)
	// An admin who names the claim has said what is enough.
	mustBeGoogles := p.provider.settings.Issuer == google && p.provider.settings.EmailVerifiedClaim == ""
	if !isTrue(p.emailVerifiedClaim(source)) || mustBeGoogles && !isGooglesOwn(email, source) {
		return "", nil
	}
	return email, nil
}

// emailVerifiedClaim returns the claim that says whether the email is verified, or nil.
func (p *Profile) emailVerifiedClaim(source claims) any {
	if name := p.provider.settings.EmailVerifiedClaim; name != "" {
		return source.find(name)
	}
	if verified := source["email_verified"]; verified != nil {
		return verified
	}
	// Entra ID lets a tenant give its users any address. This says that the tenant owns the address's domain.
	return source["xms_edov"]
}

const google = "https://accounts.google.com"

// isGooglesOwn reports whether Google runs the mailbox or its Workspace. Any other address stays verified on a
// personal account long after its holder has lost it, as by leaving the company.
func isGooglesOwn(email string, source claims) bool {
	workspace, _ := source["hd"].(string)
	_, domain, _ := strings.Cut(strings.ToLower(email), "@")
	return workspace != "" || domain == "gmail.com" || domain == "googlemail.com"
}
