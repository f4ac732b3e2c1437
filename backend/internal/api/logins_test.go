package api_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

var laptop = model.Terminal{Host: "laptop"}

// logIn returns the login and the confirmation that a credential gives a terminal.
func logIn(s *servertest.Server, with *client) (login, confirmation *client) {
	tokens := servertest.As[model.LoginTokens](with.Must(http.StatusOK, "POST /auth/logins", laptop))
	return s.With(tokens.Login.Token), s.With(tokens.Confirmation.Token)
}

func adminsBrowser(s *servertest.Server) *client {
	return s.Login(servertest.AdminEmail, servertest.AdminPassword)
}

func requestLogin(s *servertest.Server) model.LoginLink {
	return servertest.As[model.LoginLink](s.With("").Must(http.StatusOK, "POST /auth/login-requests", laptop))
}

func pathOfRequest(link model.LoginLink) string { return "/auth/login-requests/" + link.ID }

func answerLogin(browser *client, link model.LoginLink, approved bool) model.LoginStatus {
	reply := browser.Must(http.StatusOK, "POST "+pathOfRequest(link)+"/answer", model.LoginAnswer{Approved: approved})
	return servertest.As[model.LoginRequest](reply).Status
}

func claimLogin(s *servertest.Server, link model.LoginLink) model.LoginTokens {
	reply := s.With("").Must(http.StatusOK, "POST "+pathOfRequest(link)+"/claim", model.LoginClaim{Secret: link.Secret})
	return servertest.As[model.LoginTokens](reply)
}

func needsConfirmation(t *testing.T, login *client, route string, body any) {
	t.Helper()
	assert.Equal(t, model.ConfirmationRequired, problem(login.Must(http.StatusForbidden, route, body)).Code, route)
}

func TestALoginOnlyViewsLaunchesAndLooksAfterItsOwn(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	table, operations := accessTable(f), documented(t)
	const p, e = "/projects/{project}", "/projects/{project}/environments/{environment}"
	changes := []string{
		"POST " + p + "/launch", "POST /tasks/{id}/end", "POST /tasks/{id}/revoke", "POST /tasks/{id}/extend",
		"POST /tasks/{id}/lease",
		"PUT " + e + "/secrets/{name}/personal", "DELETE " + e + "/secrets/{name}/personal",
		"PUT /me/secrets/{name}", "DELETE /me/secrets/{name}", "PUT /me/delegations/{project}", "DELETE /me/delegations/{project}",
		// These change no configuration.
		"POST " + p + "/launch-preview", "POST " + p + "/refs/{ref}/test", "POST /package-drafts", "POST /template-warnings",
		"POST /tool-rules/preview", "POST " + p + "/package-preview",
		"POST /import-previews", "POST /auth/logout", "POST /auth/confirmation-requests",
	}
	for _, who := range signedIn {
		login, _ := logIn(f.server, f.callers[who])
		for route, rule := range table {
			if strings.Contains(route, " /auth/") && !slices.Contains(changes, route) {
				continue
			}
			request := f.harmless(route, operations[route])
			reply := login.Do(request, rule.body)
			switch allowed := slices.Contains(rule.allowed, who); {
			case reply.Status < http.StatusBadRequest && !strings.HasPrefix(route, "GET "):
				assert.Contains(t, changes, route, "as %s", who)
				assert.False(t, strings.Contains(route, "/tasks/") && who != "developer", "%s as %s", route, who)
			case reply.Status < http.StatusBadRequest:
				assert.True(t, allowed, "%s as %s", route, who)
			case allowed && reply.Status != rule.status:
				assert.Equal(t, model.ConfirmationRequired, problem(reply).Code, "%s as %s", route, who)
			case !allowed:
				assert.NotEqual(t, model.ConfirmationRequired, problem(reply).Code, "%s as %s would be refused after it", route, who)
			}
		}
	}
}

func TestAConfirmationHoldsWhatItsOwnerDoes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	table, operations := accessTable(f), documented(t)
	for _, who := range signedIn {
		_, f.callers[who] = logIn(f.server, f.callers[who])
		for route, rule := range table {
			if !strings.Contains(route, " /auth/") {
				f.checkAs(t, who, f.harmless(route, operations[route]), rule)
			}
		}
	}
}

