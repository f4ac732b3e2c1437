package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// story reads some events a page of one at a time, each as its action and target.
func story(c *client, query string) (told []string) {
	for page := (model.Page[model.AuditEvent]{}); ; {
		page = servertest.Get[model.Page[model.AuditEvent]](c, "/audit-events?limit=1&"+query+"&cursor="+page.NextCursor)
		for _, event := range page.Items {
			told = append(told, event.Action+" "+event.Target)
		}
		if page.NextCursor == "" {
			return told
		}
	}
}

func auditor(s *servertest.Server) *client {
	s.Admin.Must(http.StatusCreated, "POST /roles", object{"name": "auditor", "permissions": []string{"audit:view"}})
	return s.Member("auditor", model.Installation)
}

func TestAServersHistoryFollowsItsRenamesAndLeavesOutItsNamesakes(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	server := func(name, description string) object {
		return object{"name": name, "url": "https://example.com/mcp", "description": description}
	}
	const servers = shop + "/mcp-servers"
	admin.Must(http.StatusCreated, "POST "+servers, server("hub", "a predecessor"))
	admin.Must(http.StatusNoContent, "DELETE "+servers+"/hub", nil)
	for _, home := range []string{"", shop, shopEnv} {
		admin.Must(http.StatusCreated, "POST "+home+"/mcp-servers", server("git", ""))
	}
	admin.Must(http.StatusOK, "PUT "+servers+"/git", server("git", `{"field":"name",`))
	admin.Must(http.StatusOK, "PUT "+servers+"/git", server("hub", ""))
	admin.Must(http.StatusCreated, "POST "+servers, server("git", "a successor"))
	admin.Must(http.StatusOK, "PUT "+servers+"/hub", server("GitHub", ""))
	admin.Must(http.StatusOK, "PUT "+servers+"/github", server("GitHub", "edited"))
	admin.Must(http.StatusCreated, "POST "+servers, server("github-2", ""))
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/github", object{"value": "Zq81x-value"})

	reader := auditor(s)
	for query, want := range map[string][]string{
		"project=shop&server=github": {
			"server.update GitHub", "server.update GitHub", "server.update hub", "server.update git", "server.create git",
		},
		"project=shop&server=github&action=server.create": {"server.create git"},
		"project=shop&server=git":                         {"server.create git"},
		"project=shop&environment=default&server=git":     {"server.create git"},
		"server=git":                        {"server.create git"},
		"server=github":                     nil,
		"target=GITHUB":                     {"secret.create github", "server.update GitHub", "server.update GitHub"},
		"target=github&environment=default": {"secret.create github"},
		"target=hub&action=server.delete":   {"server.delete hub"},
	} {
		assert.Equal(t, want, story(reader, query), query)
	}
	assert.Equal(t, []string{"server"},
		badFields(reader.Must(http.StatusUnprocessableEntity, "GET /audit-events?server=a&target=a", nil)))

	owner := s.Member(model.OwnerRole, inShop)
	assert.Len(t, story(owner, "project=shop&server=github"), 5)
	owner.Must(http.StatusForbidden, "GET /audit-events?server=git", nil)
}

func TestEventsSayWhoseTokenAndWhichTask(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	bot := servertest.As[model.User](
		admin.Must(http.StatusCreated, "POST /users", object{"email": "bot@example.com", "service": true}))
	token := servertest.As[model.Token](
		admin.Must(http.StatusCreated, "POST /users/"+bot.ID+"/tokens", object{"name": "ci"}))
	admin.Must(http.StatusOK, "PUT /tokens/"+token.ID, object{"name": "CI"})
	admin.Must(http.StatusNoContent, "DELETE /tokens/"+token.ID, nil)
	task := admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Label: "Fix the till"})
	admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/end", nil)

	reader := auditor(s)
	ofToken := items[model.AuditEvent](reader, "/audit-events?target=ci")
	require.Len(t, ofToken, 3)
	for _, event := range ofToken {
		assert.Equal(t, bot.Email, event.Owner, event.Action)
	}
	for c, visible := range map[*client]bool{reader: false, admin: true} {
		ofTask := items[model.AuditEvent](c, "/audit-events?target="+task.ID)
		require.Len(t, ofTask, 2)
		for _, event := range ofTask {
			assert.Equal(t, &model.EventTask{Label: task.Label, User: task.User, Visible: visible}, event.Task)
		}
	}
}
