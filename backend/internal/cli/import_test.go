package cli

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const (
	shopSecrets = "/projects/shop/environments/default/secrets"
	importFile  = `{"mcpServers": {
  // Both hold a credential.
  "docs": {"type": "http", "url": "https://docs.example.com/mcp", "headers": {"Authorization": "Bearer planted$cd=="}},
  "My Files": {"command": "files", "args": ["--dir", "/opt/My Tools", ""], "env": {"STRIPE_KEY": "planted-too"}},
}}`
)

func savedServers(server *servertest.Server, path string) []model.Server {
	return servertest.Get[model.Page[model.Server]](server.Admin, path).Items
}

func TestImportOnlyShowsWithoutADestination(t *testing.T) {
	server := startShop(t)
	for _, flags := range [][]string{nil, {"--json"}, {"-p", "shop", "--dry-run"}, {"-p", "shop", "--dry-run", "--json"}} {
		output := runReading(t, importFile, 0, append([]string{"import", "-"}, flags...)...)
		assert.Contains(t, output.stdout, "docs")
		assert.NotContains(t, output.stdout+output.stderr, "planted")
	}
	assert.Empty(t, savedServers(server, "/projects/shop/mcp-servers"))
	assert.Empty(t, servertest.Get[model.Page[model.Secret]](server.Admin, shopSecrets).Items)
}

func TestImportPrintsNoCredentialThatItKnowsByItsLooks(t *testing.T) {
	startShop(t)
	const file = `{"mcpServers": {
	  "a": {"command": "a", "args": ["ghp_plantedplantedplanted"], "env": {"DB": "postgres://me:planted@${HOST}/db"}},
	  "b": {"url": "https://me:planted@b.example.com/mcp"}}}`
	assert.NotContains(t, runReading(t, file, 0, "import", "-").stdout, "planted")
	assert.NotContains(t, runReading(t, file, 0, "import", "-", "--json").stdout, "planted")
}

func TestImportStoresCredentialsAndReplacesNothing(t *testing.T) {
	server := startShop(t)
	server.Admin.Do("PUT "+shopSecrets+"/docs_authorization", model.SecretInput{Value: new("someone else's")})
	output := runReading(t, importFile, 0, "import", "-", "-p", "shop").stdout
	assert.Contains(t, output, "the secret docs_authorization_2")
	assert.Contains(t, output, "A global admin must trust My-Files")
	assert.Contains(t, output, "loadout exec -p shop -- claude")

	saved := savedServers(server, "/projects/shop/mcp-servers")
	require.Len(t, saved, 2)
	assert.Equal(t, []model.Row{{Name: "Authorization", Secret: "docs_authorization_2", Prefix: "Bearer "}}, saved[0].Headers)
	assert.False(t, saved[1].Trusted)
	assert.Equal(t, 1, servertest.Get[model.Secret](server.Admin, shopSecrets+"/docs_authorization").Version)

	output = runReading(t, importFile, 0, "import", "-", "-p", "shop", "--trust").stdout
	assert.Contains(t, output, `command: "files" "--dir" "/opt/My Tools" ""`)
	assert.Contains(t, output, "docs is already in the project, unchanged.")
	assert.NotContains(t, output, "must trust")
	task := server.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	config := servertest.Get[model.TaskConfig](server.With(task.Token), "/tasks/self/config")
	require.Len(t, config.Servers, 2)
	for _, delivered := range config.Servers {
		if delivered.Transport == model.Stdio {
			assert.Equal(t, []string{"--dir", "/opt/My Tools", ""}, delivered.Args)
			assert.Equal(t, []model.TaskRow{{Name: "STRIPE_KEY", Value: "planted-too"}}, delivered.Env)
		}
	}

	otherToken := strings.Replace(importFile, "planted-too", "planted-anew", 1)
	assert.Contains(t, runReading(t, otherToken, 0, "import", "-", "-p", "shop").stdout, "The value of STRIPE_KEY is not saved")
	assert.Len(t, servertest.Get[model.Page[model.Secret]](server.Admin, shopSecrets).Items, 3)
}

