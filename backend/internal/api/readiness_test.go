package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestReadinessIsTheLedgersAndShowsNoMoreThanTheCallerMaySee(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /roles", object{"name": "mcp", "permissions": []string{"environments:mcp-servers"}})
	keeper := s.Member("mcp", inShopEnv)
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/key", object{"value": "abc"})
	admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "defaultAgent": "codex", "required": []string{"shared", "off", "missing"}})
	const url = "https://a.example.com"
	for _, spec := range []object{
		{"name": "bound", "url": url}, {"name": "fine", "url": url}, {"name": "legacy", "url": url, "transport": "sse"},
		{"name": "off", "url": url, "enabled": false}, withSecret("waiting", url, "key"),
	} {
		keeper.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", spec)
	}
	for _, name := range []string{"fine", "off", "shared"} {
		admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": name, "url": "https://private.example.com", "description": "private"})
	}
	for _, ref := range []string{"bound", "elsewhere"} {
		admin.Must(http.StatusOK, "PUT "+shop+"/bindings/"+ref, object{"target": object{"scope": "project", "name": "shared"}})
	}
	reasons := func(c *client) map[string][]model.ReasonCode {
		byRef := map[string][]model.ReasonCode{}
		for _, row := range items[model.LedgerEntry](c, shopEnv+"/readiness") {
			inLedger := entry(t, admin, row.Ref)
			if c == keeper && (inLedger.Server == nil || inLedger.Server.Scope != model.EnvironmentScope) {
				inLedger.Server = nil
			}
			require.Equal(t, []any{inLedger.Class, inLedger.Reasons, inLedger.Server}, []any{row.Class, row.Reasons, row.Server})
			byRef[row.Ref] = codes(row.Reasons)
		}
		return byRef
	}

	want := map[string][]model.ReasonCode{
		"fine": nil, "legacy": {model.TransportUnsupported}, "waiting": {model.SecretDestination},
		"bound": nil, "off": nil, "shared": nil, "missing": {model.NoCandidate},
	}
	assert.Equal(t, want, reasons(keeper))
	assert.NotContains(t, keeper.Must(http.StatusOK, "GET "+shopEnv+"/readiness", nil).Body, "private")
	assert.Equal(t, want, reasons(s.Member("viewer", inShop)))
}

func TestAServerSaysWhatItsNameGivesATask(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	const url = "https://a.example.com"
	admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "staging"})
	admin.Must(http.StatusOK, "PUT "+shop+"/environments/staging/secrets/key", object{"value": "abc"})
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", withSecret("keyed", url, "key"))
	for _, name := range []string{"overlaid", "hidden", "unwanted"} {
		admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": name, "url": url, "headers": []object{{"name": "X-Team", "value": "own"}}})
	}
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "hidden", "url": url})
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/unwanted", object{"enabled": false})
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/overlaid", object{
		"target": object{"scope": "project", "name": "overlaid"}, "overlay": object{"headers": []object{{"name": "X-Team", "value": "bound"}}},
	})

	listed := map[string]*model.Readiness{}
	for _, server := range items[model.Server](admin, shop+"/mcp-servers") {
		listed[server.Name] = server.Readiness
	}
	assert.Equal(t, []model.ReasonCode{model.SecretMissing}, codes(listed["keyed"].Reasons))
	assert.Equal(t, []model.ReasonCode{model.OptedOut}, codes(listed["unwanted"].Reasons))
	assert.Equal(t, &model.Target{Scope: model.EnvironmentScope, Name: "hidden"}, listed["hidden"].Instead)
	assert.Equal(t, "bound", listed["overlaid"].Overlaid.Headers[0].Value)

	inStaging := servertest.Get[model.Server](admin, shop+"/mcp-servers/keyed?environment=staging")
	assert.Equal(t, &model.Readiness{Environment: "staging", Reasons: []model.Reason{}}, inStaging.Readiness)
	saved := servertest.As[model.Server](admin.Must(http.StatusOK, "PUT "+shopEnv+"/mcp-servers/hidden/credential", object{"secret": "new", "value": "abc", "header": "X-Key"}))
	assert.Equal(t, &model.Readiness{Environment: "default", Reasons: []model.Reason{}}, saved.Readiness, "a save's reply goes by what it saved")
	overlaid := servertest.Get[model.Server](admin, shop+"/mcp-servers/overlaid")
	assert.Equal(t, "own", servertest.As[model.Server](admin.Must(http.StatusOK, "PUT "+shop+"/mcp-servers/overlaid", overlaid)).Headers[0].Value)
}

func TestTheLedgerJudgesEachSourceWithItsOwnAgent(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "defaultAgent": "claude", "required": []string{"shared"}})
	for name, agent := range map[string]string{"needed": "claude", "shared": "claude", "suited": "codex"} {
		admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": name, "url": "https://a.example.com", "agents": []string{agent}})
	}
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/suited", object{"target": object{"scope": "project", "name": "suited"}})
	admin.Must(http.StatusCreated, "POST /agent-profiles", object{"name": "coder", "agent": "codex", "required": []string{"needed", "suited"}, "additional": []string{"shared"}})
	admin.Must(http.StatusOK, "PUT "+shop+"/agent-profiles/coder", nil)

	needed, shared, suited := entry(t, admin, "needed"), entry(t, admin, "shared"), entry(t, admin, "suited")
	require.Equal(t, []model.ReasonCode{model.AgentUnsupported}, codes(needed.Reasons))
	assert.Equal(t, "needed is offered only to claude. A launch with the profile coder runs codex.", needed.Reasons[0].Message)
	assert.Contains(t, needed.Reasons[0].Fix.Command, "--add-agent codex")
	assert.True(t, needed.RefusesLaunches())
	assert.Equal(t, model.NotReady, shared.Class)
	assert.Equal(t, []model.Source{
		{Kind: model.FromEnvironment, Name: "default", Required: true}, {Kind: model.FromProfile, Name: "coder", Unavailable: true},
	}, shared.Sources)
	assert.Equal(t, model.Bound, suited.Class)
	assert.Equal(t, []model.LedgerEntry{needed}, items[model.LedgerEntry](admin, shop+"/ledger?ref=NEEDED"))
	for _, row := range items[model.LedgerEntry](admin, shop+"/ledger?agent=claude") {
		assert.Equal(t, row.Ref != "suited", row.Ready(), "a launch's own agent overrides its profile's: %s", row.Ref)
	}
}

func TestWhatTrustAllowsIsSaidOfADraftAndOfAServer(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	means := func(spec object) string {
		return servertest.As[model.Warnings](admin.Must(http.StatusOK, "POST "+shop+"/mcp-server-warnings", spec)).TrustMeans
	}
	spec := object{"name": "docs", "url": "https://a.example.com"}
	assert.Empty(t, means(spec))
	spec["oauth"] = object{"params": object{"Audience": "other"}}
	assert.Contains(t, means(spec), "not tied to its own address")
	assert.Equal(t, means(spec), servertest.As[model.Server](admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", spec)).TrustMeans)
}
