package api

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"loadout/internal/model"
	"loadout/internal/sso"
)

const (
	ssoPath = "/auth/oidc"
	// SSOCallbackPath is where the identity provider sends browsers back to.
	SSOCallbackPath = BasePath + ssoPath + "/callback"

	// attemptCookie is followed by the attempt's state, so that sign-ins in several tabs do not disturb each other.
	attemptCookie = "loadout_oidc_"
	attemptTTL    = 10 * time.Minute
	// signInError is the query parameter that tells the dashboard why a sign-in failed.
	signInError = "signInError"
)

var errNoSSO = model.Errorf(model.KindNotFound, "not_found",
	"Single sign-on is not set up. It takes LOADOUT_OIDC_ISSUER and LOADOUT_OIDC_CLIENT_ID.")

type ssoStartQuery struct {
	Next string `form:"next"`
}

type ssoCallbackQuery struct {
	State            string `form:"state"`
	Code             string `form:"code"`
	Error            string `form:"error"`
	ErrorDescription string `form:"error_description"`
}

// @ID startSingleSignOn
// @Summary Start single sign-on
// @Description For browsers. Redirects to the identity provider.
// @Tags Sign-in
// @Param next query string false "The dashboard path to return to"
// @Success 302 "To the identity provider; if it cannot be reached, back to the dashboard with signInError"
// @x-public true
// @Router /auth/oidc/start [get]
func (a *api) startSSO(r *request, query ssoStartQuery) (none, error) {
	if a.SSO == nil {
		return none{}, errNoSSO
	}
	next := localPage(query.Next)
	if err := a.sendToProvider(r, next, sso.AskOffline); err != nil {
		a.returnTo(r, next, err)
	}
	return none{}, nil
}

// sendToProvider begins an attempt that is to end at a page of the dashboard.
func (a *api) sendToProvider(r *request, next url.URL, ask sso.Ask) error {
	attempt, provider, err := a.SSO.Start(r.ctx, ask)
	if err != nil {
		return err
	}
	kept := url.Values{
		"nonce": {attempt.Nonce}, "verifier": {attempt.Verifier}, "ask": {string(ask)}, "next": {next.String()},
	}
	a.setCookie(r, attemptCookie+attempt.State, SSOCallbackPath, kept.Encode(), attemptTTL)
	r.Header("Location", provider)
	return nil
}

// @ID finishSingleSignOn
// @Summary Finish single sign-on
// @Description The redirect URI to register with the identity provider. Sets the cookie that the dashboard uses.
// @Tags Sign-in
// @Param state query string false "From the identity provider"
// @Param code query string false "From the identity provider"
// @Param error query string false "From the identity provider"
// @Param error_description query string false "From the identity provider"
// @Success 302 "To the dashboard, or once more to the identity provider. After a failure, signInError is expired, denied, email_unverified, groups_unknown, account_conflict, account_disabled, last_admin, setup_needed or failed"
// @x-public true
// @Router /auth/oidc/callback [get]
func (a *api) finishSSO(r *request, query ssoCallbackQuery) (none, error) {
	if a.SSO == nil {
		return none{}, errNoSSO
	}
	var kept url.Values
	if cookie, err := r.Request.Cookie(attemptCookie + query.State); err == nil {
		kept, _ = url.ParseQuery(cookie.Value) // A damaged one lacks what the next step needs.
		a.setCookie(r, cookie.Name, SSOCallbackPath, "", -time.Second)
	}
	next := localPage(kept.Get("next"))
	attempt := sso.Attempt{Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier"), Ask: sso.Ask(kept.Get("ask"))}
	wantsConsent, err := a.redeem(r, query, attempt)
	var again sso.Ask
	switch {
	case wantsConsent:
		again = sso.AskConsent
	case errors.Is(err, sso.ErrOfflineDenied):
		a.Log.Warn("single sign-on tries again without offline access", "requestId", r.options.ID, "error", err)
		again = sso.AskOnline
	case err != nil && attempt.Ask == sso.AskConsent:
		a.Log.Warn("single sign-on got no refresh token", "requestId", r.options.ID, "error", err)
		err = nil // The first attempt signed them in.
	}
	if again == "" || a.sendToProvider(r, next, again) != nil {
		a.returnTo(r, next, err)
	}
	return none{}, nil
}

// redeem signs the browser in. wantsConsent says that it should then go to the provider again, for a refresh token.
func (a *api) redeem(r *request, query ssoCallbackQuery, attempt sso.Attempt) (wantsConsent bool, err error) {
	if attempt.Verifier == "" {
		return false, model.Errorf(model.KindUnauthenticated, "expired",
			"The browser brought no cookie of this sign-in. It took too long, or did not begin at LOADOUT_PUBLIC_URL.")
	}
	answer := sso.Answer{Code: query.Code, Error: query.Error, ErrorDescription: query.ErrorDescription}
	identity, err := a.SSO.Finish(r.ctx, attempt, answer)
	if err != nil {
		return false, err
	}
	signIn, err := a.Access.SignInWithSSO(r.ctx, r.options, identity)
	if err != nil {
		return false, err
	}
	if signIn.GroupsErr != nil {
		a.Log.Warn("single sign-on gave a person only the access that they have by email",
			"requestId", r.options.ID, "code", sso.GroupsUnknown, "error", signIn.GroupsErr)
	}
	a.setSignIn(r, signIn)
	return !signIn.Refreshable && identity.ConsentMayHelp, nil
}

// returnTo sends the browser to a page of the dashboard.
// Of a failure the page learns only the code, and the log the cause.
func (a *api) returnTo(r *request, page url.URL, failure error) {
	if query := page.Query(); failure != nil || query.Has(signInError) {
		query.Del(signInError)
		if failure != nil {
			a.Log.Warn("single sign-on failed", "requestId", r.options.ID, "error", failure)
			query.Set(signInError, sso.FailureCode(failure))
		}
		page.RawQuery = query.Encode()
	}
	page.Scheme, page.Host = a.PublicURL.Scheme, a.PublicURL.Host
	r.Header("Location", page.String())
}

// localPage returns next if it is a path of the dashboard that fits in a cookie, and otherwise the front page.
func localPage(next string) url.URL {
	const maxBytes = 1000
	page, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(page.Path, "//") || page.Host != "" ||
		strings.HasPrefix(page.Path, "/api/") || len(page.String()) > maxBytes {
		return url.URL{Path: "/"}
	}
	return *page
}
