package oauth

import (
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"loadout/internal/model"

	"golang.org/x/oauth2"
)

// entraID matches Microsoft's sign-in pages. They need no prompt=consent for a refresh token, and with it they turn
// away the users of a tenant in which only an admin may consent, even after one has.
var entraID = regexp.MustCompile(`\.microsoftonline\.(com|us|cn)$`)

// Authorize starts a sign-in for the provider's scopes and some more.
func (s *Service) Authorize(provider *Provider, client Client, state string, more []string) *Attempt {
	attempt := &Attempt{
		Provider: *provider, Client: client, Scopes: union(provider.Scopes, more),
		Verifier: oauth2.GenerateVerifier(), RedirectURL: s.options.RedirectURL,
	}
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(attempt.Verifier)}
	if provider.Resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", provider.Resource))
	}
	if slices.Contains(attempt.Scopes, offlineScope) && !entraID.MatchString(model.Origin(provider.AuthorizationURL)) {
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent")) // OpenID ignores that scope otherwise.
	}
	for name, value := range provider.Params {
		options = append(options, oauth2.SetAuthURLParam(name, value))
	}
	config := oauth2.Config{
		ClientID: client.ID, RedirectURL: attempt.RedirectURL, Scopes: attempt.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: provider.AuthorizationURL},
	}
	attempt.URL = config.AuthCodeURL(state, options...)
	return attempt
}

// Exchange checks the provider's answer, which is the callback's query, and trades its code for tokens.
func (s *Service) Exchange(ctx context.Context, attempt *Attempt, answer url.Values) (*Tokens, error) {
	provider, code := &attempt.Provider, answer.Get("code")
	c := &providerCall{provider: provider, secrets: answer["code"]}
	// A provider that has sent the browser on to another would get that one's code. Nothing else shows this,
	// so iss counts even where it was not promised.
	switch named := answer["iss"]; {
	case len(named) == 0 && provider.SendsIssuer:
		return nil, failf(issuerMismatch, "The answer does not name its issuer, though the provider %s says that "+
			"its answers do. It may be from another, so nothing was connected. Tell whoever runs the server.",
			provider.Issuer)
	case len(named) > 0 && !slices.Equal(named, []string{provider.Issuer}):
		return nil, failf(issuerMismatch, "The answer is from %q, but the sign-in went to %q, so nothing was "+
			"connected. Tell whoever runs the server.", c.quote(strings.Join(named, " and ")), provider.Issuer)
	case answer.Has("error"):
		return nil, c.refused(refusalIn(answer))
	case code == "":
		return nil, failf(providerRefused, "The provider %s answered without a code. Connect again.", provider.Issuer)
	}
	tokens, err := s.grant(ctx, provider, attempt.Client, url.Values{
		"grant_type": {"authorization_code"}, "code": {code},
		"code_verifier": {attempt.Verifier}, "redirect_uri": {attempt.RedirectURL},
	})
	return tokens.orScopes(attempt.Scopes), err
}
