package oauth

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"loadout/internal/model"
)

// description is how Loadout describes itself to a provider.
func (s *Service) description(authMethod string) oauthex.ClientRegistrationMetadata {
	// An OpenID provider allows a callback without https only to a native application.
	kind := "native"
	if strings.HasPrefix(s.options.RedirectURL, "https:") {
		kind = "web"
	}
	return oauthex.ClientRegistrationMetadata{
		ClientName: "Loadout", ApplicationType: kind, RedirectURIs: []string{s.options.RedirectURL},
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		TokenEndpointAuthMethod: authMethod,
	}
}

// Metadata returns the client ID metadata document, or nil if there is none.
func (s *Service) Metadata() any {
	if s.options.MetadataURL == "" {
		return nil
	}
	return struct {
		ID string `json:"client_id"`
		oauthex.ClientRegistrationMetadata
	}{s.options.MetadataURL, s.description(publicClient)}
}

// KnownClient returns the definition's own client, or else the metadata document if the provider takes one.
func (s *Service) KnownClient(provider *Provider, server *model.Connection) (Client, bool) {
	switch {
	case server.OAuth.ClientID != "":
		return Client{ID: server.OAuth.ClientID, Secret: server.OAuth.Secret}, true
	case provider.TakesDocuments && s.options.MetadataURL != "":
		return Client{ID: s.options.MetadataURL}, true
	}
	return Client{}, false
}

// ClientKey is equal for the providers that one registered client serves.
func (s *Service) ClientKey(provider *Provider) string {
	return model.DigestOf(provider.Issuer, provider.RegistrationURL, provider.TokenURL, s.options.RedirectURL,
		model.DigestOf(model.SortedSet(provider.clientScopes())...))
}

// clientScopes are those to register for, since some providers hold a client to them. Others refuse to register
// one that they do not list, though they grant it.
func (p *Provider) clientScopes() []string {
	return slices.DeleteFunc(union(p.Scopes, p.FurtherScopes), func(scope string) bool {
		return len(p.ListedScopes) > 0 && !slices.Contains(p.ListedScopes, scope)
	})
}

// Register makes a client by dynamic registration. Without that, its error asks for a client ID.
func (s *Service) Register(ctx context.Context, provider *Provider) (Client, error) {
	if provider.RegistrationURL == "" {
		return Client{}, s.clientRequired(provider, "does not let Loadout register itself")
	}
	// A public client is best: a secret may expire, and would take its connections with it.
	asked := s.description(publicClient)
	if len(provider.AuthMethods) > 0 {
		asked.TokenEndpointAuthMethod = provider.AuthMethods[0]
	}
	asked.Scope = strings.Join(provider.clientScopes(), " ")
	c := &providerCall{service: s, provider: provider, normalize: normalizeRegistration}
	made, err := oauthex.RegisterClient(ctx, provider.RegistrationURL, &asked, c.client())
	switch {
	case err != nil && (c.reply == nil || c.reply.isTransient() || c.reply.status < http.StatusBadRequest):
		return Client{}, c.explain()
	case err != nil:
		return Client{}, s.clientRequired(provider, "refused to register Loadout ("+c.quote(c.reply.words())+")")
	case len(made.ClientID) > maxAddressBytes || !model.IsPrintableASCII(made.ClientID) ||
		len(made.ClientSecret) > maxTokenBytes:
		return Client{}, s.clientRequired(provider, "registered Loadout under an ID or secret that cannot be used")
	}
	client := Client{
		ID: made.ClientID, Secret: made.ClientSecret, Registered: true, ExpiresAt: made.ClientSecretExpiresAt.UTC(),
	}
	if slices.Contains([]string{publicClient, secretBasic, secretPost}, made.TokenEndpointAuthMethod) {
		client.AuthMethod = made.TokenEndpointAuthMethod
	}
	return client, nil
}

func (s *Service) clientRequired(provider *Provider, why string) error {
	return failf(ClientRequired, "The provider %s %s. Register a client there with the callback URL %s, "+
		"and set oauth.clientId. If it has a secret, set oauth.clientSecret too, and oauth.issuer to %[1]s.",
		provider.Issuer, why, s.options.RedirectURL)
}

// normalizeRegistration keeps the fields that are used, since oauthex would refuse over the type of any other.
func normalizeRegistration(_ http.Header, body []byte) []byte {
	var used struct {
		ID         string `json:"client_id"`
		Secret     string `json:"client_secret"`
		ExpiresAt  uint32 `json:"client_secret_expires_at"`
		AuthMethod string `json:"token_endpoint_auth_method"`
	}
	_ = json.Unmarshal(body, &used) // A field of another type stays empty.
	normalized, _ := json.Marshal(used)
	return normalized
}

// Knows reports whether the provider still has a client that Register made. If it cannot tell, it says yes.
// A browser that is sent there for a pruned one would stay on the provider's error page.
func (s *Service) Knows(ctx context.Context, provider *Provider, client Client) bool {
	if !client.ExpiresAt.IsZero() && client.ExpiresAt.Before(model.Now()) {
		return false
	}
	// A provider checks the client before it finds that there is no such token.
	_, err := s.Refresh(ctx, &Tokens{Provider: *provider, Client: client, Refresh: rand.Text()})
	return CodeOf(err) != ClientRefused
}
