package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// runLine runs a command line that needs no quotes.
func runLine(t *testing.T, status int, line string) printed {
	t.Helper()
	return run(t, status, strings.Fields(line)...)
}

func TestProjectsAndEnvironments(t *testing.T) {
	server := startShop(t)
	runLine(t, 0, "projects create blog --description Posts\x1b[2J")
	runLine(t, 0, "projects edit blog --allow-host-env BLOG_*,OTHER")
	runLine(t, 0, "projects edit blog --disallow-host-env OTHER")
	assert.Regexp(t, `Description +Posts\\x1b\[2J\nAllowed host variables +BLOG_\*\n`, runLine(t, 0, "projects show blog").stdout)
	assert.Regexp(t, `(?s)^NAME .*\nblog .*\nshop `, runLine(t, 0, "projects").stdout)
	assert.Contains(t, runLine(t, exitUsage, "projects lsit").stderr, `unknown command "lsit"`)
	runLine(t, exitUsage, "projects delete .. --yes")

	t.Setenv("LOADOUT_PROJECT", "blog")
	runLine(t, 0, "environments create staging --description Trials --require github")
	runLine(t, 0, "environments edit staging --agent codex")
	runLine(t, 0, "environments ask docs -e staging")
	runLine(t, 0, "environments ask wiki -e staging")
	runLine(t, 0, "environments ask WIKI --required -e staging")
	runLine(t, 0, "environments drop GitHub -e staging")
	assert.Contains(t, runLine(t, exitFailed, "environments drop github -e staging").stderr, "does not ask for github")
	assert.Equal(t, model.EnvironmentSpec{
		Name: "staging", Description: "Trials", DefaultAgent: model.Codex,
		Refs: model.Refs{Required: []string{"WIKI"}, Additional: []string{"docs"}},
	}, decode[model.Environment](t, runLine(t, 0, "environments show staging --json")).EnvironmentSpec)
	assert.Regexp(t, `staging +codex +WIKI +docs +Trials`, runLine(t, 0, "environments").stdout)
	assert.Contains(t, run(t, 0, cobra.ShellCompRequestCmd, "environments", "show", "").stdout, "staging\n")

	for line, path := range map[string]string{
		"environments delete staging": "/projects/blog/environments/staging", "projects delete shop": "/projects/shop",
	} {
		assert.Contains(t, runLine(t, exitUsage, line).stderr, "pass --yes")
		server.Admin.Must(http.StatusOK, "GET "+path, nil)
		runLine(t, 0, line+" --yes")
		server.Admin.Must(http.StatusNotFound, "GET "+path, nil)
	}
}

// overtake makes a change just before the commands' first PUT arrives.
func overtake(t *testing.T, server *servertest.Server, change func()) {
	t.Helper()
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	var once sync.Once
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			once.Do(change)
		}
		r.Host = target.Host
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	t.Setenv("LOADOUT_URL", proxy.URL)
}

func TestAnEditKeepsAConcurrentChange(t *testing.T) {
	server := startShop(t)
	const environment = "/projects/shop/environments/default"
	overtake(t, server, func() {
		server.Admin.Must(http.StatusOK, "PUT "+environment, json.RawMessage(`{"name": "default", "additional": ["wiki"]}`))
	})
	runLine(t, 0, "environments ask docs -p shop")
	assert.ElementsMatch(t, []string{"wiki", "docs"}, servertest.Get[model.Environment](server.Admin, environment).Additional)
}

func TestTrustIsOfTheDefinitionThatWasShown(t *testing.T) {
	server := startShop(t)
	const path = "/projects/shop/mcp-servers/memory"
	spec := model.ServerSpec{Name: "memory", Definition: model.Definition{Transport: model.Stdio, Command: "reviewed"}}
	server.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers", spec)
	assert.Contains(t, runLine(t, exitUsage, "servers trust memory -p shop").stderr, `command: "reviewed"`)

	overtake(t, server, func() {
		spec.Command = "swapped"
		server.Admin.Must(http.StatusOK, "PUT "+path, spec)
	})
	assert.NotContains(t, runLine(t, exitFailed, "servers trust memory -p shop --yes").stderr, "swapped")
	runLine(t, exitFailed, "servers trust memory -p shop --digest=")
	swapped := servertest.Get[model.Server](server.Admin, path)
	assert.False(t, swapped.Trusted)

	runLine(t, 0, "servers trust memory -p shop --digest "+swapped.Digest)
	assert.Regexp(t, `memory +project +enabled +trusted +direct +swapped`, runLine(t, 0, "servers -p shop").stdout)
	runLine(t, 0, "servers distrust memory -p shop")
	assert.False(t, servertest.Get[model.Server](server.Admin, path).Trusted)
}

