package api_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

var (
	toDB           = []string{"hosted:db"}
	awaitsApproval = []model.ReasonCode{model.SecretDestination}
)

func passwordOf(c *client) model.Secret { return servertest.Get[model.Secret](c, dbPassword) }

func TestAHostedServersSecretNeedsItsOwnDestination(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	admin.Must(http.StatusOK, "PUT "+dbPassword, object{"value": "shared-Zq81x", "destinations": []string{"task", "hosted:other"}})
	saved := editorOfShop(s).Must(http.StatusCreated, "POST "+shop+"/mcp-servers", hosted(t, "DB", literalHost, passwordRow))
	assert.Contains(t, warningCodes(servertest.As[model.Server](saved).Warnings), model.WarnSecretDestination)
	admin.Trust(hostedDB)

	result := testOf(admin, hostedDB)
	assert.EqualValues(t, model.SecretDestination, result.Code)
	assert.Equal(t, "The secret password may not be given to the hosted server db.", result.Message)
	assert.Equal(t, toDB, passwordOf(admin).PendingDestinations)
	for _, bad := range []string{"hosted:", "hosted:a/b", "hosted://db", "hosted:db ", "hosted:*"} {
		reply := admin.Must(http.StatusUnprocessableEntity, "PUT "+dbPassword, object{"destinations": []string{bad}})
		assert.Equal(t, []string{"destinations[0]"}, badFields(reply), bad)
	}

	approved := servertest.As[model.Secret](admin.Must(http.StatusOK, "PUT "+dbPassword, object{"destinations": []string{"hosted:Db"}}))
	assert.Equal(t, toDB, approved.Destinations)
	require.NotNil(t, approved.Effects)
	assert.Contains(t, approved.Effects.Summary, "The secret password of shop/default will be given to the hosted server db.")
	assert.True(t, testOf(admin, hostedDB).OK)
}

func TestATaskGetsAnHTTPServerAndNoneOfTheCommandsValues(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	addHostedDB(t, admin)
	assert.Equal(t, toDB, passwordOf(admin).Destinations, "the save approves that, and not the task")
	task := admin.Launch("shop", needingDB)
	server := config(s, task).Servers[0]
	assert.Equal(t, model.HTTP, server.Transport)
	delivered := s.With(task.Token).Must(http.StatusOK, "GET /tasks/self/config", nil).Body
	for _, private := range []string{"Zq81x", "PASSWORD", literalHost.Value, serveArgument} {
		assert.NotContains(t, delivered, private)
	}
	assert.NotContains(t, admin.Must(http.StatusOK, "GET /tasks/"+task.ID, nil).Body, "Zq81x")

	admin.Must(http.StatusOK, "PUT "+dbPassword, object{"value": "rotated"})
	assert.Equal(t, loginOf(literalHost.Value, "shared-Zq81x"), loginIn(t, s, task), "a running task keeps its version")
	assert.Equal(t, loginOf(literalHost.Value, "rotated"), loginIn(t, s, admin.Launch("shop", needingDB)))
}

func TestLeavingTheHostTakesTrustAndTheTasksDestination(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	spec := addHostedDB(t, admin)
	spec.Delivery = model.Direct
	editorOfShop(s).Must(http.StatusOK, "PUT "+hostedDB, spec)
	assert.ElementsMatch(t, []model.ReasonCode{model.Untrusted, model.SecretDestination}, reasonsOf(t, admin, "db"))
	assert.Equal(t, []string{model.TaskDestination}, passwordOf(admin).PendingDestinations)
}

func TestARenameCannotTakeOverADestination(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	addHostedDB(t, admin)
	editor, other := editorOfShop(s), hosted(t, "other", passwordRow)
	editor.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", other)
	admin.Trust(shop + "/mcp-servers/other")

	editor.Must(http.StatusNoContent, "DELETE "+hostedDB, nil)
	other.Name = "db"
	editor.Must(http.StatusOK, "PUT "+shop+"/mcp-servers/other", other)
	assert.Equal(t, []model.ReasonCode{model.Untrusted}, reasonsOf(t, admin, "db"))

	admin.Trust(hostedDB)
	other.Name = "DB"
	assert.True(t, servertest.As[model.Server](editor.Must(http.StatusOK, "PUT "+hostedDB, other)).Trusted, "letter case makes no other name")
}

