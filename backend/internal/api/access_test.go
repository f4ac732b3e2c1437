package api_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestTheFirstAdminComesFromAOneTimeLink(t *testing.T) {
	t.Parallel()
	s := servertest.Prepare(t, false, "LOADOUT_ADMIN_EMAIL=", "LOADOUT_ADMIN_PASSWORD=")
	require.NoError(t, s.Run())
	guest := s.With("")
	assert.True(t, servertest.Get[model.SignInOptions](guest, "/auth/options").SetupNeeded)
	link := regexp.MustCompile(`/setup#([\w-]+)`).FindStringSubmatch(s.Logs())
	require.NotNil(t, link)

	setup := model.Setup{Token: "guess", Email: " First@Example.com", Password: "long enough"}
	guest.Must(http.StatusForbidden, "POST /auth/setup", setup)
	setup.Token = link[1]
	assert.Equal(t, []string{"password"}, badFields(guest.Must(http.StatusUnprocessableEntity, "POST /auth/setup", model.Setup{Token: link[1], Email: setup.Email})))
	assert.Equal(t, model.Permissions, servertest.As[model.Me](guest.Must(http.StatusOK, "POST /auth/setup", setup)).Permissions)
	guest.Must(http.StatusConflict, "POST /auth/setup", setup)
	s.Login("first@example.com", setup.Password)
}

func TestSignInAndOut(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	browser, elsewhere := s.Login(servertest.AdminEmail, servertest.AdminPassword), s.Login(servertest.AdminEmail, servertest.AdminPassword)
	assert.True(t, browser.Cookie.HttpOnly && browser.Cookie.SameSite == http.SameSiteLaxMode)
	var hash string
	require.NoError(t, s.DB().QueryRow("SELECT password_hash FROM users").Scan(&hash))
	assert.Regexp(t, `^\$argon2id\$v=19\$m=19456,t=2,p=1\$`, hash)

	browser.Must(http.StatusForbidden, "POST /projects", object{"name": "a"}, "Origin", "https://elsewhere.example.com")
	browser.Must(http.StatusForbidden, "POST /projects", object{"name": "a"}, "Sec-Fetch-Site", "same-site")
	browser.Must(http.StatusUnprocessableEntity, "PUT /me/password", model.PasswordChange{CurrentPassword: "wrong", Password: "a new password"})
	browser.Must(http.StatusNoContent, "PUT /me/password", model.PasswordChange{CurrentPassword: servertest.AdminPassword, Password: "a new password"})
	elsewhere.Must(http.StatusUnauthorized, "GET /me", nil)
	browser.Must(http.StatusNoContent, "POST /auth/logout", nil)
	browser.Must(http.StatusUnauthorized, "GET /me", nil)
	s.Login(servertest.AdminEmail, "a new password")
}

func TestGuessingIsRateLimited(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for i := range 10 {
		s.With("").Must(http.StatusUnauthorized, "POST /auth/login", model.Login{Email: servertest.AdminEmail, Password: "guess"}, "X-Forwarded-For", fmt.Sprintf("192.0.2.%d", i))
	}
	s.With("").Must(http.StatusTooManyRequests, "POST /auth/login", model.Login{Email: servertest.AdminEmail, Password: servertest.AdminPassword})
	s.With("").Must(http.StatusUnauthorized, "POST /auth/login", model.Login{Email: "other@example.com", Password: "guess"})
}

func TestCorrectPasswordsNeverLockAnAccount(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	var signIns sync.WaitGroup
	for range 20 {
		signIns.Go(func() {
			reply, err := s.With("").Try("POST /auth/login", model.Login{Email: servertest.AdminEmail, Password: servertest.AdminPassword})
			if assert.NoError(t, err) {
				assert.Equal(t, http.StatusOK, reply.Status)
			}
		})
	}
	signIns.Wait()
}

func TestOthersCannotLockOutABrowserThatHasSignedIn(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	const route = "POST /auth/login"
	right := model.Login{Email: servertest.AdminEmail, Password: servertest.AdminPassword}
	wrong := model.Login{Email: servertest.AdminEmail, Password: "guess"}
	cookies := s.With("").Must(http.StatusOK, route, right).Header.Values("Set-Cookie")
	device, _, _ := strings.Cut(cookies[len(cookies)-1], ";")
	for range 10 {
		s.With("").Must(http.StatusUnauthorized, route, wrong)
	}
	s.With("").Must(http.StatusTooManyRequests, route, right, "Cookie", device+"0")
	s.With("").Must(http.StatusOK, route, right, "Cookie", device)
	s.With("").Must(http.StatusUnauthorized, "GET /me", nil, "Cookie", device)

	for range 10 {
		s.With("").Must(http.StatusUnauthorized, route, wrong, "Cookie", device)
	}
	s.With("").Must(http.StatusTooManyRequests, route, right, "Cookie", device)
}

