package api

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"loadout/internal/access"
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
	attempt, provider, err := a.SSO.Start(r.ctx)
	if err != nil {
		a.returnTo(r, next, err)
		return none{}, nil
	}
	kept := url.Values{"nonce": {attempt.Nonce}, "verifier": {attempt.Verifier}, "next": {next.String()}}
	a.setCookie(r, attemptCookie+attempt.State, SSOCallbackPath, kept.Encode(), attemptTTL)
	r.Header("Location", provider)
	return none{}, nil
}

// @ID finishSingleSignOn
// @Summary Finish single sign-on
// @Description The redirect URI to register with the identity provider. Sets the cookie that the dashboard uses.
// @Tags Sign-in
// @Param state query string false "From the identity provider"
// @Param code query string false "From the identity provider"
// @Param error query string false "From the identity provider"
// @Param error_description query string false "From the identity provider"
// @Success 302 "To the dashboard. After a failure, signInError is expired, denied, email_unverified, account_conflict, account_disabled, last_admin, setup_needed or failed"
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
	err := a.redeem(r, query, sso.Attempt{Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")})
	a.returnTo(r, localPage(kept.Get("next")), err)
	return none{}, nil
}

func (a *api) redeem(r *request, query ssoCallbackQuery, attempt sso.Attempt) error {
	if attempt.Verifier == "" {
		return model.Errorf(model.KindUnauthenticated, "expired",
			"The browser brought no cookie of this sign-in. It took too long, or did not begin at LOADOUT_PUBLIC_URL.")
	}
	if query.Error != "" {
		return model.Errorf(model.KindUnauthenticated, "denied",
			"The identity provider answered %.100q: %.500q.", query.Error, query.ErrorDescription)
	}
	identity, err := a.SSO.Finish(r.ctx, attempt, query.Code)
	if err != nil {
		return err
	}
	secret, err := a.Access.LoginWith(r.ctx, r.options, identity)
	if err == nil {
		a.setCookie(r, sessionCookie, "/", secret, access.SessionTTL)
	}
	return err
}

// returnTo sends the browser to a page of the dashboard.
// Of a failure the page learns only the code, and the log the cause.
func (a *api) returnTo(r *request, page url.URL, failure error) {
	if query := page.Query(); failure != nil || query.Has(signInError) {
		query.Del(signInError)
		if failure != nil {
			a.Log.Warn("single sign-on failed", "requestId", r.options.ID, "error", failure)
			query.Set(signInError, failureCode(failure))
		}
		page.RawQuery = query.Encode()
	}
	page.Scheme, page.Host = a.PublicURL.Scheme, a.PublicURL.Host
	r.Header("Location", page.String())
}

func failureCode(err error) string {
	if refusal, ok := errors.AsType[*model.Error](err); ok && refusal.Kind != model.KindUnavailable {
		return refusal.Code
	}
	return "failed"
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
