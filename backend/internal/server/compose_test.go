package server_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

var (
	inDepot   = model.Place{Project: "depot", Environment: "default"}
	depotHome = model.Home{Scope: model.EnvironmentScope, Project: "depot", Environment: "default"}
)

func wiki(url string) model.ServerSpec {
	headers := []model.Row{{Name: "Authorization", Secret: "token"}}
	return model.ServerSpec{Name: "wiki", Definition: model.Definition{URL: url, Headers: headers}}
}

// seedDepot runs operations of every package, each of which needs what an earlier one wrote.
func seedDepot(ctx context.Context, core *servertest.Core, change access.Change, url string) (task *model.Task, err error) {
	for _, operation := range []func() (any, error){
		func() (any, error) { return core.Projects.CreateProject(ctx, change, model.ProjectSpec{Name: "depot"}) },
		func() (any, error) {
			input := model.SecretInput{Value: new("first"), ExposeAs: new("SHOP_TOKEN"), Destinations: []string{"task", url}}
			return core.Projects.PutSecret(ctx, change, inDepot, "token", input)
		},
		func() (any, error) { return core.Catalog.CreateServer(ctx, change, depotHome, wiki(url)) },
		func() (any, error) {
			return core.Access.CreateUser(ctx, change, model.UserSpec{Email: "dev@example.com"})
		},
		func() (any, error) {
			return core.Access.CreateTeam(ctx, change, model.TeamSpec{Name: "devs", Members: []string{"dev@example.com"}})
		},
		func() (any, error) {
			role := model.RoleSpec{Name: "runner", Permissions: []model.Permission{model.CreateTasks}}
			return core.Access.CreateRole(ctx, change, role)
		},
		func() (any, error) {
			return core.Access.CreateGrant(ctx, change, model.GrantSpec{Team: "devs", Role: "runner", Place: inDepot})
		},
		func() (_ any, err error) {
			request := model.LaunchRequest{Agent: model.Claude, User: "dev@example.com", Refs: model.Refs{Required: []string{"wiki"}}}
			task, err = core.Tasks.LaunchIn(ctx, change, "depot", request, "")
			return task, err
		},
		func() (any, error) {
			return core.Projects.PutSecret(ctx, change, inDepot, "token", model.SecretInput{Value: new("second")})
		},
		func() (any, error) {
			return core.Tasks.Extend(ctx, change, task.ID, model.Extension{TTLSeconds: int64(model.MaxTaskTTL.Seconds())})
		},
	} {
		if _, err := operation(); err != nil {
			return nil, err
		}
	}
	return task, nil
}

// rowCounts counts the rows of every table that a change can write.
func rowCounts(t *testing.T, s *servertest.Server) map[string]int {
	t.Helper()
	d, counts := tables{t, s.DB()}, map[string]int{}
	for _, table := range []string{
		"revisions", "ciphertexts", "audit_events", "users", "teams", "memberships", "roles", "grants", "projects",
		"environments", "servers", "secrets", "mentions", "snapshots", "snapshot_uses", "tasks",
	} {
		counts[table] = d.count(table)
	}
	return counts
}

func TestOperationsReadEachOthersWritesAndCommitTogether(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	core := s.Core()
	caller := core.Caller(s.Admin)
	var task *model.Task
	require.NoError(t, core.Access.Change(t.Context(), caller, func(change access.Change) (err error) {
		task, err = seedDepot(t.Context(), core, change, "https://wiki.example.com")
		return err
	}))

	var actions []string
	for _, event := range slices.Backward(events(s, "")) {
		if event.RequestID == caller.Request.ID || event.Action == model.LaunchAction {
			actions = append(actions, event.Action)
		}
	}
	assert.Equal(t, []string{
		"project.create", "secret.create", "server.create", "user.create", "team.create", "role.create", "grant.create",
		"task.launch", "secret.update", "task.extend",
	}, actions)
	assert.Equal(t, "first", secretOf(s, *task), "the version that was retired in the same change is still pinned")
	assert.Equal(t, "second", secretOf(s, s.Admin.Launch("depot", asClaude)))
}

func TestAChangeWhoseLastOperationFailsStoresNothing(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	core, ctx := s.Core(), t.Context()
	before := rowCounts(t, s)

	err := core.Access.Change(ctx, core.Caller(s.Admin), func(change access.Change) error {
		if _, err := seedDepot(ctx, core, change, "https://undone.example.com"); err != nil {
			return err
		}
		_, err := core.Catalog.CreateServer(ctx, change, depotHome, wiki("https://twin.example.com"))
		return err
	})
	require.ErrorContains(t, err, `The server "wiki" already exists`)
	assert.Equal(t, before, rowCounts(t, s))

	// Nor did any cache keep what the change had read of its own writes.
	_, err = core.Projects.Project(ctx, core.Caller(s.Admin), "depot")
	assert.True(t, model.IsKind(err, model.KindNotFound), err)
	_, err = core.Access.Role(core.Caller(s.Admin), "runner")
	assert.True(t, model.IsKind(err, model.KindNotFound), err)
	var task *model.Task
	require.NoError(t, core.Access.Change(ctx, core.Caller(s.Admin), func(change access.Change) (err error) {
		task, err = seedDepot(ctx, core, change, "https://kept.example.com")
		return err
	}))
	server, err := core.Catalog.Server(ctx, core.Caller(s.Admin), depotHome, "wiki", "")
	require.NoError(t, err)
	assert.Equal(t, []string{"https://kept.example.com", "https://kept.example.com"}, []string{server.URL, task.Snapshot.Servers[0].URL})
}

