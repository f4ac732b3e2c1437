package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const (
	here  = "https://here.example.com"
	there = "https://there.example.com"
)

// effectsOf makes a change after its dry run, which must say the same, and returns what they said.
func effectsOf(t *testing.T, c *client, route string, body any) model.Effects {
	t.Helper()
	var said [2]model.Effects
	for i, query := range []string{"?dryRun=true", ""} {
		reply := c.Do(route+query, body, "Prefer", "return=representation")
		require.Less(t, reply.Status, http.StatusMultipleChoices, reply.Body)
		if effects := servertest.As[model.ChangeReport](reply).Effects; effects != nil {
			said[i] = *effects
		}
		assert.Equal(t, said[i].Summary, reply.Header.Values(model.NoticeHeader))
	}
	assert.Equal(t, said[0], said[1], "the dry run and the save")
	return said[1]
}

func sendsOf(effects model.Effects) []string {
	var sends []string
	for _, send := range effects.Sends {
		for _, place := range send.Environments {
			own := map[bool]string{true: "own "}[send.Personal]
			sends = append(sends, fmt.Sprintf("%s%s/%s > %s", own, place.Environment, send.Secret, send.Destination))
		}
	}
	return sends
}

func offer(admin *client, name, url string) {
	admin.Must(http.StatusCreated, "POST /mcp-servers", object{"name": name, "url": url, "headers": []object{{"name": "X-Key", "value": "none"}}})
	admin.Trust("/mcp-servers/" + name)
}

func overlaid(target object) object {
	return object{"target": target, "overlay": object{"headers": []object{{"name": "X-Key", "secret": "token"}}}}
}

func onPlatform(name string) object { return object{"scope": "platform", "name": name} }

// publishKit publishes a package whose flows require its template docs.
func publishKit(admin *client, version, url string, flows ...string) (template string) {
	files := map[string]string{}
	var listed []string
	for _, flow := range flows {
		listed = append(listed, fmt.Sprintf("{id: %s, path: flows/%[1]s}", flow))
		files["flows/"+flow+"/flow.yaml"] = "name: " + flow + "\nnodes: [{id: work, settings: {mcps: {required: [docs]}}}]\n"
	}
	files["package.yaml"] = fmt.Sprintf("name: kit\nversion: '%s'\nflows: [%s]\nmcps: [{id: docs, transport: http, url: %q, headers: {X-Key: none}}]\n",
		version, strings.Join(listed, ", "), url)
	admin.Must(http.StatusCreated, "POST /packages", model.PackageFiles{Files: files})
	return "/packages/kit/versions/" + version + "/mcp-servers/docs"
}

func TestRetargetingABindingSaysWhereItsSecretGoes(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	offer(admin, "near", here)
	offer(admin, "far", there)
	admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "staging"})
	for _, environment := range []string{"default", "staging"} {
		admin.Must(http.StatusOK, "PUT "+shop+"/environments/"+environment+"/secrets/token", object{"value": "shared"})
	}
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/docs", overlaid(onPlatform("near")))
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token/personal", object{"value": "mine"})

	moved := overlaid(onPlatform("far"))
	for _, route := range []string{"POST " + shop + "/bindings/docs/warnings", "PUT " + shop + "/bindings/docs?dryRun=true"} {
		assert.Equal(t, []model.Warning{{
			Field: "overlay.headers[0].secret", Code: model.WarnNewDestination,
			Message: "In default, staging, this save lets token be sent to " + there + ", which is new for it.",
		}}, servertest.As[model.Warnings](admin.Must(http.StatusOK, route, moved)).Warnings)
	}
	effects := effectsOf(t, admin, "PUT "+shop+"/bindings/docs", moved)
	assert.ElementsMatch(t, []string{"default/token > " + there, "staging/token > " + there, "own default/token > " + there}, sendsOf(effects))
	assert.Equal(t, "The secret token of shop/default, shop/staging will be sent to "+there+".", effects.Summary[0])

	assert.Zero(t, effectsOf(t, admin, "PUT "+shop+"/bindings/docs", moved))
	assert.NotContains(t, admin.Must(http.StatusOK, "GET "+shop+"/bindings/docs", nil).Body, "effects")
}

