package oauth

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"loadout/internal/credential"
	"loadout/internal/model"
)

const (
	discoveryTimeout = 30 * time.Second
	offlineScope     = "offline_access"
)

// discovery is one search for a server's provider.
type discovery struct {
	service *Service
	server  *model.Connection
	address *url.URL
	policy  AddressPolicy
	// A server repeats its own URL in what it says, secrets and all.
	urlSecrets *strings.Replacer
	quote      func(string) string
}

// Discover asks a server, which has OAuth, for its provider.
func (s *Service) Discover(ctx context.Context, server *model.Connection) (*Provider, error) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	address, err := url.Parse(server.URL)
	if err != nil {
		return nil, failf(noProvider, "The server's URL cannot be requested. Check it, and its variables.")
	}
	d := &discovery{
		service: s, server: server, address: address, policy: policyOf(server),
		urlSecrets: secretsInURL(server), quote: quoting(credential.Redactor(server)),
	}

	challenge, err := d.challenge(ctx)
	if err != nil {
		return nil, err
	}
	described, err := d.resourceMetadata(ctx, challenge)
	if err != nil {
		return nil, err
	}
	resource, err := d.resource(described)
	if err != nil {
		return nil, err
	}
	metadata, err := d.providerMetadata(ctx, described.AuthorizationServers[0])
	if err != nil {
		return nil, err
	}
	provider, err := d.provider(metadata)
	if err != nil {
		return nil, err
	}
	provider.Resource = resource
	provider.FurtherScopes = slices.DeleteFunc(union(described.ScopesSupported), d.holdsSecret)
	provider.Scopes = d.scopes(challenge, provider.FurtherScopes, metadata.ScopesSupported)
	provider.ListedScopes = prioritize(metadata.ScopesSupported, union(provider.Scopes, provider.FurtherScopes))
	return provider, nil
}

// provider takes from the metadata what later steps need, if it is fit for use.
func (d *discovery) provider(metadata *oauthex.AuthServerMeta) (*Provider, error) {
	p := &Provider{
		Issuer: metadata.Issuer, Params: d.server.OAuth.Params, Policy: d.policy, TokenURL: metadata.TokenEndpoint,
		SendsIssuer:    metadata.AuthorizationResponseIssParameterSupported,
		TakesDocuments: metadata.ClientIDMetadataDocumentSupported,
	}
	for _, method := range []string{publicClient, secretBasic, secretPost} {
		if slices.Contains(metadata.TokenEndpointAuthMethodsSupported, method) {
			p.AuthMethods = append(p.AuthMethods, method)
		}
	}
	required := []string{p.TokenURL}
	if d.server.OAuth.NeedsSignIn() {
		if err := d.checkPKCE(metadata); err != nil {
			return nil, err
		}
		p.AuthorizationURL = metadata.AuthorizationEndpoint
		required = append(required, p.AuthorizationURL)
	}
	for _, endpoint := range required {
		if err := d.check(endpoint); err != nil {
			return nil, err
		}
	}
	if !d.mayHaveSecret(p.TokenURL) {
		return nil, failf(needsTrust, "The provider %s would send the client's secret on to %s. "+
			"If that is right, ask a global admin to trust the server.", p.Issuer, d.quote(model.Origin(p.TokenURL)))
	}
	// A sign-in can do without these.
	if d.check(metadata.RegistrationEndpoint) == nil {
		p.RegistrationURL = metadata.RegistrationEndpoint
	}
	if d.check(metadata.RevocationEndpoint) == nil && d.mayHaveSecret(metadata.RevocationEndpoint) {
		p.RevocationURL = metadata.RevocationEndpoint
	}
	return p, nil
}

// checkPKCE lets a global admin vouch for a provider that lists no methods at all, as Entra ID, which has S256.
func (d *discovery) checkPKCE(metadata *oauthex.AuthServerMeta) error {
	const lacks = "The provider %s does not say that it has PKCE with S256, without which a sign-in can be stolen. "
	methods, settings := metadata.CodeChallengeMethodsSupported, d.server.OAuth
	switch {
	case slices.Contains(methods, "S256"):
		return nil
	case len(methods) > 0:
		return failf(providerUnfit, lacks+"Ask it to add that.", metadata.Issuer)
	case settings.Issuer == "" || settings.ClientID == "":
		return failf(providerUnfit, lacks+"If you know that it has, as Entra ID does, set oauth.issuer and "+
			"oauth.clientId, and have the server trusted.", metadata.Issuer)
	case !d.server.Trusted:
		return failf(needsTrust, lacks+"If it has, ask a global admin to trust the server.", metadata.Issuer)
	}
	return nil
}

// mayHaveSecret reports whether the client's secret, which was approved for the issuer's origin, may go to an
// endpoint. Only the root of an origin speaks for all of it: some hosts let anyone publish below a path.
func (d *discovery) mayHaveSecret(endpoint string) bool {
	issuer := model.SplitURL(d.server.OAuth.Issuer)
	return d.server.OAuth.Secret == "" || d.server.Trusted || strings.Trim(issuer.Path, "/") == "" ||
		model.Origin(endpoint) == model.Origin(issuer.Origin)
}

// check refuses an address that a server or a provider has named, if it is not fit to be used, stored and shown.
func (d *discovery) check(address string) error {
	switch {
	case !d.policy.allows(address):
		return failf(providerUnfit, "The provider's address %q is not a plain https URL. Loadout takes http only on "+
			"loopback, and on a host that a trusted server has with http in its URL or oauth.issuer.", d.quote(address))
	case d.holdsSecret(address):
		return failf(providerUnfit, "The provider's address %q holds a secret from the server's URL. "+
			"If that part is no secret, write it out in oauth.issuer or oauth.resource.", d.quote(address))
	}
	return nil
}

func (d *discovery) holdsSecret(text string) bool { return d.urlSecrets.Replace(text) != text }

// secretsInURL hides those values in a server's URL that may be secret, and that its OAuth settings do not spell out.
func secretsInURL(server *model.Connection) *strings.Replacer {
	parts := model.SplitURL(server.URL)
	tail, settings := parts.Path+parts.Query, server.OAuth.Issuer+" "+server.OAuth.Resource
	return hiding(slices.DeleteFunc(slices.Clone(server.Sensitive), func(value string) bool {
		return hiding(value).Replace(tail) == tail || strings.Contains(settings, value)
	})...)
}

// scopes returns those to ask for.
func (d *discovery) scopes(challenge Challenge, ofServer, ofProvider []string) []string {
	scopes := d.server.OAuth.Scopes
	if len(scopes) == 0 {
		scopes = slices.DeleteFunc(challenge.Scopes, d.holdsSecret)
	}
	if len(scopes) == 0 {
		scopes = ofServer
	}
	if d.server.OAuth.NeedsSignIn() && slices.Contains(ofProvider, offlineScope) {
		return union(scopes, []string{offlineScope})
	}
	return union(scopes)
}

// prioritize bounds a list of scopes, and keeps the wanted ones that are in it, however far down.
func prioritize(listed, wanted []string) []string {
	return union(slices.DeleteFunc(wanted, func(scope string) bool { return !slices.Contains(listed, scope) }), listed)
}
