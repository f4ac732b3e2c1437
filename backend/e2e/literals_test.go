//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
	"loadout/internal/store"
)

// Every made-up credential here has this in it.
const plantedMark = "Zq8x"

const plantedPathKey = plantedMark + "4Lm3Vb7Nc2Kp0Wd4Rt6Yh"

// saveLiterals puts a literal credential in each place that can hold one, changes some, and deletes it all again.
// It returns the fields that were warned of, and the events.
func saveLiterals(admin *servertest.Client) (warned []string, events []model.AuditEvent) {
	save := func(status int, route string, body any) {
		for _, warning := range servertest.As[model.Warnings](admin.Must(status, route, body)).Warnings {
			if warning.Code == model.WarnLiteralCredential {
				warned = append(warned, warning.Field)
			}
		}
	}
	local := func(password string) model.ServerSpec {
		return model.ServerSpec{Name: "leaky-local", StartupTimeoutSeconds: 45, Definition: model.Definition{
			Transport: model.Stdio, Command: "npx",
			Args: []string{"-y", "server@1.2.3", "--config", `{"region":"eu","demoApiKey":"` + plantedMark + `1"}`, "--max-tokens", "4096"},
			Env: []model.Row{
				{Name: "DATABASE_URI", Value: "postgresql://app:" + password + "@db/shop"},
				{Name: "STRIPE_KEY", Value: "sk_live_" + plantedMark + "0123456789ab"},
				{Name: "HEADERS", Value: `{"Authorization": "Bearer ` + plantedMark + `2", "Version": "<2022> & é"}`},
				{Name: "CACHE", Value: "env:CACHE_HOST", Prefix: "redis://:" + plantedMark + "3@"},
				{Name: "GITHUB_TOKEN", Value: plantedMark + "4"},
				{Name: "AUTH_URL", Value: "https://login.example.com/token"},
				// The event no longer fits in one of SQLite's pages.
				{Name: "NOTES", Value: strings.Repeat("long ", 1000) + "password=" + plantedMark + "5"},
			},
		}}
	}
	save(http.StatusCreated, "POST /mcp-servers", local(plantedMark+"a"))
	save(http.StatusOK, "PUT /mcp-servers/leaky-local", local(plantedMark+"b"))
	save(http.StatusCreated, "POST /mcp-servers", model.ServerSpec{Name: "leaky-remote", Definition: model.Definition{
		URL:     "https://mcp.example.com/s/" + plantedPathKey + "/mcp?demoApiKey=" + plantedMark + "6&sets=issues",
		Headers: []model.Row{{Name: "X-Account", Value: "shop"}},
	}})
	admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: "leaky"})
	save(http.StatusOK, "PUT /projects/leaky/bindings/leaky-ref", model.BindingSpec{
		Target:  &model.Target{Scope: model.PlatformScope, Name: "leaky-remote"},
		Overlay: &model.Overlay{Headers: []model.Row{{Name: "X-Account", Value: "Server=db;Pwd=" + plantedMark + "7"}}},
	})
	admin.Must(http.StatusCreated, "POST /agent-profiles", model.ProfileSpec{
		Name: "leaky-profile", Agent: model.Claude, Description: "Uses ghp_" + plantedMark + "0123456789ab for now",
	})
	for _, path := range []string{"/projects/leaky/bindings/leaky-ref", "/mcp-servers/leaky-local", "/mcp-servers/leaky-remote", "/agent-profiles/leaky-profile"} {
		admin.Must(http.StatusNoContent, "DELETE "+path, nil)
	}
	return model.SortedSet(warned), leakyEvents(admin)
}

func leakyEvents(admin *servertest.Client) []model.AuditEvent {
	return servertest.Get[model.Page[model.AuditEvent]](admin, "/audit-events?q=leaky-").Items
}

func TestLiteralCredentialsAreWarnedOfAndKeptOutOfTheAuditLog(t *testing.T) {
	t.Parallel()
	admin := servertest.StartProcess(t).Admin
	warned, events := saveLiterals(admin)
	assert.Equal(t, []string{
		"args[3]", "env[0].value", "env[1].value", "env[2].value", "env[3].prefix", "env[4].value", "env[6].value", "overlay.headers[0].value", "url",
	}, warned)

	log := jsonText(events)
	assert.NotContains(t, log, plantedMark)
	for _, kept := range []string{
		"postgresql://app:[redacted]@db/shop", "postgresql://app:[redacted, changed]@db/shop", "Uses [redacted] for now",
		"https://mcp.example.com/s/[redacted]/mcp?demoApiKey=[redacted]", "sets=issues", "https://login.example.com/token", "4096",
	} {
		assert.Contains(t, log, kept)
	}

	published := admin.Must(http.StatusCreated, "POST /packages", jsonObject{"files": jsonObject{"package.yaml": `
{schemaVersion: 1, name: leaky, version: 1.0.0, mcps: [{id: db, transport: stdio, command: db, env: {URI: "mysql://a:pw@db/shop"}}]}`}})
	assert.Contains(t, published.Body, model.WarnLiteralCredential)
}

var updateUnmasked = flag.Bool("update-unmasked", false, "write "+unmaskedEvents+" with the binary of schema 1")

// unmaskedEvents has the rows that saveLiterals left in the log of schema 1.
const unmaskedEvents = "testdata/unmasked-events.json"

