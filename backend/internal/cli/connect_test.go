package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/oauthtest"
	"loadout/internal/servertest"
)

func withOAuth(url string, account model.OAuthAccount) model.Definition {
	return model.Definition{URL: url, OAuth: &model.OAuth{Account: account}}
}

func TestConnectionsAreListedAndEndedByNameRefOrID(t *testing.T) {
	server, provider := startShop(t), oauthtest.Start(t, oauthtest.Options{})
	assert.Equal(t, "No connections.\n", run(t, 0, "connections").stderr)
	assert.Contains(t, run(t, 0, "connections", "-p", "shop").stderr, "leave out --project")
	addTrusted(server, "tracker", withOAuth(provider.URL, model.PersonalAccount))
	addTrusted(server, "team", withOAuth(provider.URL, model.SharedAccount))
	own, shared := server.Admin.Connect("/projects/shop/refs/tracker"), server.Admin.Connect("/projects/shop/refs/team")

	table := run(t, 0, "connections").stdout
	assert.Regexp(t, own.ConnectionID+` +tracker +personal +`+provider.URL+` +connected`, table)
	assert.Regexp(t, shared.ConnectionID+` +team +shared in shop/default `, table)
	listed := run(t, 0, "connections", "--json")
	assert.Len(t, decode[model.Page[model.OAuthConnection]](t, listed).Items, 2)
	for _, secret := range provider.Secrets() {
		assert.NotContains(t, table+listed.stdout, secret)
	}
	assert.NotContains(t, run(t, 0, "connections", "-p", "shop").stdout, "tracker")

	assert.Contains(t, run(t, 1, "disconnect", "team").stderr, "pass --project", "a name alone ends nobody else's")
	assert.Contains(t, run(t, 0, "disconnect", "TEAM", "-p", "shop").stdout, "team (shared in shop/default) is disconnected")
	assert.Contains(t, run(t, 1, "disconnect", "team", "-p", "shop").stderr, "team has no connection in ")
	run(t, 0, "disconnect", "tracker")
	server.Admin.Connect("/projects/shop/refs/tracker")
	run(t, 0, "disconnect", own.ConnectionID)
	run(t, 1, "disconnect", own.ConnectionID)
	assert.Zero(t, provider.Counts().LiveGrants)
}

func TestDisconnectDoesNotChooseAmongNamesakes(t *testing.T) {
	server := startShop(t)
	server.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: "lab"})
	for _, project := range []string{"shop", "lab"} {
		spec := model.ServerSpec{Name: "tracker", Definition: withOAuth(oauthtest.Start(t, oauthtest.Options{}).URL, "")}
		server.Admin.Must(http.StatusCreated, "POST /projects/"+project+"/mcp-servers", spec)
		server.Admin.Connect("/projects/" + project + "/refs/tracker")
	}
	assert.Contains(t, run(t, 1, "disconnect", "tracker").stderr, "you have 2 connections called tracker")
	run(t, 0, "disconnect", "tracker", "-p", "lab")
	assert.Equal(t, "shop", decode[model.OAuthConnection](t, run(t, 0, "disconnect", "tracker", "--json")).Project)
}

func TestATaskAndTheListSayWhatWaitsForASignIn(t *testing.T) {
	server, provider := startShop(t), oauthtest.Start(t, oauthtest.Options{})
	addTrusted(server, "tracker", withOAuth(provider.URL, ""))
	server.Admin.Connect("/projects/shop/refs/tracker")
	task := decode[model.Task](t, run(t, 0, "launch", "-p", "shop", "--agent", "claude", "--require", "tracker", "--json"))
	assert.NotContains(t, run(t, 0, "tasks", "show", task.ID).stdout, "Waiting")

	provider.RevokeGrants(oauthtest.DefaultAccount)
	run(t, 1, "test", "tracker", "-p", "shop")
	assert.Regexp(t, `(?s)Waiting for someone to connect again:\n  tracker \(sign_in_required\).*loadout connect tracker -p shop`,
		run(t, 0, "tasks", "show", task.ID).stdout)
	assert.Regexp(t, `(?s) expired .*\n  loadout connect tracker -p shop\n`, run(t, 0, "connections").stdout)
}

