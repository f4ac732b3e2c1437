//go:build e2e

package e2e

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// From firstWithLab on, a fixture has a second project, with a connection, a hosted server and tool rules.
const (
	firstWithLab   = 16
	labEnv         = "/projects/lab/environments/default"
	fixtureTracker = "127.0.0.1:18438"
)

// labTracker is an MCP server with its own OAuth provider. The client and the refresh token are always the same, so
// that a fixture's still count. The access token is not, so only a refresh opens the server.
func labTracker() http.Handler {
	const origin, client, secret, refreshToken = "http://" + fixtureTracker, "the-client", "its-secret", "the-refresh-token"
	accessToken, mux := rand.Text(), http.NewServeMux()
	answer := func(w http.ResponseWriter, status int, document jsonObject) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(document) // Loadout reports a reply that is cut short.
	}
	mux.HandleFunc("GET /.well-known/oauth-protected-resource/mcp", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, jsonObject{"resource": origin + "/mcp", "authorization_servers": []string{origin}})
	})
	mux.HandleFunc("GET /.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, jsonObject{
			"issuer": origin, "authorization_endpoint": origin + "/authorize", "token_endpoint": origin + "/token",
			"registration_endpoint": origin + "/register", "response_types_supported": []string{"code"},
			"code_challenge_methods_supported": []string{"S256"},
		})
	})
	mux.HandleFunc("POST /register", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusCreated, jsonObject{
			"client_id": client, "client_secret": secret, "token_endpoint_auth_method": "client_secret_basic",
		})
	})
	mux.HandleFunc("GET /authorize", func(w http.ResponseWriter, r *http.Request) {
		approval := url.Values{"code": {"the-code"}, "state": {r.FormValue("state")}}
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+approval.Encode(), http.StatusFound)
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		id, password, _ := r.BasicAuth()
		if id != client || password != secret || r.FormValue("code") == "" && r.FormValue("refresh_token") != refreshToken {
			answer(w, http.StatusBadRequest, jsonObject{"error": "invalid_grant"})
			return
		}
		answer(w, http.StatusOK, jsonObject{
			"token_type": "Bearer", "access_token": accessToken, "refresh_token": refreshToken, "expires_in": 3600,
		})
	})

	server := mcp.NewServer(&mcp.Implementation{Name: "tracker"}, nil)
	for _, name := range []string{"whoami", "get_issue", "get_secret", "get_user", "delete_issue"} {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}
		server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "signed in"}}}, nil
		})
	}
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+accessToken {
			w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		tools.ServeHTTP(w, r)
	})
	return mux
}

var labRequest = jsonObject{"agent": "claude", "limits": jsonObject{"tracker": jsonObject{"deniedTools": []string{"get_user"}}}}

// fillLab has rules on the servers, on a binding and on the launch, and returns a task that has both servers.
func fillLab(s opsShop) model.Task {
	admin := s.Admin
	admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": "lab"})

	script, err := os.ReadFile("testdata/shell-server.cjs")
	require.NoError(s.t, err)
	admin.Must(http.StatusOK, "PUT "+labEnv+"/secrets/password", jsonObject{"value": "hosted"})
	admin.Must(http.StatusCreated, "POST /projects/lab/mcp-servers", jsonObject{
		"name": "shell", "transport": "stdio", "delivery": "gateway", "command": "node", "args": []string{"-e", string(script)},
		"env":   []jsonObject{{"name": "PASSWORD", "secret": "password"}},
		"tools": []jsonObject{{"name": "sh", "arguments": jsonObject{"script": []string{"echo *"}}}},
	})
	admin.Trust("/projects/lab/mcp-servers/shell")

	const path = "/projects/lab/mcp-servers/tracker"
	tracker := jsonObject{"name": "tracker", "url": "http://" + fixtureTracker + "/mcp", "oauth": jsonObject{"account": "personal"}}
	admin.Must(http.StatusCreated, "POST /projects/lab/mcp-servers", tracker)
	admin.Must(http.StatusOK, "PUT "+labEnv, jsonObject{"name": "default", "required": []string{"shell", "tracker"}})
	admin.Connect("/projects/lab/refs/tracker")
	for _, tool := range servertest.As[model.TestResult](admin.Must(http.StatusOK, "POST "+path+"/test", nil)).Tools {
		if tool.Name == "whoami" {
			tracker["tools"] = []jsonObject{{"name": tool.Name, "digest": tool.Digest}, {"name": "get_*"}}
		}
	}
	admin.Must(http.StatusOK, "PUT "+path, tracker)
	admin.Must(http.StatusOK, "PUT /projects/lab/bindings/tracker", jsonObject{
		"target": jsonObject{"scope": "project", "name": "tracker"}, "deniedTools": []string{"get_secret"},
	})
	return launchInLab(s)
}

func launchInLab(s opsShop) model.Task {
	return servertest.As[model.Task](s.Admin.Must(http.StatusCreated, "POST /projects/lab/launch", labRequest))
}

func checkLab(s opsShop, task model.Task) {
	t := s.t
	tracker := opsConnect(t, http.DefaultTransport, s.URL, task, "tracker")
	assert.Equal(t, "signed in", opsWhoami(t, tracker))
	listed, err := tracker.ListTools(t.Context(), nil)
	require.NoError(t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	assert.ElementsMatch(t, []string{"whoami", "get_issue"}, names, "each layer of rules takes one away, and the pin holds")

	shell := opsConnectOn(t, withSessions, http.DefaultTransport, s.URL, task, "shell")
	run := func(script string) string {
		result, err := shell.CallTool(t.Context(), &mcp.CallToolParams{Name: "sh", Arguments: jsonObject{"script": script}})
		if err != nil {
			return err.Error()
		}
		return result.Content[0].(*mcp.TextContent).Text
	}
	assert.Equal(t, "hosted", run("echo $PASSWORD"))
	assert.Contains(t, run("pwd"), "not allowed")
}