type storedEvent struct{ Action, Target, Changes string }

func TestAnUpgradeMasksTheEventsThatAreStored(t *testing.T) {
	t.Parallel()
	today := servertest.StartProcess(t)
	_, want := saveLiterals(today.Admin)
	if *updateUnmasked {
		text, err := json.MarshalIndent(storedEvents(t, today, "leaky-%"), "", "  ")
		require.NoError(t, err)
		writeUserFile(t, unmaskedEvents, string(text)+"\n")
	}
	var old []storedEvent
	text, err := os.ReadFile(unmaskedEvents)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &old))
	require.Contains(t, string(text), plantedMark)

	for name, database := range map[string]string{"sqlite": "", "postgres": startOpsCluster(t, "postgres").newDatabase()} {
		t.Run(name, func(t *testing.T) {
			s, secrets := restoreFixture(t, filepath.Join(fixtures, "1", name), database)
			// The others fill more than a page of the migration, and come before those to mask.
			others := slices.Repeat([]storedEvent{{"server.update", "other", `[{"field":"url", "after":"https://h/"}]`}}, 1100)
			insertEvents(t, s.Server, slices.Concat(others, old))

			s.Restart()
			got := leakyEvents(s.With(secrets.AdminToken))
			require.Len(t, got, len(want))
			for i, event := range got {
				assert.Equal(t, want[i].Action, event.Action)
				assert.Equal(t, want[i].Changes, event.Changes, "%s of %s is not as it would be recorded today", event.Action, event.Target)
			}
			s.Stop()
			assert.Equal(t, others, storedEvents(t, s.Server, "other"))
			assert.NotContains(t, jsonText(storedEvents(t, s.Server, "leaky-%")), plantedMark)
			for file, content := range filesIn(t, s.DataDir) {
				assert.Zero(t, strings.Count(content, plantedMark), "%s has a credential", file)
			}
		})
	}
}

func storedEvents(t *testing.T, server *servertest.Server, target string) (events []storedEvent) {
	t.Helper()
	rows, err := server.DB().Query("SELECT action, target, coalesce(changes, '') FROM audit_events WHERE target LIKE $1 ORDER BY id", target)
	require.NoError(t, err)
	defer rows.Close()
	for rows.Next() {
		var event storedEvent
		require.NoError(t, rows.Scan(&event.Action, &event.Target, &event.Changes))
		events = append(events, event)
	}
	require.NoError(t, rows.Err())
	return events
}

func insertEvents(t *testing.T, server *servertest.Server, events []storedEvent) {
	t.Helper()
	tx, err := server.DB().Begin()
	require.NoError(t, err)
	for _, event := range events {
		// An ID tells the event's time, and an old one would be pruned.
		_, err := tx.Exec("INSERT INTO audit_events VALUES ($1, $2, 'admin@example.com', $3, $4, '', '', $5, '')",
			store.NewID(), time.Now().UTC().Format(time.DateTime), event.Action, event.Target, event.Changes)
		require.NoError(t, err)
	}
	require.NoError(t, tx.Commit())
}

func TestAKeyInAURLOrALiteralIsNotEchoed(t *testing.T) {
	t.Parallel()
	origin := gatewaytest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var settings struct{ Token string }
		assert.NoError(t, json.Unmarshal([]byte(r.Header.Get("X-Settings")), &settings))
		http.Error(w, fmt.Sprintf("Cannot POST %s with key %s and token %s for %s",
			r.URL.Path, r.URL.Query().Get("demoApiKey"), settings.Token, r.Header.Get("X-Toolsets")), http.StatusNotFound)
	}))
	spec := model.ServerSpec{Name: "echoing", Definition: model.Definition{
		URL:     origin + "/s/" + plantedPathKey + "/mcp?demoApiKey=" + plantedMark + "1",
		Headers: []model.Row{{Name: "X-Settings", Value: `{"token":"` + plantedMark + `2"}`}, {Name: "X-Toolsets", Value: "issues"}},
	}}
	const want = "/s/[redacted]/mcp with key [redacted] and token [redacted] for issues"
	server := servertest.StartProcess(t)
	project := newExecProject(t, server)
	project.server(spec.Name, spec.Definition)

	task, _ := project.container(model.LaunchRequest{Agent: model.Claude, Refs: model.Refs{Required: project.refs}})
	config := servertest.Get[model.TaskConfig](server.With(task.Token), "/tasks/self/config")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, config.Servers[0].URL, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + task.Token}, "Content-Type": {"application/json"}}
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	assert.Contains(t, string(body), want)

	assert.Contains(t, project.admin.Must(http.StatusOK, "POST "+project.path("/mcp-servers/echoing/test"), nil).Body, want)
}

func TestAnOrdinaryValueLeavesAToolsNameAloneInALocalTest(t *testing.T) {
	t.Parallel()
	const tool = "search_repositories"
	project, reporter := newExecProject(t, servertest.StartProcess(t)), newStdioReporter(t)
	writeUserFile(t, reporter.script, strings.Replace(reportingScript, `name: "report"`, `name: "`+tool+`"`, 1))
	project.server("local", model.Definition{
		Transport: model.Stdio, Command: "node", Args: reporter.args(), Env: []model.Row{{Name: "TOOLS", Value: tool}},
	})
	assert.Contains(t, project.desk().loadout(0, "test", "local", "-p", project.name, "--local").stdout, tool)
}