func TestADryRunOfSeveralOperationsStoresNothing(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	core, ctx := s.Core(), t.Context()
	before, caller := rowCounts(t, s), core.Caller(s.Admin)
	caller.Request.DryRun = true
	require.NoError(t, core.Access.Change(ctx, caller, func(change access.Change) error {
		task, err := seedDepot(ctx, core, change, "https://wiki.example.com")
		require.NoError(t, err)
		_, err = core.Tasks.FinishIn(ctx, change, task.ID, model.Revoked)
		require.NoError(t, err)
		return core.Projects.DeleteProject(ctx, change, "depot")
	}))
	assert.Equal(t, before, rowCounts(t, s))
}

func TestEachOperationHasItsOwnRuleAndPrecondition(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	s.Admin.Must(http.StatusCreated, "POST /roles", object{"name": "founder", "permissions": []string{"projects:create"}})
	core, ctx, founder := s.Core(), t.Context(), s.Member("founder", model.Installation)
	secret := model.SecretInput{Value: new("value")}
	change := func(then func(access.Change) error) error {
		return core.Access.Change(ctx, core.Caller(founder), func(change access.Change) error {
			_, err := core.Projects.CreateProject(ctx, change, model.ProjectSpec{Name: "depot"})
			require.NoError(t, err)
			// Only the grant that came with the project allows this.
			_, err = core.Projects.PutSecret(ctx, change.IfMatch(`"0"`), inDepot, "token", secret)
			require.NoError(t, err)
			return then(change)
		})
	}

	err := change(func(change access.Change) error {
		_, err := core.Projects.PutSecret(ctx, change, model.Place{Project: "shop", Environment: "default"}, "token", secret)
		return err
	})
	assert.True(t, model.IsKind(err, model.KindNotFound), err)
	err = change(func(change access.Change) error {
		_, err := core.Projects.PutSecret(ctx, change.IfMatch(`"0"`), inDepot, "token", secret)
		return err
	})
	assert.True(t, model.IsKind(err, model.KindStale), err)
	err = change(func(change access.Change) error {
		_, _ = core.Projects.PutSecret(ctx, change.IfMatch(`"0"`), inDepot, "token", secret)
		return nil
	})
	assert.True(t, model.IsKind(err, model.KindStale), "an operation that failed half way cannot be overlooked: %v", err)
	err = change(func(change access.Change) error {
		_, _ = core.Catalog.Publish(ctx, change, nil)
		return nil
	})
	assert.True(t, model.IsKind(err, model.KindForbidden), "nor can one that failed before it began: %v", err)
	s.Admin.Must(http.StatusNotFound, "GET /projects/depot", nil)

	require.NoError(t, change(func(change access.Change) error {
		_, err := core.Projects.PutSecret(ctx, change, inDepot, "token", secret)
		return err
	}))
	assert.Equal(t, 2, servertest.Get[model.Secret](founder, "/projects/depot/environments/default/secrets/token").Version)
}

func TestAnOperationMustAccountForItself(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	core, ctx := s.Core(), t.Context()
	before := rowCounts(t, s)
	save := func(op *access.Operation) error {
		return op.SaveRole(&model.Role{RoleSpec: model.RoleSpec{Name: "quiet"}})
	}
	for want, apply := range map[string]func(*access.Operation) error{
		"wrote without recording":          save,
		"wrote without recording an audit": func(op *access.Operation) error { op.Unchanged(); return save(op) },
		"nor said that it changed nothing": func(*access.Operation) error { return nil },
	} {
		assert.ErrorContains(t, core.Access.Change(ctx, core.Caller(s.Admin), func(change access.Change) error {
			return change.Do(ctx, access.Anyone, apply)
		}), want)
	}
	assert.ErrorContains(t, core.Access.RuntimeChange(ctx, core.Caller(s.Admin), func(change access.Change) error {
		_, err := core.Projects.CreateProject(ctx, change, model.ProjectSpec{Name: "depot"})
		return err
	}), "only a configuration transaction")
	assert.Equal(t, before, rowCounts(t, s))
}

func TestEveryEditGivesAThingANewRevision(t *testing.T) {
	t.Parallel()
	s := startShop(t)
	// A team without members is in no cache, and so has no topic to raise.
	revision := servertest.As[model.Team](s.Admin.Must(http.StatusCreated, "POST /teams", object{"name": "empty"})).Revision
	for i := range 3 {
		end(s, s.Admin.Launch("shop", asClaude))
		for range i {
			team := servertest.As[model.Team](s.Admin.Must(http.StatusOK, "PUT /teams/empty", object{"name": "empty", "description": fmt.Sprint(revision)}))
			require.Greater(t, team.Revision, revision)
			revision = team.Revision
		}
	}
}