func newToken(c *client, spec object) model.Token {
	return servertest.As[model.Token](c.Must(http.StatusCreated, "POST /tokens", spec))
}

func TestTokensAreNarrowedExpireAndCanBeRevoked(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	issued := newToken(admin, object{"name": "reader", "permissions": []string{"projects:view"}})
	reader := s.With(issued.Token)
	reader.Must(http.StatusOK, "GET "+shopEnv+"/mcp-servers", nil)
	reader.Must(http.StatusForbidden, "POST "+shop+"/launch", asClaude)
	reader.Must(http.StatusForbidden, "POST /tokens", object{"name": "wider", "permissions": []string{"tasks:create"}})
	child := newToken(reader, object{"name": "child"})
	s.With(child.Token).Must(http.StatusForbidden, "POST "+shop+"/launch", asClaude)
	assert.Equal(t, issued.ExpiresAt, newToken(reader, object{"name": "longer", "expiresInDays": 3650}).ExpiresAt)
	reader.Must(http.StatusForbidden, "DELETE /tokens/"+child.ID, nil)
	assert.NotContains(t, admin.Must(http.StatusOK, "GET /tokens", nil).Body, issued.Token)

	admin.Must(http.StatusNoContent, "DELETE /tokens/"+issued.ID, nil)
	reader.Must(http.StatusUnauthorized, "GET /me", nil)
	_, err := s.DB().Exec("UPDATE tokens SET expires_at = created_at WHERE id = $1", child.ID)
	require.NoError(t, err)
	s.Restart() // The server cannot know of an edit behind its back.
	s.With(child.Token).Must(http.StatusUnauthorized, "GET /me", nil)
}

func TestNobodyHandsOnWhatTheyDoNotHold(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /roles", object{"name": "people", "permissions": []string{"users:manage"}})
	admin.Must(http.StatusCreated, "POST /roles", object{"name": "truster", "permissions": []string{"catalog:trust"}})
	admin.Must(http.StatusCreated, "POST /teams", object{"name": "admins"})
	admin.Must(http.StatusCreated, "POST /grants", object{"team": "admins", "role": "admin"})
	manager, projectAdmin, owner := s.Member("people", model.Installation), s.Member("project-admin", inShop), s.Member("project-owner", inShop)
	narrowed := s.With(newToken(admin, object{"name": "narrow", "permissions": []string{"users:manage"}}).Token)
	ownersGrant := items[model.Grant](admin, "/grants?user="+owner.Email)[0]

	for _, attempt := range []struct {
		by    *client
		route string
		body  any
	}{
		{manager, "POST /grants", object{"user": manager.Email, "role": "admin"}},
		{narrowed, "POST /grants", object{"user": manager.Email, "role": "viewer"}},
		{manager, "POST /roles", object{"name": "more", "permissions": []string{"catalog:trust"}}},
		{manager, "PUT /roles/people", object{"name": "people", "permissions": []string{"users:manage", "catalog:trust"}}},
		{manager, "PUT /roles/truster", object{"name": "truster", "permissions": []string{"users:manage"}}},
		{manager, "PUT /teams/admins", object{"name": "admins", "members": []string{manager.Email}}},
		{manager, "PUT /teams/admins", object{"name": "admins", "groups": []string{"everyone"}}},
		{manager, "POST /users/" + owner.ID + "/tokens", object{"name": "borrowed"}},
		{manager, "PUT /users/" + admin.ID, object{"email": admin.Email, "password": "taken over now"}},
		{projectAdmin, "POST /grants", object{"user": projectAdmin.Email, "role": "project-owner", "project": "shop"}},
		{projectAdmin, "POST /grants", object{"user": projectAdmin.Email, "role": "launcher", "project": "shop"}},
		{projectAdmin, "DELETE /grants/" + ownersGrant.ID, nil},
		{projectAdmin, "POST /tokens", object{"name": "wider", "permissions": []string{"catalog:trust"}}},
	} {
		assert.Equal(t, "escalation", problem(attempt.by.Must(http.StatusForbidden, attempt.route, attempt.body)).Code, attempt.route)
	}
	projectAdmin.Must(http.StatusForbidden, "PUT "+shop, object{"name": "shop", "allowedHostEnv": []string{"AWS_*"}})
	projectAdmin.Must(http.StatusCreated, "POST /grants", object{"user": manager.Email, "role": "developer", "project": "shop", "environment": "default"})
}

