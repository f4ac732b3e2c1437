package api_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/agents"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestTasksOfOneSnapshotEachGetTheConfigurationThatIsRenderedForThem(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token", object{"value": "a \"quoted\" $value", "exposeAs": "SHOP_TOKEN"})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", withSecret("docs", "https://docs.example.com/mcp", "token"))
	for _, agent := range model.Agents {
		for _, dir := range []string{"/run/one", "/run/one", "/run/two"} {
			task := admin.Launch("shop", model.LaunchRequest{Agent: agent})
			reply := s.With(task.Token).Must(http.StatusOK, "GET /tasks/self/config?dir="+dir, nil)
			config := servertest.As[model.TaskConfig](reply)
			require.Equal(t, task.ID, config.TaskID)
			require.Equal(t, s.URL+"/mcp/"+task.ID+"/docs", config.Servers[0].URL)
			require.Equal(t, []model.TaskRow{{Name: "Authorization", Value: "Bearer " + task.Token}}, config.Servers[0].Headers)

			require.NoError(t, agents.Configure(&config, dir))
			config.Files = append([]model.TaskFile{}, config.Files...) // The API writes no null.
			rendered, err := json.Marshal(config)
			require.NoError(t, err)
			assert.JSONEq(t, string(rendered), reply.Body, agent)
		}
	}
}
