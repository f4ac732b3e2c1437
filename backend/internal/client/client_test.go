package client

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

// The tests of package cli call every route on a real server. These cover what such a server never does.

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := New(server.URL, "token\n")
	require.NoError(t, err)
	return client
}

func TestNew(t *testing.T) {
	for _, address := range []string{"https://example.com/loadout", "https://example.com/loadout/", " https://example.com/loadout/api/v1/\n"} {
		client, err := New(address, "")
		require.NoError(t, err)
		assert.Equal(t, "https://example.com/loadout", client.URL())
	}
	for _, address := range []string{"", "example.com", "localhost:8080", "ftp://example.com", "https://dev:pw@example.com", "https://example.com/?a=b"} {
		_, err := New(address, "")
		assert.ErrorContains(t, err, "must look like", address)
	}
}

func TestAnswersThatAreNotLoadouts(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"200 OK": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") },
		"502 Bad Gateway": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"error": "down"}`, http.StatusBadGateway)
		},
		"redirects to /elsewhere": func(w http.ResponseWriter, r *http.Request) {
			assert.NotEqual(t, "/elsewhere", r.URL.Path, "the redirect was followed")
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
	} {
		_, err := clientOf(t, handler).Me(t.Context())
		assert.ErrorIs(t, err, ErrUnreachable)
		assert.ErrorContains(t, err, want)
	}
}

func TestNamesStayInTheirSegment(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/api/v1/tasks/a%2Frevoke%3F", r.RequestURI)
		assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
		http.Error(w, `{"status": 404, "code": "not_found", "detail": "No such task."}`, http.StatusNotFound)
	})
	_, err := client.Task(t.Context(), "a/revoke?")
	assert.EqualError(t, err, "No such task.")
	assert.True(t, HasStatus(err, http.StatusNotFound))
}

func TestListsFollowTheirPages(t *testing.T) {
	all := make([]model.Task, 2*model.MaxPageSize+1)
	for i := range all {
		all[i].ID = fmt.Sprintf("%05d", i)
	}
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		next := slices.IndexFunc(all, func(task model.Task) bool { return task.ID > r.FormValue("cursor") })
		page := model.PageOf(all[next:], model.PageQuery{Limit: limit}, func(task model.Task) string { return task.ID })
		assert.NoError(t, json.NewEncoder(w).Encode(page))
	})
	for limit, want := range map[int]int{0: len(all), 3: 3, model.MaxPageSize + 1: model.MaxPageSize + 1} {
		tasks, err := client.Tasks(t.Context(), model.TaskFilter{}, limit)
		require.NoError(t, err)
		assert.Equal(t, all[:want], tasks)
	}
}
