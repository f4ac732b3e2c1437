package api

import (
	"net/http"
	"strings"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
)

// @ID getSignInOptions
// @Summary Learn how to sign in
// @Description Says whether the first admin still has to be created, and whether single sign-on is offered.
// @Tags Sign-in
// @Success 200 {object} model.SignInOptions
// @x-public true
// @Router /auth/options [get]
func (a *api) getSignInOptions(r *request) (model.SignInOptions, error) {
	token, err := a.Access.SetupToken(r.ctx)
	return model.SignInOptions{SetupNeeded: token != "", OIDC: a.SSO != nil}, err
}

// @ID setUp
// @Summary Create the first admin
// @Description Takes the token from the one-time link that the server prints, and signs the new admin in.
// @Tags Sign-in
// @Param body body model.Setup true "-"
// @Success 200 {object} model.Me
// @Failure 403 {object} model.Problem "bad_setup_token"
// @Failure 409 {object} model.Problem "already_set_up"
// @x-dry-run false
// @x-public true
// @Router /auth/setup [post]
func (a *api) setUp(r *request, body *model.Setup) (model.Me, error) {
	signIn, err := a.Access.Setup(r.ctx, r.options, *body)
	if err != nil {
		return model.Me{}, err
	}
	return a.signIn(r, signIn)
}

// @ID login
// @Summary Sign in with a password
// @Description Sets the cookie that the dashboard uses. Programs use API tokens instead.
// @Tags Sign-in
// @Param body body model.Login true "-"
// @Success 200 {object} model.Me
// @Failure 401 {object} model.Problem "bad_login"
// @Failure 403 {object} model.Problem "account_suspended: sign in through single sign-on"
// @Failure 429 {object} model.Problem "rate_limited: too many failed attempts"
// @x-dry-run false
// @x-public true
// @Router /auth/login [post]
func (a *api) login(r *request, body *model.Login) (model.Me, error) {
	signIn, err := a.Access.SignInWithPassword(r.ctx, r.options, *body, a.passwordClient(r))
	if err != nil {
		return model.Me{}, err
	}
	return a.signIn(r, signIn)
}

// @ID logout
// @Summary Sign out
// @Description Ends the sign-in that the cookie stands for. An API token is ended by deleting it.
// @Tags Sign-in
// @Success 204
// @x-dry-run false
// @Router /auth/logout [post]
func (a *api) logout(r *request) (none, error) {
	a.setCookie(r, sessionCookie, "/", "", -time.Second)
	return none{}, a.Access.Logout(r.ctx, r.caller)
}

// @ID getMe
// @Summary Describe the caller
// @Description Returns the user behind the credential, and what the credential holds on the installation.
// @Tags Sign-in
// @Success 200 {object} model.Me
// @Router /me [get]
func (a *api) getMe(r *request) (model.Me, error) {
	return r.caller.Me(), nil
}

// @ID changePassword
// @Summary Change your password
// @Description Also ends your other sign-ins.
// @Tags Sign-in
// @Param body body model.PasswordChange true "-"
// @Param Idempotency-Key header string false "A repeat with the same key and body gets the first reply"
// @Success 204
// @Failure 429 {object} model.Problem "rate_limited: too many failed attempts"
// @x-dry-run false
// @Router /me/password [put]
func (a *api) changePassword(r *request, body *model.PasswordChange) (none, error) {
	device, err := a.Access.ChangePassword(r.ctx, r.caller, *body)
	if err == nil {
		a.setDevice(r, device)
	}
	return none{}, err
}

func (a *api) signIn(r *request, signIn access.SignIn) (model.Me, error) {
	caller, err := a.Access.Authenticate(r.ctx, signIn.Secret, r.options)
	if err != nil {
		return model.Me{}, err
	}
	a.setSignIn(r, signIn)
	return caller.Me(), nil
}

func (a *api) setSignIn(r *request, signIn access.SignIn) {
	a.setCookie(r, sessionCookie, "/", signIn.Secret, access.SessionTTL)
	a.setDevice(r, signIn.Device)
}

func (a *api) setCookie(r *request, name, path, value string, lifetime time.Duration) {
	http.SetCookie(r.Writer, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: a.scheme(r) == "https",
	})
}

// scheme returns how the client reached Loadout. A client that lies about it misleads only itself.
func (a *api) scheme(r *request) string {
	switch {
	case r.Request.TLS != nil || strings.HasPrefix(r.GetHeader("X-Forwarded-Proto"), "https"):
		return "https"
	case strings.EqualFold(r.Request.Host, a.PublicURL.Host):
		return a.PublicURL.Scheme
	default:
		return "http"
	}
}
