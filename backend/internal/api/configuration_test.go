package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const (
	applyShop = "PUT " + shop + "/configuration"
	planShop  = applyShop + "?dryRun=true"
	// shopFile is as an export writes it.
	shopFile = `project: shop
description: The shop
environments:
  - name: default
    additional: [memory, tracker]
    secrets:
      - name: token
        destinations:
          - https://tracker.example.com
    servers:
      - name: notes
        url: https://notes.example.com/mcp
  - name: staging
servers:
  - name: memory
    command: npx
    args: [memory, "1.10", "no"]
  - name: tracker
    url: https://tracker.example.com/mcp
    headers:
      - name: Authorization
        secret: token
        prefix: "Bearer "
bindings:
  - ref: issues
    target:
      scope: project
      name: tracker
`
	literal = "ghp_Zx81kQpW3nB7vT5yLm2Rc9Hd4Fg6Js0AeUoI"
)

// exported returns a file without the line that names its schema.
func exported(c *client, path string) string {
	lines := strings.SplitAfter(servertest.Get[model.Export](c, path+"/configuration").Content, "\n")
	return strings.Join(slices.Delete(lines, 1, 2), "")
}

func applied(c *client, route string, request model.ApplyRequest) model.ApplyResult {
	return servertest.As[model.ApplyResult](c.Must(http.StatusOK, route, request))
}

func stepsOf(result model.ApplyResult) (steps []string) {
	for _, step := range result.Steps {
		steps = append(steps, fmt.Sprint(step.Action, " ", step.Kind, " ", step.Name))
	}
	return steps
}

// edited is shopFile with replacements, in pairs.
func edited(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(shopFile) }

func startConfiguredShop(t *testing.T) (*servertest.Server, *client) {
	t.Helper()
	s := servertest.Start(t)
	applied(s.Admin, applyShop, model.ApplyRequest{Content: shopFile, Trust: true})
	s.Admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/token", object{"value": "stored-value"})
	return s, s.Admin
}

func TestAnApplyCreatesAProjectWithTheUsualEvents(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	assert.Equal(t, shopFile, exported(admin, shop))
	assert.Empty(t, entry(t, admin, "tracker").Reasons)
	assert.Empty(t, entry(t, admin, "memory").Reasons)
	var actions []string
	for _, event := range items[model.AuditEvent](admin, "/audit-events?project=shop") {
		actions = append(actions, event.Action+" "+event.Target)
	}
	assert.ElementsMatch(t, []string{
		"project.create shop", "environment.update default", "environment.create staging", "secret.create token",
		"server.create notes", "server.create memory", "server.create tracker", "binding.create issues",
		"server.trust memory", "secret.update token",
	}, actions)

	result := applied(admin, applyShop, model.ApplyRequest{Content: edited("- name: token\n", "- name: token\n        description: New\n")})
	assert.Equal(t, []string{"update secret token"}, stepsOf(result))
	assert.Empty(t, entry(t, admin, "tracker").Reasons, "the secret keeps its value")
}

func TestAFileWithOneBadPartAppliesNothingAndNamesItsLine(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	for _, c := range []struct {
		from, to string
		line     int
		says     string
	}{
		{"command: npx", "comand: npx", 16, "key is unknown"},
		{"command: npx", "command: npx\n    command: uvx", 17, "already set on line 16"},
		{"name: memory", "name: Tracker", 18, "name of the one on line 15"},
		{"notes.example.com/mcp", "", 12, "environments[0].servers[0].url"},
		{"- name: token\n", "- name: token\n        value: " + literal + "\n", 8, "never holds a secret's value"},
		{"- name: token\n", "- name: token\n        " + literal + ":\n", 8, "key is unknown"},
		{"npx", "*" + literal, 16, "unknown anchor"},
		{"      name: tracker", "      name: absent", 28, `no project server "absent"`},
		{"notes.example.com/mcp", "notes.example.com/mcp\n        headers: [{name: X-Key, secret: absent}]", 13, "absent"},
		{"bindings:", "packages: [{name: absent, version: 1}]\nbindings:", 24, "no package"},
		{"bindings:", "attachedProfiles:\n  - absent\nbindings:", 25, "no agent profile"},
		{"name: default", "name: Default", 4, "cannot be renamed"},
	} {
		content := edited("The shop", "Changed", c.from, c.to)
		reply := admin.Do(applyShop, model.ApplyRequest{Content: content, Filename: "shop.yaml"})
		faults := problem(reply).Errors
		require.NotEmpty(t, faults, "%s: %s", c.to, reply.Body)
		assert.Contains(t, faults[0].String(), fmt.Sprintf("shop.yaml:%d:", c.line))
		assert.Contains(t, faults[0].Message, c.says)
		assert.NotContains(t, reply.Body, literal)
		assert.Equal(t, shopFile, exported(admin, shop))
	}
	admin.Must(http.StatusUnprocessableEntity, "PUT /configuration", model.ApplyRequest{Content: shopFile})
	admin.Must(http.StatusUnprocessableEntity, applyShop, model.ApplyRequest{Content: "platform: true"})
}

