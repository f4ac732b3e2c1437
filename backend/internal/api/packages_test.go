package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestAPackageFromPublishingToLaunch(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	files := packageFiles("review", "1.0.0")
	published := admin.Must(http.StatusCreated, "POST /packages", files)
	assert.Equal(t, "/api/v1/packages/review/versions/1.0.0", published.Header.Get("Location"))
	assert.Equal(t, files, servertest.Get[model.PackageFiles](admin, "/packages/review/versions/1.0.0/files"))
	admin.Must(http.StatusOK, "PUT "+shop+"/packages/review", object{"version": "1.0.0"})

	ledger := items[model.LedgerEntry](admin, shop+"/ledger")
	require.Len(t, ledger, 2, "a disabled node requires nothing")
	assert.Equal(t, []model.Source{{Kind: model.FromNode, Name: "review/pr/analyse", Unavailable: true}}, ledger[0].Sources)
	assert.Equal(t, []model.ReasonCode{model.Untrusted}, codes(ledger[0].Reasons))
	assert.True(t, ledger[1].Required && ledger[1].Class == model.Unbound)
	request := model.LaunchRequest{Agent: model.Claude, Flow: "review/pr"}
	admin.Must(http.StatusConflict, "POST "+shop+"/launch", request)
	admin.Launch("shop", asClaude)

	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "github", "url": "https://a.example.com"})
	admin.Trust("/packages/review/versions/1.0.0/mcp-servers/docs")
	task := admin.Launch("shop", request)
	assert.Equal(t, map[string][]string{"analyse": {"docs", "github"}, "report": {"github"}}, task.Snapshot.Nodes)
	assert.Len(t, servertest.Get[model.TaskConfig](s.With(task.Token), "/tasks/self/config?node=report").Servers, 1)
	s.With(task.Token).Must(http.StatusUnprocessableEntity, "GET /tasks/self/config?node=archive", nil)

	admin.Must(http.StatusOK, "PUT "+shop+"/packages/review", object{"version": "1.0.0", "disabledFlows": []string{"pr"}})
	admin.Must(http.StatusUnprocessableEntity, "POST "+shop+"/launch", request)
	assert.Len(t, items[model.LedgerEntry](admin, shop+"/ledger"), 1)
	assert.Len(t, items[model.LedgerEntry](admin, shop+"/ref-choices"), 2)
}

func TestVersionsAreImmutableAndKeepTheTrustOfUnchangedTemplates(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	docs := func(version string) string { return "/packages/review/versions/" + version + "/mcp-servers/docs" }
	moved := func(version string) model.PackageFiles {
		files := packageFiles("review", version)
		files.Files["package.yaml"] = strings.Replace(files.Files["package.yaml"], "docs.example.com", "moved.example.com", 1)
		return files
	}
	admin.Must(http.StatusCreated, "POST /packages", packageFiles("review", "1"))
	admin.Must(http.StatusCreated, "POST /packages", packageFiles("review", "1"))
	assert.Equal(t, "version_exists", problem(admin.Must(http.StatusConflict, "POST /packages", moved("1"))).Code)
	admin.Trust(docs("1"))

	admin.Must(http.StatusCreated, "POST /packages", packageFiles("review", "2"))
	admin.Must(http.StatusCreated, "POST /packages", moved("3"))
	assert.True(t, servertest.Get[model.Server](admin, docs("2")).Trusted)
	changed := servertest.Get[model.Server](admin, docs("3"))
	assert.False(t, changed.Trusted)
	assert.Equal(t, "url", changed.Unreviewed[0].Field)
	assert.Equal(t, []string{"3", "2", "1"}, servertest.Get[model.Package](admin, "/packages/review").Versions)

	admin.Must(http.StatusOK, "PUT "+shop+"/packages/review", object{"version": "2"})
	assert.Equal(t, model.Auto, entry(t, admin, "docs").Class)
	admin.Must(http.StatusOK, "PUT "+shop+"/packages/review", object{"version": "3"})
	assert.Equal(t, model.NotReady, entry(t, admin, "docs").Class)
	admin.Must(http.StatusConflict, "DELETE /packages/review/versions/3", nil)
	admin.Must(http.StatusNoContent, "DELETE /packages/review/versions/2", nil)
}

func TestTwoTemplatesOfOneNameNeedABinding(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	for _, name := range []string{"one", "two"} {
		admin.Must(http.StatusCreated, "POST /packages", packageFiles(name, "1"))
		admin.Must(http.StatusOK, "PUT "+shop+"/packages/"+name, object{"version": "1"})
		admin.Trust("/packages/" + name + "/versions/1/mcp-servers/docs")
	}
	assert.Equal(t, []model.ReasonCode{model.Ambiguous}, codes(entry(t, admin, "docs").Reasons))
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/docs", object{"target": object{"scope": "package", "package": "two", "name": "docs"}})
	assert.Equal(t, "two", entry(t, admin, "docs").Server.Package)
	admin.Must(http.StatusNoContent, "DELETE "+shop+"/packages/two", nil)
	assert.Equal(t, []model.ReasonCode{model.TargetMissing}, codes(entry(t, admin, "docs").Reasons), "it does not fall through")
}

