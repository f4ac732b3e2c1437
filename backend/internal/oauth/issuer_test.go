package oauth_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/oauthtest"
)

// As at Atlassian, where only the tenant's document offers registration.
func TestTheIssuerSettingMendsATenantThatNamesAnotherIssuer(t *testing.T) {
	t.Parallel()
	service, provider := newAgent(t), oauthtest.Start(t, oauthtest.Options{OtherIssuer: true})
	_, err := service.Discover(t.Context(), serverAt(provider.URL, model.OAuth{}))
	assertFails(t, err, "issuer_mismatch", `"`+provider.Issuer+`/tenant"`, `"`+provider.Issuer+`"`, "oauth.issuer")
	signIn(t, service, provider, serverAt(provider.URL, model.OAuth{Issuer: provider.Issuer}))
}

// As at Google.
func TestAFinalSlashIsTheSameIssuer(t *testing.T) {
	t.Parallel()
	provider := oauthtest.Start(t, oauthtest.Options{EditResource: func(m *oauthex.ProtectedResourceMetadata) { m.AuthorizationServers[0] += "/" }})
	for _, issuer := range []string{"", provider.Issuer, provider.Issuer + "/"} {
		tokens := signIn(t, newAgent(t), provider, serverAt(provider.URL, model.OAuth{Issuer: issuer}))
		assert.Equal(t, provider.Issuer, tokens.Provider.Issuer)
	}
}

func TestAServerCannotSpeakForTheConfiguredIssuer(t *testing.T) {
	t.Parallel()
	discover := func(server, issuer *site, secret string) (*oauth.Provider, error) {
		conn := serverAt(server.URL+"/mcp", model.OAuth{Issuer: issuer.URL})
		conn.OAuth.Secret = secret
		return newAgent(t).Discover(t.Context(), conn)
	}
	t.Run("its own metadata comes first", func(t *testing.T) {
		server, issuer := newSite(t), newSite(t)
		issuer.on(oauthPath, describing(issuer.URL, issuer.URL))
		// Anyone can publish below this path, as on a site that hosts code.
		forged := describing(issuer.URL, issuer.URL+"/stranger")
		issuer.on("/stranger"+openIDPath, forged).on(oauthPath+"/../../stranger", forged)
		server.on(oauthPath, forged)
		for _, named := range []string{server.URL, issuer.URL + "/stranger", issuer.URL + "/../../stranger", issuer.URL + "/%2e%2e/%2e%2e/stranger"} {
			found, err := discover(server.on(resourcePath, naming(named)), issuer, "hunter2")
			require.NoError(t, err)
			assert.Equal(t, issuer.URL+"/token", found.TokenURL, named)
		}
	})
	t.Run("without any, the server's must keep to the issuer's origin, and gets no secret", func(t *testing.T) {
		server, issuer := newSite(t), newSite(t)
		_, err := discover(server.on(oauthPath, describing(issuer.URL, server.URL)), issuer, "")
		assertFails(t, err, "provider_not_found", issuer.URL)

		found, err := discover(server.on(oauthPath, describing(issuer.URL, issuer.URL)), issuer, "")
		require.NoError(t, err)
		assert.Equal(t, issuer.URL+"/token", found.TokenURL)
		_, err = discover(server, issuer, "hunter2")
		assertFails(t, err, "provider_not_found", issuer.URL)
	})
}

func TestACodeGoesOnlyToTheProviderThatGaveIt(t *testing.T) {
	t.Parallel()
	service, honest, server := newAgent(t), oauthtest.Start(t, oauthtest.Options{RejectsResource: true}), newSite(t)
	honest.AddPublicClient("loadout", callback)
	server.on(oauthPath, jsonf(`{"issuer": %q, "authorization_endpoint": "%s/authorize", "token_endpoint": "%[1]s/token",
		"code_challenge_methods_supported": ["S256"]}`, server.URL, honest.Issuer))
	settings := model.OAuth{OAuthClient: model.OAuthClient{ClientID: "loadout"}, Resource: model.NoResource}

	attempt, answer := begin(t, service, honest, serverAt(server.URL, settings))
	require.NotEmpty(t, answer.Get("code"))
	_, err := service.Exchange(t.Context(), attempt, answer)
	assertFails(t, err, "issuer_mismatch", honest.Issuer, server.URL)
	paths, _ := server.asked()
	assert.NotContains(t, paths, "/token")
}

