package oauth_test

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/oauthtest"
	"loadout/internal/upstream"
)

const (
	callback = "https://loadout.example.com/api/v1/oauth/callback"
	document = "https://loadout.example.com/api/v1/oauth/client-metadata.json"
)

// newAgent returns one whose guard allows loopback to every definition.
func newAgent(t *testing.T) *oauth.Service {
	return guardedAgent(t, netip.MustParsePrefix("127.0.0.0/8"))
}

func guardedAgent(t *testing.T, allowed ...netip.Prefix) *oauth.Service {
	transports := upstream.NewTransports(upstream.Guard{Allowed: allowed})
	t.Cleanup(transports.Close)
	return oauth.New(transports, oauth.Options{RedirectURL: callback, MetadataURL: document})
}

func serverAt(address string, settings model.OAuth) *model.Connection {
	return &model.Connection{Transport: model.HTTP, URL: address, OAuth: &model.FilledOAuth{OAuth: settings}}
}

// stored returns what another replica would read.
func stored[T any](t *testing.T, value *T) (read *T) {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &read))
	return read
}

// begin goes as far as the provider's answer.
func begin(t *testing.T, service *oauth.Service, at *oauthtest.Provider, server *model.Connection, more ...string) (*oauth.Attempt, url.Values) {
	t.Helper()
	provider, err := service.Discover(t.Context(), server)
	require.NoError(t, err)
	provider = stored(t, provider)
	client, known := service.KnownClient(provider, server)
	if !known {
		client, err = service.Register(t.Context(), provider)
		require.NoError(t, err)
	}
	attempt := stored(t, service.Authorize(provider, client, "state", more))
	return attempt, at.Visit(attempt.URL).Query()
}

func signIn(t *testing.T, service *oauth.Service, at *oauthtest.Provider, server *model.Connection, more ...string) *oauth.Tokens {
	t.Helper()
	attempt, answer := begin(t, service, at, server, more...)
	tokens, err := service.Exchange(t.Context(), attempt, answer)
	require.NoError(t, err)
	return stored(t, tokens)
}

func assertFails(t *testing.T, err error, code string, words ...string) {
	t.Helper()
	require.Error(t, err)
	assert.Equal(t, code, oauth.CodeOf(err), "%v", err)
	for _, word := range words {
		assert.ErrorContains(t, err, word)
	}
}

func answering(status int, contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

func TestSignInRenewAndRevoke(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		provider oauthtest.Options
		settings model.OAuth
	}{
		"by the specification":       {},
		"rotation":                   {provider: oauthtest.Options{Rotates: true}},
		"a secret for each client":   {provider: oauthtest.Options{Confidential: true}},
		"a bare 401":                 {provider: oauthtest.Options{BareChallenge: true}},
		"the origin as resource":     {provider: oauthtest.Options{BareResource: true}},
		"a resource with a slash":    {provider: oauthtest.Options{SlashedResource: true}},
		"no iss":                     {provider: oauthtest.Options{NoIss: true}},
		"no expires_in":              {provider: oauthtest.Options{NoExpiresIn: true}},
		"offline_access":             {provider: oauthtest.Options{NeedsOfflineScope: true}},
		"access_type":                {oauthtest.Options{NeedsAccessType: true}, model.OAuth{Params: map[string]string{"access_type": "offline"}}},
		"the resource is turned off": {oauthtest.Options{RejectsResource: true}, model.OAuth{Resource: model.NoResource}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			service, provider := newAgent(t), oauthtest.Start(t, test.provider)
			tokens := signIn(t, service, provider, serverAt(provider.URL, test.settings))
			assert.Contains(t, tokens.Scopes, oauthtest.ReadScope)
			for range 2 {
				renewed, err := service.Refresh(t.Context(), tokens)
				require.NoError(t, err)
				assert.NotEqual(t, tokens.Access, renewed.Access)
				assert.Equal(t, test.provider.Rotates, tokens.Refresh != renewed.Refresh)
				tokens = stored(t, renewed)
			}
			assert.Equal(t, oauthtest.DefaultAccount, provider.AccountOf(tokens.Access))
			if test.provider.NoExpiresIn {
				assert.Zero(t, tokens.Expiry)
			} else {
				assert.Equal(t, time.Hour, tokens.Expiry.Sub(tokens.IssuedAt))
			}

			require.NoError(t, service.Revoke(t.Context(), tokens))
			assert.Zero(t, provider.Counts().LiveGrants)
			_, err := service.Refresh(t.Context(), tokens)
			assertFails(t, err, oauth.GrantRefused, "Connect again")
			assert.Zero(t, provider.Counts().Reuses)
		})
	}
}