func TestEverySaveThatSendsASecretSomewhereNewSaysSo(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	sends := func(c *client, route string, body any, want ...string) {
		t.Helper()
		assert.ElementsMatch(t, want, sendsOf(effectsOf(t, c, route, body)), route)
	}
	const token, docs = shopEnv + "/secrets/token", shop + "/mcp-servers/docs"

	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", withSecret("docs", here, "token"))
	sends(admin, "PUT "+token, object{"value": "shared"}, "default/token > "+here)
	sends(admin, "PUT "+token, object{"value": "rotated"})
	developer := s.Member("developer", inShop)
	sends(developer, "PUT "+token+"/personal", object{"value": "mine"}, "own default/token > "+here)

	direct := withSecret("docs", here, "token")
	direct["delivery"] = "direct"
	sends(admin, "PUT "+docs, direct, "default/token > task")
	sends(developer, "PUT "+token+"/personal", object{"destinations": []string{here, "task"}}, "own default/token > task")
	sends(admin, "PUT "+docs, withSecret("docs", here+"/another/path", "token"))
	sends(admin, "PUT "+token, object{"exposeAs": "DOCS_TOKEN"}, "default/token > task")

	admin.Must(http.StatusCreated, "POST /roles", object{"name": "servers", "permissions": []string{"environments:mcp-servers"}})
	sends(s.Member("servers", inShopEnv), "POST "+shopEnv+"/mcp-servers", withSecret("waiting", there, "token"))
	sends(admin, "PUT "+token, object{"destinations": []string{here, there, "task"}}, "default/token > "+there)
	sends(admin, "DELETE "+shopEnv+"/mcp-servers/waiting", nil)

	// These approve nothing, but reach a destination that is left from an earlier use.
	publishKit(admin, "1", here)
	publishKit(admin, "2", there)
	admin.Must(http.StatusOK, "PUT "+shop+"/packages/kit", object{"version": "1"})
	sends(admin, "PUT "+shop+"/bindings/kit", overlaid(object{"scope": "package", "package": "kit", "name": "docs"}))
	sends(admin, "PUT "+shop+"/packages/kit", object{"version": "2"}, "default/token > "+there)
	offer(admin, "shared", here)
	sends(admin, "PUT "+shop+"/bindings/kit", overlaid(onPlatform("shared")))
	sends(admin, "PUT /mcp-servers/shared", object{"name": "shared", "url": there}, "default/token > "+there)

	sends(admin, "PUT "+shopEnv+"/secrets/kept", object{"value": "v", "destinations": []string{there}})
	sends(admin, "POST "+shopEnv+"/mcp-servers", withSecret("expected", there, "kept"))
}

func TestASaveCanBeHeldToItsDryRun(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	offer(admin, "near", here)
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token", object{"value": "shared"})
	binding := overlaid(onPlatform("near"))
	basis := func() string {
		return admin.Must(http.StatusOK, "PUT "+shop+"/bindings/docs?dryRun=true", binding).Header.Get("Loadout-Basis")
	}

	read := basis()
	admin.Must(http.StatusOK, "PUT /mcp-servers/near", object{"name": "near", "url": there, "headers": []object{{"name": "X-Key", "value": "none"}}})
	assert.Equal(t, "basis_changed", problem(admin.Must(http.StatusConflict, "PUT "+shop+"/bindings/docs", binding, "Loadout-Basis", read)).Code)
	assert.Empty(t, servertest.Get[model.Secret](admin, shopEnv+"/secrets/token").Destinations)
	admin.Must(http.StatusBadRequest, "PUT "+shop+"/bindings/docs", binding, "Loadout-Basis", "latest")

	read = basis()
	admin.Must(http.StatusCreated, "POST /projects", object{"name": "unrelated"})
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/docs", binding, "Loadout-Basis", read)
}