func TestAnApplyKeepsEnvironmentsApartAndSeesEachOnesEffects(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	file := func(hosts ...string) model.ApplyRequest {
		content := "project: shop\nenvironments:\n  - name: default\n"
		for i, host := range hosts {
			content += fmt.Sprintf("  - {name: e%d, secrets: [{name: key}], servers: [{name: s, url: 'https://%s.example.com', headers: [{name: A, secret: key}]}]}\n", i, host)
		}
		return model.ApplyRequest{Content: content, Prune: true}
	}
	applied(admin, applyShop, file("a", "b", "c"))
	result := applied(admin, applyShop, file("x", "y"))
	require.Len(t, result.Effects.Sends, 2)
	for environment, hosts := range map[string][]string{"e0": {"a", "x"}, "e1": {"b", "y"}} {
		secret := servertest.Get[model.Secret](admin, shop+"/environments/"+environment+"/secrets/key")
		assert.Equal(t, []string{"https://" + hosts[0] + ".example.com", "https://" + hosts[1] + ".example.com"}, secret.Destinations)
	}
	assert.Len(t, items[model.Environment](admin, shop+"/environments"), 3)
}

func TestPrunedEnvironmentsLeaveTheirHistoryMarkedAndTheOthersAlone(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	applied(admin, applyShop, model.ApplyRequest{Content: "project: shop\nenvironments: [{name: default}, {name: a}, {name: b}, {name: c}]"})
	for _, environment := range []string{"a", "b", "c"} {
		task := admin.Launch("shop", model.LaunchRequest{Agent: asClaude.Agent, Environment: environment})
		admin.Must(http.StatusOK, "POST /tasks/"+task.ID+"/end", nil)
	}
	applied(admin, applyShop, model.ApplyRequest{Content: "project: shop\nenvironments: [{name: default}, {name: b}]", Prune: true})

	var ranIn []string
	for _, task := range items[model.Task](admin, "/tasks") {
		ranIn = append(ranIn, task.Environment)
	}
	assert.ElementsMatch(t, []string{"a (deleted)", "b", "c (deleted)"}, ranIn)
}

func TestPruningShowsAllThatIsLostAndSparesWhatTheFileLeavesOut(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	bare := applied(admin, applyShop, model.ApplyRequest{Content: "project: shop\nservers:\n", Prune: true})
	assert.Empty(t, bare.Steps)
	assert.Equal(t, []string{"left_out", "left_out", "left_out"}, warningCodes(bare.Warnings))

	request := model.ApplyRequest{Content: "project: shop\nenvironments: [{name: staging}]\n"}
	assert.Equal(t, 1, applied(admin, applyShop, request).Kept)
	assert.Equal(t, shopFile, exported(admin, shop))
	request.Prune = true
	result := applied(admin, applyShop, request)
	assert.Equal(t, []string{"delete environment default", "delete secret token", "delete server notes"}, stepsOf(result))
	assert.Contains(t, result.Steps[1].Loses, "its shared value")

	request.Content = "project: shop\nservers: []\n"
	assert.Equal(t, "in_use", problem(admin.Must(http.StatusConflict, applyShop, request)).Code)
	request.Content += "bindings: []\n"
	applied(admin, applyShop, request)
	assert.Equal(t, "project: shop\ndescription: The shop\nenvironments:\n  - name: staging\n", exported(admin, shop))
}

