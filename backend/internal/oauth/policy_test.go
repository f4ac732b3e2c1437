package oauth_test

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/certtest"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/oauthtest"
)

// byName returns a site's address under another host, which is loopback too.
func byName(s *site) string { return strings.Replace(s.URL, "127.0.0.1", "localhost", 1) }

func TestTrustCoversOnlyTheHostsThatTheDefinitionNames(t *testing.T) {
	t.Parallel()
	service, server, inner := guardedAgent(t), newSite(t), newSite(t)
	inner.on(oauthPath, describing(byName(inner), byName(inner))).on("/token", jsonf(`{"access_token": "a"}`))
	conn := serverAt(server.URL+"/mcp", model.OAuth{})
	_, err := service.Discover(t.Context(), conn)
	assertFails(t, err, "address_blocked", "trust")

	conn.Trusted = true
	server.on("/mcp", challenging(`resource_metadata="`+byName(inner)+`/metadata"`))
	for _, metadata := range []http.Handler{http.NotFoundHandler(), http.RedirectHandler(byName(inner), http.StatusFound), naming(byName(inner))} {
		server.on(resourcePath, metadata)
		_, err = service.Discover(t.Context(), conn)
		assertFails(t, err, "address_blocked", byName(inner), "oauth.issuer")
	}

	server.on(resourcePath, naming(server.URL)).on(oauthPath, describing(server.URL, byName(inner)))
	provider, err := service.Discover(t.Context(), conn)
	require.NoError(t, err)
	_, err = service.ClientCredentials(t.Context(), stored(t, provider), oauth.Client{ID: "id"}, nil)
	assertFails(t, err, "address_blocked")
	paths, _ := inner.asked()
	require.Empty(t, paths)

	conn.OAuth.Issuer = byName(inner)
	provider, err = service.Discover(t.Context(), conn)
	require.NoError(t, err)
	_, err = service.ClientCredentials(t.Context(), stored(t, provider), oauth.Client{ID: "id"}, nil)
	assert.NoError(t, err)
}

func TestPlainHTTPNeedsATrustedDefinitionThatUsesIt(t *testing.T) {
	t.Parallel()
	server := newSite(t)
	// The name is never resolved, as only a browser would go there.
	server.on(oauthPath, jsonf(`{"issuer": %q, "authorization_endpoint": "http://id.invalid/authorize",
		"token_endpoint": "%[1]s/token", "code_challenge_methods_supported": ["S256"]}`, server.URL))
	conn := serverAt(server.URL, model.OAuth{})
	conn.Trusted = true
	_, err := newAgent(t).Discover(t.Context(), conn)
	assertFails(t, err, "provider_unsupported", "http://id.invalid/authorize")

	conn = serverAt("http://mcp.invalid", model.OAuth{Issuer: "https://id.invalid"})
	assert.False(t, oauth.Allows(conn, "http://mcp.invalid/token"))
	conn.Trusted = true
	assert.True(t, oauth.Allows(conn, "http://MCP.invalid:8080/token"))
	assert.False(t, oauth.Allows(conn, "http://id.invalid/token"))
}

func TestAServersSecretsStayWithIt(t *testing.T) {
	t.Parallel()
	const inPath, inQuery, inHeader = "p4th+s3cret", "qu3ry-s3cret", "h3ader-s3cret"
	server, provider := newSite(t), newSite(t)
	path := "/" + inPath + "/mcp"
	conn := serverAt(server.URL+path+"?k="+inQuery, model.OAuth{})
	conn.Headers, conn.Sensitive = []model.Pair{{Name: "X-Key", Value: inHeader}}, []string{inPath, inQuery, inHeader}
	provider.on(oauthPath, describing(provider.URL, provider.URL))

	server.on(path, challenging(`scope="read `+inPath+`", resource_metadata="`+provider.URL+path+`"`))
	server.on(resourcePath+path, http.RedirectHandler(provider.URL+resourcePath+path, http.StatusFound))
	server.on(resourcePath, http.RedirectHandler(provider.URL+"/moved", http.StatusFound))
	provider.on("/moved", jsonf(`{"resource": %q, "authorization_servers": [%q]}`, conn.URL, provider.URL))
	found, err := newAgent(t).Discover(t.Context(), conn)
	require.NoError(t, err)
	assert.Equal(t, server.URL, found.Resource)
	assert.Equal(t, []string{"read"}, found.Scopes)

	for _, issuer := range []string{provider.URL + "/p4th%2Bs3cret", server.URL + "/" + inPath} {
		server.on(resourcePath, naming(issuer))
		_, err = newAgent(t).Discover(t.Context(), conn)
		assertFails(t, err, "provider_unsupported", credential.Redacted)
		assert.NotContains(t, err.Error(), "s3cret")
	}
	_, heard := provider.asked()
	assert.NotContains(t, heard, "s3cret")
	_, heard = server.asked()
	assert.Contains(t, heard, inHeader)

	// What looks like a secret may be a tenant's ID.
	conn.OAuth.Issuer = provider.URL + "/" + inPath
	provider.on(oauthPath+"/"+inPath, describing(conn.OAuth.Issuer, conn.OAuth.Issuer))
	_, err = newAgent(t).Discover(t.Context(), conn)
	assert.NoError(t, err)
}

func TestAProviderGetsTheDefinitionsCAButNotItsCertificate(t *testing.T) {
	t.Parallel()
	ca := certtest.NewAuthority(t)
	own := ca.Issue("loadout")
	start := func(providerDemands bool) (*oauthtest.Provider, *model.Connection) {
		demands := providerDemands // The provider is started first.
		provider := oauthtest.Start(t, oauthtest.Options{Serve: func(handler http.Handler) *httptest.Server {
			defer func() { demands = true }()
			if demands {
				return ca.Serve("server", handler)
			}
			identity := ca.Issue("provider")
			certificate, err := tls.X509KeyPair([]byte(identity.Cert), []byte(identity.Key))
			require.NoError(t, err)
			server := httptest.NewUnstartedServer(handler)
			server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
			server.StartTLS()
			return server
		}})
		conn, err := credential.Connect(&model.Definition{
			Transport: model.HTTP, URL: provider.URL, OAuth: &model.OAuth{},
			TLS: &model.TLS{CA: ca.Cert, ClientCertificate: model.ClientCertificate{Cert: own.Cert, Key: &model.Reference{Secret: "key"}}},
		}, credential.Values{Secrets: map[string]string{"key": own.Key}})
		require.NoError(t, err)
		return provider, &conn
	}

	provider, conn := start(false)
	_, err := newAgent(t).Refresh(t.Context(), signIn(t, newAgent(t), provider, conn))
	assert.NoError(t, err)

	_, conn = start(true)
	_, err = newAgent(t).Discover(t.Context(), conn)
	assertFails(t, err, "provider_unsupported", "client certificate", "only to the MCP server")
}