func TestAChangeSaysWhichLaunchesItBreaksAndOffersTheRevocation(t *testing.T) {
	t.Parallel()
	const server = "/mcp-servers/docs"
	slot := []object{{"name": "X-Key", "value": "none"}}
	requireDocs := func(admin *client) {
		admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "required": []string{"docs"}})
	}
	platform := func(admin *client) { offer(admin, "docs", here); requireDocs(admin) }
	bound := func(admin *client) {
		offer(admin, "other", here)
		admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token", object{"value": "shared"})
		admin.Must(http.StatusOK, "PUT "+shop+"/bindings/docs", overlaid(onPlatform("other")))
		requireDocs(admin)
	}
	profile := func(admin *client) {
		offer(admin, "docs", here)
		admin.Must(http.StatusCreated, "POST /agent-profiles", object{"name": "writer", "agent": "claude", "required": []string{"docs"}})
		admin.Must(http.StatusOK, "PUT "+shop+"/agent-profiles/writer", nil)
	}
	kit := func(admin *client) {
		admin.Trust(publishKit(admin, "1", here, "write"))
		publishKit(admin, "2", there, "write")
		publishKit(admin, "3", here)
		publishKit(admin, "4", here, "write")
		admin.Must(http.StatusOK, "PUT "+shop+"/packages/kit", object{"version": "1"})
	}
	withProfile, withFlow := model.LaunchRequest{Profile: "writer"}, model.LaunchRequest{Agent: model.Claude, Flow: "kit/write"}

	for name, test := range map[string]struct {
		prepare func(*client)
		launch  model.LaunchRequest
		route   string
		body    any
		says    string
		reason  model.ReasonCode
		// spared says that running tasks have nothing that was taken away.
		spared bool
	}{
		"trust is withdrawn":     {platform, asClaude, "DELETE " + server + "/trust", nil, "Every launch needs docs.", model.Untrusted, false},
		"edited out of trust":    {platform, asClaude, "PUT " + server, object{"name": "docs", "url": there}, "Every launch", model.Untrusted, false},
		"renamed":                {platform, asClaude, "PUT " + server, object{"name": "wiki", "url": here, "headers": slot}, "Every launch", model.NoCandidate, false},
		"disabled":               {platform, asClaude, "PUT " + server, object{"name": "docs", "url": here, "headers": slot, "enabled": false}, "Every launch", model.NoCandidate, false},
		"removed":                {platform, asClaude, "DELETE " + server, nil, "Every launch", model.NoCandidate, false},
		"kept for other agents":  {platform, asClaude, "PUT " + server, object{"name": "docs", "url": here, "headers": slot, "agents": []string{"codex"}}, "Every launch for claude", model.AgentUnsupported, true},
		"shadowed":               {platform, asClaude, "POST " + shop + "/mcp-servers", object{"name": "docs", "transport": "stdio", "command": "docs"}, "Every launch", model.Untrusted, false},
		"opted out":              {platform, asClaude, "PUT " + shop + "/bindings/docs", object{"enabled": false}, "Every launch", model.OptedOut, false},
		"a misspelled ref":       {platform, asClaude, "PUT " + shopEnv, object{"name": "default", "required": []string{"dcos"}}, "needs dcos", model.NoCandidate, true},
		"a binding is removed":   {bound, asClaude, "DELETE " + shop + "/bindings/docs", nil, "Every launch", model.NoCandidate, false},
		"a binding's target":     {bound, asClaude, "DELETE /mcp-servers/other/trust", nil, "Every launch", model.Untrusted, false},
		"a secret's value":       {bound, asClaude, "PUT " + shopEnv + "/secrets/token", object{"removeValue": true}, "Every launch", model.SecretMissing, false},
		"a secret's destination": {bound, asClaude, "PUT " + shopEnv + "/secrets/token", object{"destinations": []string{}}, "Every launch", model.SecretDestination, false},
		"a profile's server":     {profile, withProfile, "DELETE " + server, nil, "A launch with the profile writer needs docs.", model.NoCandidate, false},
		"a profile is edited":    {profile, withProfile, "PUT /agent-profiles/writer", object{"name": "writer", "agent": "claude", "required": []string{"dcos"}}, "profile writer needs dcos", model.NoCandidate, true},
		"a profile is detached":  {profile, withProfile, "DELETE " + shop + "/agent-profiles/writer", nil, "no longer name the profile writer", "", true},
		"a template's trust":     {kit, withFlow, "DELETE /packages/kit/versions/4/mcp-servers/docs/trust", nil, "the flow kit/write needs docs", model.Untrusted, false},
		"an upgrade":             {kit, withFlow, "PUT " + shop + "/packages/kit", object{"version": "2"}, "the flow kit/write needs docs", model.Untrusted, false},
		"a flow is dropped":      {kit, withFlow, "PUT " + shop + "/packages/kit", object{"version": "3"}, "no longer name the flow kit/write", "", true},
		"a package is detached":  {kit, withFlow, "DELETE " + shop + "/packages/kit", nil, "no longer name the flow kit/write", "", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, admin := startShop(t)
			test.prepare(admin)
			admin.Launch("shop", test.launch)
			admin.Launch("shop", test.launch)
			admin.Must(http.StatusOK, "POST /tasks/"+admin.Launch("shop", test.launch).ID+"/end", nil)

			effects := effectsOf(t, admin, test.route, test.body)
			assert.GreaterOrEqual(t, admin.Do("POST "+shop+"/launch", test.launch).Status, http.StatusConflict)
			require.Len(t, effects.Refusals, 1)
			refusal := effects.Refusals[0]
			assert.Equal(t, []model.Place{inShopEnv}, refusal.Environments)
			assert.Contains(t, refusal.Message, test.says)
			assert.Equal(t, string(test.reason), model.Join(codes(refusal.Reasons)))
			if test.spared {
				assert.Empty(t, effects.Holdovers)
				return
			}
			require.Len(t, effects.Holdovers, 1)
			assert.Equal(t, 2, effects.Holdovers[0].Tasks)
			admin.Must(http.StatusOK, "POST /task-revocations", effects.Holdovers[0].Revocation)
			assert.Empty(t, items[model.Task](admin, "/tasks?status=active"))
		})
	}
}

