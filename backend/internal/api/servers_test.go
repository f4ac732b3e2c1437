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

func TestServersAreSavedAsTyped(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	spec := object{
		"name": "Files", "transport": "stdio", "command": "my tool", "args": []string{"--dir", "/opt/My Tools", ""},
		"env": []object{{"name": "DIR", "value": "${HOME}"}, {"name": "EMPTY"}, {"name": "KEY", "value": "env:SOME_KEY", "prefix": " a ", "suffix": "\n"}},
	}
	created := admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", spec)
	assert.Equal(t, "/api/v1"+shop+"/mcp-servers/Files", created.Header.Get("Location"))
	server := servertest.Get[model.Server](admin, shop+"/mcp-servers/files")
	assert.Equal(t, []string{"--dir", "/opt/My Tools", ""}, server.Args)
	assert.Equal(t, []model.Row{{Name: "DIR", Value: "${HOME}"}, {Name: "EMPTY"}, {Name: "KEY", Value: "env:SOME_KEY", Prefix: " a ", Suffix: "\n"}}, server.Env)
	assert.Equal(t, model.Direct, server.Delivery)
	assert.True(t, server.NeedsTrust && server.IsEnabled())

	spec["name"] = "FILES"
	duplicate := problem(admin.Must(http.StatusConflict, "POST "+shop+"/mcp-servers", spec))
	assert.Equal(t, "duplicate", duplicate.Code)
	spec["name"] = "same-upstream"
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", spec)
}

func TestWarningsComeWithASaveAndWithADryRun(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	spec := object{"name": "a", "url": "https://a.example.com/mcp?api_key=literal-one", "headers": []object{
		{"name": "X-Api-Key", "value": "literal-two"}, {"name": "Max-Tokens", "value": "5"}, {"name": "Authorization", "value": "env:A", "prefix": "Bearer"},
	}}
	want := []string{model.WarnLiteralCredential, model.WarnLiteralCredential, model.WarnPrefixSpacing}
	assert.Equal(t, want, warningCodes(servertest.As[model.Server](admin.Must(http.StatusOK, "POST "+shopEnv+"/mcp-servers?dryRun=true", spec)).Warnings))
	assert.Empty(t, items[model.Server](admin, shopEnv+"/mcp-servers"))
	assert.Equal(t, want, warningCodes(servertest.As[model.Server](admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", spec)).Warnings))
	assert.NotContains(t, admin.Must(http.StatusOK, "GET /audit-events", nil).Body, "literal-", "the audit log cannot be edited later")
}

func TestTrustIsOfOneExactDefinition(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	const path = "/mcp-servers/tool"
	spec := object{"name": "tool", "transport": "stdio", "command": "tool"}
	created := servertest.As[model.Server](admin.Must(http.StatusCreated, "POST /mcp-servers", spec))
	assert.False(t, created.IsEnabled() || created.Trusted)
	admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "required": []string{"tool"}})
	assert.Equal(t, []model.ReasonCode{model.NoCandidate}, codes(entry(t, admin, "tool").Reasons))

	trusted := admin.Trust(path)
	assert.Equal(t, servertest.AdminEmail, trusted.Trust.By)
	assert.Equal(t, model.Auto, entry(t, admin, "tool").Class)
	spec["description"] = "words change nothing that runs"
	assert.True(t, servertest.As[model.Server](admin.Must(http.StatusOK, "PUT "+path, spec)).Trusted)

	spec["args"] = []string{"--unsafe"}
	edited := servertest.As[model.Server](admin.Must(http.StatusOK, "PUT "+path, spec))
	assert.False(t, edited.Trusted)
	assert.Equal(t, []model.Change{{Field: "args", After: []any{"--unsafe"}}}, edited.Unreviewed)
	assert.Equal(t, "digest_mismatch", problem(admin.Must(http.StatusConflict, "PUT "+path+"/trust", object{"digest": trusted.Digest})).Code)
	assert.Equal(t, "untrusted", problem(admin.Must(http.StatusConflict, "POST "+path+"/test", nil)).Code)
	admin.Must(http.StatusConflict, "POST "+shop+"/launch", asClaude)

	delete(spec, "args")
	assert.False(t, servertest.As[model.Server](admin.Must(http.StatusOK, "PUT "+path, spec)).Trusted, "undoing the edit does not restore trust")
	admin.Trust(path)
	admin.Must(http.StatusNoContent, "DELETE "+path+"/trust", nil)
	assert.Equal(t, []model.ReasonCode{model.Untrusted}, codes(entry(t, admin, "tool").Reasons))
}

func TestACredentialThatWasEditedOutIsGone(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	const path = shopEnv + "/mcp-servers/a"
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "a", "url": "https://a.example.com/?token=pasted"})
	admin.Trust(path)
	assert.NotContains(t, admin.Must(http.StatusOK, "PUT "+path, object{"name": "a", "url": "https://a.example.com/"}).Body, "pasted")
	admin.Must(http.StatusNoContent, "DELETE "+path+"/trust", nil)
	assert.Nil(t, servertest.Get[model.Server](admin, path).Reviewed)
}

func TestPrivateAddressesTakeTrust(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t, "LOADOUT_ALLOWED_NETWORKS=none")
	u := startUpstream(t)
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "inside", "url": u.URL})
	assert.Equal(t, []model.ReasonCode{model.AddressBlocked}, codes(entry(t, admin, "inside").Reasons))
	assert.Equal(t, model.TestAddressBlocked, servertest.As[model.TestResult](admin.Must(http.StatusOK, "POST "+shop+"/refs/inside/test", nil)).Code)
	assert.Nil(t, u.last.Load())

	admin.Trust(shopEnv + "/mcp-servers/inside")
	u.call(t, s, admin.Launch("shop", asClaude), "inside")
}