// recordReplies points the commands at a proxy, and returns all that the server has said through it.
func recordReplies(t *testing.T, server *servertest.Server) func() string {
	var (
		mu    sync.Mutex
		heard strings.Builder
	)
	target, err := url.Parse(server.URL)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(reply *http.Response) error {
		dump, err := httputil.DumpResponse(reply, true)
		mu.Lock()
		defer mu.Unlock()
		heard.Write(dump)
		return err
	}
	front := httptest.NewServer(proxy)
	t.Cleanup(front.Close)
	t.Setenv("LOADOUT_URL", front.URL)
	return func() string {
		mu.Lock()
		defer mu.Unlock()
		return heard.String()
	}
}

func TestALocalTestGoesThroughTheGatewayAndGetsNoToken(t *testing.T) {
	server, provider := startShop(t), oauthtest.Start(t, oauthtest.Options{})
	addTrusted(server, "tracker", withOAuth(provider.URL, ""))
	assert.Contains(t, run(t, 1, "test", "tracker", "-p", "shop", "--local").stderr, "loadout connect tracker -p shop")
	server.Admin.Connect("/projects/shop/refs/tracker")

	heard := recordReplies(t, server)
	assert.Contains(t, run(t, 0, "test", "tracker", "-p", "shop", "--local").stdout, oauthtest.WhoAmITool)
	require.Contains(t, heard(), `"delivery":"gateway"`)
	for _, secret := range provider.Secrets() {
		assert.NotContains(t, heard(), secret)
	}
}

func TestWithoutATerminalConnectAndTestSayHowToTurnOAuthOn(t *testing.T) {
	server, provider := startShop(t), oauthtest.Start(t, oauthtest.Options{})
	addTrusted(server, "tracker", model.Definition{URL: provider.URL})
	for _, command := range []string{"connect", "test"} {
		assert.Contains(t, run(t, 1, command, "tracker", "-p", "shop").stderr, "\n  loadout servers edit tracker --oauth -p shop\n  loadout servers trust tracker -p shop\n")
	}
	assert.Nil(t, servertest.Get[model.Server](server.Admin, "/projects/shop/mcp-servers/tracker").OAuth)

	addTrusted(server, "keyed", model.Definition{URL: provider.URL, Headers: []model.Row{{Name: "Authorization", Value: "Bearer stale"}}})
	assert.Contains(t, run(t, 1, "test", "keyed", "-p", "shop").stderr, "sets the Authorization header")
	addTrusted(server, "open", model.Definition{URL: provider.URL, Headers: []model.Row{{Name: "Authorization", Value: "Bearer " + provider.Mint("ada", oauthtest.ReadScope)}}})
	assert.Contains(t, run(t, 1, "connect", "open", "-p", "shop").stderr, "open needs no sign-in")
	assert.Contains(t, run(t, 1, "connect", "tracker", "--platform").stderr, "for a project's, pass --project")
	assert.Contains(t, run(t, 2, "connect", "tracker").stderr, "name the project")
	run(t, 2, "connect", "tracker", "-e", "staging")

	t.Setenv("LOADOUT_TOKEN", server.Member("developer", model.Place{Project: "shop"}).Token)
	assert.Contains(t, run(t, 1, "connect", "tracker", "-p", "shop").stderr, "Ask someone who manages the project's servers")
}

func TestConnectOpensOnlyTheWebAndOutlastsAnOutage(t *testing.T) {
	const obeyed = "\x1b]0;title\a\n"
	attempt := model.ConnectAttempt{
		ID: "1", Status: model.AttemptPending, URL: "file:///etc/hostname" + obeyed, Issuer: obeyed, Server: obeyed,
		ConnectTarget: model.ConnectTarget{Name: "tracker"},
	}
	var requests atomic.Int32
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		switch requests.Add(1) {
		case 2:
			w.WriteHeader(http.StatusBadGateway)
			return
		case 3:
			attempt.Status, attempt.Code, attempt.Message = model.AttemptFailed, "expired", "Too late."+obeyed
		}
		assert.NoError(t, json.NewEncoder(w).Encode(attempt))
	}))
	defer standIn.Close()
	signedOut(t)
	t.Setenv("LOADOUT_URL", standIn.URL)
	t.Setenv("LOADOUT_TOKEN", "token")
	t.Setenv("BROWSER", "true")

	output := run(t, 1, "connect", "tracker", "--platform", "--json")
	assert.Contains(t, output.stderr, "the link is not a web address")
	assert.Contains(t, output.stderr, "tracker is not connected (expired): Too late.")
	assert.NotContains(t, output.stdout+output.stderr, "\x1b")
	assert.Equal(t, model.AttemptFailed, decode[model.ConnectAttempt](t, output).Status)
}
