package server_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/server"
	"loadout/internal/servertest"
)

type object = servertest.Object

const shopEnv = "/projects/shop/environments/default"

var asClaude = model.LaunchRequest{Agent: model.Claude}

func startShop(t *testing.T, env ...string) *servertest.Server {
	t.Helper()
	s := servertest.Start(t, env...)
	s.Admin.Must(http.StatusCreated, "POST /projects", object{"name": "shop"})
	return s
}

// launchWithSecret saves a secret that tasks can read, and launches a task that pins it.
func launchWithSecret(s *servertest.Server, value string) model.Task {
	s.Admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token", object{"value": value, "exposeAs": "SHOP_TOKEN"})
	return s.Admin.Launch("shop", asClaude)
}

func secretOf(s *servertest.Server, task model.Task) string {
	return servertest.Get[model.TaskConfig](s.With(task.Token), "/tasks/self/config").Env["SHOP_TOKEN"]
}

func events(s *servertest.Server, action string) []model.AuditEvent {
	return servertest.Get[model.Page[model.AuditEvent]](s.Admin, "/audit-events?limit=1000&action="+action).Items
}

func settingsOf(t *testing.T, s *servertest.Server, env ...string) server.Settings {
	t.Helper()
	settings, err := server.LoadSettings(slices.Concat(s.Env, env))
	require.NoError(t, err)
	return settings
}