func TestAChangeThatBreaksNothingSaysNothing(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	offer(admin, "docs", here)
	admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "required": []string{"docs"}})
	admin.Launch("shop", asClaude)

	reply := admin.Must(http.StatusOK, "PUT /mcp-servers/docs?trust=true", object{"name": "docs", "url": there})
	assert.True(t, servertest.As[model.Server](reply).Trusted)
	assert.NotContains(t, reply.Body, "effects")
	assert.Zero(t, effectsOf(t, admin, "PUT /mcp-servers/docs", object{"name": "docs", "url": there, "description": "Reworded."}))
	assert.Zero(t, effectsOf(t, admin, "POST "+shop+"/mcp-servers", object{"name": "docs", "url": here}))
	assert.Empty(t, effectsOf(t, admin, "DELETE "+shop+"/mcp-servers/docs", nil).Refusals, "the platform's takes over")

	admin.Must(http.StatusNoContent, "DELETE /mcp-servers/docs/trust", nil)
	assert.Empty(t, effectsOf(t, admin, "DELETE /mcp-servers/docs", nil).Refusals, "it was broken before")
}

func TestSavingAndTrustingIsAllOrNothing(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	s.Member("project-admin", inShop).Must(http.StatusForbidden, "POST "+shop+"/mcp-servers?trust=true", object{"name": "docs", "url": here})
	admin.Must(http.StatusNotFound, "GET "+shop+"/mcp-servers/docs", nil)
}

func TestALaunchFromAnotherHostOrWithAPersonalValueIsCounted(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	local := object{"name": "local", "transport": "stdio", "command": "local", "env": []object{{"name": "KEY", "value": "env:ONLY_ON_RUNNERS"}}}
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers?trust=true", local)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", withSecret("docs", here, "token"))
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token", object{"value": "shared"})
	s.Member("developer", inShop).Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token/personal", object{"value": "mine"})
	assert.Zero(t, effectsOf(t, admin, "PUT "+shopEnv, object{"name": "default", "required": []string{"docs", "local"}}))

	assert.Contains(t, effectsOf(t, admin, "DELETE "+shop+"/mcp-servers/local/trust", nil).Summary,
		"Launches will be refused in shop/default. Every launch needs local.")
	assert.Contains(t, effectsOf(t, admin, "PUT "+shop+"/mcp-servers/docs", withSecret("docs", there, "token")).Summary,
		"Launches will be refused in shop/default. Every launch by 1 user with a personal value needs docs.")
}

