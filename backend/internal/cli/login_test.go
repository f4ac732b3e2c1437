package cli

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/servertest"
)

func TestLoginWithAPassword(t *testing.T) {
	signedOut(t)
	server := servertest.Start(t)
	login := func() savedLogin {
		output := runReading(t, servertest.AdminEmail+"\r\n"+servertest.AdminPassword, 0, "login", server.URL+"/")
		assert.Equal(t, "Signed in to "+server.URL+" as "+servertest.AdminEmail+".\n", output.stdout)
		saved, err := loadLogin()
		require.NoError(t, err)
		return saved
	}
	first, second := login(), login()
	server.With(first.Token).Must(http.StatusUnauthorized, "GET /me", nil)
	file, err := loginFile()
	require.NoError(t, err)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	runReading(t, "wrong password\n", exitDenied, "login", "--email", servertest.AdminEmail)
	run(t, 0, "tasks", "list")

	run(t, 0, "logout")
	assert.NoFileExists(t, file)
	server.With(second.Token).Must(http.StatusUnauthorized, "GET /me", nil)
}

func TestLoginElsewhereRevokesTheTokenThatItForgets(t *testing.T) {
	signedOut(t)
	first, second := servertest.Start(t), servertest.Start(t)
	runReading(t, servertest.AdminPassword, 0, "login", first.URL, "--email", servertest.AdminEmail)
	forgotten, err := loadLogin()
	require.NoError(t, err)

	runReading(t, second.Admin.Token, 0, "login", second.URL, "--with-token")
	first.With(forgotten.Token).Must(http.StatusUnauthorized, "GET /me", nil)
}

func TestLoginWithAToken(t *testing.T) {
	signedOut(t)
	server := servertest.Start(t)
	runReading(t, "wrong\n", exitDenied, "login", server.URL, "--with-token")
	runReading(t, server.Admin.Token+" \n", 0, "login", server.URL, "--with-token")
	run(t, 0, "tasks", "list")

	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the saved token went to another server") }))
	defer other.Close()
	t.Setenv("LOADOUT_URL", other.URL)
	run(t, exitDenied, "tasks", "list")

	run(t, 0, "logout")
	server.Admin.Must(http.StatusOK, "GET /me", nil) // The token is the user's own, and may be in use elsewhere.
}
