package store_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
	"loadout/internal/store"
)

type object = map[string]any

var asClaude = model.LaunchRequest{Agent: model.Claude}

func startShop(t *testing.T) *servertest.Server {
	s := servertest.Start(t)
	s.Admin.Must(http.StatusCreated, "POST /projects", object{"name": "shop"})
	return s
}

// searchPages follows a list to its end.
func searchPages[T any](c *servertest.Client, path string) (pages [][]T) {
	for cursor := ""; ; {
		page := servertest.Get[model.Page[T]](c, path+"&cursor="+url.QueryEscape(cursor))
		if pages, cursor = append(pages, page.Items), page.NextCursor; cursor == "" {
			return pages
		}
	}
}

func TestASearchIgnoresCaseInAnyScriptAndTakesNoPattern(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	finds := map[string]string{
		"ÉCOLE d'été": "école D'ÉTÉ", "Привет": "пРИВЕТ", "ΟΔΟΣ 1": "οδος", "İstanbul": "istanbul", "ĲSSEL 𐐀": "ĳssel 𐐨", "数据库": "据",
		"100%": "0%", "a_b": "_", "x*y?": "*Y?", "[draft]": "[D", "one]": "e]", `c:\temp`: `\T`, "v1.2 (rc|^$)": "1.2 (RC|^$)", "{3}+": "{3}+",
	}
	for label := range finds {
		s.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Label: label})
	}
	for label, search := range finds {
		tasks := servertest.Get[model.Page[model.Task]](s.Admin, "/tasks?q="+url.QueryEscape(search)).Items
		if assert.Len(t, tasks, 1, search) {
			assert.Equal(t, label, tasks[0].Label)
		}
	}
	for _, search := range []string{"ecole", "x.y", "[a-z]", "%%", "***="} {
		assert.Empty(t, servertest.Get[model.Page[model.Task]](s.Admin, "/tasks?q="+url.QueryEscape(search)).Items, search)
	}

	s.Admin.Must(http.StatusCreated, "POST /users", object{"email": "ci@example.com", "name": "Überwachung", "service": true})
	assert.Len(t, servertest.Get[model.Page[model.User]](s.Admin, "/users?q="+url.QueryEscape("üBER")).Items, 1)
}

func TestEachPageOfASearchLooksAtABoundedStretchOfHistory(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	task := s.Admin.Launch("shop", asClaude)
	s.Admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/end", nil)
	s.CopyTask(task.ID, store.TestSearchWindow+10)

	// The window ends with copy 12, since the real task is part of it.
	pages := searchPages[model.Task](s.Admin, "/tasks?q=nothing")
	assert.Equal(t, [][]model.Task{{}, {}}, pages)
	for _, filter := range []string{"project=shop&environment=none", "project=shop&status=revoked", "user=" + s.Admin.Email + "&project=none"} {
		assert.Len(t, searchPages[model.Task](s.Admin, "/tasks?q=copy&"+filter), 2, filter)
	}
	assert.Len(t, searchPages[model.Task](s.Admin, "/tasks?q=copy&status=revoked"), 1, "an index has those")
	pages = searchPages[model.Task](s.Admin, "/tasks?q=8000-10000000001")
	require.Len(t, pages, 2)
	assert.Equal(t, []int{8, 2}, []int{len(pages[0]), len(pages[1])})

	// An event that is older than the window must wait for its turn, and come only once.
	_, err := s.DB().Exec("INSERT INTO audit_events VALUES ('0', $1, 'system', 'x.y', '8000-10000000001', '', '', NULL, '', '')", model.Now())
	require.NoError(t, err)
	events := searchPages[model.AuditEvent](s.Admin, "/audit-events?q=8000-10000000001")
	require.Len(t, events, 2)
	assert.Equal(t, []int{8, 3}, []int{len(events[0]), len(events[1])})
	assert.Equal(t, "x.y", events[1][2].Action)
}
