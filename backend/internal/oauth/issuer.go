package oauth

import (
	"context"
	"path"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"loadout/internal/model"
)

const (
	oauthPath  = "/.well-known/oauth-authorization-server"
	openIDPath = "/.well-known/openid-configuration"
)

// providerMetadata returns that of the configured issuer, or else of the one that the server names.
func (d *discovery) providerMetadata(ctx context.Context, named string) (*oauthex.AuthServerMeta, error) {
	issuer := d.server.OAuth.Issuer
	if issuer == "" || sameIssuer(issuer, named) {
		return d.metadataOf(ctx, named)
	}
	// Atlassian has a document for each tenant, with its own registration endpoint, and all name one issuer.
	if isTenant(named, issuer) {
		if metadata := d.metadataElsewhere(ctx, metadataURLs(named)[:1]); metadata != nil {
			return metadata, nil
		}
	}
	metadata, err := d.metadataOf(ctx, issuer)
	// Some issuers leave it to the server to describe them. That is not enough to send a client's secret on.
	if CodeOf(err) == noProvider && d.server.OAuth.Secret == "" && model.Origin(named) != "" {
		if metadata := d.metadataElsewhere(ctx, metadataURLs(named)); metadata != nil {
			return metadata, nil
		}
	}
	return metadata, err
}

// metadataOf returns what an issuer says of itself.
func (d *discovery) metadataOf(ctx context.Context, issuer string) (*oauthex.AuthServerMeta, error) {
	if err := d.check(issuer); err != nil {
		return nil, err
	}
	metadata, err := first(ctx, d, metadataURLs(issuer), describesProvider)
	switch {
	case err != nil:
		return nil, err
	case metadata == nil:
		return nil, failf(noProvider, "There is no OAuth metadata for %s. Check that the server takes OAuth, "+
			"and name its provider in oauth.issuer.", d.quote(issuer))
	case !sameIssuer(metadata.Issuer, issuer):
		return nil, failf(issuerMismatch, "The metadata of the provider %q says that its issuer is %q. "+
			"If you know that to be this server's provider, set oauth.issuer to it.",
			d.quote(issuer), d.quote(metadata.Issuer))
	}
	return metadata, nil
}

// metadataElsewhere returns a description of the configured issuer that is kept elsewhere, or nil.
// It must send codes and tokens to no other origin than the issuer's.
func (d *discovery) metadataElsewhere(ctx context.Context, addresses []string) *oauthex.AuthServerMeta {
	issuer := d.server.OAuth.Issuer
	metadata, _ := first(ctx, d, addresses, describesProvider) // The issuer's own failure is the one to report.
	if metadata == nil || !sameIssuer(metadata.Issuer, issuer) ||
		model.Origin(metadata.TokenEndpoint) != model.Origin(issuer) {
		return nil
	}
	if model.Origin(metadata.RevocationEndpoint) != model.Origin(issuer) {
		metadata.RevocationEndpoint = ""
	}
	return metadata
}

func describesProvider(metadata *oauthex.AuthServerMeta) bool { return metadata.TokenEndpoint != "" }

// sameIssuer ignores a final slash, as Google needs: both spellings have their metadata at one address.
func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// isTenant reports whether an address is plainly below an issuer, so that its metadata is the issuer's own to write.
func isTenant(address, issuer string) bool {
	tenant, ok := strings.CutPrefix(strings.TrimSuffix(address, "/"), strings.TrimSuffix(issuer, "/")+"/")
	return ok && path.Clean("/"+tenant) == "/"+tenant && !strings.ContainsAny(tenant, `%\;?#`)
}

// metadataURLs are in the order of the MCP specification.
func metadataURLs(issuer string) []string {
	parts := model.SplitURL(issuer)
	tenant := strings.TrimSuffix(parts.Path, "/")
	return []string{
		parts.Origin + oauthPath + tenant, parts.Origin + openIDPath + tenant, parts.Origin + tenant + openIDPath,
	}
}
