//go:build e2e

package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestTheSDKsWrappingForOlderClientsIsNoChange(t *testing.T) {
	t.Parallel()
	origin := startNode(t, "../../e2e/sdk2-server.mjs")
	configure := func(query string) {
		reply, err := http.Get(origin + "/settings?" + query)
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
	}
	revisions := map[string]string{"2025": "2025-11-25", "2026": "2026-07-28"}
	loadout := gatewaytest.Seed(t, servertest.StartProcess(t))
	for pinnedIn := range revisions {
		configure("unit=metres&only=" + pinnedIn)
		spec := model.ServerSpec{Definition: model.Definition{URL: origin + "/mcp"}}
		spec.Tools = loadout.Pins(spec)
		task := loadout.Launch(spec)
		for listedIn, revision := range revisions {
			configure("unit=metres&only=" + listedIn)
			session := task.Connect(nil)
			require.Equal(t, revision, session.InitializeResult().ProtocolVersion)
			assert.Equal(t, []string{"either", "identified", "list", "object", "recursive"}, session.ToolNames(),
				"pinned in %s and listed in %s", pinnedIn, listedIn)
			assert.Equal(t, "measured", session.Call("list"))
			assert.Empty(t, loadout.Drifts())

			configure("unit=feet&only=" + listedIn)
			assert.Empty(t, session.ToolNames())
			drifts := loadout.Drifts()
			assert.Len(t, drifts, len(spec.Tools))
			for _, drift := range drifts {
				if drift.Tool == "list" {
					assert.Equal(t, []model.Change{{Field: "outputSchema.description", Before: "In metres.", After: "In feet."}}, drift.Changes)
				}
			}
		}
	}
}
