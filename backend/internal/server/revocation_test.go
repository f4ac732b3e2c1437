package server_test

import (
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/servertest"
	"loadout/internal/store"
)

func TestARevocationsReplyIsPagedAndSumsUpAllItsTasks(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	d := tables{t, s.DB()}
	s.CopyTask(s.Admin.Launch("shop", asClaude).ID, 1200)
	s.Admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/key", object{"value": "v", "exposeAs": "KEY"})
	s.Admin.Launch("shop", asClaude)
	revoke := func(status int, query string) model.RevokedTasks {
		reply := s.Admin.Must(status, "POST /task-revocations?"+query, model.Revocation{User: servertest.AdminEmail})
		return servertest.As[model.RevokedTasks](reply)
	}
	requirePages := func(query string, first model.RevokedTasks) {
		second := revoke(http.StatusOK, query+"&cursor="+url.QueryEscape(first.NextCursor))
		require.Equal(t, []int{1000, 202}, []int{len(first.Items), len(second.Items)})
		assert.Equal(t, []string{"copy 203", "copy 202", ""}, []string{first.Items[999].Label, second.Items[0].Label, second.NextCursor})
		assert.Contains(t, first.Items[0].HeldSecrets, "key")
		for _, page := range []model.RevokedTasks{first, second} {
			assert.Equal(t, 1202, page.Total)
			assert.Contains(t, page.HeldSecrets, "key")
			assert.NotZero(t, page.Holders)
		}
	}

	preview := revoke(http.StatusOK, "dryRun=true")
	requirePages("dryRun=true", preview)
	s.Admin.Must(http.StatusUnprocessableEntity, "POST /task-revocations?cursor="+preview.NextCursor, model.Revocation{User: servertest.AdminEmail})
	require.Zero(t, d.count("tasks WHERE status = 'revoked'"))

	done := revoke(http.StatusOK, "")
	assert.Zero(t, d.count("tasks WHERE status = 'active'"))
	assert.Equal(t, model.Revoked, done.Items[0].Status)
	s.Admin.Launch("shop", asClaude)
	requirePages("", done)
	assert.Equal(t, 1, d.count("tasks WHERE status = 'active'"), "a later page revokes nothing")
	assert.Equal(t, 1, revoke(http.StatusOK, "limit=5").Total)
}

func TestARevocationThatTheDatabaseCannotRunBlocksNoLaterChange(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	s.Admin.Launch("shop", asClaude)
	// No statement takes so many parameters.
	crowd := store.TaskChoice{In: model.PlaceSet{Places: slices.Repeat([]model.Place{{Project: "shop"}}, 70_000)}}
	require.Error(t, s.Core().Access.ChangeAs(t.Context(), access.System, store.Configuration, func(op *access.Operation) error {
		op.Unchanged()
		return op.RevokeLater(crowd)
	}))
	s.Admin.Must(http.StatusCreated, "POST /projects", object{"name": "blog"})
}

func TestARevocationMustNameSomethingWhereItLooks(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	s.Admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/gone", object{"value": "v", "exposeAs": "GONE"})
	s.Admin.Launch("shop", asClaude)
	s.Admin.Must(http.StatusNoContent, "DELETE "+shopEnv+"/secrets/gone", nil)
	s.Admin.Must(http.StatusCreated, "POST /projects", object{"name": "blog"})
	blogger := s.Member("project-admin", model.Place{Project: "blog"})

	const revoke = "POST /task-revocations"
	s.Admin.Must(http.StatusUnprocessableEntity, revoke, model.Revocation{Project: "blog", Secret: "gone"})
	blogger.Must(http.StatusUnprocessableEntity, revoke, model.Revocation{Secret: "gone"})
	for _, cursor := range []string{"1.a.b", "1.a.b.c", "1..", "x"} {
		s.Admin.Must(http.StatusUnprocessableEntity, revoke+"?cursor="+cursor, model.Revocation{Secret: "gone"})
	}
	assert.Equal(t, 1, servertest.As[model.RevokedTasks](s.Admin.Must(http.StatusOK, revoke, model.Revocation{Secret: "gone"})).Total)
	s.Admin.Must(http.StatusOK, revoke, model.Revocation{Project: "shop", Secret: "gone"})
}

func TestASweepFindsItsTasksAmongManyOthers(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	d := tables{t, s.DB()}
	s.CopyTask(s.Admin.Launch("shop", asClaude).ID, 20_010)
	user := s.Member("developer", model.Place{Project: "shop"})
	// The first reading ends with copy 12.
	d.exec("UPDATE tasks SET user_email = $1 WHERE label IN ('copy 1', 'copy 11', 'copy 12', 'copy 13')", user.Email)
	s.Admin.Must(http.StatusOK, "POST /task-revocations", model.Revocation{User: user.Email})
	assert.Equal(t, 4, d.count("tasks WHERE status = 'revoked'"))
}