func TestEffectsStayWithinWhatTheCallerSeesAndTheServerReaches(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	offer(admin, "docs", here)
	asksForDocs := model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"docs"}}}
	for _, name := range []string{"hidden", "own", "unasked"} {
		admin.Must(http.StatusCreated, "POST /projects", object{"name": name})
	}
	admin.Must(http.StatusCreated, "POST /projects/own/mcp-servers", object{"name": "docs", "url": there})
	for _, name := range []string{"shop", "hidden", "own", "unasked"} {
		if name != "unasked" {
			admin.Must(http.StatusOK, "PUT /projects/"+name+"/environments/default", object{"name": "default", "required": []string{"docs"}})
		}
		admin.Launch(name, asksForDocs)
	}
	admin.Must(http.StatusCreated, "POST /roles", object{"name": "curator", "permissions": []string{"catalog:manage"}})
	curator := s.Member("curator", model.Installation)
	admin.Must(http.StatusCreated, "POST /grants", model.GrantSpec{User: curator.Email, Role: "viewer", Place: inShop})

	const removal = "DELETE /mcp-servers/docs?dryRun=true"
	reply := curator.Must(http.StatusOK, removal, nil, "Prefer", "return=representation")
	assert.NotContains(t, reply.Body+fmt.Sprint(reply.Header), "hidden")
	effects := servertest.As[model.ChangeReport](reply).Effects
	assert.Equal(t, 1, effects.RefusedEnvironments)
	assert.Equal(t, []model.Holdover{{
		Tasks: 1, Revocation: model.Revocation{Project: "shop", Environment: "default", Server: "docs"},
		Message: "1 running task in shop/default still has the server docs.",
	}}, effects.Holdovers)
	assert.Equal(t, "It may also affect projects that you cannot see.", effects.Unchecked)

	effects = servertest.As[model.ChangeReport](admin.Must(http.StatusOK, removal, nil, "Prefer", "return=representation")).Effects
	assert.Equal(t, 2, effects.RefusedEnvironments)
	assert.Empty(t, effects.Unchecked)
	notices := admin.Must(http.StatusNoContent, "DELETE /mcp-servers/docs", nil).Header.Values(model.NoticeHeader)
	assert.Contains(t, notices, "Launches will be refused in hidden/default, shop/default. Every launch needs docs.")
	for _, holdover := range effects.Holdovers {
		assert.True(t, holdover.MayRevoke)
		admin.Must(http.StatusOK, "POST /task-revocations", holdover.Revocation)
	}
	left := items[model.Task](admin, "/tasks?status=active")
	require.Len(t, left, 1)
	assert.Equal(t, "own", left[0].Project, "its server only has the same name")
}

func TestTasksAreCountedThatHaveAServerWhoseNameAnotherHasTaken(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	offer(admin, "docs", here)
	asksForDocs := model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"docs"}}}
	earlier := admin.Launch("shop", asksForDocs)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "docs", "url": there})

	effects := effectsOf(t, admin, "DELETE /mcp-servers/docs/trust", nil)
	require.Len(t, effects.Holdovers, 1)
	assert.Equal(t, 1, effects.Holdovers[0].Tasks)
	admin.Must(http.StatusOK, "POST /task-revocations", effects.Holdovers[0].Revocation)
	assert.Equal(t, model.Revoked, servertest.Get[model.Task](admin, "/tasks/"+earlier.ID).Status)

	admin.Launch("shop", asksForDocs)
	assert.Empty(t, effectsOf(t, admin, "DELETE /mcp-servers/docs", nil).Holdovers, "that task has the project's")
}

func TestANewValueSaysWhoStillHasTheOldOne(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	const token = shopEnv + "/secrets/token"
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "first"})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", withSecret("docs", here, "token"))
	admin.Must(http.StatusCreated, "POST "+shop+"/launch", object{"agent": "claude"})
	for _, query := range []string{"?dryRun=true", ""} {
		effects := servertest.As[model.Secret](admin.Must(http.StatusOK, "PUT "+token+query, object{"value": "second"})).Effects
		assert.Equal(t, []string{"1 running task in shop/default still has an old value of token. " +
			"To revoke: loadout tasks revoke --secret token -p shop -e default --stale-only"}, effects.Summary)
	}
	assert.Nil(t, servertest.As[model.Secret](admin.Must(http.StatusOK, "PUT "+token, object{"description": "a"})).Effects)
}
