package oauth

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"loadout/internal/model"
	"loadout/internal/wire"
)

const resourcePath = "/.well-known/oauth-protected-resource"

// anonymousRequest asks for something that needs a token, and that starts no session if it does not.
const anonymousRequest = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

// challenge returns what the server says to a request that has no token.
func (d *discovery) challenge(ctx context.Context) (Challenge, error) {
	method, body, header := http.MethodGet, "", http.Header{"Accept": {wire.StreamType}}
	if d.server.Transport != model.SSE {
		method, body = http.MethodPost, anonymousRequest
		header = http.Header{"Accept": {wire.JSONType + ", " + wire.StreamType}, "Content-Type": {wire.JSONType}}
	}
	request, err := http.NewRequestWithContext(ctx, method, d.server.URL, strings.NewReader(body))
	if err != nil {
		return Challenge{}, unreachable(d.address, err, d.quote)
	}
	request.Header = header
	response, err := d.send(request)
	if _, isRedirect := redirectOf(err); isRedirect {
		return Challenge{}, nil // It may lead to a page for signing in.
	} else if err != nil {
		return Challenge{}, unreachable(d.address, err, d.quote)
	}
	defer response.Body.Close()
	return ChallengeOf(response.Header.Values("WWW-Authenticate")), nil
}

// resourceMetadata returns how the server describes itself, with at least one provider. It is not read with oauthex,
// which refuses private addresses whatever the guard allows, and a resource that is spelt in another way.
func (d *discovery) resourceMetadata(
	ctx context.Context, challenge Challenge,
) (*oauthex.ProtectedResourceMetadata, error) {
	origin, path := model.Origin(d.server.URL), d.address.EscapedPath()
	addresses := []string{origin + resourcePath + strings.TrimSuffix(path, "/"), origin + resourcePath}
	if path != "/" {
		addresses = slices.Insert(addresses, 0, origin+resourcePath+path)
	}
	if challenge.MetadataURL != "" {
		if named, err := d.address.Parse(challenge.MetadataURL); err == nil {
			addresses = slices.Insert(addresses, 0, named.String())
		}
	}
	described, err := first(ctx, d, addresses, func(m *oauthex.ProtectedResourceMetadata) bool {
		return m.Resource != "" || len(m.AuthorizationServers) > 0
	})
	if err != nil {
		return nil, err
	}
	described = cmp.Or(described, &oauthex.ProtectedResourceMetadata{})
	if len(described.AuthorizationServers) == 0 {
		// Before there was such metadata, a server was its own provider.
		described.AuthorizationServers = []string{origin}
	}
	return described, nil
}

// resource returns what the provider is told that tokens are for.
func (d *discovery) resource(described *oauthex.ProtectedResourceMetadata) (string, error) {
	switch configured := d.server.OAuth.Resource; configured {
	case "":
	case model.NoResource:
		return "", nil
	default:
		return configured, nil
	}
	origin := model.Origin(d.server.URL)
	named := cmp.Or(described.Resource, origin+d.address.EscapedPath())
	if model.Origin(named) != origin {
		return "", failf(resourceMismatch, "The server at %s asks for tokens that are meant for %q, and could use "+
			"them there. If that is right, set oauth.resource to it, which needs a global admin's trust.",
			origin, d.quote(named))
	}
	// The provider knows the server by its own spelling. A query can hold a secret under any name.
	parts := model.SplitURL(named)
	if resource := parts.Origin + parts.Path; len(resource) <= maxAddressBytes && !d.holdsSecret(resource) {
		return resource, nil
	}
	return origin, nil
}