func TestGrantsAddUpAndCoverWhatIsBelow(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "production"})
	user := s.Member("developer", inShopEnv)
	inProduction := object{"agent": "claude", "environment": "production"}
	user.Launch("shop", asClaude)
	user.Must(http.StatusNotFound, "POST "+shop+"/launch", inProduction)
	assert.Len(t, items[model.Environment](user, shop+"/environments"), 1)

	admin.Must(http.StatusCreated, "POST /teams", object{"name": "release", "members": []string{user.Email}})
	admin.Must(http.StatusCreated, "POST /grants", object{"team": "release", "role": "developer"})
	admin.Must(http.StatusConflict, "POST /grants", object{"team": "Release", "role": "developer"})
	user.Must(http.StatusCreated, "POST "+shop+"/launch", inProduction)
	admin.Must(http.StatusOK, "PUT /teams/release", object{"name": "release"})
	user.Must(http.StatusNotFound, "POST "+shop+"/launch", inProduction)
	assert.Len(t, items[model.Task](user, "/tasks"), 1)

	reply := admin.Must(http.StatusUnprocessableEntity, "POST /grants", object{"user": "absent@example.com", "role": "absent", "project": "shop", "environment": "absent"})
	assert.ElementsMatch(t, []string{"user", "role", "environment"}, badFields(reply))
}

func TestACreatorOwnsTheirProject(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /roles", object{"name": "founder", "permissions": []string{"projects:create"}})
	founder := s.Member("founder", model.Installation)
	project := servertest.As[model.Project](founder.Must(http.StatusCreated, "POST /projects", object{"name": "mine"}))
	assert.Contains(t, project.Permissions, model.DeleteProjects)
	assert.Len(t, items[model.Project](founder, "/projects"), 1)
}

func TestTheLastAdminStays(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	admin := s.Admin
	s.Member("admin", model.Installation) // A service user cannot sign in, so it does not count.
	admin.Must(http.StatusCreated, "POST /users", object{"email": "no-password@example.com"})
	admin.Must(http.StatusCreated, "POST /grants", object{"user": "no-password@example.com", "role": "admin"})
	grant := "/grants/" + items[model.Grant](admin, "/grants?user="+admin.Email)[0].ID
	for route, body := range map[string]any{
		"DELETE " + grant: nil, "PUT " + grant: object{"user": admin.Email, "role": "viewer"},
		"DELETE /users/" + admin.ID: nil, "PUT /users/" + admin.ID: object{"email": admin.Email, "disabled": true},
	} {
		assert.Equal(t, "last_admin", problem(admin.Must(http.StatusConflict, route, body)).Code, route)
	}

	admin.Must(http.StatusCreated, "POST /teams", object{"name": "admins", "members": []string{admin.Email}})
	admin.Must(http.StatusCreated, "POST /grants", object{"team": "admins", "role": "admin"})
	admin.Must(http.StatusNoContent, "DELETE "+grant, nil)
	admin.Must(http.StatusConflict, "PUT /teams/admins", object{"name": "admins"})
	admin.Must(http.StatusConflict, "DELETE /teams/admins", nil)
}

func TestDisablingAUserEndsTheirAccessForGood(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	person := object{"email": "person@example.com", "password": "long enough"}
	user := servertest.As[model.User](admin.Must(http.StatusCreated, "POST /users", person))
	admin.Must(http.StatusCreated, "POST /grants", object{"user": user.Email, "role": "developer", "project": "shop"})
	browser := s.Login(user.Email, "long enough")
	program, task := s.With(newToken(browser, object{"name": "cli"}).Token), browser.Launch("shop", asClaude)

	admin.Must(http.StatusOK, "PUT /users/"+user.ID, object{"email": user.Email, "disabled": true})
	s.With("").Must(http.StatusUnauthorized, "POST /auth/login", person)
	admin.Must(http.StatusOK, "PUT /users/"+user.ID, object{"email": user.Email, "name": "Renamed"})
	s.With("").Must(http.StatusUnauthorized, "POST /auth/login", person)
	admin.Must(http.StatusOK, "PUT /users/"+user.ID, object{"email": user.Email, "disabled": false})
	browser.Must(http.StatusUnauthorized, "GET /me", nil)
	program.Must(http.StatusUnauthorized, "GET /me", nil)
	s.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	assert.Equal(t, model.Revoked, servertest.Get[model.Task](s.Login(user.Email, "long enough"), "/tasks/"+task.ID).Status)
}
