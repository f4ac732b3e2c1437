package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"loadout/bench/echo"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

const bridgedServers = 20

// BenchmarkBridgeStart times loadout mcp from the start of its process until it has listed the tools of 20 servers.
// Its floor is an editor that has their addresses or commands in its own file, and asks them all at once.
func BenchmarkBridgeStart(b *testing.B) {
	onEachDelivery(b, func(b *testing.B, shop bridgedShop) {
		timeBridge := func() time.Duration {
			began := time.Now()
			bridge := shop.openBridge(b)
			elapsed := time.Since(began)
			require.NoError(b, bridge.Close())
			return elapsed
		}
		timeFloor := func() time.Duration {
			var asking errgroup.Group
			servers := make([]io.Closer, bridgedServers)
			began := time.Now()
			for n := range servers {
				asking.Go(func() (err error) {
					servers[n], err = shop.listDirectly()
					return err
				})
			}
			require.NoError(b, asking.Wait())
			elapsed := time.Since(began)
			for _, server := range servers {
				require.NoError(b, server.Close())
			}
			return elapsed
		}
		first := timeBridge()
		measured, floor := inTurns(7**rounds, timeBridge, timeFloor)
		report(b, map[string]float64{"ms": measured, "floor-ms": floor, "times-floor": measured / floor, "first-ms": ms(first)})
	})
}

// BenchmarkBridgeCall times one call at a time through loadout mcp. Its floor is the same call as loadout exec has an
// agent make it: to the server's own process, or to the gateway.
func BenchmarkBridgeCall(b *testing.B) {
	onEachDelivery(b, func(b *testing.B, shop bridgedShop) {
		bridge := shop.openBridge(b)
		for _, tool := range []struct{ name, result string }{{"echo", echo.Result}, {"large", echo.LargeResult()}} {
			b.Run(tool.name, func(b *testing.B) {
				call := strings.Replace(toolCall, "echo", tool.name, 1)
				renamed := strings.Replace(toolCall, "echo", "server-0_"+tool.name, 1)
				measured, floor := inTurns(*rounds,
					medianOf(b, func() error { return bridge.ask(renamed, tool.result) }),
					medianOf(b, shop.callDirectly(b, call, tool.result)))
				report(b, map[string]float64{
					"ms": measured, "floor-ms": floor, "times-floor": measured / floor, "added-ms": measured - floor,
				})
			})
		}
		require.NoError(b, bridge.Close())
	})
}

// inTurns returns the median of each of two times, in milliseconds.
func inTurns(turns int, measure, floor func() time.Duration) (measuredMS, floorMS float64) {
	var measured, floors []time.Duration
	for range turns {
		floors, measured = append(floors, floor()), append(measured, measure())
	}
	return ms(median(measured)), ms(median(floors))
}

// medianOf returns a function that repeats a step for a round.
func medianOf(b *testing.B, step func() error) func() time.Duration {
	return func() time.Duration {
		var times []time.Duration
		for start := time.Now(); time.Since(start) < *roundTime; {
			began := time.Now()
			err := step()
			times = append(times, time.Since(began))
			require.NoError(b, err)
		}
		return median(times)
	}
}

// bridgedShop is a project whose 20 echo servers each get a secret.
type bridgedShop struct {
	installation installation
	env          []string
	// command starts a stdio server. If it is empty, handshake lists the tools of a remote one.
	command   string
	handshake []exchange
}

// onEachDelivery runs a benchmark with servers behind the gateway, and with direct stdio ones.
func onEachDelivery(b *testing.B, run func(*testing.B, bridgedShop)) {
	b.Run("gateway", func(b *testing.B) {
		i, url := startInstallation(b, ""), startRole(b, "echo")
		i.addProject("shop", bridgedServers, url)
		run(b, bridgedShop{installation: i, env: i.developersVariables(), handshake: []exchange{
			mcpExchange(b, url, "secret", initialize).holds(`"serverInfo"`),
			mcpExchange(b, url, "secret", initialized).answers(http.StatusAccepted),
			mcpExchange(b, url, "secret", listTools).holds(`"echo"`),
		}})
	})
	b.Run("stdio", func(b *testing.B) {
		i, command := startInstallation(b, ""), filepath.Join(b.TempDir(), "echo")
		output, err := exec.Command("go", "build", "-o", command, "./testdata/echo").CombinedOutput()
		require.NoError(b, err, "%s", output)
		environment, refs := i.addProject("shop", 0, ""), model.Refs{}
		i.Admin.Must(http.StatusOK, "PUT "+environment+"/secrets/token", model.SecretInput{Value: new("secret")})
		for n := range bridgedServers {
			spec := model.ServerSpec{Name: fmt.Sprint("server-", n), Definition: model.Definition{
				Transport: model.Stdio, Command: command, Env: []model.Row{{Name: "TOKEN", Secret: "token"}},
			}}
			i.Admin.Must(http.StatusCreated, "POST /projects/shop/mcp-servers?trust=true", spec)
			refs.Required = append(refs.Required, spec.Name)
		}
		i.Admin.Must(http.StatusOK, "PUT "+environment, model.EnvironmentSpec{Name: "default", Refs: refs})
		run(b, bridgedShop{installation: i, env: i.developersVariables(), command: command})
	})
}

