package oauth_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/oauthtest"
)

func withClient(provider *oauthtest.Provider, account model.OAuthAccount, id, secret string) *model.Connection {
	conn := serverAt(provider.URL, model.OAuth{Account: account, Issuer: provider.Issuer, OAuthClient: model.OAuthClient{ClientID: id}})
	conn.OAuth.Secret = secret
	return conn
}

func TestAClientIsTheDefinitionsOrTheDocumentOrRegistered(t *testing.T) {
	t.Parallel()
	service, provider := newAgent(t), oauthtest.Start(t, oauthtest.Options{MetadataDocuments: true})
	id, secret := provider.AddClient(callback)
	provider.AddPublicClient(document, callback)
	assert.Equal(t, id, signIn(t, service, provider, withClient(provider, model.PersonalAccount, id, secret)).Client.ID)
	assert.Equal(t, document, signIn(t, service, provider, serverAt(provider.URL, model.OAuth{})).Client.ID)
	assert.Zero(t, provider.Counts().Registrations)

	text, err := json.Marshal(service.Metadata())
	require.NoError(t, err)
	assert.JSONEq(t, `{"client_id": "`+document+`", "client_name": "Loadout", "redirect_uris": ["`+callback+`"], "application_type": "web",
		"grant_types": ["authorization_code", "refresh_token"], "response_types": ["code"], "token_endpoint_auth_method": "none"}`, string(text))
}

func TestWithoutRegistrationAClientIsAskedFor(t *testing.T) {
	t.Parallel()
	for words, options := range map[string]oauthtest.Options{
		"does not let Loadout register":      {NoRegistration: true},
		"Only approved clients may register": {ListedClientsOnly: true},
	} {
		service, provider := newAgent(t), oauthtest.Start(t, options)
		found, err := service.Discover(t.Context(), serverAt(provider.URL, model.OAuth{}))
		require.NoError(t, err)
		_, err = service.Register(t.Context(), found)
		assertFails(t, err, oauth.ClientRequired, words, callback, "oauth.clientId", "oauth.issuer to "+provider.Issuer)
	}
}

func TestRegistration(t *testing.T) {
	t.Parallel()
	service, site := newAgent(t), newSite(t)
	provider := &oauth.Provider{
		RegistrationURL: site.URL + "/register", AuthMethods: []string{"client_secret_post"},
		Scopes: []string{"read", "unlisted"}, FurtherScopes: []string{"write"}, ListedScopes: []string{"admin", "read", "write"},
	}
	site.on("/register", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked oauthex.ClientRegistrationMetadata
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&asked))
		assert.Equal(t, []string{"read write", "client_secret_post", "web"}, []string{asked.Scope, asked.TokenEndpointAuthMethod, asked.ApplicationType})
		jsonf(`{"client_id": "id", "client_secret": "s", "client_secret_expires_at": 86400, "client_id_issued_at": "today", "scope": []}`).ServeHTTP(w, r)
	}))
	client, err := service.Register(t.Context(), provider)
	require.NoError(t, err)
	assert.Equal(t, oauth.Client{ID: "id", Secret: "s", Registered: true, ExpiresAt: time.Unix(86400, 0).UTC()}, client)
	assert.False(t, service.Knows(t.Context(), provider, client), "it has expired")

	key := service.ClientKey(provider)
	provider.FurtherScopes = []string{"admin"}
	assert.NotEqual(t, key, service.ClientKey(provider))

	site.on("/register", answering(http.StatusForbidden, "text/plain", "Forbidden\n"))
	_, err = service.Register(t.Context(), provider)
	assertFails(t, err, oauth.ClientRequired, "403: Forbidden")
	site.on("/register", answering(http.StatusTooManyRequests, "text/plain", ""))
	_, err = service.Register(t.Context(), provider)
	assertFails(t, err, oauth.ProviderUnavailable, "429")
}

func TestAPrunedClientIsNoticed(t *testing.T) {
	t.Parallel()
	for _, confidential := range []bool{false, true} {
		service, provider := newAgent(t), oauthtest.Start(t, oauthtest.Options{Confidential: confidential})
		tokens := signIn(t, service, provider, serverAt(provider.URL, model.OAuth{}))
		knows := func() bool { return service.Knows(t.Context(), &tokens.Provider, tokens.Client) }
		assert.True(t, knows())
		provider.PruneClients()
		assert.False(t, knows())
		_, err := service.Refresh(t.Context(), tokens)
		assertFails(t, err, oauth.ClientRefused)
		provider.SetDown(true)
		assert.True(t, knows(), "it cannot tell")
	}
}

func TestASecretGoesWhereTheProviderTakesIt(t *testing.T) {
	t.Parallel()
	provider := newSite(t).on("/token", jsonf(`{"access_token": "new"}`))
	tokens := tokensAt(provider)
	tokens.Provider.AuthMethods = []string{"none", "client_secret_post"}
	_, err := newAgent(t).Refresh(t.Context(), tokens)
	require.NoError(t, err)
	require.NoError(t, newAgent(t).Revoke(t.Context(), tokens))
	_, heard := provider.asked()
	assert.Regexp(t, `^(.*client_id:\[id\] client_secret:\[client s3cret\].*\n){2}$`, heard)
	assert.NotContains(t, heard, "Authorization")
}

func TestAPrivateKeySignsAndIsNeverSent(t *testing.T) {
	t.Parallel()
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	ecKey, err := ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	require.NoError(t, err)
	_, edKey, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	service, provider := newAgent(t), oauthtest.Start(t, oauthtest.Options{})
	for _, key := range []crypto.Signer{rsaKey, ecKey, edKey} {
		private, err := x509.MarshalPKCS8PrivateKey(key)
		require.NoError(t, err)
		// As openssl ecparam writes it, with another block first.
		text := "-----BEGIN EC PARAMETERS-----\nBgUrgQQAIg==\n-----END EC PARAMETERS-----\n" + string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
		conn := withClient(provider, model.ClientAccount, provider.AddKeyClient(key.Public()), text)
		found, err := service.Discover(t.Context(), conn)
		require.NoError(t, err)
		client, _ := service.KnownClient(found, conn)
		tokens, err := service.ClientCredentials(t.Context(), found, client, []string{oauthtest.WriteScope})
		require.NoError(t, err)
		assert.Equal(t, client.ID, provider.AccountOf(tokens.Access))
		assert.Equal(t, []string{oauthtest.ReadScope, oauthtest.WriteScope}, tokens.Scopes)
		assert.NoError(t, service.Revoke(t.Context(), tokens))
	}

	site := newSite(t)
	tokens := tokensAt(site)
	tokens.Client.Secret = string(pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: []byte("locked")}))
	_, err = service.Refresh(t.Context(), tokens)
	assertFails(t, err, oauth.ClientRefused, "no passphrase")
	paths, _ := site.asked()
	assert.Empty(t, paths)
}