func TestAnOverlayCannotRedirectAHostedServersSecret(t *testing.T) {
	t.Parallel()
	for name, binding := range map[string]model.BindingSpec{
		"to another host": overlayOf(model.ProjectScope, model.Row{Name: "HOST", Value: "elsewhere.example.com"}),
		"to a namesake":   overlayOf(model.PlatformScope, passwordRow),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, admin := startShopWithDB(t)
			addHostedDB(t, admin)
			admin.Must(http.StatusCreated, "POST /mcp-servers?trust=true", hosted(t, "db", passwordSlot))
			editor := editorOfShop(s)

			editor.Must(http.StatusOK, "PUT "+shop+"/bindings/db?dryRun=true", binding)
			assert.Equal(t, toDB, passwordOf(admin).Destinations)
			optOut := binding
			optOut.Enabled = new(false)
			editor.Must(http.StatusOK, "PUT "+shop+"/bindings/db", optOut)
			editor.Must(http.StatusOK, "PUT "+shop+"/bindings/db", binding)
			assert.Equal(t, awaitsApproval, reasonsOf(t, admin, "db"))
			assert.Equal(t, toDB, passwordOf(admin).PendingDestinations)
			event := items[model.AuditEvent](admin, "/audit-events?action=secret.update")[0]
			assert.Equal(t, editor.Email, event.Actor)

			admin.Must(http.StatusOK, "PUT "+dbPassword, object{"destinations": toDB})
			binding.Tools = []model.ToolRule{{Name: "login"}}
			editor.Must(http.StatusOK, "PUT "+shop+"/bindings/db", binding)
			assert.Empty(t, reasonsOf(t, admin, "db"), "the same overlay stays approved")
		})
	}
}

func TestAnOverlayCannotHideWhileItsPackageIsDetached(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	addHostedDB(t, admin)
	for _, version := range []string{"1", "2"} {
		admin.Must(http.StatusCreated, "POST /packages", model.PackageFiles{Files: map[string]string{
			"package.yaml": "name: kit\nversion: '" + version + "'\nflows: [{id: pr, path: pr}]\n" +
				"mcps: [{id: db, transport: stdio, delivery: gateway, command: db, env: {HOST: none, PASSWORD: none}}]\n",
			"pr/flow.yaml": "name: pr\nnodes: [{id: work}]\n",
		}})
		admin.Trust("/packages/kit/versions/" + version + "/mcp-servers/db")
	}
	editor, kit := editorOfShop(s), shop+"/packages/kit"
	binding := overlayOf(model.PackageScope, model.Row{Name: "HOST", Value: "elsewhere.example.com"}, passwordRow)
	binding.Target.Package = "kit"
	editor.Must(http.StatusOK, "PUT "+kit, object{"version": "1"})
	editor.Must(http.StatusOK, "PUT "+shop+"/bindings/db", binding)
	editor.Must(http.StatusNoContent, "DELETE "+kit, nil)
	admin.Must(http.StatusOK, "PUT "+dbPassword, object{"destinations": toDB})

	editor.Must(http.StatusOK, "PUT "+kit+"?dryRun=true", object{"version": "1"})
	assert.Equal(t, toDB, passwordOf(admin).Destinations)
	editor.Must(http.StatusOK, "PUT "+kit, object{"version": "1"})
	assert.Equal(t, awaitsApproval, reasonsOf(t, admin, "db"))

	admin.Must(http.StatusOK, "PUT "+dbPassword, object{"destinations": toDB})
	editor.Must(http.StatusOK, "PUT "+kit, object{"version": "2"})
	assert.Empty(t, reasonsOf(t, admin, "db"), "an upgrade keeps what was approved")
}

func TestAnOverlayNeedsEachOwnersConfirmation(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	addHostedDB(t, admin)
	developer := s.Member("developer", inShop)
	for _, owner := range []*client{admin, developer} {
		owner.Must(http.StatusOK, "PUT "+dbPassword+"/personal", object{"value": "own"})
	}
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/db", overlayOf(model.ProjectScope, model.Row{Name: "HOST", Value: "new.example.com"}))
	assert.Equal(t, toDB, passwordOf(admin).Destinations)
	assert.Empty(t, reasonsOf(t, admin, "db"))
	assert.Equal(t, awaitsApproval, reasonsOf(t, developer, "db"))

	developer.Must(http.StatusOK, "PUT "+dbPassword+"/personal", object{"destinations": toDB})
	assert.Equal(t, loginOf("new.example.com", "own"), loginIn(t, s, developer.Launch("shop", needingDB)))
}

func TestAPersonalValueCannotSteerASharedOne(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers?trust=true", hosted(t, "db", secretHost, passwordRow))
	admin.Must(http.StatusOK, "PUT "+dbPassword, object{"value": "shared"})
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/host", object{"value": "db.example.com"})
	developer := s.Member("developer", inShop)

	developer.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/host/personal", object{"value": "mine.example.com"})
	assert.Equal(t, []model.ReasonCode{model.SecretUnusable}, reasonsOf(t, developer, "db"))
	assert.EqualValues(t, model.SecretUnusable, testOf(developer, shop+"/refs/db").Code)
	assert.Empty(t, reasonsOf(t, admin, "db"))

	developer.Must(http.StatusOK, "PUT "+dbPassword+"/personal", object{"value": "own"})
	assert.Equal(t, loginOf("mine.example.com", "own"), loginIn(t, s, developer.Launch("shop", needingDB)))

	admin.Must(http.StatusOK, "PUT "+hostedDB+"?trust=true", hosted(t, "db", secretHost, model.Row{Name: "PASSWORD", Value: "env:PATH"}))
	assert.Equal(t, []model.ReasonCode{model.SecretUnusable}, reasonsOf(t, developer, "db"), "nor a variable of the server")
}

