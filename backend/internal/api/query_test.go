package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMistakenQueryIsRefusedByName(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	task := s.With(admin.Launch("shop", asClaude).Token)
	for _, test := range []struct {
		client     *client
		path, name string
	}{
		{admin, "/tasks?staus=active", `"staus"`},
		{admin, "/tasks?Status=active", `"Status"`},
		{admin, "/tasks?status=active&status=ended", `"status"`},
		{admin, "/tasks?=active", `""`},
		{admin, "/projects/shop?q=x", `"q"`},
		{task, "/tasks/self/config?nodes=read", `"nodes"`},
	} {
		assert.Contains(t, problem(test.client.Must(http.StatusBadRequest, "GET "+test.path, nil)).Detail, test.name)
	}
	admin.Must(http.StatusNotFound, "GET /taks?status=active", nil)
	admin.Must(http.StatusMethodNotAllowed, "GET /task-revocations?user=a", nil)
	twice := admin.Must(http.StatusUnprocessableEntity, "DELETE /projects/shop?dryRun=false&dryRun=true", nil)
	assert.Equal(t, []string{"dryRun"}, badFields(twice))
}
