package server_test

import (
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// person is someone at the identity provider: the claims of their ID token, and those of the UserInfo endpoint.
type person struct {
	subject      string
	claims, info object
}

func verified(subject, email string, groups ...string) person {
	return person{subject: subject, claims: object{"email": email, "email_verified": true, "groups": groups}}
}

func (p person) ID() string { return p.subject }

func (p person) Userinfo([]string) ([]byte, error) {
	info := object{"sub": p.subject}
	maps.Copy(info, p.info)
	return json.Marshal(info)
}

func (p person) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims := jwt.MapClaims{"iss": base.Issuer, "sub": base.Subject, "aud": base.Audience, "exp": base.ExpiresAt, "nonce": base.Nonce}
	maps.Copy(claims, p.claims)
	return claims, nil
}

func startProvider(t *testing.T, middleware ...func(http.Handler) http.Handler) (provider *mockoidc.MockOIDC, settings []string) {
	t.Helper()
	provider, err := mockoidc.NewServer(nil)
	require.NoError(t, err)
	for _, wrap := range middleware {
		require.NoError(t, provider.AddMiddleware(wrap))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, provider.Start(listener, nil))
	t.Cleanup(func() { require.NoError(t, provider.Server.Close()) })
	return provider, []string{
		"LOADOUT_OIDC_ISSUER=" + provider.Issuer(), "LOADOUT_OIDC_CLIENT_ID=" + provider.ClientID, "LOADOUT_OIDC_CLIENT_SECRET=" + provider.ClientSecret,
	}
}

// company is an installation with single sign-on.
type company struct {
	*servertest.Server
	provider *mockoidc.MockOIDC
	t        *testing.T
}

func startCompany(t *testing.T, env ...string) company {
	t.Helper()
	provider, settings := startProvider(t)
	return company{startShop(t, append(settings, env...)...), provider, t}
}

// browser keeps cookies, and takes one redirect at a time.
type browser struct {
	company
	client *http.Client
}

func (c company) browser() browser {
	jar, err := cookiejar.New(nil)
	require.NoError(c.t, err)
	return browser{c, &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// visit returns where an address redirects to.
func (b browser) visit(address string) string {
	b.t.Helper()
	reply, err := b.client.Get(address)
	require.NoError(b.t, err)
	require.NoError(b.t, reply.Body.Close())
	require.Equal(b.t, http.StatusFound, reply.StatusCode, address)
	return reply.Header.Get("Location")
}

func (b browser) start(next string) string {
	return b.visit(b.URL + "/api/v1/auth/oidc/start?next=" + url.QueryEscape(next))
}

// authorize returns the callback that the provider sends a person to.
func (b browser) authorize(who person, next string) string {
	b.provider.QueueUser(who)
	return b.visit(b.start(next))
}

// session returns a client with the browser's sign-in, if it has one.
func (b browser) session() *servertest.Client {
	client := b.With("")
	origin, err := url.Parse(b.URL)
	require.NoError(b.t, err)
	for _, cookie := range b.client.Jar.Cookies(origin) {
		client.Cookie = cookie
	}
	return client
}

func (b browser) requireRefusal(callback, code string) {
	b.t.Helper()
	require.Equal(b.t, "/?signInError="+code, strings.TrimPrefix(b.visit(callback), b.URL))
	b.session().Must(http.StatusUnauthorized, "GET /me", nil)
}

func (c company) signIn(who person) (*servertest.Client, model.Me) {
	c.t.Helper()
	b := c.browser()
	require.Equal(c.t, c.URL+"/", b.visit(b.authorize(who, "/")))
	return b.session(), servertest.Get[model.Me](b.session(), "/me")
}

func (c company) refuse(who person, code string) {
	c.t.Helper()
	b := c.browser()
	b.requireRefusal(b.authorize(who, "/"), code)
}
