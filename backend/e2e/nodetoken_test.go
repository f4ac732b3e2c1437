//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/keyring"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestTheNodeOfATaskFromSchema1HasATokenThatOutlastsItsKey(t *testing.T) {
	t.Parallel()
	upgradeFromSchema1(t, "SELECT 1", nil, func(t *testing.T, s opsShop, secrets fixtureSecrets) {
		nodeToken := func() string {
			return servertest.Get[model.TaskConfig](s.With(secrets.TaskToken), "/tasks/self/config?node=read").Token
		}
		before, fresh := nodeToken(), keyring.Generate()

		s.restartWithKeys(fresh, secrets.Key)
		s.rotateKey()
		s.restartWithKeys(fresh)

		assert.Equal(t, "read", servertest.Get[model.TaskConfig](s.With(before), "/tasks/self/config").Node)
		assert.Equal(t, before, nodeToken())
		s.With(before).Must(http.StatusForbidden, "POST /tasks/self/end", nil)
	})
}
