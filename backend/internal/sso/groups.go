package sso

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"loadout/internal/model"
)

// GroupsUnknown is the code of a failure to tell a person's groups.
const GroupsUnknown = "groups_unknown"

// Groups returns the person's groups, or fails with the code GroupsUnknown.
// That must not pass for an empty list, which would take them out of their teams.
func (p *Profile) Groups(ctx context.Context) ([]string, error) {
	groups, err := p.groups(ctx, p.provider.settings.GroupsClaim)
	if err != nil {
		return nil, p.groupsUnknown(err)
	}
	return groups, nil
}

func (p *Profile) groupsUnknown(cause error) error {
	return model.Errorf(model.KindForbidden, GroupsUnknown,
		"Cannot tell the groups of the subject %.100q: %.500s.", p.subject, cause.Error())
}

func (p *Profile) groups(ctx context.Context, name string) ([]string, error) {
	var errs []error
	for _, read := range []func(context.Context) (claims, error){p.idToken, p.keycloakRoles, p.userInfo} {
		source, err := read(ctx)
		if value := source.find(name); value != nil {
			groups, ok := asStrings(value)
			if !ok {
				return nil, fmt.Errorf("the claim %q is not a list of strings: check LOADOUT_OIDC_GROUPS_CLAIM", name)
			}
			return groups, nil
		}
		if source.isDistributed(name) {
			err = fmt.Errorf("the identity provider left out the claim %q, as Entra ID does past 200 groups: "+
				"have it send only the groups that are assigned to the application", name)
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...) // With no error there are none: providers leave out an empty list.
}

func (p *Profile) idToken(context.Context) (claims, error) { return p.signed, nil }

// keycloakRoles returns the claims of the access token, if the groups are Keycloak's roles.
// By default they are nowhere else.
func (p *Profile) keycloakRoles(ctx context.Context) (claims, error) {
	root, _, _ := strings.Cut(p.provider.settings.GroupsClaim, ".")
	isRoles, isJWT := root == "realm_access" || root == "resource_access", strings.Count(p.tokens.AccessToken, ".") == 2
	if !isRoles || !isJWT {
		return nil, nil
	}
	// Its audience is another, but the token endpoint gave it to this client.
	token, signed, err := p.provider.readToken(ctx, p.tokens.AccessToken, oidc.Config{SkipClientIDCheck: true})
	if err == nil && token.Subject != "" && token.Subject != p.subject {
		err = errSomeoneElse
	}
	if err != nil {
		return nil, fmt.Errorf("verify the access token: %w", err)
	}
	return signed, nil
}

// Groups is Profile.Groups for a refresh.
func (p *Provider) Groups(ctx context.Context, refreshed Refreshed) ([]string, error) {
	profile := &Profile{provider: p, tokens: refreshed.reply, subject: refreshed.subject}
	if refreshed.reply.Extra("id_token") != nil { // This time it is optional.
		idToken, signed, err := p.verify(ctx, refreshed.reply)
		if err == nil && idToken.Subject != refreshed.subject {
			err = errSomeoneElse
		}
		if err != nil {
			return nil, profile.groupsUnknown(err)
		}
		profile.signed = signed
	}
	groups, err := profile.Groups(ctx)
	// Some providers refresh with a bare ID token, which is silent on groups as on everything else.
	name := p.settings.GroupsClaim
	isSilent := profile.signed["email"] == nil && profile.signed.find(name) == nil && profile.info.find(name) == nil
	if err == nil && len(groups) == 0 && isSilent {
		return nil, profile.groupsUnknown(errors.New("the identity provider's refresh says nothing of them"))
	}
	return groups, err
}
