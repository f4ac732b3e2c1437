package api_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func TestAServersToolTimeoutReachesTheAgentsConfiguration(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	for _, delivery := range []string{"gateway", "direct"} {
		admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers",
			object{"name": delivery, "url": "https://example.com/mcp", "delivery": delivery, "toolTimeoutSeconds": 4321})
		task := admin.Launch("shop", model.LaunchRequest{Agent: model.Codex, Refs: model.Refs{Required: []string{delivery}}})

		given := config(s, task)
		require.Len(t, given.Servers, 1)
		assert.Equal(t, 4321, given.Servers[0].ToolTimeoutSeconds, delivery)
		assert.Regexp(t, `tool_timeout_sec ?= ?4321\b`, fmt.Sprint(given.Files, given.Args), delivery)
	}
}