func TestServersOfEachScope(t *testing.T) {
	server := startShop(t)
	spec := model.ServerSpec{
		Name: "docs", Description: "Ours", Agents: []model.Agent{model.Claude}, ToolTimeoutSeconds: 7,
		Tools: []model.ToolRule{{Name: "search"}}, DeniedTools: []string{"delete_*"},
		Definition: model.Definition{URL: docsURL, Headers: []model.Row{{Name: "X-Api-Key", Value: "k7f3q9z2k7f3q9z2"}}},
	}
	for collection, flags := range map[string]string{
		"/mcp-servers": "--platform", "/projects/shop/mcp-servers": "-p shop",
		"/projects/shop/environments/default/mcp-servers": "-p shop -e default",
	} {
		server.Admin.Must(http.StatusCreated, "POST "+collection, spec)
		runLine(t, 0, "servers trust docs --enable --yes "+flags)
		before := servertest.Get[model.Server](server.Admin, collection+"/docs")
		assert.False(t, *decode[model.Server](t, runLine(t, 0, "servers disable docs --json "+flags)).Enabled)
		after := decode[model.Server](t, runLine(t, 0, "servers enable docs --json "+flags))
		assert.Equal(t, before.ServerSpec, after.ServerSpec)
		assert.True(t, after.Trusted)
	}
	assert.Regexp(t, `docs +project .*\ndocs +environment `, runLine(t, 0, "servers list -p shop").stdout)
	assert.Empty(t, decode[model.Server](t, runLine(t, 0, "servers edit docs --platform --add-project shop --json")).Projects,
		"a server that is offered to all stays so")
	assert.Contains(t, runLine(t, 0, "servers edit docs --platform --url https://new.example.com").stderr, "loadout servers trust docs --platform")
	assert.Contains(t, runLine(t, 0, "servers show docs --platform").stdout, `url: "`+docsURL+`" → "https://new.example.com"`)

	runLine(t, 0, "servers delete docs -p shop --yes")
	assert.Contains(t, runLine(t, 0, "servers show docs -p shop").stdout, "environment shop/default")
	t.Setenv("LOADOUT_TOKEN", server.Member("environment-admin", model.Place{Project: "shop", Environment: "default"}).Token)
	assert.Regexp(t, `docs +environment `, runLine(t, 0, "servers -p shop").stdout)
	runLine(t, exitDenied, "servers trust docs -p shop --yes")
	runLine(t, 0, "servers delete docs -p shop --yes")
	assert.JSONEq(t, `{"items": []}`, runLine(t, 0, "servers -p shop --json").stdout)
	assert.Contains(t, runLine(t, exitFailed, "servers show docs -p shop").stderr, "--platform")
}

func TestPipedSecrets(t *testing.T) {
	server := startShop(t)
	stored := func() string {
		return decode[model.BuildSecrets](t, runLine(t, 0, "api POST /projects/shop/environments/default/build-secrets")).Secrets[0].Value
	}
	set := strings.Fields("secrets set TOKEN -p shop --available-for build")
	for input, want := range map[string]string{
		"k7": "k7", "k7\n": "k7", "k7\r\n": "k7", "k7\n\n": "k7", "\ufeffk7\r\n": "k7", "pass word \t\r\n": "pass word \t",
		"-----BEGIN\nk7\n-----END\n": "-----BEGIN\nk7\n-----END\n", "é<\"\\\n": "é<\"\\",
	} {
		runReading(t, input, 0, set...)
		assert.Equal(t, want, stored(), "%q", input)
	}
	runReading(t, "\ufeffk7\r\n", 0, append(set, "--type", "file")...)
	runReading(t, "k7\r\n", 0, set...)
	for input, want := range map[string]string{
		"": "is empty", "\r\n": "is empty", "\xff\xfek\x007\x00": "UTF-16", "k7\x00": "not UTF-8", "k7\xe9": "not UTF-8",
		strings.Repeat("k7", model.MaxFileSecretBytes): "over 512 KiB",
	} {
		said := runReading(t, input, exitFailed, set...).stderr
		assert.Contains(t, said, want)
		assert.NotContains(t, said, "k7")
	}
	assert.NotContains(t, run(t, exitUsage, append(set, "k7")...).stderr, "k7")
	runLine(t, 0, "secrets edit TOKEN -p shop --description Ours")
	assert.Equal(t, "k7\r\n", stored(), "a file stays a file, and keeps its value")
	runLine(t, 0, "secrets set TOKEN -p shop --no-value")
	secret := servertest.Get[model.Secret](server.Admin, "/projects/shop/environments/default/secrets/TOKEN")
	assert.False(t, secret.HasValue)
	assert.Equal(t, "Ours", secret.Description)
	runLine(t, exitFailed, "secrets edit absent -p shop --description Ours")
}

