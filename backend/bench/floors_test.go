package bench

import (
	"bufio"
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"loadout/bench/echo"
	"loadout/internal/server"
	"loadout/internal/servertest"
)

const sixKB = 6 << 10

// TestMain lets the test binary serve a floor, so that floors too are processes of their own.
// They collect garbage as the server does.
func TestMain(m *testing.M) {
	server.ConfigureGC()
	role := os.Getenv("BENCH_ROLE")
	switch role {
	case "":
		m.Run()
		return
	case "stdio":
		echo.ServeStdio(os.Stdin, os.Stdout)
		return
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("http://" + listener.Addr().String())
	roles := map[string]func() http.Handler{
		"gin": bareGin, "upstream": instantUpstream, "proxy": plainProxy, "echo": echoOverHTTP,
		"sessions": sessionServer,
	}
	log.Fatal(http.Serve(listener, roles[role]()))
}

func startRole(b *testing.B, role string, env ...string) (origin string) {
	b.Helper()
	command := exec.CommandContext(b.Context(), os.Args[0])
	command.Env = append([]string{"BENCH_ROLE=" + role}, env...)
	output, err := command.StdoutPipe()
	require.NoError(b, err)
	require.NoError(b, command.Start())
	b.Cleanup(func() { _ = command.Wait() }) // The context kills it.
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(b, err)
	return strings.TrimSpace(line)
}

func bareGin() http.Handler {
	gin.SetMode(gin.ReleaseMode)
	engine, body := gin.New(), bytes.Repeat([]byte("x"), sixKB)
	engine.GET("/", func(c *gin.Context) { c.Data(http.StatusOK, "application/json", body) })
	return engine
}

// instantUpstream answers every tool call at once, so that the proxy in front of it is what is measured.
func instantUpstream() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if token := r.Header.Get("Authorization"); !strings.HasPrefix(token, "Bearer secret") && !strings.HasPrefix(token, "Bearer access-") {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":1,"result":`+echo.Result+`}`)
	})
}

type bufferPool struct{ sync.Pool }

func (p *bufferPool) Get() []byte  { return *p.Pool.Get().(*[]byte) }
func (p *bufferPool) Put(b []byte) { p.Pool.Put(&b) }

// plainProxy is the least that a gateway can do: check a token and a tool's name, and swap the credential.
func plainProxy() http.Handler {
	target, err := url.Parse(os.Getenv("BENCH_UPSTREAM"))
	if err != nil {
		log.Fatal(err)
	}
	proxy := &httputil.ReverseProxy{
		Transport:  &http.Transport{MaxIdleConnsPerHost: 256},
		BufferPool: &bufferPool{sync.Pool{New: func() any { return new(make([]byte, 32<<10)) }}},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Set("Authorization", "Bearer secret")
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var call struct{ Params struct{ Name string } }
		body, err := io.ReadAll(r.Body)
		if err != nil || r.Header.Get("Authorization") != "Bearer token" || json.Unmarshal(body, &call) != nil ||
			call.Params.Name != "" && call.Params.Name != "echo" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	})
}

func httpFloor(b *testing.B, request exchange) floor {
	return func(connections int) float64 { return load(b, connections, *roundTime, anyOf(request)).perSecond }
}

func postgresServer(b *testing.B) string {
	b.Helper()
	address := os.Getenv("LOADOUT_TEST_DATABASE_URL")
	require.NotEmpty(b, address, "the benchmarks need PostgreSQL: run them with make bench")
	return address
}

// insertFloor is pgbench inserting rows that hold 6 KB of the given JSON.
func insertFloor(b *testing.B, sample string) floor {
	document := strings.ReplaceAll(sample[:sixKB], ":", "=") // pgbench reads :name as a variable.
	return pgbenchFloor(b, "INSERT INTO rows (document) VALUES ('"+document+"');")
}

// insertAndUpdateFloor is pgbench inserting a small row and then updating it, in two commits.
func insertAndUpdateFloor(b *testing.B) floor {
	return pgbenchFloor(b, `INSERT INTO rows (document) VALUES ('active') RETURNING id \gset
UPDATE rows SET document = 'ended' WHERE id = :id;`)
}

var pgbenchRate = regexp.MustCompile(`tps = ([\d.]+)`)

// pgbenchFloor measures how often pgbench runs a script. Each statement is prepared, and is a durable commit.
func pgbenchFloor(b *testing.B, statements string) floor {
	database := servertest.NewPostgresDatabase(b, postgresServer(b))
	db, err := sql.Open("pgx", database)
	require.NoError(b, err)
	defer db.Close()
	for _, setting := range []string{"fsync", "synchronous_commit"} {
		var value string
		require.NoError(b, db.QueryRow("SHOW "+setting).Scan(&value))
		require.Equal(b, "on", value, "commits must be durable, so %s must be on", setting)
	}
	_, err = db.Exec("CREATE TABLE rows (id BIGSERIAL PRIMARY KEY, document TEXT)")
	require.NoError(b, err)

	script := filepath.Join(b.TempDir(), "script.sql")
	require.NoError(b, os.WriteFile(script, []byte(statements), 0o600))
	return func(connections int) float64 {
		clients, seconds := strconv.Itoa(connections), strconv.Itoa(max(int(roundTime.Seconds()), 1))
		pgbench := exec.Command("pgbench", "-n", "-M", "prepared", "-f", script, "-c", clients, "-j", "2", "-T", seconds, database)
		output, err := pgbench.CombinedOutput()
		require.NoError(b, err, "%s", output)
		rate, err := strconv.ParseFloat(string(pgbenchRate.FindSubmatch(output)[1]), 64)
		require.NoError(b, err)
		return rate
	}
}
