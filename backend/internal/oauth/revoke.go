package oauth

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

// Revoke tells the provider to end the tokens, if it has a way. A refresh token takes its access tokens with it.
func (s *Service) Revoke(ctx context.Context, tokens *Tokens) error {
	provider := &tokens.Provider
	if provider.RevocationURL == "" {
		return nil
	}
	form := url.Values{"token": {tokens.Refresh}, "token_type_hint": {"refresh_token"}}
	if tokens.Refresh == "" {
		form = url.Values{"token": {tokens.Access}, "token_type_hint": {"access_token"}}
	}
	proof, c, err := s.authenticated(provider, tokens.Client, form)
	if err != nil {
		return err
	}
	c.secrets = append(c.secrets, tokens.Access)
	if proof.AuthStyle == oauth2.AuthStyleInParams {
		form.Set("client_id", proof.ClientID)
		if proof.ClientSecret != "" {
			form.Set("client_secret", proof.ClientSecret)
		}
	}
	request, err := http.NewRequestWithContext(
		ctx, http.MethodPost, provider.RevocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return c.explain()
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if proof.AuthStyle == oauth2.AuthStyleInHeader {
		request.SetBasicAuth(url.QueryEscape(proof.ClientID), url.QueryEscape(proof.ClientSecret))
	}
	response, err := c.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices || c.reply.refusal().Code != "" {
		return c.explain()
	}
	return nil
}
