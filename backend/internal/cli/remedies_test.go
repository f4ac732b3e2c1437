package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// pasted returns the arguments that a shell makes of the first command that some output gives a line to.
func pasted(t *testing.T, output string) []string {
	t.Helper()
	line := regexp.MustCompile(`(?m)^ +(loadout .*)$`).FindStringSubmatch(output)
	require.NotNil(t, line, output)
	words, err := exec.Command("sh", "-c", `loadout() { printf '%s\0' "$@"; }; `+line[1]).Output()
	require.NoError(t, err)
	return strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00")
}

// paste runs that command, as someone who agrees to it and gives it a value.
func paste(t *testing.T, output string) {
	t.Helper()
	args := pasted(t, output)
	cmd, _, err := newRoot().Find(args)
	require.NoError(t, err)
	if cmd.Flags().Lookup("yes") != nil {
		args = slices.Insert(args, 2, "--yes")
	}
	runReading(t, "k7f3q9z2\n", 0, args...)
}

const (
	staging = "/projects/shop/environments/staging"
	// The ref's name looks like a flag, and its origin is a pattern to a shell. Nothing here connects to it.
	remote      = `"name": "-x", "url": "http://[::1]:9/mcp"`
	keyed       = remote + `, "headers": [{"name": "X-Key", "secret": "key"}]`
	slotted     = remote + `, "headers": [{"name": "X-Key", "value": "a"}]`
	addServer   = "POST /projects/shop/mcp-servers "
	putServer   = "PUT /projects/shop/mcp-servers/-x "
	putSecret   = "PUT " + staging + "/secrets/key "
	bindProject = `PUT /projects/shop/bindings/-x {"target": {"scope": "project", "name": "-x"}`
	value       = `{"value": "k7"}`
)

// breakages are the requests after which the ref -x has each reason, which the printed command then mends.
var breakages = map[model.ReasonCode][][]string{
	model.NoCandidate: {{addServer + `{"enabled": false, ` + remote + `}`}},
	model.OptedOut: {
		{addServer + `{` + remote + `}`, `PUT /projects/shop/bindings/-x {"enabled": false}`},
		{addServer + `{` + remote + `}`, bindProject + `, "enabled": false}`},
	},
	model.Ambiguous: {{"package one", "package two", "trust /packages/one/versions/1.0.0/mcp-servers/-x"}},
	model.TargetMissing: {{
		"package one", `PUT /projects/shop/bindings/-x {"target": {"scope": "package", "package": "one", "name": "-x"}}`,
		"upgrade one", addServer + `{` + remote + `}`,
	}},
	model.NotOffered: {{
		`POST /projects {"name": "blog"}`, `POST /mcp-servers {"enabled": true, ` + remote + `}`, "trust /mcp-servers/-x",
		`PUT /projects/shop/bindings/-x {"target": {"scope": "platform", "name": "-x"}}`,
		`PUT /mcp-servers/-x {"projects": ["blog"], ` + remote + `}`,
	}},
	model.ValueUnusable: {{
		putSecret + `{"value": ".."}`,
		addServer + `{"name": "-x", "url": "https://docs.example.com/{K}/mcp", "variables": [{"name": "K", "secret": "key"}]}`,
	}},
	model.OverlayInvalid: {
		{addServer + `{` + slotted + `}`, bindProject + `, "overlay": {"headers": [{"name": "X-Key", "value": "b"}]}}`, putServer + `{` + remote + `}`},
		{addServer + `{` + remote + `}`, bindProject + `, "tools": [{"name": "a"}]}`, putServer + `{"tools": [{"name": "b"}], ` + remote + `}`},
	},
	model.SecretMissing: {
		{addServer + `{` + keyed + `}`},
		{addServer + `{` + keyed + `}`, putSecret + `{}`},
		{addServer + `{` + keyed + `}`, putSecret + `{"value": "k7", "availableFor": ["build"], "destinations": ["http://[::1]:9"]}`},
		{addServer + `{` + keyed + `}`, putSecret + `{"value": "k7", "type": "file", "destinations": ["http://[::1]:9"]}`},
	},
	model.SecretDestination: {
		{addServer + `{` + keyed + `}`, putSecret + `{"value": "k7", "destinations": []}`},
		{putSecret + value, "PUT " + staging + "/secrets/key/personal " + value, addServer + `{` + keyed + `}`,
			"PUT " + staging + `/secrets/key/personal {"destinations": []}`},
		{addServer + `{` + keyed + `}`, putSecret + `{}`, `PUT /me/secrets/key {"value": "k7", "destinations": ["https://a.example.com"]}`},
	},
	model.SecretUnusable: {
		{addServer + `{` + keyed + `}`, putSecret + `{"value": "k\n7"}`},
		{addServer + `{` + keyed + `}`, putSecret + value, `PUT /me/secrets/key {"value": "k\n7", "destinations": ["http://[::1]:9"]}`},
	},
	model.EnvNotAllowed:  {{addServer + `{` + slotted + `}`, bindProject + `, "overlay": {"headers": [{"name": "X-Key", "value": "env:SHOP_KEY"}]}}`}},
	model.TargetDisabled: {{addServer + `{"enabled": false, ` + remote + `}`, bindProject + `}`}},
	model.Untrusted: {
		{addServer + `{"name": "-x", "transport": "stdio", "command": "true"}`},
		{"POST " + staging + `/mcp-servers {"bearerTokenEnv": "env:SHOP_KEY", ` + remote + `}`},
		{`POST /mcp-servers {"enabled": true, ` + remote + `}`},
		{"package one"},
	},
	model.AddressBlocked:       {{addServer + `{"name": "-x", "url": "https://192.0.2.1/mcp"}`}},
	model.AgentUnsupported:     {{addServer + `{"agents": ["claude"], ` + remote + `}`}},
	model.TransportUnsupported: {{addServer + `{"transport": "sse", ` + remote + `}`}},
}

