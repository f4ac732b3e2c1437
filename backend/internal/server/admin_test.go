package server_test

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/keyring"
	"loadout/internal/model"
	"loadout/internal/server"
	"loadout/internal/servertest"
)

func keys(list string) string { return "LOADOUT_ENCRYPTION_KEYS=" + list }

func TestResetPasswordEndsSignInsAndIsAudited(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	browser, settings := s.Login(servertest.AdminEmail, servertest.AdminPassword), settingsOf(t, s)
	require.NoError(t, server.ResetPassword(t.Context(), settings, " Admin@Example.com", "a new password"))
	browser.Must(http.StatusUnauthorized, "GET /me", nil)
	s.With("").Must(http.StatusUnauthorized, "POST /auth/login", model.Login{Email: servertest.AdminEmail, Password: servertest.AdminPassword})
	s.Restart()
	s.Login(servertest.AdminEmail, "a new password")
	assert.Equal(t, "system", events(s, "user.password")[0].Actor)

	s.Admin.Must(http.StatusCreated, "POST /users", object{"email": "gone@example.com", "disabled": true})
	for email, why := range map[string]string{"who@example.com": "no user", "gone@example.com": "disabled", s.Member("", model.Installation).Email: "service user"} {
		assert.ErrorContains(t, server.ResetPassword(t.Context(), settings, email, "a new password"), why)
	}
	assert.ErrorContains(t, server.ResetPassword(t.Context(), settings, servertest.AdminEmail, "short"), "at least 8")
}

func TestAdminCommandsMakeNoInstallationOfTheirOwn(t *testing.T) {
	t.Parallel()
	s := servertest.Prepare(t, false)
	settings := settingsOf(t, s)
	_, err := server.RotateKey(t.Context(), settings)
	assert.ErrorContains(t, err, "the server's own LOADOUT_ settings")
	assert.ErrorContains(t, server.ResetPassword(t.Context(), settings, servertest.AdminEmail, "a new password"), "the server's own LOADOUT_ settings")
	assert.Error(t, server.Backup(t.Context(), settings, filepath.Join(s.DataDir, "copy.db")))
	files, err := os.ReadDir(s.DataDir)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestAServerRefusesAMissingOrWrongKey(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	s.Stop()
	path := filepath.Join(s.DataDir, "encryption.key")
	require.NoError(t, os.Remove(path))
	assert.ErrorContains(t, s.Run(), "restore that file")
	assert.NoFileExists(t, path)
	s.Env = append(s.Env, keys(keyring.Generate()))
	assert.ErrorContains(t, s.Run(), "another key")
}

func TestRotationRefusesWhileAServerHasTheOldKey(t *testing.T) {
	t.Parallel()
	old := keyring.Generate()
	s := startShop(t, keys(old))
	task := launchWithSecret(s, "kept")
	_, err := server.RotateKey(t.Context(), settingsOf(t, s, keys(keyring.Generate()+","+old)))
	assert.ErrorContains(t, err, "encrypts with another key")
	s.Restart()
	assert.Equal(t, "kept", secretOf(s, task))
}

func TestRotationIsNotHeldBackByADamagedValueOrADeadServer(t *testing.T) {
	t.Parallel()
	old, fresh := keyring.Generate(), keyring.Generate()
	s := startShop(t, keys(old))
	launchWithSecret(s, "damaged")
	task := launchWithSecret(s, "whole")
	s.Stop()
	d := tables{t, s.DB()}
	d.exec("UPDATE ciphertexts SET ciphertext = $1 WHERE retired", []byte("noise"))
	d.exec("INSERT INTO replicas (id, host, key_id, seen_at) VALUES ('dead', 'host', 'old', $1)", model.Now().Add(-14*time.Second))

	rotation, err := server.RotateKey(t.Context(), settingsOf(t, s, keys(fresh+","+old)))
	require.NoError(t, err)
	assert.Equal(t, 1, rotation.Damaged)
	s.Env = append(s.Env, keys(fresh))
	s.Restart()
	assert.Equal(t, "whole", secretOf(s, task))
}

func TestOnlyOneRotationHoldsTheKeyFile(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	s.Stop()
	// This keeps the first rotation waiting.
	d := tables{t, s.DB()}
	d.exec("INSERT INTO replicas (id, host, key_id, seen_at) VALUES ('slow', 'host', 'old', $1)", model.Now())
	settings, path := settingsOf(t, s), filepath.Join(s.DataDir, "encryption.key")
	ctx, cancel := context.WithCancel(t.Context())
	first := make(chan error, 1)
	go func() {
		_, err := server.RotateKey(ctx, settings)
		first <- err
	}()
	var during []byte
	require.Eventually(t, func() bool {
		during, _ = os.ReadFile(path)
		return bytes.Contains(during, []byte(","))
	}, time.Minute, time.Millisecond)

	_, err := server.RotateKey(t.Context(), settings)
	assert.ErrorContains(t, err, "another rotation")
	cancel()
	require.Error(t, <-first)

	d.exec("DELETE FROM replicas")
	rotation, err := server.RotateKey(t.Context(), settings)
	require.NoError(t, err)
	current, err := os.ReadFile(path)
	require.NoError(t, err)
	retired, err := os.ReadFile(rotation.RetiredFiles[0])
	require.NoError(t, err)
	assert.Equal(t, string(during), string(bytes.TrimSpace(current))+","+string(retired), "it carried on with the same new key")
}
