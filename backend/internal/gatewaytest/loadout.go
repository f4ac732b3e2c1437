// Package gatewaytest puts a server behind a real Loadout's gateway, for tests of the gateway.
package gatewaytest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// Secret is the stored secret that the server gets as a bearer token.
const Secret = "planted-s3cret"

// Patience is how long a test waits for what should come at once, and Tick how often it looks.
const (
	Patience = 20 * time.Second
	Tick     = 10 * time.Millisecond
)

const (
	project     = "shop"
	environment = "/projects/" + project + "/environments/default"
	ref         = "docs"
	serverPath  = environment + "/mcp-servers/" + ref
)

// Loadout is an installation with one project, whose environment has one server.
type Loadout struct {
	*servertest.Server
	t     testing.TB
	saved bool
	// others are the servers that tasks get beside it.
	others []string
}

// Start runs a Loadout in the test's process.
func Start(t testing.TB) *Loadout {
	t.Helper()
	return Seed(t, servertest.Start(t))
}

// Seed gives a new installation the project and the secret.
func Seed(t testing.TB, server *servertest.Server) *Loadout {
	t.Helper()
	server.Admin.Must(http.StatusCreated, "POST /projects", servertest.Object{"name": project})
	l := &Loadout{Server: server, t: t}
	l.PutSecret("token", Secret)
	return l
}

// PutSecret stores a secret in the environment.
func (l *Loadout) PutSecret(name, value string) {
	l.t.Helper()
	l.Admin.Must(http.StatusOK, "PUT "+environment+"/secrets/"+name, model.SecretInput{Value: &value})
}

// Personalize gives a user their own value of the server's bearer token.
func (l *Loadout) Personalize(user *servertest.Client, value string) {
	l.t.Helper()
	user.Must(http.StatusOK, "PUT "+environment+"/secrets/token/personal", model.PersonalInput{Value: &value})
}

// Serve runs a handler on a loopback port until the test ends, and returns its URL.
func Serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// save makes spec the environment's server, named docs and with the secret, unless it has OAuth.
func (l *Loadout) save(spec model.ServerSpec) {
	l.t.Helper()
	spec.Name = ref
	if spec.OAuth == nil {
		bearer := model.Row{Name: "Authorization", Prefix: "Bearer ", Secret: "token"}
		spec.Headers = append(slices.Clip(spec.Headers), bearer)
	}
	if l.saved {
		l.Admin.Must(http.StatusOK, "PUT "+serverPath, spec)
	} else {
		l.Admin.Must(http.StatusCreated, "POST "+environment+"/mcp-servers", spec)
	}
	l.saved = true
}

// Launch saves the server and launches a task with it.
func (l *Loadout) Launch(spec model.ServerSpec) *Task {
	l.t.Helper()
	l.save(spec)
	return l.launch()
}

// LaunchTrusted is Launch for a server that needs trust, as one with a host reference does.
func (l *Loadout) LaunchTrusted(spec model.ServerSpec) *Task {
	l.t.Helper()
	l.save(spec)
	l.Admin.Trust(serverPath)
	return l.launch()
}

// Add gives later tasks another server, which they reach with To.
func (l *Loadout) Add(name, url string) {
	l.t.Helper()
	spec := model.ServerSpec{Definition: model.Definition{URL: url}}
	spec.Name = name
	l.Admin.Must(http.StatusCreated, "POST "+environment+"/mcp-servers", spec)
	l.others = append(l.others, name)
}

func (l *Loadout) launch() *Task { return l.LaunchAs(l.Admin) }

// LaunchAs launches a user's task with the servers as they are now.
func (l *Loadout) LaunchAs(user *servertest.Client) *Task { return l.LaunchFor(user, user) }

// LaunchFor is LaunchAs for a launch that someone else may make.
func (l *Loadout) LaunchFor(launcher, user *servertest.Client) *Task {
	l.t.Helper()
	return l.launchWith(launcher, model.LaunchRequest{User: user.Email})
}

// LaunchLimited launches a task with the server as it is now, and rules of the launch's own.
func (l *Loadout) LaunchLimited(limits model.ToolRules) *Task {
	l.t.Helper()
	return l.launchWith(l.Admin, model.LaunchRequest{Limits: map[string]model.ToolRules{ref: limits}})
}

func (l *Loadout) launchWith(launcher *servertest.Client, request model.LaunchRequest) *Task {
	l.t.Helper()
	request.Agent, request.Required = model.Claude, append([]string{ref}, l.others...)
	task := launcher.Launch(project, request)
	servers := servertest.Get[model.TaskConfig](l.With(task.Token), "/tasks/self/config").Servers
	isOwn := func(server model.TaskServer) bool { return strings.HasSuffix(server.URL, "/"+ref) }
	server := servers[slices.IndexFunc(servers, isOwn)]
	return &Task{Loadout: l, ID: task.ID, Token: task.Token, URL: server.URL, transport: server.Transport}
}

// Developer creates another user who may launch.
func (l *Loadout) Developer() *servertest.Client {
	l.t.Helper()
	return l.Member("developer", model.Place{Project: project})
}

// Test saves the server and tests it.
func (l *Loadout) Test(spec model.ServerSpec) model.TestResult {
	l.t.Helper()
	l.save(spec)
	return servertest.As[model.TestResult](l.Admin.Must(http.StatusOK, "POST "+serverPath+"/test", nil))
}

// TestAs tests what a user's tasks would get of the server as it is now.
func (l *Loadout) TestAs(user *servertest.Client) model.TestResult {
	l.t.Helper()
	const route = "POST /projects/" + project + "/refs/" + ref + "/test"
	return servertest.As[model.TestResult](user.Must(http.StatusOK, route, nil))
}

// Pins saves the server, tests it, and returns rules that pin the named tools, or all of them.
func (l *Loadout) Pins(spec model.ServerSpec, names ...string) (rules []model.ToolRule) {
	l.t.Helper()
	result := l.Test(spec)
	for _, tool := range result.Tools {
		if len(names) == 0 || slices.Contains(names, tool.Name) {
			rules = append(rules, model.ToolRule{Name: tool.Name, Digest: tool.Digest})
		}
	}
	require.NotEmpty(l.t, rules, result.Message)
	return rules
}

// Drifts lists the changes to pinned tools that the server's managers are shown.
func (l *Loadout) Drifts() []model.ToolDrift {
	l.t.Helper()
	return servertest.Get[model.Page[model.ToolDrift]](l.Admin, serverPath+"/tool-drifts").Items
}
