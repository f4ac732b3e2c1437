package oauth_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/oauthtest"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

func tokensAt(provider *site) *oauth.Tokens {
	return &oauth.Tokens{
		Access: "old-access", Refresh: "old-refresh", Scopes: []string{"old"}, Client: oauth.Client{ID: "id", Secret: "client s3cret"},
		Provider: oauth.Provider{Issuer: provider.URL, TokenURL: provider.URL + "/token", RevocationURL: provider.URL + "/token"},
	}
}

func TestARefusalIsToldFromAnOutage(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		status                  int
		contentType, body, want string
	}{
		{400, jsonType, `{"error": "invalid_grant"}`, oauth.GrantRefused},
		{403, "text/plain", `{"error": "invalid_grant", "error_description": 7}`, oauth.GrantRefused},
		{200, jsonType, `{"error": "bad_refresh_token"}`, oauth.GrantRefused},
		{200, formType, `error=bad_refresh_token&error_description=Expired`, oauth.GrantRefused},
		{200, jsonType, `{"ok": false, "error": "invalid_refresh_token"}`, oauth.GrantRefused},
		{401, jsonType, `{"error": "invalid_client"}`, oauth.ClientRefused},
		{200, jsonType, `{"error": "incorrect_client_credentials"}`, oauth.ClientRefused},
		{200, jsonType, `{"ok": false, "error": "ratelimited"}`, oauth.ProviderUnavailable},
		{400, jsonType, `{"error": "temporarily_unavailable"}`, oauth.ProviderUnavailable},
		{500, jsonType, `{"error": "invalid_grant"}`, oauth.ProviderUnavailable},
		{429, jsonType, `{"error": "too_many"}`, oauth.ProviderUnavailable},
		{403, "text/html", `<a href="/help?a=b&error=invalid_grant&c=d">Blocked</a>`, oauth.ProviderUnavailable},
		{200, "text/html", `<html>Sign in to this network</html>`, oauth.ProviderUnavailable},
		{401, jsonType, `{"error": {"code": 401}}`, oauth.ProviderUnavailable},
		{200, jsonType, `null`, oauth.ProviderUnavailable},
		{200, jsonType, `{"access_token": "a", "pad": "` + strings.Repeat("x", 300<<10) + `"}`, oauth.ProviderUnavailable},
		{400, jsonType, `{"error": "invalid_target"}`, "provider_refused"},
		{200, jsonType, `{"access_token": "a\r\nX-Admin: yes"}`, "provider_unsupported"},
		{200, jsonType, `{"access_token": "` + strings.Repeat("x", 17<<10) + `"}`, "provider_unsupported"},
	} {
		provider := newSite(t).on("/token", answering(test.status, test.contentType, test.body))
		_, err := newAgent(t).Refresh(t.Context(), tokensAt(provider))
		assert.Equal(t, test.want, oauth.CodeOf(err), "%.80s: %v", test.body, err)
		assert.True(t, model.IsKind(err, model.KindConflict))
		paths, _ := provider.asked()
		assert.Len(t, paths, 1, "%.80s", test.body)
	}
}

func TestOddRepliesKeepTheirTokens(t *testing.T) {
	t.Parallel()
	refresh := func(contentType, body string) *oauth.Tokens {
		provider := newSite(t).on("/token", answering(http.StatusOK, contentType, body))
		tokens, err := newAgent(t).Refresh(t.Context(), tokensAt(provider))
		require.NoError(t, err, body)
		return tokens
	}
	for said, want := range map[string]time.Duration{`"60"`: time.Minute, `59.9`: time.Minute, `""`: 0, `null`: 0, `0`: 0, `-1`: 0, `1e30`: (1<<31 - 1) * time.Second} {
		tokens := refresh("text/plain", `{"access_token": "new", "expires_in": `+said+`}`)
		assert.Equal(t, want, max(tokens.Expiry.Sub(tokens.IssuedAt), 0), said)
		assert.Equal(t, "old-refresh", tokens.Refresh)
		assert.Equal(t, []string{"old"}, tokens.Scopes)
	}
	tokens := refresh(formType, "access_token=new&refresh_token=next&expires_in=60&scope=repo%2Cgist")
	assert.Equal(t, []any{"next", time.Minute, []string{"repo", "gist"}}, []any{tokens.Refresh, tokens.Expiry.Sub(tokens.IssuedAt), tokens.Scopes})
}

