package sso

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inMemory answers every request itself, whatever its host.
type inMemory struct{ http.Handler }

func (m inMemory) RoundTrip(request *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	m.ServeHTTP(reply, request)
	return reply.Result(), nil
}

// signInWithGoogle finishes a sign-in at a stand-in for Google, whose ID token has some more claims.
func signInWithGoogle(t *testing.T, more claims) Identity {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	signed := claims{"iss": google, "aud": "loadout", "sub": "7", "nonce": "n", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(signed, more)
	payload, err := json.Marshal(signed)
	require.NoError(t, err)

	documents := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	documents.SetIssuer(google)
	routes := http.NewServeMux()
	routes.Handle("GET /", documents)
	routes.HandleFunc("POST /", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		idToken := oidctest.SignIDToken(key, "key", oidc.RS256, string(payload))
		assert.NoError(t, json.NewEncoder(w).Encode(claims{"access_token": "a", "id_token": idToken}))
	})
	provider := New(Settings{Issuer: google, ClientID: "loadout"}, "https://loadout.example.com/callback")
	provider.client.Transport = inMemory{routes}

	identity, err := provider.Finish(t.Context(), Attempt{Nonce: "n"}, Answer{Code: "code"})
	require.NoError(t, err)
	return identity
}

// As another issuer, the second spelling would let whoever has an email today be linked to its former holder's account.
func TestGooglesTwoSpellingsAreOneIssuer(t *testing.T) {
	for _, spelling := range []string{google, "accounts.google.com"} {
		assert.Equal(t, google, signInWithGoogle(t, claims{"iss": spelling}).Issuer)
	}
}

func TestGoogleVerifiesOnlyItsOwnMailboxesAndWorkspaces(t *testing.T) {
	for _, test := range []struct{ email, workspace, want string }{
		{"dev@gmail.com", "", "dev@gmail.com"},
		{"dev@example.com", "example.com", "dev@example.com"},
		{"dev@example.com", "", ""},
	} {
		identity := signInWithGoogle(t, claims{"email": test.email, "email_verified": true, "hd": test.workspace})
		email, err := identity.VerifiedEmail(t.Context())
		require.NoError(t, err)
		assert.Equal(t, test.want, email)
	}
}
