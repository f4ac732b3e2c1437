package api_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const retryKey = "Idempotency-Key"

func TestARepeatGetsTheFirstReplyAndChangesNothing(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /projects/shop/launch", object{"agent": "claude"})
	secret := "/projects/shop/environments/default/secrets/token"
	for _, request := range []struct {
		route   string
		body    any
		headers []string
	}{
		{"POST /tokens", object{"name": "ci"}, nil},
		{"POST /projects", object{"name": "blog"}, nil},
		{"PUT " + secret, object{"value": "first"}, []string{"If-Match", `"0"`}},
		{"PUT " + secret, object{"value": "second"}, nil},
		{"DELETE " + secret, nil, nil},
		{"DELETE /projects/blog", nil, []string{"Prefer", "return=representation"}},
		{"POST /task-revocations", object{"user": servertest.AdminEmail}, nil},
		{"PUT /me/password", object{"currentPassword": servertest.AdminPassword, "password": "another long password"}, nil},
	} {
		headers := append([]string{retryKey, "k"}, request.headers...)
		first := admin.Do(request.route, request.body, headers...)
		require.Less(t, first.Status, http.StatusMultipleChoices, first.Body)
		awaitKeptReplies(t, s)
		events := items[model.AuditEvent](admin, "/audit-events")

		again := admin.Do(request.route, request.body, headers...)
		first.Header.Del("Date")
		again.Header.Del("Date")
		assert.Equal(t, first, again, request.route)
		assert.Equal(t, events, items[model.AuditEvent](admin, "/audit-events"), request.route)
	}
}

// awaitKeptReplies is needed because a reply is kept once it has been sent.
func awaitKeptReplies(t *testing.T, s *servertest.Server) {
	t.Helper()
	db := s.DB()
	require.Eventually(t, func() bool {
		var waiting int
		return db.QueryRow("SELECT count(*) FROM receipts WHERE reply IS NULL").Scan(&waiting) == nil && waiting == 0
	}, time.Minute, 5*time.Millisecond)
}

func TestOnlyTheSameRequestWithTheSameCredentialIsARepeat(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	browser := s.Login(servertest.AdminEmail, servertest.AdminPassword)
	create := func(c *client, name, key string) string {
		return servertest.As[model.Token](c.Must(http.StatusCreated, "POST /tokens", object{"name": name}, retryKey, key)).Token
	}
	admin.Must(http.StatusOK, "POST /tokens?dryRun=true", object{"name": "ci"}, retryKey, "k")
	tokens := []string{create(admin, "ci", "k"), create(admin, "ci", "other"), create(admin, "cd", "k"), create(browser, "ci", "k")}
	assert.Len(t, model.SortedSet(tokens), 4)

	awaitKeptReplies(t, s)
	var stored []byte
	require.NoError(t, s.DB().QueryRow("SELECT reply FROM receipts").Scan(&stored))
	assert.NotContains(t, string(stored), "Status", "a reply is sealed")
}

func TestARefusalLeavesItsKeyFree(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	const create = "POST /projects/blog/environments"
	admin.Must(http.StatusNotFound, create, object{"name": "staging"}, retryKey, "k")
	admin.Must(http.StatusCreated, "POST /projects", object{"name": "blog"}, retryKey, "k")
	admin.Must(http.StatusCreated, create, object{"name": "staging"}, retryKey, "k")
}

func TestRepeatsThatRaceMakeOneChange(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	replies := make([]*servertest.Reply, 8)
	var racing sync.WaitGroup
	for i := range replies {
		racing.Go(func() { replies[i] = admin.Do("POST /tokens", object{"name": "ci"}, retryKey, "k") })
	}
	racing.Wait()
	var bodies []string
	for _, reply := range replies {
		if reply.Status == http.StatusCreated {
			bodies = append(bodies, reply.Body)
		} else {
			assert.Equal(t, "already_done", problem(reply).Code)
		}
	}
	assert.Len(t, model.SortedSet(bodies), 1)
	assert.Len(t, items[model.Token](admin, "/tokens?q=ci"), 1)
}

func TestARepeatWhoseReplyWasTooLargeToKeepSaysThatItIsDone(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	var args []string
	for range 100 {
		args = append(args, strings.Repeat("a", 3000))
	}
	spec := object{"name": "large", "transport": "stdio", "command": "server", "args": args}
	admin.Must(http.StatusCreated, "POST /mcp-servers", spec, retryKey, "k")
	assert.Equal(t, "already_done", problem(admin.Must(http.StatusConflict, "POST /mcp-servers", spec, retryKey, "k")).Code)
}