func TestARefreshTokenIsNotSentAgainWhenTheReplyIsLost(t *testing.T) {
	t.Parallel()
	service, provider := newAgent(t), newSite(t).on("/token", jsonf(`{"access_token": "new"}`))
	_, err := service.Refresh(t.Context(), tokensAt(provider)) // It leaves a connection to be used again.
	require.NoError(t, err)
	provider.on("/token", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	_, err = service.Refresh(t.Context(), tokensAt(provider))
	assertFails(t, err, oauth.ProviderUnavailable)
	paths, _ := provider.asked()
	assert.Len(t, paths, 2)
}

func TestAProviderThatDoesNotAnswerIsUnavailable(t *testing.T) {
	t.Parallel()
	service, provider := newAgent(t), oauthtest.Start(t, oauthtest.Options{Rotates: true})
	tokens := signIn(t, service, provider, serverAt(provider.URL, model.OAuth{}))
	provider.HoldRefresh(oauthtest.BeforeEffect)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := service.Refresh(ctx, tokens)
	assertFails(t, err, oauth.ProviderUnavailable, provider.Issuer)
}

func TestAProvidersWordsAreBoundedAndHoldNoCredential(t *testing.T) {
	t.Parallel()
	provider := newSite(t).on("/token", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		said := fmt.Sprint(r.PostForm.Encode(), r.Header["Authorization"], " old-access client s3cret ")
		jsonf(`{"error": "invalid_grant", "error_description": "%s\u001b[2J\n\u202e%s"}`, said, strings.Repeat("é", 5000)).ServeHTTP(w, r)
	}))
	_, refreshing := newAgent(t).Refresh(t.Context(), tokensAt(provider))
	for _, err := range []error{refreshing, newAgent(t).Revoke(t.Context(), tokensAt(provider))} {
		assertFails(t, err, oauth.GrantRefused, "[redacted]", "Connect again")
		assert.NotRegexp(t, "old-|s3cret|aWQ6Y2xpZW50K3MzY3JldA|[\x00-\x1f\u202e]", err.Error())
		assert.Less(t, len(err.Error()), 500)
	}
}

func TestARefusedSignInSaysWhatToDo(t *testing.T) {
	t.Parallel()
	service, provider := newAgent(t), oauthtest.Start(t, oauthtest.Options{RejectsResource: true})
	attempt, answer := begin(t, service, provider, serverAt(provider.URL, model.OAuth{}))
	_, err := service.Exchange(t.Context(), attempt, answer)
	assertFails(t, err, "provider_refused", "invalid_target", `oauth.resource`, `"none"`)

	provider.Refuse("access_denied", "Your admin has not allowed this app.")
	attempt, answer = begin(t, service, provider, serverAt(provider.URL, model.OAuth{Resource: model.NoResource}))
	_, err = service.Exchange(t.Context(), attempt, answer)
	assertFails(t, err, oauth.AccessDenied, "Your admin has not allowed this app")
}

func TestSteppingUpAsksForTheUnion(t *testing.T) {
	t.Parallel()
	provider := oauthtest.Start(t, oauthtest.Options{NoRefreshTokens: true})
	tokens := signIn(t, newAgent(t), provider, serverAt(provider.URL, model.OAuth{}), oauthtest.WriteScope, oauthtest.ReadScope)
	assert.Equal(t, []string{oauthtest.ReadScope, oauthtest.WriteScope}, tokens.Scopes)

	_, err := newAgent(t).Refresh(t.Context(), tokens)
	assertFails(t, err, oauth.GrantRefused, "no way to renew")
	require.NoError(t, newAgent(t).Revoke(t.Context(), tokens))
	assert.Zero(t, provider.Counts().LiveGrants)
}