func prepare(t *testing.T, server *servertest.Server, step string) {
	t.Helper()
	publish := func(name, version, mcps string) {
		manifest := "name: " + name + "\nversion: " + version + "\n" + mcps
		run(t, 0, "package", "push", writeFiles(t, map[string]string{"package.yaml": manifest}))
		server.Admin.Must(http.StatusOK, "PUT /projects/shop/packages/"+name, map[string]string{"version": version})
	}
	switch words := strings.SplitN(step, " ", 3); words[0] {
	case "package":
		publish(words[1], "1.0.0", "mcps:\n  - {id: -x, transport: http, url: "+docsURL+"}\n")
	case "upgrade":
		publish(words[1], "2.0.0", "")
	case "trust":
		server.Admin.Trust(words[1])
	default:
		run(t, 0, "api", words[0], words[1], words[2])
	}
}

func TestThePrintedCommandsGiveASharedServerTheProjectsOwnToken(t *testing.T) {
	server := startShop(t)
	prepare(t, server, `POST /mcp-servers {"enabled": true, "bearerTokenEnv": "env:UNSET_TOKEN", `+remote+`}`)
	prepare(t, server, "trust /mcp-servers/-x")
	runLine(t, 0, "environments create staging -p shop --require -x")
	for _, code := range []model.ReasonCode{model.EnvMissing, model.SecretMissing} {
		checked := runLine(t, exitFailed, "check -p shop -e staging").stdout
		assert.Contains(t, checked, "-x ("+string(code)+")")
		paste(t, checked)
	}
	runLine(t, 0, "check -p shop -e staging")
}

func TestABindingFindsTheScopeOfItsServer(t *testing.T) {
	server := startShop(t)
	assert.Contains(t, runLine(t, exitUsage, "bindings set docs -p shop").stderr, "nor the platform has a server docs")
	prepare(t, server, `POST /mcp-servers {"name": "docs", "url": "`+docsURL+`"}`)
	assert.Contains(t, runLine(t, 0, "bindings set wiki --server docs -p shop").stdout, "docs (platform)")
	prepare(t, server, addServer+`{"name": "docs", "url": "`+docsURL+`"}`)
	assert.Contains(t, runLine(t, 0, "bindings set docs --tools a,b -p shop").stdout, "docs (project)")
}

func TestThePrintedCommandMendsTheRef(t *testing.T) {
	t.Setenv("SHOP_KEY", "k7")
	for code, ways := range breakages {
		for _, steps := range ways {
			t.Run(string(code), func(t *testing.T) {
				server := startShop(t)
				runLine(t, 0, "environments create staging -p shop --agent codex --require -x")
				for _, step := range steps {
					prepare(t, server, step)
				}
				t.Setenv("LOADOUT_PROJECT", "elsewhere")
				checked := runLine(t, exitFailed, "check -p shop -e staging").stdout
				assert.Contains(t, checked, "-x ("+string(code)+")")
				assert.NotRegexp(t, `→|My connections|loadout api`, checked)
				assert.Equal(t, pasted(t, checked), pasted(t, runLine(t, exitFailed, "launch -p shop -e staging").stderr))
				paste(t, checked)
				runLine(t, 0, "check -p shop -e staging")
			})
		}
	}
}

