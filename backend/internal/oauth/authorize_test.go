package oauth_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/oauth"
)

func TestConsentIsForcedOnlyWhereARefreshTokenNeedsIt(t *testing.T) {
	const entraID, other = "https://login.microsoftonline.com/tenant/oauth2/v2.0/authorize", "https://auth.example.com/authorize"
	offline := []string{"offline_access"}
	for _, test := range []struct {
		provider oauth.Provider
		want     []string
	}{
		{oauth.Provider{AuthorizationURL: other, Scopes: offline}, []string{"consent"}},
		{oauth.Provider{AuthorizationURL: other}, nil},
		{oauth.Provider{AuthorizationURL: entraID, Scopes: offline}, nil},
		{oauth.Provider{AuthorizationURL: other, Scopes: offline, Params: map[string]string{"prompt": "login"}}, []string{"login"}},
	} {
		attempt := oauth.New(nil, oauth.Options{}).Authorize(&test.provider, oauth.Client{ID: "a"}, "state", nil)
		link, err := url.Parse(attempt.URL)
		require.NoError(t, err)
		assert.Equal(t, test.want, link.Query()["prompt"], attempt.URL)
	}
}
