package api_test

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/api"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// cookieBrowser keeps every cookie, and sends each where a browser would.
type cookieBrowser struct {
	server *servertest.Server
	jar    *cookiejar.Jar
	login  *url.URL
}

func newCookieBrowser(t *testing.T, s *servertest.Server) cookieBrowser {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	login, err := url.Parse(s.URL + api.BasePath + "/auth/login")
	require.NoError(t, err)
	return cookieBrowser{s, jar, login}
}

func (b cookieBrowser) must(status int, method, path string, body any) {
	request := http.Request{URL: b.login.JoinPath("../..", path), Header: http.Header{}}
	for _, cookie := range b.jar.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	reply := b.server.With("").Must(status, method+" "+path, body, "Cookie", request.Header.Get("Cookie"))
	b.jar.SetCookies(request.URL, (&http.Response{Header: reply.Header}).Cookies())
}

// lockOut uses up the wrong passwords that strangers at this address are allowed.
func lockOut(s *servertest.Server, login model.Login) {
	for range 10 {
		s.With("").Must(http.StatusUnauthorized, "POST /auth/login", model.Login{Email: login.Email, Password: "guess"})
	}
	s.With("").Must(http.StatusTooManyRequests, "POST /auth/login", login)
}

func TestABrowserIsKnownToEachAccountThatUsedIt(t *testing.T) {
	t.Parallel()
	s := servertest.Prepare(t, false, "LOADOUT_ADMIN_EMAIL=", "LOADOUT_ADMIN_PASSWORD=")
	require.NoError(t, s.Run())
	link := regexp.MustCompile(`/setup#([\w-]+)`).FindStringSubmatch(s.Logs())
	require.NotNil(t, link)
	admin := model.Login{Email: "first@example.com", Password: "long enough"}
	second := model.Login{Email: "second@example.com", Password: "long enough"}
	third := model.Login{Email: "third@example.com", Password: "long enough"}

	b := newCookieBrowser(t, s)
	b.must(http.StatusOK, "POST", "/auth/setup", model.Setup{Token: link[1], Email: admin.Email, Password: admin.Password})
	b.must(http.StatusCreated, "POST", "/users", second)
	b.must(http.StatusCreated, "POST", "/users", third)
	b.must(http.StatusOK, "POST", "/auth/login", second)
	b.must(http.StatusNoContent, "PUT", "/me/password", model.PasswordChange{CurrentPassword: second.Password, Password: "another one"})
	second.Password = "another one"

	for _, login := range []model.Login{admin, second} {
		lockOut(s, login)
		b.must(http.StatusOK, "POST", "/auth/login", login)
	}
	lockOut(s, third)
	b.must(http.StatusTooManyRequests, "POST", "/auth/login", third)
}

func TestASharedBrowserDropsItsOldestDeviceCookie(t *testing.T) {
	t.Parallel()
	b := newCookieBrowser(t, servertest.Start(t))
	for i := range 21 {
		b.jar.SetCookies(b.login, []*http.Cookie{{Name: fmt.Sprint("loadout_device_", i), Value: "x", Path: b.login.Path}})
	}
	b.must(http.StatusOK, "POST", "/auth/login", model.Login{Email: servertest.AdminEmail, Password: servertest.AdminPassword})
	kept := b.jar.Cookies(b.login)
	assert.Len(t, kept, 21+1, "as many as before, and the sign-in")
	assert.Equal(t, "loadout_device_1", kept[0].Name)
}