func TestOwnValuesAndDestinations(t *testing.T) {
	server := startShop(t)
	t.Setenv("LOADOUT_PROJECT", "shop")
	const origin = "https://docs.example.com"
	addTrusted(server, "docs", model.Definition{URL: docsURL, Headers: []model.Row{{Name: "X-Key", Secret: "key"}}})
	runLine(t, 0, "secrets set key --no-value --destinations task")
	assert.Contains(t, runLine(t, 0, "secrets show key").stdout, "loadout secrets approve key -p shop")
	assert.Contains(t, runLine(t, exitUsage, "secrets approve key").stderr, origin)
	assert.Equal(t, []string{origin, "task"}, decode[model.Secret](t, runLine(t, 0, "secrets approve key --yes --json")).Destinations)
	assert.Contains(t, runLine(t, exitFailed, "secrets approve key --yes").stderr, "no destination waits")

	t.Setenv("LOADOUT_TOKEN", server.Member("developer", model.Place{Project: "shop"}).Token)
	assert.Contains(t, runReading(t, "k7", exitDenied, "secrets", "set", "key").stderr, "loadout secrets set key --personal -p shop")
	for range 2 {
		runReading(t, "k7", 0, "secrets", "set", "key", "--personal")
	}
	assert.Contains(t, runReading(t, "k7", exitUsage, "secrets", "set", "key", "--all-projects").stderr, "--destinations")
	runReading(t, "k7", 0, "secrets", "set", "key", "--all-projects", "--destinations", origin)
	runReading(t, "k8", 0, "secrets", "set", "key", "--all-projects")
	runLine(t, 0, "secrets approve key --all-projects --to https://other.example.com")
	mine := runLine(t, 0, "secrets --mine").stdout
	assert.Regexp(t, `key +all projects +`+origin+`, https://other.example.com`, mine)
	assert.Regexp(t, `key +shop/default +`+origin+`, task`, mine)
	assert.Regexp(t, `key +value +tasks +yours`, runLine(t, 0, "secrets").stdout)

	runLine(t, 0, "secrets delete key --personal --yes")
	runLine(t, 0, "secrets delete key --all-projects --yes")
	assert.Empty(t, runLine(t, 0, "secrets --mine").stdout)
	runLine(t, exitDenied, "secrets delete key --yes")
}

func TestBindingsKeepWhatIsLeftOut(t *testing.T) {
	server := startShop(t)
	t.Setenv("LOADOUT_PROJECT", "shop")
	addTrusted(server, "hub", model.Definition{URL: docsURL, Headers: []model.Row{{Name: "X-Key", Value: "a"}, {Name: "X-Org", Value: "a"}}})
	said := run(t, 0, "bindings", "set", "github", "--server", "hub", "--scope", "project", "--tools", "search",
		"-H", "X-Key: Bearer {secret:key}!", "-H", "X-Org: shop").stderr
	assert.Contains(t, said, "\n    loadout secrets set key -p shop\n")
	runLine(t, 0, "bindings set github --opt-out")
	assert.Regexp(t, `github +opted out +hub \(project\) +X-Key, X-Org +search`, runLine(t, 0, "bindings").stdout)
	runLine(t, exitUsage, "bindings set github --unset absent")
	binding := decode[model.Binding](t, runLine(t, 0, "bindings set github --opt-in --unset x-org --json"))
	assert.True(t, binding.IsEnabled())
	assert.Equal(t, []model.Row{{Name: "X-Key", Prefix: "Bearer ", Secret: "key", Suffix: "!"}}, binding.Overlay.Headers)
	assert.Contains(t, runLine(t, 0, "bindings show github").stdout, "X-Key=Bearer <secret:key>!")
	runLine(t, 0, "bindings delete github --yes")
	assert.Empty(t, runLine(t, 0, "bindings").stdout)
}

