package sso

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// Ask is how a sign-in asks for a refresh token. No one way suits every provider, so a sign-in begins with AskOffline
// and may go to the provider a second time, with one of the others.
type Ask string

const (
	// AskOffline asks for one and prompts for nothing.
	AskOffline Ask = "offline"
	// AskConsent also prompts for consent, without which Google gives a token only once, and strict providers never.
	// It cannot go first: Entra ID then turns away everyone who may not consent for themselves.
	AskConsent Ask = "consent"
	// AskOnline does not ask, for a client or a person to whom the provider denies offline access.
	AskOnline Ask = "online"
)

// ErrOfflineDenied says that a sign-in may succeed with AskOnline.
var ErrOfflineDenied = errors.New("the identity provider may not allow the scope offline_access")

func (e *endpoints) askOptions(ask Ask) []oauth2.AuthCodeOption {
	var options []oauth2.AuthCodeOption
	if ask == AskConsent {
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	switch {
	case ask == AskOnline:
	case e.offersOfflineScope:
		scopes := append(slices.Clone(e.oauth.Scopes), oidc.ScopeOfflineAccess)
		options = append(options, oauth2.SetAuthURLParam("scope", strings.Join(scopes, " ")))
	default:
		// Google refuses that scope, and takes this. Others must ignore a parameter that they do not know.
		options = append(options, oauth2.AccessTypeOffline)
	}
	return options
}

// blameOfflineScope adds ErrOfflineDenied to the failure of a first attempt that asked for that scope.
func (e *endpoints) blameOfflineScope(attempt Attempt, failure error) error {
	if attempt.Ask == AskOffline && e.offersOfflineScope {
		return fmt.Errorf("%w: %w", ErrOfflineDenied, failure)
	}
	return failure
}
