package bench

import (
	"flag"
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"loadout/internal/api"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

var inProcess = flag.Bool("in-process", false, "run the server in this process, so that -cpuprofile sees it")

// onEachDatabase runs a benchmark on PostgreSQL and on SQLite. start makes a new installation there, with default settings.
func onEachDatabase(b *testing.B, run func(b *testing.B, start func() installation)) {
	for _, name := range []string{"postgres", "sqlite"} {
		b.Run(name, func(b *testing.B) {
			run(b, func() installation {
				if name == "postgres" {
					return startInstallation(b, servertest.NewPostgresDatabase(b, postgresServer(b)))
				}
				return startInstallation(b, "")
			})
		})
	}
}

// startInstallation uses SQLite if it is given no database.
func startInstallation(b *testing.B, database string, env ...string) installation {
	start := servertest.StartProcess
	if *inProcess {
		start = servertest.Start
	}
	s := start(b, append(env, "LOADOUT_LOG_LEVEL=info", "LOADOUT_DATABASE_URL="+database)...)
	s.DatabaseURL = database
	return installation{s, b}
}

type installation struct {
	*servertest.Server
	b *testing.B
}

// exchange prepares a request of the API.
func (i installation) exchange(route, token, body string, headers ...string) exchange {
	method, path, _ := strings.Cut(route, " ")
	return newExchange(i.b, method+" "+i.URL+api.BasePath+path, token, body, headers...)
}

// launch prepares a launch that must give so many servers, and withhold none.
func (i installation) launch(project, token, body string, servers int, headers ...string) exchange {
	return i.exchange("POST /projects/"+project+"/launch", token, body, headers...).
		answers(http.StatusCreated).holds(`"withheld":[]`).holdsTimes(servers, eachServer)
}

func serverSpec(n int, url string) model.ServerSpec {
	return model.ServerSpec{Name: fmt.Sprint("server-", n), Description: "Issues and pull requests", Definition: model.Definition{URL: url, Headers: []model.Row{
		{Name: "Authorization", Secret: fmt.Sprint("token-", n), Prefix: "Bearer "}, {Name: "X-Team", Value: "core"},
	}}}
}

// addProject creates a project whose default environment has servers with a secret each, and returns that environment's path.
func (i installation) addProject(name string, servers int, url string) string {
	environment := "/projects/" + name + "/environments/default"
	i.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: name})
	for n := range servers {
		value := fmt.Sprintf("secret-%033d", n) // As long as a real token, so the gateway looks for it in every reply.
		i.Admin.Must(http.StatusOK, fmt.Sprintf("PUT %s/secrets/token-%d", environment, n), model.SecretInput{Value: &value})
		i.Admin.Must(http.StatusCreated, "POST "+environment+"/mcp-servers", serverSpec(n, url))
	}
	return environment
}

// residentMB returns the memory that the server's process holds.
func (i installation) residentMB() float64 {
	if *inProcess {
		return 0
	}
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(i.PID())).Output()
	require.NoError(i.b, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	require.NoError(i.b, err)
	return kilobytes / 1024
}

// storedBytes returns the size of the database, indexes included.
func (i installation) storedBytes() (size float64) {
	query := "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
	if i.DatabaseURL != "" {
		query = "SELECT pg_database_size(current_database())"
	}
	require.NoError(i.b, i.DB().QueryRow(query).Scan(&size))
	return size
}

const (
	launchBody = `{"agent":"claude","label":"nightly build"}`
	toolCall   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"message":"hello"}}}`
	mcpTypes   = "application/json, text/event-stream"
)

// Texts that a reply holds once for each of its items.
const (
	// eachServer is in a list of servers, a snapshot and a task's configuration.
	eachServer = `"transport":`
	// eachResolved is in a ledger, for each ref that resolves.
	eachResolved = `"class":"auto"`
)

func mcpExchange(b *testing.B, url, token, message string) exchange {
	return newExchange(b, "POST "+url, token, message, "Accept", mcpTypes)
}

func callExchange(b *testing.B, url, token string) exchange {
	return mcpExchange(b, url, token, toolCall).holds("Echo: hello")
}

// allowEcho gives a project's first server an allow-list.
func (i installation) allowEcho(environment, url string) {
	spec := serverSpec(0, url)
	spec.Tools = []model.ToolRule{{Name: "add"}, {Name: "echo"}}
	i.Admin.Must(http.StatusOK, "PUT "+environment+"/mcp-servers/server-0", spec)
}