func TestAnUntrustedRemoteIsTestedWithoutItsReferences(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	u := startUpstream(t)
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "a", "url": u.URL, "headers": []object{
		{"name": "X-Host", "value": "env:PATH"}, {"name": "X-Team", "value": "core"},
	}})
	result := servertest.As[model.TestResult](admin.Must(http.StatusOK, "POST "+shopEnv+"/mcp-servers/a/test", nil))
	assert.True(t, result.OK && result.Partial)
	assert.Equal(t, "core", u.last.Load().Header.Get("X-Team"))
	assert.NotContains(t, u.last.Load().Header, "X-Host")
	assert.Nil(t, servertest.Get[model.Server](admin, shopEnv+"/mcp-servers/a").LastTest)
}

func TestAFailedTestBelongsToOneEffectiveDefinition(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	u, developer := startUpstream(t), s.Member("developer", inShop)
	admin.Must(http.StatusOK, "PUT "+token, object{"value": "shared"})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", withSecret("a", u.URL+"/locked", "token"))
	developer.Must(http.StatusOK, "PUT "+token+"/personal", object{"value": "expired"})

	assert.Equal(t, model.TestUnauthorized, servertest.As[model.TestResult](developer.Must(http.StatusOK, "POST "+shop+"/refs/a/test", nil)).Code)
	assert.EqualValues(t, model.TestUnauthorized, entry(t, developer, "a").Health.Reason)
	assert.Nil(t, entry(t, admin, "a").Health, "one user's bad token warns nobody else")
	developer.Must(http.StatusOK, "PUT "+token+"/personal", object{"value": "renewed"})
	assert.Nil(t, entry(t, developer, "a").Health, "a change discards the result")

	admin.Must(http.StatusOK, "PUT "+shopEnv+"/mcp-servers/a", withSecret("a", u.URL, "token"))
	result := servertest.As[model.TestResult](admin.Must(http.StatusOK, "POST "+shopEnv+"/mcp-servers/a/test", nil))
	require.True(t, result.OK, result.Message)
	assert.Equal(t, "ping", result.Tools[0].Name)
	assert.Equal(t, 1, servertest.Get[model.Server](admin, shopEnv+"/mcp-servers/a").LastTest.ToolCount)
}

func TestStdioTestsCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t, "LOADOUT_STDIO_TESTS=false")
	admin.Must(http.StatusCreated, "POST /mcp-servers", object{"name": "tool", "transport": "stdio", "command": "true"})
	admin.Trust("/mcp-servers/tool")
	assert.Equal(t, "stdio_tests_disabled", problem(admin.Must(http.StatusConflict, "POST /mcp-servers/tool/test", nil)).Code)
}

func TestImpactNamesUsersAndTheSuccessor(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	for _, home := range []string{"", shopEnv} {
		admin.Must(http.StatusCreated, "POST "+home+"/mcp-servers", object{"name": "github", "url": "https://a.example.com", "enabled": true})
	}
	admin.Must(http.StatusOK, "PUT "+shop+"/bindings/scm", object{"target": object{"scope": "platform", "name": "GitHub"}})

	assert.Equal(t, model.PlatformScope, servertest.Get[model.ServerImpact](admin, shopEnv+"/mcp-servers/github/impact").Successor.Scope)
	uses := servertest.Get[model.ServerImpact](admin, "/mcp-servers/github/impact").Uses
	assert.Equal(t, []model.ServerUse{{Project: "shop", Environment: "default", Ref: "scm", Via: model.ViaBinding}}, uses)
	admin.Must(http.StatusCreated, "POST /projects", object{"name": "other"})
	assert.Empty(t, servertest.Get[model.ServerImpact](s.Member("viewer", model.Place{Project: "other"}), "/mcp-servers/github/impact").Uses)

	assert.Contains(t, problem(admin.Must(http.StatusConflict, "DELETE /mcp-servers/github", nil)).Detail, "shop/scm")
	admin.Must(http.StatusConflict, "PUT /mcp-servers/github", object{"name": "renamed", "url": "https://a.example.com"})
	admin.Must(http.StatusOK, "PUT /mcp-servers/github", object{"name": "github", "url": "https://a.example.com", "enabled": false})
	assert.Contains(t, codes(entry(t, admin, "scm").Reasons), model.TargetDisabled)
}

func TestASwappedLiteralShowsInTheAuditLogWithNeitherValue(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	spec := func(value string) object {
		rows := []object{{"name": "X-Api-Key", "value": "planted-same"}, {"name": "Authorization", "value": value}}
		return object{"name": "wiki", "url": "https://wiki.example.com", "headers": rows}
	}
	admin.Must(http.StatusCreated, "POST /mcp-servers", spec("Bearer planted-first"))
	admin.Must(http.StatusOK, "PUT /mcp-servers/wiki", spec("Bearer planted-second"))

	log := admin.Must(http.StatusOK, "GET /audit-events?action=server.update", nil).Body
	assert.NotContains(t, log, "planted")
	assert.Contains(t, log, `{"name":"Authorization","value":"[redacted, changed]"}`)
	assert.Equal(t, 1, strings.Count(log, "changed]"))
}