func TestALoginMakesNoTokenAndRenewsNothing(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	login, confirmation := logIn(s, adminsBrowser(s))
	needsConfirmation(t, login, "POST /tokens", object{"name": "as weak", "permissions": []string{"tasks:create"}})
	needsConfirmation(t, login, "PUT /me/password", model.PasswordChange{CurrentPassword: servertest.AdminPassword, Password: "another password"})
	tokens := items[model.Token](login, "/tokens")
	require.Equal(t, []model.TokenKind{model.LoginToken, model.APIToken}, []model.TokenKind{tokens[0].Kind, tokens[1].Kind})
	needsConfirmation(t, login, "DELETE /tokens/"+tokens[1].ID, nil)

	link := servertest.As[model.LoginLink](login.Must(http.StatusOK, "POST /auth/confirmation-requests", nil))
	for _, caller := range []*client{login, confirmation, admin} {
		reply := caller.Must(http.StatusForbidden, "POST "+pathOfRequest(link)+"/answer", model.LoginAnswer{Approved: true})
		assert.Equal(t, "browser_required", problem(reply).Code)
	}
	assert.Equal(t, model.LoginTokens{Status: model.LoginPending}, claimLogin(s, link))
	login.Must(http.StatusForbidden, "POST /auth/logins", laptop)
	confirmation.Must(http.StatusForbidden, "POST /auth/logins", laptop)
	confirmation.Must(http.StatusForbidden, "POST /auth/confirmation-requests", nil)
}

func TestSendingOnesOwnValueSomewhereNewIsManaging(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	const known, other = "https://known.example.com", "https://other.example.com"
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token", object{"value": "shared", "destinations": []string{known}})
	login, confirmation := logIn(s, s.Member("developer", inShop))
	to := func(destinations ...string) object { return object{"destinations": destinations} }

	personal := "PUT " + shopEnv + "/secrets/token/personal"
	login.Must(http.StatusOK, personal, object{"value": "own"})
	needsConfirmation(t, login, personal, to(known, model.TaskDestination))
	confirmation.Must(http.StatusOK, personal, to(known, other))
	login.Must(http.StatusOK, personal, to(other))
	needsConfirmation(t, login, personal, to(known))

	forAll := object{"value": "own", "destinations": []string{known}}
	needsConfirmation(t, login, "PUT /me/secrets/token", forAll)
	confirmation.Must(http.StatusOK, "PUT /me/secrets/token", forAll)
	login.Must(http.StatusOK, "PUT /me/secrets/token", object{"value": "rotated"})
	needsConfirmation(t, login, "PUT /me/secrets/token", to(known, other))
	needsConfirmation(t, login, "PUT /me/delegations/shop", nil)
}

// Such a value may be an address or a file of settings, and so choose where the command sends its other secrets.
func TestGivingAHostedCommandAValueIsManaging(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/address", object{"value": "shared", "destinations": []string{"hosted:tracker"}})
	login, confirmation := logIn(s, s.Member("developer", inShop))
	const personal = shopEnv + "/secrets/address/personal"

	needsConfirmation(t, login, "PUT "+personal, object{"value": "first"})
	confirmation.Must(http.StatusOK, "PUT "+personal, object{"value": "first"})
	needsConfirmation(t, login, "PUT "+personal, object{"value": "second"})
	login.Must(http.StatusNoContent, "DELETE "+personal, nil)
}

func TestABrowserLogsATerminalInOnce(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	replica, browser, link := s.Replica(), adminsBrowser(s), requestLogin(s)
	assert.Equal(t, s.URL+"/confirm/"+link.ID, link.URL)
	managing := slices.DeleteFunc(slices.Clone(model.Permissions), func(p model.Permission) bool { return slices.Contains(model.LoginPermissions, p) })
	assert.Equal(t, model.LoginRequest{
		Kind: model.LoginToken, Terminal: laptop, Address: "127.0.0.1", SameAddress: true, Code: link.Code,
		Status: model.LoginPending, ExpiresAt: link.ExpiresAt, LoginDays: 90, ConfirmationMinutes: 15, Adds: managing,
	}, servertest.Get[model.LoginRequest](browser.On(replica), pathOfRequest(link)))
	assert.Equal(t, model.LoginTokens{Status: model.LoginPending}, claimLogin(s, link))
	assert.Equal(t, model.LoginApproved, answerLogin(browser, link, true))
	s.With("").Must(http.StatusNotFound, "POST "+pathOfRequest(link)+"/claim", model.LoginClaim{Secret: requestLogin(s).Secret})

	var claims sync.WaitGroup
	won := make(chan model.LoginTokens, 8)
	for _, at := range slices.Repeat([]*servertest.Server{s, replica}, 4) {
		claims.Go(func() {
			reply := at.With("").Do("POST "+pathOfRequest(link)+"/claim", model.LoginClaim{Secret: link.Secret})
			if reply.Status == http.StatusOK && strings.Contains(reply.Body, "ldl_") {
				won <- servertest.As[model.LoginTokens](reply)
			}
		})
	}
	claims.Wait()
	require.Len(t, won, 1)
	tokens := <-won
	assert.Equal(t, 15*time.Minute, tokens.Confirmation.ExpiresAt.Sub(tokens.Confirmation.CreatedAt))
	assert.Equal(t, "loadout login on laptop", tokens.Login.Name)
	assert.Equal(t, admin.Email, servertest.Get[model.Me](s.With(tokens.Login.Token), "/me").Email)
	assert.Equal(t, model.LoginClaimed, answerLogin(browser, link, true), "the link is spent")
	assert.Len(t, items[model.AuditEvent](admin, "/audit-events?action=login.approve"), 1)
}