// developersVariables returns those of a developer of the project shop, on a machine of their own.
func (i installation) developersVariables() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + i.b.TempDir(), "XDG_RUNTIME_DIR=" + i.b.TempDir(),
		"LOADOUT_URL=" + i.URL, "LOADOUT_TOKEN=" + i.Member("developer", inShop).Token,
	}
}

// openBridge starts loadout mcp, whose first list must have every tool.
func (s bridgedShop) openBridge(b *testing.B) *stdioClient {
	command := exec.CommandContext(b.Context(), servertest.Binary(b), "mcp", "--project", "shop")
	command.Env = s.env
	bridge, err := listOverStdio(command)
	require.NoError(b, err)
	require.Equal(b, bridgedServers*len(echo.Tools), bytes.Count(bridge.reply, []byte(`"inputSchema"`)), "%.1000s", bridge.reply)
	return bridge
}

// listDirectly lists one server's tools without Loadout.
func (s bridgedShop) listDirectly() (io.Closer, error) {
	if s.command != "" {
		return listOverStdio(exec.Command(s.command))
	}
	conn, err := dial(s.handshake[0].host)
	for _, step := range s.handshake {
		if err == nil {
			err = conn.do(step)
		}
	}
	return conn, err
}

// callDirectly returns a step that calls the first server without the bridge.
func (s bridgedShop) callDirectly(b *testing.B, call, want string) func() error {
	if s.command != "" {
		server, err := listOverStdio(exec.CommandContext(b.Context(), s.command))
		require.NoError(b, err)
		b.Cleanup(func() { _ = server.Close() }) // The context has killed it.
		return func() error { return server.ask(call, want) }
	}
	task := s.installation.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	request := mcpExchange(b, s.installation.URL+"/mcp/"+task.ID+"/server-0", task.Token, call).holds(want)
	conn, err := dial(request.host)
	require.NoError(b, err)
	b.Cleanup(func() { conn.Close() })
	return func() error { return conn.do(request) }
}

// echoOverHTTP serves the echo server without sessions or streams.
func echoOverHTTP() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /", func(w http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body) // Half a message gets no answer.
		answer := echo.Answer(message)
		if answer == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(answer)
	})
	return routes
}

// BenchmarkBridgeList times tools/list through loadout mcp, for 20 gateway servers that each have 40 tools of 1.5 KB.
// Its floor is an agent under loadout exec, which asks the gateway for the 20 lists at once.
func BenchmarkBridgeList(b *testing.B) {
	const toolsEach = 40
	upstream := httptest.NewServer(listingOf(toolsEach))
	b.Cleanup(upstream.Close)
	i := startInstallation(b, "")
	i.addProject("shop", bridgedServers, upstream.URL)
	command := exec.CommandContext(b.Context(), servertest.Binary(b), "mcp", "--project", "shop")
	command.Env = i.developersVariables()
	bridge, err := listOverStdio(command)
	require.NoError(b, err)
	require.Equal(b, bridgedServers*toolsEach, bytes.Count(bridge.reply, []byte(`"inputSchema"`)))

	task := i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	var lists []func() error
	for n := range bridgedServers {
		request := mcpExchange(b, fmt.Sprintf("%s/mcp/%s/server-%d", i.URL, task.ID, n), task.Token, listTools)
		conn, err := dial(request.host)
		require.NoError(b, err)
		b.Cleanup(func() { conn.Close() })
		lists = append(lists, func() error { return conn.do(request.holds(`"inputSchema"`)) })
	}
	measured, floor := inTurns(*rounds,
		medianOf(b, func() error { return bridge.ask(listTools, `"server-0_0_echo"`) }),
		medianOf(b, func() error {
			var asking errgroup.Group
			for _, list := range lists {
				asking.Go(list)
			}
			return asking.Wait()
		}))
	report(b, map[string]float64{"ms": measured, "floor-ms": floor, "added-ms": measured - floor})
	require.NoError(b, bridge.Close())
}

// listingOf is the echo server with a longer list, whose tools are as large as those of GitHub's server.
func listingOf(count int) http.Handler {
	properties := map[string]any{}
	for n := range 10 {
		properties[fmt.Sprint("argument_", n)] = map[string]any{
			"type": "string", "default": nil, "description": strings.Repeat("What it is for. ", 4),
		}
	}
	tools := make([]map[string]any, count)
	for n := range tools {
		tools[n] = map[string]any{
			"name": fmt.Sprint(n, "_echo"), "description": strings.Repeat("What it does. ", 20),
			"inputSchema": map[string]any{"type": "object", "properties": properties},
		}
	}
	list, _ := json.Marshal(tools) // Maps of strings always encode.
	others := echoOverHTTP()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // Half a message gets no answer.
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if json.Unmarshal(body, &request) != nil || request.Method != "tools/list" {
			r.Body = io.NopCloser(bytes.NewReader(body))
			others.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"tools":%s}}`, request.ID, list)
	})
}
