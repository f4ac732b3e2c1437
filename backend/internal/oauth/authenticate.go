package oauth

import (
	"crypto/rand"
	"encoding/pem"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"loadout/internal/model"
)

// The ways in which a client proves who it is, but for an assertion.
const (
	publicClient = "none"
	secretBasic  = "client_secret_basic"
	secretPost   = "client_secret_post"
)

const (
	assertionType     = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
	assertionLifetime = 5 * time.Minute
)

// authenticated returns a request for a form, with the client's proof of who it is, and a call to send it.
// The style is always chosen: x/oauth2 would find one by sending the form twice.
func (s *Service) authenticated(
	provider *Provider, client Client, form url.Values,
) (*clientcredentials.Config, *providerCall, error) {
	request := &clientcredentials.Config{ClientID: client.ID, EndpointParams: form, AuthStyle: oauth2.AuthStyleInParams}
	switch method := authMethod(provider, client); {
	case strings.Contains(client.Secret, "PRIVATE KEY"):
		assertion, err := signAssertion(provider, client)
		if err != nil {
			return nil, nil, err
		}
		form.Set("client_assertion_type", assertionType)
		form.Set("client_assertion", assertion)
	case method == secretBasic:
		request.ClientSecret, request.AuthStyle = client.Secret, oauth2.AuthStyleInHeader
	case method == secretPost:
		request.ClientSecret = client.Secret
	}
	c := &providerCall{service: s, provider: provider, secrets: []string{client.Secret, url.QueryEscape(client.Secret)}}
	for _, name := range []string{"client_assertion", "code", "code_verifier", "refresh_token", "token"} {
		c.secrets = append(c.secrets, form[name]...)
	}
	return request, c, nil
}

func authMethod(provider *Provider, client Client) string {
	listed := func(method string) bool { return slices.Contains(provider.AuthMethods, method) }
	switch {
	case client.Secret == "":
		return publicClient
	case client.AuthMethod != "":
		return client.AuthMethod
	case listed(secretPost) && !listed(secretBasic):
		return secretPost
	case client.Registered && listed(publicClient) && !listed(secretBasic):
		return publicClient // It was given a secret that the provider has no way to take.
	default:
		return secretBasic
	}
}

// signAssertion names the issuer as the audience, since one provider could give another's endpoint as its own.
func signAssertion(provider *Provider, client Client) (string, error) {
	method, key := signingKey(client.Secret)
	if method != nil {
		now := model.Now()
		assertion, err := jwt.NewWithClaims(method, jwt.MapClaims{
			"iss": client.ID, "sub": client.ID, "aud": provider.Issuer, "jti": rand.Text(),
			"iat": now.Unix(), "exp": now.Add(assertionLifetime).Unix(),
		}).SignedString(key)
		if err == nil {
			return assertion, nil
		}
	}
	return "", failf(ClientRefused, "The client's secret is a private key that cannot sign. "+
		"Give an RSA, ECDSA or Ed25519 key in PEM, with no passphrase.")
}

func signingKey(secret string) (jwt.SigningMethod, any) {
	// The library reads only the first block, which may be a certificate or a curve's parameters.
	text := model.PEM(secret)
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(text) {
		if strings.HasSuffix(block.Type, "PRIVATE KEY") {
			break
		}
		text = rest
	}
	if key, err := jwt.ParseRSAPrivateKeyFromPEM(text); err == nil {
		return jwt.SigningMethodRS256, key
	}
	if key, err := jwt.ParseECPrivateKeyFromPEM(text); err == nil {
		byCurve := map[int]string{256: "ES256", 384: "ES384", 521: "ES512"}
		return jwt.GetSigningMethod(byCurve[key.Params().BitSize]), key
	}
	if key, err := jwt.ParseEdPrivateKeyFromPEM(text); err == nil {
		return jwt.SigningMethodEdDSA, key
	}
	return nil, nil
}
