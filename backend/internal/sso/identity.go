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
}

type claims map[string]any

// identify reads the ID token. Providers may keep claims out of it, so what it lacks comes from the UserInfo endpoint.
func (p *Provider) identify(
	ctx context.Context, provider *endpoints, idToken *oidc.IDToken, tokens *oauth2.Token,
) (Identity, error) {
	var signed, userInfo claims
	if err := idToken.Claims(&signed); err != nil {
		return Identity{}, fmt.Errorf("read the ID token: %w", err)
	}
	if idToken.Subject == "" {
		return Identity{}, errors.New("the ID token has no subject")
	}
	verified, groups := p.settings.EmailVerifiedClaim, p.settings.GroupsClaim
	if (signed[verified] == nil || signed[groups] == nil) && provider.UserInfoEndpoint() != "" {
		// A failure must not pass for an empty list of groups, which would take the person out of their teams.
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err == nil && info.Subject == idToken.Subject {
			err = info.Claims(&userInfo)
		}
		if err != nil {
			return Identity{}, fmt.Errorf("ask for the user's claims: %w", err)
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
