package server_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

var ada = verified("1", "ada@example.com")

func TestSSOIsOfferedOnlyWhenSetUp(t *testing.T) {
	t.Parallel()
	plain := servertest.Start(t).With("")
	assert.False(t, servertest.Get[model.SignInOptions](plain, "/auth/options").OIDC)
	plain.Must(http.StatusNotFound, "GET /auth/oidc/start", nil)
	plain.Must(http.StatusNotFound, "GET /auth/oidc/callback", nil)

	anyone := startCompany(t).With("")
	assert.True(t, servertest.Get[model.SignInOptions](anyone, "/auth/options").OIDC)
	reply := anyone.Must(http.StatusFound, "GET /auth/oidc/start", nil)
	target, err := url.Parse(reply.Header.Get("Location"))
	require.NoError(t, err)
	assert.Equal(t, "S256", target.Query().Get("code_challenge_method"))
	assert.Equal(t, "openid email profile groups", target.Query().Get("scope"))
	assert.Contains(t, reply.Header.Get("Set-Cookie"), "Max-Age=600; HttpOnly; SameSite=Lax")
}

func TestSSOCanFinishOnAnotherReplica(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	other := c.Replica("LOADOUT_PUBLIC_URL=" + c.URL)
	b := c.browser()
	firstTab, secondTab := b.authorize(ada, "/tasks?project=shop&status=active"), b.authorize(ada, "/audit?signInError=denied")
	assert.Equal(t, c.URL+"/tasks?project=shop&status=active", b.visit(strings.Replace(firstTab, c.URL, other.URL, 1)))
	assert.Equal(t, "ada@example.com", servertest.Get[model.Me](b.session(), "/me").Email)
	assert.Equal(t, c.URL+"/audit", b.visit(secondTab))
}

func TestSSOReturnsOnlyToTheDashboard(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	for _, next := range []string{
		"", "tasks", "https://elsewhere.example/", "//elsewhere.example", "///elsewhere.example", "@elsewhere.example", ".elsewhere.example",
		"javascript:alert(1)", "/\t/elsewhere.example", "/a\r\nSet-Cookie: x=y", "/api/v1/auth/oidc/start", "/" + strings.Repeat("a", 2000),
	} {
		b := c.browser()
		assert.Equal(t, c.URL+"/", b.visit(b.authorize(ada, next)), "%q", next)
	}
	b := c.browser()
	assert.Equal(t, c.URL+"/%5Celsewhere.example", b.visit(b.authorize(ada, `/\elsewhere.example`)))
}

func TestSSOTakesAnAnswerOnlyFromTheBrowserThatAsked(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	asker, other := c.browser(), c.browser()
	callback := asker.authorize(ada, "/")
	other.requireRefusal(callback, "expired")

	// The other browser's own attempt has another PKCE verifier.
	own, err := url.Parse(other.start("/"))
	require.NoError(t, err)
	withoutState, _, _ := strings.Cut(callback, "&state=")
	other.requireRefusal(withoutState+"&state="+own.Query().Get("state"), "failed")

	callback = asker.authorize(ada, "/")
	assert.Equal(t, c.URL+"/", asker.visit(callback))
	assert.Equal(t, c.URL+"/?signInError=expired", asker.visit(callback), "an attempt is used once")
}

func TestSSORefusesATokenThatIsNotForThisSignIn(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	for claim, value := range (object{"nonce": "other", "aud": "other", "iss": "https://other.example", "exp": time.Now().Add(-time.Hour).Unix(), "sub": ""}) {
		who := verified("1", "ada@example.com")
		who.claims[claim] = value
		c.refuse(who, "failed")
	}
	assert.Empty(t, events(c.Server, "user.link"))
}

func TestSSOExplainsWhatTheProviderRefused(t *testing.T) {
	t.Parallel()
	c := startCompany(t, "LOADOUT_OIDC_CLIENT_SECRET=not-the-secret")
	c.refuse(ada, "failed")
	assert.Contains(t, c.Logs(), "invalid_client")
	assert.NotContains(t, c.Logs(), "not-the-secret")

	b := c.browser()
	b.requireRefusal(b.authorize(ada, "/")+"&error=access_denied&error_description=not+assigned", "denied")
	assert.Contains(t, c.Logs(), "not assigned")
}

func TestPasswordsWorkWhileTheProviderIsDown(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	require.NoError(t, c.provider.Server.Close())
	c.Restart()
	assert.Equal(t, c.URL+"/tasks?signInError=failed", c.browser().start("/tasks"))
	c.Login(servertest.AdminEmail, servertest.AdminPassword)
}

func TestSSOReadsClaimsAsProvidersSendThem(t *testing.T) {
	t.Parallel()
	c := startCompany(t, "LOADOUT_OIDC_GROUPS_CLAIM=roles", "LOADOUT_OIDC_EMAIL_VERIFIED_CLAIM=owned", "LOADOUT_OIDC_SCOPES=email, profile")
	c.Admin.Must(http.StatusCreated, "POST /teams", object{"name": "devs", "groups": []string{"dev"}})
	c.signIn(person{subject: "1", info: object{"email": "thin@example.com", "owned": true, "roles": []string{"dev"}}})
	c.signIn(person{subject: "2", claims: object{"email": "text@example.com", "owned": "true", "roles": "dev", "name": "bad\x00name"}})
	assert.ElementsMatch(t, []string{"thin@example.com", "text@example.com"}, servertest.Get[model.Team](c.Admin, "/teams/devs").GroupMembers)

	c.refuse(person{subject: "3", info: object{"sub": "4", "email": "other@example.com", "owned": true}}, "email_unverified")
	_, me := c.signIn(person{subject: "5", claims: object{"email": servertest.AdminEmail}, info: object{"email": "own@example.com", "owned": true}})
	assert.Equal(t, "own@example.com", me.Email, "only the address beside the claim is vouched for")
}