func TestEveryReasonHasACommandOrCannotHaveOne(t *testing.T) {
	source, err := os.ReadFile("../model/resolution.go")
	require.NoError(t, err)
	elsewhere := []model.ReasonCode{
		model.SignInRequired,                                                     // In the tests below.
		model.TestFailed,                                                         // Only old snapshots have it.
		model.EnvMissing, model.NoWorker, model.NoSandbox, model.WorkerNotShared, // These are mended on a host.
	}
	codes := regexp.MustCompile(`ReasonCode += "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	assert.Len(t, codes, len(breakages)+len(elsewhere))
	for _, match := range codes {
		code := model.ReasonCode(match[1])
		assert.True(t, breakages[code] != nil || slices.Contains(elsewhere, code), code)
	}
}

func TestRemediesOfTestsAndSignIns(t *testing.T) {
	server := startShop(t)
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(refusing.Close)
	check := func(status int) string { return runLine(t, status, "check -p shop").stdout }
	runLine(t, 0, "environments ask docs --required -p shop")
	assert.Equal(t, strings.Fields("add docs URL -p shop"), pasted(t, check(exitFailed)))

	runReading(t, "old", 0, strings.Fields("secrets set key -p shop")...)
	server.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers", json.RawMessage(
		`{"name": "docs", "url": "`+refusing.URL+`", "headers": [{"name": "X-Key", "secret": "key"}]}`))
	check(0)

	runLine(t, exitFailed, "test docs -p shop")
	assert.Contains(t, check(0), model.TestUnauthorized)
	paste(t, run(t, exitFailed, pasted(t, check(0))...).stdout)
	assert.NotContains(t, check(0), model.TestUnauthorized)

	server.Admin.Must(http.StatusOK, "PUT /projects/shop/mcp-servers/docs", model.ServerSpec{Name: "docs", Definition: model.Definition{URL: docsURL}})
	runLine(t, 0, "servers edit docs --oauth -p shop")
	assert.Equal(t, strings.Fields("connect docs -p shop"), pasted(t, check(exitFailed)))

	runLine(t, 0, "environments ask docs -p shop")
	assert.Contains(t, runLine(t, 0, "exec -p shop --agent claude -- true").stderr, "Run: loadout connect docs -p shop\n")
	task := decode[model.Task](t, runLine(t, 0, "launch -p shop --agent claude --json"))
	assert.Equal(t, strings.Fields("connect docs -p shop"), pasted(t, runLine(t, 0, "tasks show "+task.ID).stdout))

	runLine(t, 0, "projects delegate shop --yes")
	assert.Len(t, servertest.Get[model.Page[model.Delegation]](server.Admin, "/me/delegations").Items, 1)
	runLine(t, 0, "projects delegate shop --withdraw")
	assert.Empty(t, servertest.Get[model.Page[model.Delegation]](server.Admin, "/me/delegations").Items)
}

func TestThePrintedRevocationEndsTheTasks(t *testing.T) {
	server := startShop(t)
	addTrusted(server, "docs", model.Definition{URL: docsURL})
	server.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	holder := decode[model.Task](t, runLine(t, 0, "launch -p shop --agent claude --require docs --json"))
	_, command, _ := strings.Cut(runLine(t, 0, "servers disable docs -p shop").stderr, "To revoke:")

	assert.Contains(t, run(t, exitUsage, pasted(t, command)...).stderr, "Revoke 1 task?")
	assert.Contains(t, run(t, 0, append(pasted(t, command), "--dry-run")...).stdout, holder.ID)
	runLine(t, exitUsage, "tasks revoke --dry-run "+holder.ID)
	assert.Equal(t, "No tasks.\n", runLine(t, 0, "tasks --status revoked").stderr)
	paste(t, command)
	assert.Regexp(t, `^ID.*\n`+holder.ID+`.*\n$`, runLine(t, 0, "tasks --status revoked").stdout)
}