func TestAnAnswerMustNameItsIssuerExactly(t *testing.T) {
	t.Parallel()
	service, provider := newAgent(t), oauthtest.Start(t, oauthtest.Options{})
	attempt, answer := begin(t, service, provider, serverAt(provider.URL, model.OAuth{}))
	for _, named := range [][]string{nil, {""}, {provider.Issuer + "/"}, {provider.Issuer, "https://other.example.com"}} {
		for _, forged := range []url.Values{{"code": answer["code"]}, {"error": {"access_denied"}, "error_description": {"Call this number"}}} {
			forged["iss"] = named
			_, err := service.Exchange(t.Context(), attempt, forged)
			assertFails(t, err, "issuer_mismatch")
			assert.NotContains(t, err.Error(), "Call this number")
		}
	}
	assert.Zero(t, provider.Counts().Exchanges)
}

func TestARedirectTakesNoCredentialToAnotherOrigin(t *testing.T) {
	t.Parallel()
	provider, other := newSite(t), newSite(t)
	for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect} {
		provider.on("/token", http.RedirectHandler(other.URL, status))
		_, err := newAgent(t).Refresh(t.Context(), tokensAt(provider))
		assertFails(t, err, "provider_unsupported")
		assertFails(t, newAgent(t).Revoke(t.Context(), tokensAt(provider)), "provider_unsupported")
	}
	paths, _ := other.asked()
	assert.Empty(t, paths)
}

func TestAnIssuerBelowAPathSendsASecretElsewhereOnlyWithTrust(t *testing.T) {
	t.Parallel()
	host, elsewhere := newSite(t), newSite(t)
	discover := func(path, secret string, trusted bool) (*oauth.Provider, error) {
		conn := serverAt(host.URL+"/mcp", model.OAuth{Issuer: host.URL + path})
		conn.OAuth.Secret, conn.Trusted = secret, trusted
		return newAgent(t).Discover(t.Context(), conn)
	}
	host.on(oauthPath, describing(host.URL, elsewhere.URL))
	host.on("/anyone"+openIDPath, describing(host.URL+"/anyone", elsewhere.URL))
	host.on("/revoker"+openIDPath, jsonf(`{"issuer": "%s/revoker", "authorization_endpoint": "%[1]s/authorize", "token_endpoint": "%[1]s/token",
		"revocation_endpoint": "%s/revoke", "code_challenge_methods_supported": ["S256"]}`, host.URL, elsewhere.URL))

	_, err := discover("/anyone", "hunter2", false)
	assertFails(t, err, "untrusted", elsewhere.URL)
	found, err := discover("/revoker", "hunter2", false)
	require.NoError(t, err)
	assert.Empty(t, found.RevocationURL)

	_, err = discover("/anyone", "hunter2", true)
	require.NoError(t, err, "with trust")
	_, err = discover("/anyone", "", false)
	require.NoError(t, err, "with no secret")
	_, err = discover("", "hunter2", false)
	require.NoError(t, err, "from the origin's root, as at Google")
}

// As at Entra ID.
func TestTrustVouchesForAProviderThatListsNoPKCE(t *testing.T) {
	t.Parallel()
	service := newAgent(t)
	provider := oauthtest.Start(t, oauthtest.Options{EditMetadata: func(m *oauthex.AuthServerMeta) { m.CodeChallengeMethodsSupported = nil }})
	provider.AddPublicClient("loadout", callback)
	unnamed := serverAt(provider.URL, model.OAuth{})
	unnamed.Trusted = true
	_, err := service.Discover(t.Context(), unnamed)
	assertFails(t, err, "provider_unsupported", "PKCE", "oauth.issuer", "oauth.clientId")

	named := serverAt(provider.URL, model.OAuth{Issuer: provider.Issuer, OAuthClient: model.OAuthClient{ClientID: "loadout"}})
	_, err = service.Discover(t.Context(), named)
	assertFails(t, err, "untrusted", "PKCE")

	named.Trusted = true
	attempt, answer := begin(t, service, provider, named)
	assert.Contains(t, attempt.URL, "code_challenge_method=S256")
	_, err = service.Exchange(t.Context(), attempt, answer)
	require.NoError(t, err)
}
