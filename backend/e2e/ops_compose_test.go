//go:build e2e

package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

type composeService struct {
	Build       struct{ Dockerfile, Target string }
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	NetworkMode string `json:"network_mode"`
	Ports       []struct {
		HostIP    string `json:"host_ip"`
		Published string
	}
	Volumes []struct{ Source, Target string }
}

func repositoryFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(servertest.Root(t), path))
	require.NoError(t, err)
	return string(content)
}

// composeConfig returns the services as Compose reads them, with a .env file unless dotEnv is empty. It needs no Docker engine.
func composeConfig(t *testing.T, dotEnv string, flags ...string) map[string]composeService {
	t.Helper()
	compose := []string{"docker", "compose"}
	if exec.Command("docker", "compose", "version").Run() != nil {
		_, err := exec.LookPath("docker-compose")
		require.NoError(t, err, "install Docker Compose 2.24 or newer, as `docker compose` or `docker-compose`")
		compose = []string{"docker-compose"}
	}
	dir := t.TempDir()
	writeUserFile(t, filepath.Join(dir, "docker-compose.yml"), repositoryFile(t, "docker-compose.yml"))
	if dotEnv != "" {
		writeUserFile(t, filepath.Join(dir, ".env"), dotEnv)
	}
	// Compose also warns into this output, and a warning is no JSON.
	output := opsRun(t, dir, compose[0], slices.Concat(compose[1:], flags, []string{"config", "--format", "json"})...)
	var config struct{ Services map[string]composeService }
	require.NoError(t, json.Unmarshal([]byte(strings.ReplaceAll(output, "$$", "$")), &config), output)
	return config.Services
}

func TestComposeIsSafeWithNoEdits(t *testing.T) {
	t.Parallel()
	services := composeConfig(t, "")
	require.Len(t, services, 2)
	assert.Equal(t, services, composeConfig(t, repositoryFile(t, ".env.example")))
	assert.Equal(t, "none", services["postgres"].NetworkMode, "it has no password")
	for name, service := range services {
		assert.NotEmpty(t, service.Healthcheck.Test, name)
		assert.NotEmpty(t, service.Volumes, name)
	}

	services = composeConfig(t, "LOADOUT_PORT=9000\nGITHUB_TOKEN=private\n", "--profile", "example")
	assert.Equal(t, "http://127.0.0.1:9000", services["loadout"].Environment["LOADOUT_PUBLIC_URL"])
	for name, service := range services {
		assert.NotRegexp(t, "PASSWORD|KEY", jsonText(service.Environment), name)
		assert.Equal(t, name == "loadout", service.Environment["GITHUB_TOKEN"] != "", name)
		for _, port := range service.Ports {
			assert.Equal(t, "127.0.0.1:9000", port.HostIP+":"+port.Published, name)
		}
	}

	var pinned struct{ Dependencies, DevDependencies map[string]string }
	require.NoError(t, json.Unmarshal([]byte(repositoryFile(t, "e2e/package.json")), &pinned))
	const everything = "@modelcontextprotocol/server-everything"
	assert.Contains(t, services["sample"].Command, everything+"@"+pinned.Dependencies[everything]+pinned.DevDependencies[everything])

	dockerfile := repositoryFile(t, services["loadout"].Build.Dockerfile)
	assert.Contains(t, dockerfile, "make build\n")
	assert.Contains(t, dockerfile, "FROM golang:"+regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(repositoryFile(t, "backend/go.mod"))[1])
	assert.Contains(t, dockerfile, " AS "+services["task"].Build.Target+"\n")
}

// The steps are those of docs/operations.md. Only the containers' paths and addresses are swapped for the test's.
func TestComposeSettingsWorkAsPlainProcesses(t *testing.T) {
	t.Parallel()
	services := composeConfig(t, repositoryFile(t, ".env.example")+"SAMPLE_TOKEN='pa$sword'\n", "--profile", "example")
	role := services["postgres"].Environment["POSTGRES_USER"]
	cluster := startOpsCluster(t, role)
	runPostgresTool(t, "createdb", "--maintenance-db="+cluster.url(), role)
	check := strings.Fields(strings.ReplaceAll(strings.Join(services["postgres"].Healthcheck.Test, " "), "127.0.0.1", cluster.dir))
	runPostgresTool(t, check[1], check[2:]...)

	s := opsShop{servertest.Prepare(t, true), t}
	local := strings.NewReplacer("/run/postgresql", cluster.dir, "=/data", "="+s.DataDir, "=:8080", "=127.0.0.1:0")
	image := regexp.MustCompile(`(?m)^ENV (.+)`).FindStringSubmatch(repositoryFile(t, "backend/Dockerfile"))[1]
	// In a container it listens on every address, which allows no private network.
	s.Env = append(strings.Fields(local.Replace(image)), "LOADOUT_ALLOWED_NETWORKS=none")
	for name, value := range services["loadout"].Environment {
		s.Env = append(s.Env, name+"="+local.Replace(value))
	}
	s.Restart()
	check = services["loadout"].Healthcheck.Test
	opsRun(t, "", check[1], strings.Fields(strings.ReplaceAll(strings.Join(check[2:], " "), "http://127.0.0.1:8080", s.URL))...)

	link := regexp.MustCompile(`http://127.0.0.1:8080/setup#([\w-]+)`).FindStringSubmatch(s.Logs())
	require.NotNil(t, link, s.Logs())
	s.With("").Must(http.StatusOK, "POST /auth/setup", model.Setup{Token: link[1], Email: servertest.AdminEmail, Password: servertest.AdminPassword})
	admin := s.Login(servertest.AdminEmail, servertest.AdminPassword)
	admin.Must(http.StatusCreated, "POST /projects", jsonObject{"name": "shop"})
	for name, address := range map[string]string{"sample": startEverything(t, "streamableHttp"), "wiki": startOpsWiki(t, func() {})} {
		admin.Must(http.StatusCreated, "POST "+opsEnv+"/mcp-servers", jsonObject{
			"name": name, "url": address, "headers": []jsonObject{{"name": "X-Api-Key", "value": "env:SAMPLE_TOKEN"}},
		})
		admin.Trust(opsEnv + "/mcp-servers/" + name)
	}
	assert.True(t, servertest.As[model.TestResult](admin.Must(http.StatusOK, "POST "+opsEnv+"/mcp-servers/sample/test", nil)).OK)
	task := admin.Launch("shop", opsRequest)

	s.Restart()
	assert.Equal(t, []string{"encryption.key"}, slices.Collect(maps.Keys(filesIn(t, s.DataDir))))
	assert.Equal(t, "pa$sword", s.wikiKey(task))
	container := services["task"]
	require.ElementsMatch(t, []string{"LOADOUT_URL", "LOADOUT_TASK_TOKEN"}, slices.Collect(maps.Keys(container.Environment)))
	printed := newDesk(t, "LOADOUT_URL="+s.URL, "LOADOUT_TASK_TOKEN="+task.Token).loadout(0, append([]string{"exec", "--"}, container.Command...)...)
	assert.Contains(t, printed.stdout, s.URL+"/mcp/"+task.ID+"/sample")
}