func TestImportStoresAPasswordInAnArgumentOrAURLAsASecret(t *testing.T) {
	server := startShop(t)
	const file = `{"mcpServers": {
	  "db": {"command": "db", "args": ["postgresql://app:planted@db/shop"]},
	  "search": {"url": "https://search.example.com/mcp?api_key=planted%2Bkey"}}}`
	for _, flags := range [][]string{{"--dry-run"}, {"--trust"}, {"--json"}} {
		output := runReading(t, file, 0, append([]string{"import", "-", "-p", "shop"}, flags...)...)
		assert.NotContains(t, output.stdout+output.stderr, "planted")
	}
	assert.NotContains(t, server.Admin.Must(http.StatusOK, "GET /projects/shop/mcp-servers", nil).Body, "planted")
	assert.Len(t, servertest.Get[model.Page[model.Secret]](server.Admin, shopSecrets).Items, 2)
}

func TestImportSaysHowToSetWhatIsEachPersonsOwn(t *testing.T) {
	server := startShop(t)
	const file = `{"code": {"url": "https://code.example.com/mcp", "headers": {"Authorization": "Bearer ${CODE_TOKEN}"}}}`
	output := runReading(t, file, 0, "import", "-", "-p", "shop").stdout
	paste(t, output)
	task := server.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	assert.Len(t, servertest.Get[model.TaskConfig](server.With(task.Token), "/tasks/self/config").Servers, 1)

	output = runReading(t, file, 0, "import", "-", "-p", "shop", "-e", "default", "--keep-references").stdout
	assert.Contains(t, output, "CODE_TOKEN stays a host reference: set it for loadout serve.")
}

func TestARefusedImportSavesNothingUnlessToldToSkip(t *testing.T) {
	server := startShop(t)
	server.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers", servertest.Object{"name": "my-files", "url": "https://example.com"})
	args := []string{"import", "-", "-p", "shop", "-e", "default", "--json"}
	for saved, flags := range [][]string{nil, {"--skip-refused"}} {
		outcomes := decode[struct{ Servers []importOutcome }](t, runReading(t, importFile, exitFailed, append(args, flags...)...)).Servers
		require.Len(t, outcomes, 2)
		assert.Equal(t, saved == 1, outcomes[0].Saved)
		assert.Equal(t, "duplicate", outcomes[1].Problem.Code)
		assert.Len(t, savedServers(server, "/projects/shop/environments/default/mcp-servers"), saved)
		assert.Len(t, servertest.Get[model.Page[model.Secret]](server.Admin, shopSecrets).Items, saved)
	}
}

func TestSkippingTrustsWhatIsShownAndAsksForOneWayToReachAServer(t *testing.T) {
	server := startShop(t)
	// The refused server would have taken the name of the other's secret.
	const file = `{"a": {"url": "ftp://example.com", "headers": {"B-Token": "one"}}, "a_b": {"command": "b", "env": {"TOKEN": "two"}}}`
	output := runReading(t, file, exitFailed, "import", "-", "-p", "shop", "--skip-refused", "--trust").stdout
	assert.Contains(t, output, "TOKEN=<secret:a_b_token>")
	assert.True(t, savedServers(server, "/projects/shop/mcp-servers")[0].Trusted)

	const registry = `{"servers": [{"name": "com.example/bad", "remotes": [{"type": "sse", "url": "ftp://example.com"}]},
	  {"name": "com.example/docs", "remotes": [{"type": "streamable-http", "url": "https://example.com/mcp"}, {"type": "sse", "url": "https://example.com/sse"}]}]}`
	runReading(t, registry, exitFailed, "import", "-", "-p", "shop", "--skip-refused")
	assert.Len(t, savedServers(server, "/projects/shop/mcp-servers"), 3)
	assert.Equal(t, []string{"a_b", "docs"}, servertest.Get[model.Environment](server.Admin, "/projects/shop/environments/default").Additional)
}