func TestUsersGrantsTokensAndAudit(t *testing.T) {
	server := startShop(t)
	t.Setenv("LOADOUT_PROJECT", "")
	runLine(t, exitUsage, "users invite dev@example.com --role admin")
	runLine(t, exitUsage, "users invite dev@example.com -p shop")
	runLine(t, exitFailed, "users invite dev@example.com --role absent -p shop")
	assert.NotContains(t, runLine(t, 0, "users").stdout, "dev@")
	for range 2 {
		assert.Regexp(t, `^http\S+#\S+\n$`, runLine(t, 0, "users invite Dev@example.com --role developer -p shop").stdout)
	}
	assert.Regexp(t, `dev@example.com +person +invited`, runLine(t, 0, "users").stdout)

	runLine(t, 0, "users create ci@example.com --name CI --role viewer -p shop")
	runLine(t, exitFailed, "users invite ci@example.com")
	runLine(t, 0, "grants add ci@example.com --role viewer -p shop -e default")
	runLine(t, exitFailed, "grants remove ci@example.com --role viewer --installation --yes")
	runLine(t, 0, "grants remove CI@example.com --role viewer -p shop --yes")
	assert.Regexp(t, `^WHO.*\nci@example.com +viewer +shop/default .*\n$`, runLine(t, 0, "grants --user ci@example.com").stdout)

	runLine(t, 0, "users identities add ci@example.com --issuer https://issuer.example.com --claim sub=a=b,c")
	identities := decode[model.Page[model.Identity]](t, runLine(t, 0, "users identities list ci@example.com --json")).Items
	require.Equal(t, []model.Identity{{Issuer: "https://issuer.example.com", Audience: server.URL, Claims: map[string]string{"sub": "a=b,c"}}}, identities)

	create := func() string {
		return strings.TrimSuffix(runLine(t, 0, "tokens create deploy --user ci@example.com --permissions projects:view").stdout, "\n")
	}
	token := create()
	server.With(token).Must(http.StatusOK, "GET /me", nil)
	assert.Regexp(t, `deploy .* projects:view\n`, runLine(t, 0, "tokens --user ci@example.com").stdout)
	server.Admin.Must(http.StatusCreated, "POST /teams", model.TeamSpec{Name: "bots", Members: []string{"ci@example.com"}})
	runLine(t, 0, "grants add team:bots --role viewer -p shop")
	assert.Regexp(t, `(?s)Teams +bots\nDisabling ends +1 API token\n.*team:bots +viewer.*ci@example.com +viewer`,
		runLine(t, 0, "users access ci@example.com").stdout)
	assert.NotContains(t, runLine(t, exitFailed, "tokens revoke --yes "+token).stderr, token)
	runLine(t, 0, "tokens revoke deploy --user ci@example.com --yes")
	server.With(token).Must(http.StatusUnauthorized, "GET /me", nil)

	token = create()
	runLine(t, exitUsage, "users disable ci@example.com")
	runLine(t, 0, "users disable ci@example.com --yes")
	server.With(token).Must(http.StatusUnauthorized, "GET /me", nil)
	user := decode[model.User](t, runLine(t, 0, "users enable ci@example.com --json"))
	assert.Equal(t, model.UserSpec{Email: "ci@example.com", Name: "CI", Service: true, Disabled: new(false), Identities: identities}, user.UserSpec)
	assert.Empty(t, decode[model.User](t, runLine(t, 0, "users identities remove ci@example.com --json --id "+identityID(identities[0]))).Identities)
	runLine(t, 0, "users delete ci@example.com --yes")
	assert.Contains(t, runLine(t, exitFailed, "users show ci@example.com").stderr, "no user ci@example.com")

	assert.Regexp(t, `^TIME.*\n.* user.delete +ci@example.com .*\n$`, runLine(t, 0, "audit --action user --since 1d --limit 1").stdout)
	assert.Contains(t, runLine(t, 0, "audit --target deploy --action token.delete").stdout, "deploy (ci@example.com)")
	assert.Contains(t, runLine(t, exitFailed, "audit -p shop --server absent").stderr, `server "absent"`)
	assert.Contains(t, runLine(t, exitFailed, "tasks list --involving absent@example.com").stderr, "no user")
	assert.Empty(t, runLine(t, 0, "audit --since 2999-01-01").stdout)
	assert.Empty(t, runLine(t, 0, "audit -p shop --action user").stdout)
	runLine(t, exitUsage, "audit --since yesterday")
}

func TestAProjectsVerbsMeanThisFoldersProject(t *testing.T) {
	startShopHere(t)
	runLine(t, 0, "projects create blog")
	runLine(t, 0, "projects edit --description Storefront")
	assert.Contains(t, runLine(t, 0, "projects show").stdout, "Storefront")
	assert.Contains(t, runLine(t, 0, "projects show blog").stdout, "blog")
	assert.Contains(t, runLine(t, 0, "projects show -p blog").stdout, "blog")
	assert.Contains(t, runLine(t, 0, "projects delegate --yes").stdout, "in shop")
	runLine(t, exitUsage, "projects show blog -p shop")
	runLine(t, exitUsage, "projects show blog shop")
	runLine(t, exitUsage, "projects delete --yes")
	t.Chdir(t.TempDir())
	runLine(t, exitUsage, "projects show")
	runLine(t, 0, "projects show shop")
}