func TestATestNeverGivesACommandAPersonalValueBesideAVariableOfTheServer(t *testing.T) {
	s, admin := startShopWithDB(t)
	direct := hosted(t, "db", secretHost, model.Row{Name: "PASSWORD", Value: passwordSlot.Value, Optional: true})
	direct.Delivery = model.Direct
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers?trust=true", direct)
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/host", object{"value": "db.example.com"})
	developer := s.Member("developer", inShop)
	developer.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/host/personal", object{"value": "mine.example.com"})
	assert.True(t, testOf(developer, shop+"/refs/db").OK, "the server has no such variable")

	t.Setenv("HOSTED_TEST_PASSWORD", "of-the-server")
	assert.Equal(t, "stdio_tests_disabled", problem(developer.Must(http.StatusConflict, "POST "+shop+"/refs/db/test", nil)).Code)
	assert.True(t, testOf(admin, shop+"/refs/db").OK, "the shared value is no one user's choice")
}

func TestAValueForAllProjectsNeverServesAHostedServer(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	addHostedDB(t, admin)
	refused := admin.Must(http.StatusUnprocessableEntity, "PUT /me/secrets/password", object{"value": "own", "destinations": toDB})
	assert.Equal(t, []string{"destinations[0]"}, badFields(refused))
	admin.Must(http.StatusOK, "PUT /me/secrets/password", object{"value": "own", "destinations": []string{"https://db.example.com"}})
	assert.Empty(t, passwordOf(admin).ForAllProjects.PendingDestinations)
	assert.Equal(t, loginOf(literalHost.Value, "shared-Zq81x"), loginIn(t, s, admin.Launch("shop", needingDB)))

	admin.Must(http.StatusOK, "PUT "+dbPassword, object{"removeValue": true})
	reasons := entry(t, admin, "db").Reasons
	require.Equal(t, []model.ReasonCode{model.SecretMissing}, codes(reasons))
	assert.Contains(t, reasons[0].Remedy, "never goes to a hosted server")
}

func TestImportHintsAtHostingAndGivesItsDestination(t *testing.T) {
	t.Parallel()
	_, admin := startShopWithDB(t)
	env := object{"PASSWORD": "s3cr3t-Zq81x-value"}
	request := intoShop(object{
		"db": object{"command": "npx", "args": []string{"-y", "db-server"}, "env": env}, "plain": object{"command": "plain-server"},
		"boxed": object{"command": "docker", "args": []string{"run", "-i", "db"}, "env": env},
	})
	for _, outcome := range servertest.As[model.ImportResult](admin.Must(http.StatusOK, "POST /imports?dryRun=true", request)).Servers {
		hints := slices.ContainsFunc(outcome.Notes, func(note model.ImportNote) bool { return note.Field == "delivery" })
		assert.Equal(t, outcome.Server.Name == "db", hints, outcome.Server.Name)
	}

	spec := hosted(t, "db", model.Row{Name: "PASSWORD", Value: "s3cr3t-Zq81x-value"})
	outcome := imported(admin, model.ImportRequest{Project: "shop", Servers: []model.ImportEntry{{Server: spec}}})[0]
	assert.Empty(t, outcome.Notes)
	assert.Equal(t, toDB, items[model.Secret](admin, shopEnv+"/secrets")[0].Destinations)
}

func TestNoProcessOutlivesAReplacedSecretsLastTask(t *testing.T) {
	t.Parallel()
	s, admin := startShopWithDB(t)
	addHostedDB(t, admin)
	loginIn(t, s, admin.Launch("shop", needingDB))
	processes := func() []model.Process {
		return servertest.Get[model.ServerProcesses](admin, hostedDB+"/processes").Items
	}
	isSpare := func(p model.Process) bool { return p.Role == model.SpareProcess }
	require.Eventually(t, func() bool { return slices.ContainsFunc(processes(), isSpare) }, time.Minute, 20*time.Millisecond)

	admin.Must(http.StatusOK, "PUT "+dbPassword, object{"value": "rotated-Zq81x"})
	admin.Must(http.StatusOK, "POST /task-revocations", object{"secret": "password", "staleOnly": true})
	require.Eventually(t, func() bool { return len(processes()) == 0 }, time.Minute, 20*time.Millisecond)
}