func TestAnImportWhoseConnectionIsCutCanBeRunAgain(t *testing.T) {
	for name, reaches := range map[string]bool{"before it arrives": false, "after it has committed": true} {
		t.Run(name, func(t *testing.T) {
			server := startShop(t)
			target, err := url.Parse(server.URL)
			require.NoError(t, err)
			proxy := httputil.NewSingleHostReverseProxy(target)
			cutting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if !strings.HasSuffix(r.URL.Path, "/imports") {
					proxy.ServeHTTP(w, r)
					return
				} else if reaches {
					proxy.ServeHTTP(httptest.NewRecorder(), r)
				}
				panic(http.ErrAbortHandler)
			}))
			defer cutting.Close()
			stored := func() [2]int {
				secrets := servertest.Get[model.Page[model.Secret]](server.Admin, shopSecrets).Items
				return [2]int{len(savedServers(server, "/projects/shop/mcp-servers")), len(secrets)}
			}

			t.Setenv("LOADOUT_URL", cutting.URL)
			assert.Contains(t, runReading(t, importFile, exitUnreachable, "import", "-", "-p", "shop").stderr, "run the same command again")
			assert.Equal(t, map[bool][2]int{true: {2, 2}}[reaches], stored())
			t.Setenv("LOADOUT_URL", server.URL)
			runReading(t, importFile, 0, "import", "-", "-p", "shop")
			assert.Equal(t, [2]int{2, 2}, stored())
		})
	}
}

func TestImportNeverFallsBackToALiteral(t *testing.T) {
	server := startShop(t)
	server.Admin.Must(http.StatusCreated, "POST /roles", servertest.Object{"name": "servers", "permissions": []string{"environments:mcp-servers"}})
	t.Setenv("LOADOUT_TOKEN", server.Member("servers", model.Place{Project: "shop"}).Token)
	args := []string{"import", "-", "-p", "shop", "-e", "default", "--only", "docs"}

	output := runReading(t, importFile, exitFailed, args...)
	assert.Contains(t, output.stdout, "docs was not saved")
	assert.Contains(t, output.stdout, "you lack environments:secrets")
	assert.Contains(t, runReading(t, importFile, 0, append(args, "--no-secrets", "--dry-run")...).stdout, "set DOCS_AUTHORIZATION")
	assert.Empty(t, savedServers(server, "/projects/shop/environments/default/mcp-servers"))
	assert.Contains(t, runReading(t, importFile, 0, append(args, "--keep-literals")...).stdout, "warning: headers[0].value")
}

func TestImportIntoTheCatalog(t *testing.T) {
	server := startShop(t)
	assert.Contains(t, runReading(t, importFile, 0, "import", "-", "--scope", "platform", "--only", "docs").stdout, "set DOCS_AUTHORIZATION")
	saved := savedServers(server, "/mcp-servers")
	require.Len(t, saved, 1)
	assert.Equal(t, []model.Row{{Name: "Authorization", Value: "env:DOCS_AUTHORIZATION", Prefix: "Bearer "}}, saved[0].Headers)
	assert.False(t, saved[0].IsEnabled())
}

func TestImportReadsFilesAsPeopleSaveThem(t *testing.T) {
	startShop(t)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(importFile)
	require.NoError(t, err)
	dir := writeFiles(t, map[string]string{
		"plain.json": importFile, "wide.json": wide, "windows.json": "\uFEFF" + strings.ReplaceAll(importFile, "\n", "\r\n"),
		"latin.json": `{"mcpServers": {"caf` + "\xe9" + `": {}}}`, "huge.json": strings.Repeat(" ", model.MaxBodyBytes+1), "broken.json": "{\n  \"mcpServers\": {]",
	})
	want := run(t, 0, "import", filepath.Join(dir, "plain.json"))
	for _, name := range []string{"wide.json", "windows.json"} {
		assert.Equal(t, want, run(t, 0, "import", filepath.Join(dir, name)))
	}
	for name, cause := range map[string]string{"latin.json": "must be UTF-8", "huge.json": "limit of 1 MiB", "broken.json": "broken.json:2:", "absent.json": "no such file"} {
		assert.Contains(t, run(t, exitFailed, "import", filepath.Join(dir, name)).stderr, cause)
	}
	assert.Contains(t, run(t, exitFailed, "import", filepath.Join(dir, "plain.json"), "--only", "absent").stderr, `no server called "absent"`)
}
