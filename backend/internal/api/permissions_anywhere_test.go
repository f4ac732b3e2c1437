package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestMeListsWhatIsHeldBelowTheInstallation(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for who, want := range map[string][]model.Permission{
		nobody:      {},
		mcpOnly:     {model.ManageEnvServers},
		"developer": {model.ViewProjects, model.CreateTasks},
		"admin":     model.Permissions,
	} {
		assert.Equal(t, want, servertest.Get[model.Me](f.callers[who], "/me").PermissionsAnywhere, who)
	}
}
