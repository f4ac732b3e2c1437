//go:build e2e

package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/keyring"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// A released fixture is never written again: it stands for the installations that must be able to upgrade.
var updateFixture = flag.String("update-fixture", "", "write testdata/schemas/NAME from the present schema")

const (
	fixtures = "testdata/schemas"
	// fixtureWiki is frozen into the fixtures' tasks, so its port cannot be left to chance.
	fixtureWiki = "127.0.0.1:18437"
)

// fixtureSecrets opens a fixture, and nothing else.
type fixtureSecrets struct{ Key, AdminToken, TaskID, TaskToken, LabTaskID, LabTaskToken string }

func TestTheDatabasesOfEarlierSchemasStillServeTheirTask(t *testing.T) {
	t.Parallel()
	for address, handler := range map[string]http.Handler{fixtureWiki: opsWiki(func() {}), fixtureTracker: labTracker()} {
		listener, err := net.Listen("tcp", address)
		require.NoError(t, err)
		server := &http.Server{Handler: handler}
		go func() { _ = server.Serve(listener) }() // It ends with Close.
		defer server.Close()
	}
	cluster := startOpsCluster(t, "postgres")
	if *updateFixture != "" {
		writeFixture(t, filepath.Join(fixtures, *updateFixture, "sqlite"), "")
		writeFixture(t, filepath.Join(fixtures, *updateFixture, "postgres"), cluster.newDatabase())
	}

	schemas, err := os.ReadDir(fixtures)
	require.NoError(t, err)
	require.NotEmpty(t, schemas)
	for _, schema := range schemas {
		for name, database := range map[string]string{"sqlite": "", "postgres": cluster.newDatabase()} {
			t.Run(schema.Name()+"/"+name, func(t *testing.T) { checkFixture(t, filepath.Join(fixtures, schema.Name(), name), database) })
		}
	}
}