func TestARefusalStandsAndAnAlteredLinkIsUnknown(t *testing.T) {
	t.Parallel()
	s, _ := startShop(t)
	browser, link := adminsBrowser(s), requestLogin(s)
	assert.Equal(t, model.LoginRefused, answerLogin(browser, link, false))
	assert.Equal(t, model.LoginRefused, answerLogin(browser, link, true))
	assert.Equal(t, model.LoginTokens{Status: model.LoginRefused}, claimLogin(s, link))
	for _, id := range []string{link.ID[:len(link.ID)-4], link.ID[:40] + "AAAA" + link.ID[44:], "short", "~"} {
		browser.Must(http.StatusNotFound, "GET /auth/login-requests/"+id, nil)
	}
	for _, host := range []string{"", "your laptop, so approve", strings.Repeat("x", 65)} {
		reply := s.With("").Must(http.StatusUnprocessableEntity, "POST /auth/login-requests", model.Terminal{Host: host})
		assert.Equal(t, []string{"host"}, badFields(reply))
	}
}

func TestOnlyItsOwnerConfirmsALoginAndTheLoginItselfStaysLimited(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	replica, browser := s.Replica(), adminsBrowser(s)
	admin.Must(http.StatusCreated, "POST /users", model.UserSpec{Email: "other@example.com", Password: "another password"})
	login, first := logIn(s, browser)
	first.On(replica).Must(http.StatusOK, "GET /users", nil)
	login.Must(http.StatusNoContent, "DELETE /auth/confirmations", nil)
	first.On(replica).Must(http.StatusUnauthorized, "GET /users", nil)

	link := servertest.As[model.LoginLink](login.Must(http.StatusOK, "POST /auth/confirmation-requests", nil))
	other := s.Login("other@example.com", "another password")
	assert.Equal(t, "other_user", problem(other.Must(http.StatusForbidden, "POST "+pathOfRequest(link)+"/answer", model.LoginAnswer{Approved: true})).Code)
	assert.Equal(t, laptop, servertest.Get[model.LoginRequest](browser, pathOfRequest(link)).Terminal)
	answerLogin(browser, link, true)
	tokens := claimLogin(s, link)
	assert.Nil(t, tokens.Login)
	s.With(tokens.Confirmation.Token).Must(http.StatusOK, "GET /users", nil)
	needsConfirmation(t, login, "GET /users", nil)
}

func TestALoginHoldsNoMoreThanItsTokenAndEndsWithIt(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	spec := model.TokenSpec{Name: "narrow", ExpiresInDays: 2, Permissions: []model.Permission{model.ViewProjects, model.ManageSecrets}}
	narrow := servertest.As[model.Token](admin.Must(http.StatusCreated, "POST /tokens", spec))
	login, confirmation := logIn(s, s.With(narrow.Token))
	assert.Equal(t, []model.Permission{model.ViewProjects}, servertest.Get[model.Me](login, "/me").Permissions)
	assert.ElementsMatch(t, spec.Permissions, servertest.Get[model.Me](confirmation, "/me").Permissions)
	assert.Equal(t, "forbidden", problem(login.Must(http.StatusForbidden, "GET /users", nil)).Code)
	made := servertest.As[model.Token](confirmation.Must(http.StatusCreated, "POST /tokens", object{"name": "made"}))
	assert.Equal(t, narrow.ExpiresAt, made.ExpiresAt)
	assert.Equal(t, narrow.ExpiresAt, items[model.Token](admin, "/tokens?q=laptop")[0].ExpiresAt)

	admin.Must(http.StatusNoContent, "DELETE /tokens/"+narrow.ID, nil)
	login.Must(http.StatusUnauthorized, "GET /me", nil)
	confirmation.Must(http.StatusUnauthorized, "GET /me", nil)
}

func TestAnApprovalIsVoidOnceItsUserIsDisabled(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	spec := model.UserSpec{Email: "other@example.com", Password: "another password"}
	admin.Must(http.StatusCreated, "POST /users", spec)
	browser, link := s.Login(spec.Email, spec.Password), requestLogin(s)
	answerLogin(browser, link, true)
	admin.Must(http.StatusOK, "PUT /users/"+browser.ID, object{"email": spec.Email, "disabled": true})
	s.With("").Must(http.StatusUnauthorized, "POST "+pathOfRequest(link)+"/claim", model.LoginClaim{Secret: link.Secret})
}
