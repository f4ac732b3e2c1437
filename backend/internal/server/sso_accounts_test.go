package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestSSOCreatesAnAccountThatSeesNothing(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	who := verified("1", "Ada@Example.com")
	who.claims["name"] = "Ada"
	session, me := c.signIn(who)
	none := []model.Permission{}
	assert.Equal(t, model.Me{ID: me.ID, Email: "ada@example.com", Name: "Ada", Permissions: none, PermissionsAnywhere: none}, me)
	session.Must(http.StatusNotFound, "GET /projects/shop", nil)
	for _, action := range []string{"user.create", "user.link", "user.login"} {
		assert.Equal(t, "ada@example.com", events(c.Server, action)[0].Actor, action)
	}
	c.With("").Must(http.StatusUnauthorized, "POST /auth/login", model.Login{Email: me.Email})
}

func TestSSOKnowsPeopleByTheirSubject(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	_, me := c.signIn(verified("1", servertest.AdminEmail))
	assert.Equal(t, c.Admin.ID, me.ID, "a verified email links the account that has it")
	_, me = c.signIn(verified("1", "renamed@example.com"))
	assert.Equal(t, c.Admin.ID, me.ID)
	c.refuse(verified("2", servertest.AdminEmail), "account_conflict")

	_, first := c.signIn(verified("3", "ada@example.com"))
	_, me = c.signIn(verified("3", servertest.AdminEmail))
	assert.Equal(t, first.ID, me.ID, "a changed email does not move a subject to another account")

	c.Admin.Must(http.StatusNoContent, "DELETE /users/"+first.ID, nil)
	_, me = c.signIn(verified("4", "ada@example.com"))
	assert.NotEqual(t, first.ID, me.ID)
}

func TestAnUnverifiedEmailNeitherTakesOverNorSquatsAnAccount(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	c.Admin.Must(http.StatusCreated, "POST /users", object{"email": "kim@example.com"})
	for _, email := range []string{servertest.AdminEmail, "new@example.com"} {
		for _, claim := range []any{false, "false", nil, 1} {
			c.refuse(person{subject: "1", claims: object{"email": email, "email_verified": claim}}, "email_unverified")
		}
	}
	c.refuse(verified("1", "\u212aim@example.com"), "email_unverified")
	c.refuse(verified("1", "not an address"), "email_unverified")
	assert.Len(t, servertest.Get[model.Page[model.User]](c.Admin, "/users").Items, 2)
	assert.Empty(t, events(c.Server, "user.link"))
}

func TestSSOKeepsOutServiceAndDisabledUsers(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	c.refuse(verified("1", c.Member(model.AdminRole, model.Installation).Email), "account_conflict")
	c.Admin.Must(http.StatusCreated, "POST /users", object{"email": "gone@example.com", "disabled": true})
	c.refuse(verified("2", "gone@example.com"), "account_disabled")
	assert.Empty(t, events(c.Server, "user.link"))

	who := verified("3", "ada@example.com")
	session, me := c.signIn(who)
	c.Admin.Must(http.StatusCreated, "POST /grants", object{"user": me.Email, "role": "developer", "project": "shop"})
	token := servertest.As[model.Token](session.Must(http.StatusCreated, "POST /tokens", object{"name": "ci"}))
	task := session.Launch("shop", asClaude)

	c.Admin.Must(http.StatusOK, "PUT /users/"+me.ID, object{"email": me.Email, "disabled": true})
	session.Must(http.StatusUnauthorized, "GET /me", nil)
	c.With(token.Token).Must(http.StatusUnauthorized, "GET /me", nil)
	c.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	c.refuse(who, "account_disabled")
}

func TestSSOWaitsForTheFirstAdmin(t *testing.T) {
	t.Parallel()
	provider, settings := startProvider(t)
	s := servertest.Prepare(t, false, append(settings, "LOADOUT_ADMIN_EMAIL=", "LOADOUT_ADMIN_PASSWORD=")...)
	require.NoError(t, s.Run())
	company{s, provider, t}.refuse(ada, "setup_needed")
}

func TestGroupsDecideTeamsAtEachSignIn(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	c.Admin.Must(http.StatusCreated, "POST /teams", object{"name": "devs", "groups": []string{"backend", "frontend"}})
	c.Admin.Must(http.StatusCreated, "POST /grants", object{"team": "devs", "role": "developer", "project": "shop"})

	session, me := c.signIn(verified("1", "ada@example.com", "sales", "frontend"))
	task := session.Launch("shop", asClaude)
	c.signIn(verified("1", me.Email, "backend"))
	require.Len(t, events(c.Server, "team.join"), 1, "only a change is recorded")

	c.signIn(verified("1", me.Email, "sales", "Backend"))
	session.Must(http.StatusNotFound, "POST /projects/shop/launch", asClaude)
	c.With(task.Token).Must(http.StatusUnauthorized, "GET /tasks/self/config", nil)
	assert.Equal(t, model.Revoked, servertest.Get[model.Task](c.Admin, "/tasks/"+task.ID).Status)
	assert.Equal(t, []model.Change{{Field: "groupMembers", Before: me.Email}}, events(c.Server, "team.leave")[0].Changes)

	c.Admin.Must(http.StatusOK, "PUT /teams/devs", object{"name": "devs", "groups": []string{"backend"}, "members": []string{me.Email}})
	c.signIn(verified("1", me.Email, "backend"))
	c.signIn(verified("1", me.Email))
	session.Launch("shop", asClaude) // A member who was added by name stays.
}

func TestGroupsCannotRemoveTheLastAdmin(t *testing.T) {
	t.Parallel()
	c := startCompany(t)
	c.Admin.Must(http.StatusCreated, "POST /teams", object{"name": "admins", "groups": []string{"it"}})
	c.Admin.Must(http.StatusCreated, "POST /grants", object{"team": "admins", "role": model.AdminRole})
	session, me := c.signIn(verified("1", "ada@example.com", "it"))
	session.Must(http.StatusNoContent, "DELETE /users/"+c.Admin.ID, nil)
	c.refuse(verified("1", me.Email), "last_admin")
	session.Must(http.StatusOK, "GET /users", nil)
}