func TestTakingARequiredRefAwayTakesForce(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	applied(admin, applyShop, model.ApplyRequest{Content: edited("additional", "required")})
	request := model.ApplyRequest{Content: edited("additional", "required", "1.10", "1.11")} // Its trust lapses.
	plan := applied(admin, planShop, request)
	assert.True(t, plan.NeedsForce)
	assert.Equal(t, []string{"memory"}, plan.Untrusted)
	assert.Equal(t, "force_required", problem(admin.Must(http.StatusConflict, applyShop, request)).Code)
	assert.Empty(t, entry(t, admin, "memory").Reasons)

	request.Trust = true
	plan = applied(admin, planShop, request)
	assert.False(t, plan.NeedsForce)
	assert.Equal(t, []string{"update server memory", "trust server memory"}, stepsOf(plan))
	assert.Contains(t, plan.Steps[1].Changes, model.Change{Field: "command", After: "npx"}, "trust shows the whole definition")

	request.Trust, request.Force = false, true
	assert.Equal(t, 1, applied(admin, applyShop, request).Effects.RefusedEnvironments)
}

func TestAnApplyIsHeldToItsPlan(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	request := model.ApplyRequest{Content: edited("The shop", "Planned"), Prune: true}
	basis := admin.Must(http.StatusOK, planShop, request).Header.Get(model.BasisHeader)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "late", "url": "https://late.example.com"})
	assert.Equal(t, "basis_changed", problem(admin.Must(http.StatusConflict, applyShop, request, model.BasisHeader, basis)).Code)
	admin.Must(http.StatusOK, "GET "+shop+"/mcp-servers/late", nil)

	basis = admin.Must(http.StatusOK, planShop, request).Header.Get(model.BasisHeader)
	applied(admin, "PUT /projects/other/configuration", request)
	admin.Must(http.StatusOK, applyShop, request, model.BasisHeader, basis)
}

func TestALiteralCredentialStaysOutOfFilesAndPlans(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	content := "project: shop\nservers:\n- {name: git, url: 'https://git.example.com', headers: [{name: X-Token, value: " + literal + "}]}"
	reply := admin.Must(http.StatusOK, applyShop, model.ApplyRequest{Content: content})
	assert.NotContains(t, reply.Body, literal)
	assert.Equal(t, []string{"literal_credential"}, warningCodes(servertest.As[model.ApplyResult](reply).Warnings))
	export := servertest.Get[model.Export](admin, shop+"/configuration")
	assert.NotContains(t, export.Content, literal)
	assert.Equal(t, []string{"literal_credential"}, warningCodes(export.Warnings))

	moved := func(url string) model.ApplyRequest {
		return model.ApplyRequest{Content: strings.Replace(export.Content, "https://git.example.com", url, 1)}
	}
	applied(admin, applyShop, moved("https://git.example.com/v2"))
	assert.Equal(t, literal, servertest.Get[model.Server](admin, shop+"/mcp-servers/git").Headers[0].Value)
	refused := admin.Must(http.StatusUnprocessableEntity, applyShop, moved("https://other.example.com"))
	assert.Equal(t, []string{"servers[0].headers[0].value"}, badFields(refused))

	admin.Must(http.StatusCreated, "POST /projects", object{"name": "copy"})
	stranger := s.Member("project-admin", model.Place{Project: "copy"})
	stranger.Must(http.StatusUnprocessableEntity, "PUT /projects/copy/configuration", moved("https://git.example.com"))
	applied(admin, "PUT /projects/copy/configuration", moved("https://git.example.com"))
	assert.Equal(t, literal, servertest.Get[model.Server](admin, "/projects/copy/mcp-servers/git").Headers[0].Value)
}