func TestAFaultInAPackageHasItsPosition(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	files := packageFiles("review", "1")
	files.Files["flows/pr/flow.yaml"] = strings.Replace(files.Files["flows/pr/flow.yaml"], "additional", "optional", 1)
	fault := problem(admin.Must(http.StatusUnprocessableEntity, "POST /packages", files)).Errors[0]
	assert.Equal(t, []any{"flows/pr/flow.yaml", 6, 14}, []any{fault.File, fault.Line, fault.Column})
	assert.Empty(t, items[model.Package](admin, "/packages"))
}

func TestDraftsEditFilesAndPrefillTemplates(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /mcp-servers", object{"name": "search", "url": "https://a.example.com", "headers": []object{{"name": "X-Api-Key", "value": "my-own-key"}}})
	draft := servertest.As[model.Draft](admin.Must(http.StatusOK, "POST /package-drafts", model.DraftRequest{
		Files: packageFiles("review", "1").Files,
		Edits: []model.PackageEdit{
			{Op: model.SetTemplate, FromPlatformServer: "search"},
			{Op: model.SetNode, Flow: "pr", Node: "analyse", Refs: &model.Refs{Required: []string{"search"}}},
		},
	}))
	require.Empty(t, draft.Errors)
	assert.Contains(t, draft.Files["package.yaml"], "env:X_API_KEY")
	assert.NotContains(t, draft.Files["package.yaml"], "my-own-key")
	assert.Contains(t, draft.Files["flows/pr/flow.yaml"], "# the first step")
	assert.Equal(t, []string{"search"}, draft.Manifest.Flows[0].Nodes[0].Required)
}

func TestAProfileBringsItsAgentAndRefs(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /agent-profiles", object{"name": "reviewer", "agent": "gemini", "required": []string{"github"}})
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": "github", "url": "https://a.example.com", "agents": []string{"gemini"}})
	request := model.LaunchRequest{Profile: "reviewer"}
	admin.Must(http.StatusUnprocessableEntity, "POST "+shop+"/launch", request)

	admin.Must(http.StatusOK, "PUT "+shop+"/agent-profiles/reviewer", object{})
	assert.Equal(t, []model.Source{{Kind: model.FromProfile, Name: "reviewer", Required: true}}, entry(t, admin, "github").Sources)
	assert.Equal(t, model.Gemini, admin.Launch("shop", request).Snapshot.Agent)
	request.Agent = model.Claude
	assert.Equal(t, []model.ReasonCode{model.AgentUnsupported}, codes(problem(admin.Must(http.StatusConflict, "POST "+shop+"/launch", request)).Unresolved[0].Reasons))
}

func TestPrefillSaysWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /mcp-servers", object{
		"name": "maps", "url": "https://a.example.com/{SITE}?apiKey=planted", "projects": []string{"shop"},
		"variables": []object{{"name": "SITE", "value": "env:SITE", "default": "planted"}},
	})
	reply := admin.Must(http.StatusOK, "POST /package-drafts", model.DraftRequest{
		Files: packageFiles("review", "1").Files, Edits: []model.PackageEdit{{Op: model.SetTemplate, FromPlatformServer: "maps"}},
	})
	assert.NotContains(t, reply.Body, "planted")
	assert.NotContains(t, reply.Body, "shop")
	draft := servertest.As[model.Draft](reply)
	assert.Equal(t, []string{model.WarnLeftOut}, warningCodes(draft.Warnings))
	admin.Must(http.StatusCreated, "POST /packages", model.PackageFiles{Files: draft.Files})
}

func TestAMAIsterPackageFromPublishingToLaunch(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /packages", model.PackageFiles{Files: map[string]string{
		"maister-package.yaml": `name: acme.review
version: 1
flows: [{id: pr.quick, path: pr.yaml}]
mcps:
- {id: forge, env: ["env:FORGE_TOKEN"], recommendedPlatformServerId: github}
- {id: acme.docs, transport: http, url: "https://docs.example.com/{SITE}", variables: {SITE: "env:SITE"}}
`,
		"pr.yaml": "nodes: [{id: read.diff, settings: {mcps: [acme.docs]}}]",
	}})
	admin.Must(http.StatusOK, "PUT "+shop+"/packages/acme.review", object{"version": "1"})
	assert.Nil(t, entry(t, admin, "forge").Recommended, "this installation has no such server")

	github := object{"name": "GitHub", "url": "https://a.example.com", "enabled": true, "projects": []string{"other"}}
	admin.Must(http.StatusCreated, "POST /mcp-servers", github)
	assert.Nil(t, entry(t, admin, "forge").Recommended, "it is not offered here")
	github["projects"] = []string{"shop"}
	admin.Must(http.StatusOK, "PUT /mcp-servers/GitHub", github)
	admin.Trust("/mcp-servers/GitHub")
	forge := entry(t, admin, "forge")
	assert.Equal(t, model.Unbound, forge.Class, "a hint binds nothing")
	assert.Contains(t, forge.Reasons[0].Remedy, "acme.review recommends the platform server GitHub")
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/forge", object{"target": forge.Recommended})

	admin.Trust("/packages/acme.review/versions/1/mcp-servers/acme-docs")
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/acme-docs", object{
		"target":  object{"scope": "package", "package": "acme.review", "name": "acme-docs"},
		"overlay": object{"variables": []object{{"name": "SITE", "value": "shop"}}},
	})
	task := admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Flow: "acme.review/pr.quick"})
	assert.Len(t, servertest.Get[model.TaskConfig](s.With(task.Token), "/tasks/self/config?node=read.diff").Servers, 2)
}