// restoreFixture prepares an installation on a fixture's data, and does not start it.
func restoreFixture(t *testing.T, stem, database string) (opsShop, fixtureSecrets) {
	var secrets fixtureSecrets
	text, err := os.ReadFile(stem + ".json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &secrets))
	s := opsShop{servertest.Prepare(t, true, "LOADOUT_DATABASE_URL="+database, "LOADOUT_ENCRYPTION_KEYS="+secrets.Key), t}
	database = unpooled(database)
	s.DatabaseURL = database
	if database == "" {
		packed, err := os.ReadFile(stem + ".db.gz")
		require.NoError(t, err)
		unpacker, err := gzip.NewReader(bytes.NewReader(packed))
		require.NoError(t, err)
		content, err := io.ReadAll(unpacker)
		require.NoError(t, err)
		writeUserFile(t, filepath.Join(s.DataDir, "loadout.db"), string(content))
	} else {
		runPostgresTool(t, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file="+stem+".sql", database)
	}
	s.Admin = s.With(secrets.AdminToken)
	return s, secrets
}

func checkFixture(t *testing.T, stem, database string) {
	s, secrets := restoreFixture(t, stem, database)
	schema := schemaOf(s)
	batched := addCallBatches(s, schema, secrets.TaskID)
	s.Restart()
	checkFixtureCalls(s, secrets.TaskID, batched)

	task := servertest.Get[model.Task](s.Admin, "/tasks/"+secrets.TaskID)
	task.Token = secrets.TaskToken
	requireOpens(t, s.Server, task)
	assert.Equal(t, "personal", s.wikiKey(task))
	assert.Equal(t, "node", task.Snapshot.Server("files").Command)

	developer := s.Login("dev@example.com", servertest.AdminPassword)
	today := developer.Launch("shop", model.LaunchRequest{Agent: model.Claude, Flow: "review/pr"})
	requireOpens(t, s.Server, today)
	assert.Equal(t, []int{1, 2}, []int{task.Snapshot.Secrets[0].Version, today.Snapshot.Secrets[0].Version})
	assert.Equal(t, "personal", s.wikiKey(today))
	assert.Equal(t, task.Snapshot.Servers, today.Snapshot.Servers, "trust, bindings and packages mean what they did")

	const filesystem = "/mcp-servers/filesystem"
	s.Admin.Must(http.StatusConflict, "DELETE "+filesystem, nil)
	assert.Len(t, servertest.Get[model.ServerImpact](s.Admin, filesystem+"/impact").Uses, 1)
	// Revisions go on rising, so no edit can pass for an earlier state.
	secret := servertest.Get[model.Secret](s.Admin, opsEnv+"/secrets/token")
	rotated := servertest.As[model.Secret](s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(3)))
	assert.Greater(t, rotated.Revision, secret.Revision)
	stored := s.versionsStored()
	s.With(task.Token).Must(http.StatusOK, "POST /tasks/self/end", nil)
	assert.Equal(t, stored-1, s.versionsStored(), "the version that only the old task pinned goes with it")

	if schema >= firstWithLab {
		checkLab(s, model.Task{ID: secrets.LabTaskID, Token: secrets.LabTaskToken})
		checkLab(s, launchInLab(s))
	}
}

func schemaOf(s opsShop) (version int) {
	db := s.DB()
	defer db.Close() // The server is about to migrate.
	require.NoError(s.t, db.QueryRow("SELECT max(version_id) FROM goose_db_version").Scan(&version))
	return version
}

func writeFixture(t *testing.T, stem, database string) {
	key := keyring.Generate()
	s := startOpsShop(t, database, "LOADOUT_ENCRYPTION_KEYS="+key)
	task, lab := fillFixture(s), fillLab(s)
	s.Stop()
	for _, table := range []string{"tasks", "tokens"} {
		_, err := s.DB().Exec("UPDATE "+table+" SET expires_at = $1", time.Date(2200, 1, 1, 0, 0, 0, 0, time.UTC))
		require.NoError(t, err)
	}

	dump := filepath.Join(t.TempDir(), "dump")
	if database == "" {
		s.admin(0, "backup", dump)
	} else {
		runPostgresTool(t, "pg_dump", "--no-owner", "--file="+dump, database)
	}
	content, err := os.ReadFile(dump)
	require.NoError(t, err)
	if database == "" {
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, err := packer.Write(content)
		require.NoError(t, errors.Join(err, packer.Close()))
		writeUserFile(t, stem+".db.gz", packed.String())
	} else {
		// Without pg_dump's comments and settings, any version of PostgreSQL reads it.
		writeUserFile(t, stem+".sql", regexp.MustCompile(`(?m)^(--.*|SET .*|\\(un)?restrict .*|)\n`).ReplaceAllString(string(content), ""))
	}
	writeUserFile(t, stem+".json", jsonText(fixtureSecrets{key, s.Admin.Token, task.ID, task.Token, lab.ID, lab.Token})+"\n")
}

// fillFixture uses a team, a trusted platform server, a binding, a package and three kinds of secret version, and returns a task that depends on them all.
func fillFixture(s opsShop) model.Task {
	admin := s.Admin
	s.addWiki("http://"+fixtureWiki, "shared")
	admin.Must(http.StatusCreated, "POST /users", jsonObject{"email": "dev@example.com", "password": servertest.AdminPassword})
	admin.Must(http.StatusCreated, "POST /teams", jsonObject{"name": "devs", "members": []string{"dev@example.com"}})
	admin.Must(http.StatusCreated, "POST /grants", jsonObject{"team": "devs", "role": "developer", "project": "shop"})
	admin.Must(http.StatusCreated, "POST /mcp-servers", jsonObject{"name": "filesystem", "transport": "stdio", "command": "node", "args": []string{"files.js"}})
	admin.Trust("/mcp-servers/filesystem")
	admin.Must(http.StatusOK, "PUT "+opsProject+"/bindings/files", jsonObject{"target": jsonObject{"scope": "platform", "name": "filesystem"}})
	admin.Must(http.StatusCreated, "POST /packages", jsonObject{"files": jsonObject{
		"package.yaml": "{schemaVersion: 1, name: review, version: 1.0.0, flows: [{id: pr, path: pr}]}",
		"pr/flow.yaml": "{schemaVersion: 1, name: pr, mcps: [files], nodes: [{id: read, type: ai_coding}]}",
	}})
	admin.Must(http.StatusOK, "PUT "+opsProject+"/packages/review", jsonObject{"version": "1.0.0"})
	admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(1))

	developer := s.Login("dev@example.com", servertest.AdminPassword)
	developer.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/wiki_key/personal", jsonObject{"value": "personal"})
	task := developer.Launch("shop", model.LaunchRequest{Agent: model.Claude, Flow: "review/pr"})
	s.wikiKey(task)
	admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/token", opsVersion(2))
	return task
}