func TestAnApplyTakesThePermissionsOfDoingItByHand(t *testing.T) {
	t.Parallel()
	s, admin := startConfiguredShop(t)
	admin.Must(http.StatusCreated, "POST /packages", packageFiles("review", "1"))
	admin.Must(http.StatusCreated, "POST /agent-profiles", object{"name": "it", "agent": "claude"})
	const url = "https://new.example.com"
	digest := servertest.Get[model.Server](admin, shop+"/mcp-servers/tracker").Digest
	changes := []struct {
		byHand  string
		body    object
		content string
	}{
		{"PUT " + shop, object{"name": "shop"}, "description: New"},
		{"PUT " + shop, object{"name": "shop", "allowedHostEnv": []string{"A"}}, "allowedHostEnv: [A]"},
		{"POST " + shop + "/environments", object{"name": "new"}, edited("- name: staging", "- name: staging\n  - name: new")},
		{"PUT " + shopEnv, object{"name": "default"}, edited("[memory, tracker]", "[]")},
		{"DELETE " + shop + "/environments/staging", nil, edited("  - name: staging\n", "")},
		{"PUT " + shopEnv + "/secrets/token", object{"destinations": []string{url}}, edited("- https://tracker.example.com", "- "+url)},
		{"PUT " + shopEnv + "/secrets/new", object{}, edited("    secrets:\n", "    secrets:\n      - name: new\n")},
		{"PUT " + shopEnv + "/mcp-servers/notes", object{"name": "notes", "url": url}, edited("https://notes.example.com", url)},
		{"DELETE " + shopEnv + "/mcp-servers/notes", nil, edited("\n      - name: notes\n        url: https://notes.example.com/mcp", " []")},
		{"PUT " + shop + "/mcp-servers/memory", object{"name": "memory", "url": url}, edited("command: npx", "command: npx\n    enabled: false")},
		{"PUT " + shop + "/mcp-servers/tracker/trust", object{"digest": digest}, edited("- name: tracker", "- name: tracker\n    trusted: true")},
		{"DELETE " + shop + "/mcp-servers/memory/trust", nil, edited("command: npx", "command: npx\n    trusted: false")},
		{"PUT " + shop + "/bindings/issues", object{"enabled": false}, "bindings: [{ref: issues, enabled: false}]"},
		{"DELETE " + shop + "/bindings/issues", nil, "bindings: []"},
		{"PUT " + shop + "/packages/review", object{"version": "1"}, "packages: [{name: review, version: 1}]"},
		{"PUT " + shop + "/agent-profiles/it", nil, "attachedProfiles: [it]"},
		{"POST /projects", object{"name": "new"}, "project: new"},
		{"POST /mcp-servers", object{"name": "new", "url": url}, "platform: true\nservers: [{name: new, url: '" + url + "', trusted: false}]"},
		{"DELETE /agent-profiles/it", nil, "platform: true\nprofiles: []"},
	}
	// Each permission is tried alone, and as the only one that is missing.
	callers := map[string]*client{}
	for i, permission := range model.Permissions[1:] {
		for name, held := range map[string][]model.Permission{
			"only": {model.ViewProjects, permission}, "without": slices.Delete(slices.Clone(model.Permissions), i+1, i+2),
		} {
			token := admin.Must(http.StatusCreated, "POST /tokens", object{"name": fmt.Sprint(name, i), "permissions": held})
			callers[name+" "+string(permission)] = s.With(servertest.As[model.Token](token).Token)
		}
	}
	for _, change := range changes {
		route, content := planShop, change.content
		switch {
		case strings.HasPrefix(content, "platform"):
			route = "PUT /configuration?dryRun=true"
		case content == "project: new":
			route = "PUT /projects/new/configuration?dryRun=true"
		case !strings.HasPrefix(content, "project"):
			content = "project: shop\n" + content
		}
		request := model.ApplyRequest{Content: content, Prune: true, Trust: true}
		require.Len(t, applied(admin, route, request).Steps, 1, content)
		outcomes := map[bool]int{}
		for who, caller := range callers {
			var body any
			if change.body != nil {
				body = change.body
			}
			isAllowed := caller.Do(change.byHand+"?dryRun=true", body).Status < http.StatusBadRequest
			reply := caller.Do(route, request)
			assert.Equal(t, map[bool]int{true: http.StatusOK, false: http.StatusForbidden}[isAllowed], reply.Status,
				"%s %s: %s", change.byHand, who, reply.Body)
			outcomes[isAllowed]++
		}
		assert.Len(t, outcomes, 2, change.byHand)
	}
}

