package bench

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25",` +
		`"capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	listTools   = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`
)

// BenchmarkHostedStart times a new task from its first request to its tool list. Its floor is the same talk with the
// command itself, once npm's cache is warm. It downloads the package.
func BenchmarkHostedStart(b *testing.B) {
	definition := model.Definition{Command: "npx", Args: []string{"-y", "@modelcontextprotocol/server-everything@2026.8.31"}}
	home := b.TempDir()
	timeCommand(b, definition, home)
	onEachWorker(b, func(b *testing.B, i installation) {
		i.addHosted(definition)
		first := i.timeToolList()
		var direct, spare, noSpare []time.Duration
		for range 2**rounds + 1 {
			time.Sleep(4 * time.Second) // The spare starts meanwhile, which must not slow the floor.
			direct = append(direct, timeCommand(b, definition, home))
			spare = append(spare, i.timeToolList())
			noSpare = append(noSpare, i.timeToolList())
		}
		report(b, map[string]float64{
			"ms": ms(median(spare)), "floor-ms": ms(median(direct)), "%-of-floor": 100 * ms(median(spare)) / ms(median(direct)),
			"first-ms": ms(first), "no-spare-ms": ms(median(noSpare)),
		})
	})
}

// BenchmarkHostedCall calls a hosted echo server, in one session and in one for each connection.
// The plain proxy is sent the same request.
func BenchmarkHostedCall(b *testing.B) {
	proxy := startRole(b, "proxy", "BENCH_UPSTREAM="+startRole(b, "upstream"))
	onEachWorker(b, func(b *testing.B, i installation) {
		i.addHosted(model.Definition{Command: os.Args[0], Env: []model.Row{{Name: "BENCH_ROLE", Value: "stdio"}}})
		url, token := i.launchHosted()
		callIn := func(url, token string, session []string) exchange {
			return newExchange(b, "POST "+url, token, toolCall, session...).holds("Echo: hello")
		}
		var calls []exchange
		for range 32 {
			calls = append(calls, callIn(url, token, openSession(b, url, token)))
		}
		floor := httpFloor(b, callIn(proxy, "token", openSession(b, url, token)))
		b.Run("one-process", func(b *testing.B) { against(b, floor, "req", anyOf(calls[0])) })
		b.Run("a-process-each", func(b *testing.B) {
			against(b, floor, "req", workload{calls[0].host, func(c *connection) error { return c.do(calls[c.number]) }})
		})
	})
}

// onEachWorker runs a benchmark with the built-in worker and with a separate one.
func onEachWorker(b *testing.B, run func(*testing.B, installation)) {
	start := func(b *testing.B, env ...string) installation {
		return startInstallation(b, "", append(os.Environ(), env...)...)
	}
	b.Run("built-in", func(b *testing.B) { run(b, start(b)) })
	b.Run("separate", func(b *testing.B) {
		const token = "LOADOUT_WORKER_TOKEN=a-token-for-the-benchmark"
		worker := servertest.Prepare(b, true, append(os.Environ(), token)...)
		worker.Command = func(...string) *exec.Cmd { return exec.Command(servertest.Binary(b), "worker") }
		require.NoError(b, worker.Run())
		run(b, start(b, token, "LOADOUT_WORKER_URL="+worker.URL))
	})
}

// addHosted creates the project shop, with one hosted server that has a secret and an allow-list.
func (i installation) addHosted(definition model.Definition) {
	environment, value := i.addProject("shop", 0, ""), fmt.Sprintf("secret-%033d", 0)
	definition.Transport, definition.Delivery = model.Stdio, model.ViaGateway
	definition.Env = append(definition.Env, model.Row{Name: "API_TOKEN", Secret: "token"})
	i.Admin.Must(http.StatusOK, "PUT "+environment+"/secrets/token", model.SecretInput{Value: &value})
	i.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers?trust=true", model.ServerSpec{
		Name: "hosted", Definition: definition, Tools: []model.ToolRule{{Name: "get-sum"}, {Name: "echo"}},
	})
}

func (i installation) launchHosted() (url, token string) {
	task := i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: []string{"hosted"}}})
	return i.URL + "/mcp/" + task.ID + "/hosted", task.Token
}

func (i installation) timeToolList() time.Duration {
	url, token := i.launchHosted()
	defer i.With(token).Must(http.StatusOK, "POST /tasks/self/end", nil)
	began := time.Now()
	load(i.b, 1, 0, anyOf(newExchange(i.b, "POST "+url, token, listTools, openSession(i.b, url, token)...).holds(`"echo"`)))
	return time.Since(began)
}

// openSession returns the headers of a new session's requests.
func openSession(b *testing.B, url, token string) []string {
	handshake := mcpExchange(b, url, token, initialize).holds(`"serverInfo"`)
	conn, err := dial(handshake.host)
	require.NoError(b, err)
	defer conn.Close()
	require.NoError(b, conn.do(handshake))
	session := []string{"Accept", mcpTypes, "Mcp-Protocol-Version", "2025-11-25", "Mcp-Session-Id", conn.header.Get("Mcp-Session-Id")}
	require.NoError(b, conn.do(newExchange(b, "POST "+url, token, initialized, session...).answers(http.StatusAccepted)))
	return session
}

// timeCommand starts a stdio server as an agent would, and times it until it has listed its tools.
func timeCommand(b *testing.B, definition model.Definition, home string) time.Duration {
	command := exec.Command(definition.Command, definition.Args...)
	command.Dir, command.Env = home, append(os.Environ(), "HOME="+home)
	began := time.Now()
	server, err := listOverStdio(command)
	elapsed := time.Since(began)
	require.NoError(b, err)
	require.NoError(b, server.Close())
	return elapsed
}