func TestAFileIsOnlyForThoseWhoSeeAllOfItsProject(t *testing.T) {
	t.Parallel()
	s, admin := startConfiguredShop(t)
	request := model.ApplyRequest{Content: edited("The shop", "New"), CompareOnly: true}
	partial := s.Member("environment-admin", inShopEnv)
	partial.Must(http.StatusForbidden, "GET "+shop+"/configuration", nil)
	partial.Must(http.StatusForbidden, applyShop, request)

	viewer := s.Member("viewer", inShop)
	assert.Equal(t, []string{"update project shop"}, stepsOf(applied(viewer, applyShop, request)))
	assert.Empty(t, applied(viewer, applyShop, model.ApplyRequest{Content: shopFile}).Steps)
	assert.Equal(t, shopFile, exported(admin, shop))

	admin.Must(http.StatusCreated, "POST /roles", object{"name": "creator", "permissions": []string{"projects:create"}})
	creator := s.Member("creator", model.Installation)
	assert.Equal(t, "create project shop", stepsOf(applied(creator, applyShop, request))[0], "it learns nothing of the real one")
	request.CompareOnly = false
	assert.Equal(t, "duplicate", problem(creator.Must(http.StatusConflict, applyShop, request)).Code)
	applied(creator, "PUT /projects/mine/configuration", request)
	assert.Contains(t, exported(creator, "/projects/mine"), "name: tracker")
}

func TestThePlatformsFileRoundTrips(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	const file = `platform: true
servers:
  - name: docs
    projects: [shop]
    url: https://docs.example.com/mcp
  - name: draft
    enabled: false
    command: draft
    trusted: false
profiles:
  - name: reviewer
    agent: claude
    required: [docs]
`
	applied(admin, "PUT /configuration", model.ApplyRequest{Content: file, Trust: true})
	assert.Equal(t, file, exported(admin, ""))
	applied(admin, applyShop, model.ApplyRequest{Content: "project: shop\nattachedProfiles: [reviewer]"})
	request := model.ApplyRequest{Content: "platform: true\nservers: []", Prune: true}
	assert.Equal(t, "force_required", problem(admin.Must(http.StatusConflict, "PUT /configuration", request)).Code)
	assert.Equal(t, file, exported(admin, ""))
}

func TestAnApplyApprovesNoDestinationThatItsFileOmits(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	const token, listed, other = shopEnv + "/secrets/token", "https://tracker.example.com", "https://other.example.com"
	admin.Must(http.StatusOK, "PUT "+token+"/personal", object{"value": "own-value"})
	own := func() []string { return items[model.PersonalSecret](admin, "/me/secrets")[0].Destinations }
	updates := func() int { return len(items[model.AuditEvent](admin, "/audit-events?action=secret.update")) }
	before := updates()

	applied(admin, applyShop, model.ApplyRequest{Content: edited("url: "+listed, "url: "+other)})
	assert.Equal(t, []string{listed}, servertest.Get[model.Secret](admin, token).Destinations)
	assert.Equal(t, []string{listed}, own())
	assert.Equal(t, before, updates(), "nothing was approved, even for a moment")

	const third = "https://third.example.com"
	applied(admin, applyShop, model.ApplyRequest{Content: edited(listed, third)})
	assert.Equal(t, []string{third, listed}, own(), "one that it lists is approved as by hand")
}

func TestExposingASecretApprovesTheTaskUnlessItsFileListsOtherDestinations(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string][]string{
		"exposeAs: TOKEN":                   {"https://tracker.example.com", model.TaskDestination},
		"exposeAs: TOKEN, destinations: []": {},
	} {
		_, admin := startConfiguredShop(t)
		content := "project: shop\nenvironments: [{name: default, secrets: [{name: token, " + keys + "}]}]"
		warnings := warningCodes(applied(admin, applyShop, model.ApplyRequest{Content: content}).Warnings)
		assert.Equal(t, len(want) == 0, slices.Contains(warnings, model.WarnSecretDestination), keys)
		assert.Equal(t, want, servertest.Get[model.Secret](admin, shopEnv+"/secrets/token").Destinations, keys)
	}
}

func TestPruningSaysThatItKeepsTheAllowedVariablesThatAFileLeavesOut(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	applied(admin, applyShop, model.ApplyRequest{Content: shopFile + "allowedHostEnv: [AWS_*]"})
	result := applied(admin, applyShop, model.ApplyRequest{Content: shopFile, Prune: true})
	require.Equal(t, []string{"left_out"}, warningCodes(result.Warnings))
	assert.Contains(t, result.Warnings[0].Message, "leaves out allowedHostEnv, so prune keeps 1 variable")
}

func TestAnApplyThatLacksOnlyAConfirmationBlamesNoLine(t *testing.T) {
	t.Parallel()
	s, admin := startConfiguredShop(t)
	login, _ := logIn(s, admin)
	request := model.ApplyRequest{Content: edited("1.10", "1.11")}
	refusal := problem(login.Must(http.StatusForbidden, applyShop, request))
	assert.Equal(t, model.ConfirmationRequired, refusal.Code)
	assert.Empty(t, refusal.Errors, "the file has no fault")
	assert.Equal(t, shopFile, exported(login, shop))
}

func TestAnAppliedOverlayLapsesAHostedDestinationThatItsCallerCannotApprove(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	const file = `project: shop
environments: [{name: default, secrets: [{name: key, destinations: ["hosted:run"]}]}]
servers: [{name: run, command: run, delivery: gateway, env: [{name: KEY, secret: key}, {name: HOST, value: a}]}]
`
	applied(admin, applyShop, model.ApplyRequest{Content: file, Trust: true})
	held := slices.DeleteFunc(slices.Clone(model.Permissions), func(p model.Permission) bool { return p == model.ManageSecrets })
	token := admin.Must(http.StatusCreated, "POST /tokens", object{"name": "editor", "permissions": held})
	applied(s.With(servertest.As[model.Token](token).Token), applyShop, model.ApplyRequest{
		Content: file + "bindings: [{ref: run, target: {scope: project, name: run}, overlay: {env: [{name: HOST, value: b}]}}]",
	})
	assert.Empty(t, servertest.Get[model.Secret](admin, shopEnv+"/secrets/key").Destinations, "though the file lists it")
}

func TestANewEnvironmentTakesNoForce(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	staging := "  - name: staging\n"
	file := edited(staging, staging+"  - {name: production, required: [tracker], secrets: [{name: token}]}\n")
	result := applied(admin, applyShop, model.ApplyRequest{Content: file})
	assert.False(t, result.NeedsForce)
	assert.Contains(t, result.Effects.Summary, "Launches will be refused in shop/production. Every launch needs tracker.")
}

func TestANewSecretMayNotGoWhereItsServerUsedToBe(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	file := edited("  - name: staging\n", "  - {name: staging, secrets: [{name: token}]}\n",
		"tracker.example.com/mcp", "new.example.com/mcp")
	applied(admin, applyShop, model.ApplyRequest{Content: file})
	secret := servertest.Get[model.Secret](admin, shop+"/environments/staging/secrets/token")
	assert.Equal(t, []string{"https://new.example.com"}, secret.Destinations)
}

func TestAListHasEachRefOnce(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	twice := object{"name": "default", "additional": []string{"memory", "tracker", "Memory"}}
	saved := servertest.As[model.Environment](admin.Must(http.StatusOK, "PUT "+shopEnv, twice))
	assert.Equal(t, []string{"memory", "tracker"}, saved.Additional)
	assert.Empty(t, applied(admin, planShop, model.ApplyRequest{Content: edited("tracker]", "tracker, TRACKER]")}).Steps)

	twice["agent"] = "claude"
	profile := servertest.As[model.Profile](admin.Must(http.StatusCreated, "POST /agent-profiles", twice))
	assert.Equal(t, []string{"memory", "tracker"}, profile.Additional)
}

func TestAFileMayAllowAToolByItsBareName(t *testing.T) {
	t.Parallel()
	_, admin := startConfiguredShop(t)
	file := edited("  - name: tracker\n", "  - name: tracker\n    tools: [read_*, {name: search}]\n")
	applied(admin, applyShop, model.ApplyRequest{Content: file})
	tools := servertest.Get[model.Server](admin, shop+"/mcp-servers/tracker").Tools
	assert.Equal(t, []model.ToolRule{{Name: "read_*"}, {Name: "search"}}, tools)
}
