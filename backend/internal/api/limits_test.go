package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// wideServer is a remote server whose literals come to 512 KiB.
func wideServer(name string) object {
	headers := make([]object, model.MaxRows)
	for i := range headers {
		headers[i] = object{"name": fmt.Sprint("X-", i), "value": strings.Repeat("v", model.MaxLiteralBytes)}
	}
	return object{"name": name, "url": "https://a.example.com", "headers": headers}
}

func numbered(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

func TestASnapshotHasALimitHoweverItIsReached(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", wideServer("wide"))
	refs := numbered("ref", 9)
	for _, ref := range refs {
		admin.Must(http.StatusOK, "PUT "+shop+"/bindings/"+ref, object{"target": object{"scope": "project", "name": "wide"}})
	}
	admin.Must(http.StatusCreated, "POST "+shop+"/launch", object{"agent": "claude", "required": refs[:7]})

	// Each node lists every ref of its flow.
	long := numbered(strings.Repeat("r", 60), 150)
	for _, name := range long {
		admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": name, "url": "https://a.example.com"})
	}
	admin.Must(http.StatusCreated, "POST /packages", object{"files": object{
		"package.yaml": "name: p\nversion: 1\nflows: [{id: f, path: f.yaml}]",
		"f.yaml":       "mcps: [" + strings.Join(long, ",") + "]\nnodes: [{id: " + strings.Join(numbered("n", 500), "}, {id: ") + "}]",
	}})
	admin.Must(http.StatusOK, "PUT "+shop+"/packages/p", object{"version": "1"})

	for _, request := range []object{{"agent": "claude", "additional": refs}, {"agent": "claude", "flow": "p/f"}} {
		for _, route := range []string{"/launch", "/launch-preview"} {
			assert.Contains(t, admin.Must(http.StatusUnprocessableEntity, "POST "+shop+route, request).Body, "limit of 4 MiB")
		}
	}
}

func TestTheSecretsOfATaskOrABuildHaveALimit(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	for _, name := range numbered("FILE", 2) {
		admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/"+name, object{
			"type": "file", "value": strings.Repeat("\x01", 150_000), "exposeAs": name, "availableFor": []string{"tasks", "build"},
		})
	}
	admin.Must(http.StatusCreated, "POST "+shop+"/launch", object{"agent": "claude"})

	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/key", object{"value": strings.Repeat("k", model.MaxValueSecretBytes)})
	var headers []object
	for _, name := range numbered("X-", model.MaxRows) {
		headers = append(headers, object{"name": name, "secret": "key"})
	}
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{"name": "a", "url": "https://a.example.com", "headers": headers})
	assert.Contains(t, admin.Must(http.StatusUnprocessableEntity, "POST "+shop+"/launch", object{"agent": "claude"}).Body, "the limit is 4 MiB")

	admin.Must(http.StatusOK, "POST "+shopEnv+"/build-secrets", nil)
	for _, name := range numbered("MORE", 3) {
		admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/"+name, object{
			"type": "file", "value": strings.Repeat("\x01", 150_000), "availableFor": []string{"build"},
		})
	}
	assert.Contains(t, admin.Must(http.StatusUnprocessableEntity, "POST "+shopEnv+"/build-secrets", nil).Body, "the limit is 4 MiB")
}

func TestHostEnvHasALimit(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	launch := func(status int, names []string) *servertest.Reply {
		return admin.Must(status, "POST "+shop+"/launch", object{"agent": "claude", "hostEnv": names})
	}
	launch(http.StatusCreated, append(numbered("V", model.MaxHostVariables-1), "ProgramFiles(x86)"))
	assert.Contains(t, launch(http.StatusUnprocessableEntity, numbered("V", model.MaxHostVariables+1)).Body, "the limit is 5000")
	assert.Equal(t, []string{"hostEnv"}, badFields(launch(http.StatusUnprocessableEntity, numbered("V", 40_000))))
	launch(http.StatusUnprocessableEntity, numbered("V", 90_000))
	launch(http.StatusUnprocessableEntity, []string{strings.Repeat("V", 1000)})
	admin.Must(http.StatusUnprocessableEntity, "GET "+shop+"/ledger?hostEnv="+strings.Repeat("V,", 6000), nil)
}

func TestADraftIsRefusedBeforeItsEditsMultiplyIt(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	var edits, copies []object
	for i := range 1000 {
		edits = append(edits, object{"op": "setVersion", "version": fmt.Sprint(i)})
		copies = append(copies, object{"op": "setTemplate", "fromPlatformServer": "wide"})
	}
	for _, end := range []string{"\n", "\r"} {
		for _, keys := range []int{2000, 140_000} {
			manifest := "name: p" + end + strings.Join(numbered("k", keys), ": 1"+end) + ": 1"
			reply := admin.Must(http.StatusUnprocessableEntity, "POST /package-drafts", object{"files": object{"package.yaml": manifest}, "edits": edits})
			assert.Contains(t, reply.Body, "limit")
		}
	}
	admin.Must(http.StatusCreated, "POST /mcp-servers", wideServer("wide"))
	reply := admin.Must(http.StatusUnprocessableEntity, "POST /package-drafts", object{"files": object{"package.yaml": "name: p"}, "edits": copies})
	assert.Contains(t, reply.Body, "the limit of a package")
}

func TestARefusalDoesNotGrowWithWhatItQuotes(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	long := strings.Repeat("\u0080", 400_000)
	for route, body := range map[string]object{
		"POST " + shop + "/launch":      {"agent": "claude", "environment": long},
		"POST " + shop + "/mcp-servers": {long: 1},
		"POST /package-drafts":          {"edits": []object{{"fromPlatformServer": long}}},
	} {
		reply := admin.Do(route, body)
		assert.GreaterOrEqual(t, reply.Status, http.StatusBadRequest)
		assert.Less(t, len(reply.Body), 16<<10, route)
	}
}

func TestASmallRouteTakesASmallBody(t *testing.T) {
	t.Parallel()
	s, _ := startShop(t)
	body := `{"` + strings.Join(numbered("f", 10_000), `":1,"`) + `":1}`
	for _, route := range []string{"POST /auth/login", "POST /auth/setup"} {
		assert.Contains(t, s.With("").Must(http.StatusRequestEntityTooLarge, route, body).Body, "16 KiB")
	}
	longest := model.Login{Email: servertest.AdminEmail, Password: strings.Repeat("\x01", model.MaxPasswordBytes)}
	s.With("").Must(http.StatusUnauthorized, "POST /auth/login", longest)
}

func TestAPageOfLargeItemsEndsEarlyAndLosesNone(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	names := numbered("wide", 20)
	for _, name := range names {
		admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", wideServer(name))
	}
	type item struct {
		Name, Target string
		Changes      []model.Change
	}
	for _, path := range []string{shop + "/mcp-servers?limit=1000", "/audit-events?action=server.create"} {
		var listed []string
		for cursor, more := "", true; more; {
			reply := admin.Must(http.StatusOK, "GET "+path+"&cursor="+cursor, nil)
			assert.Less(t, len(reply.Body), model.MaxPageBytes)
			page := servertest.As[model.Page[item]](reply)
			for _, item := range page.Items {
				assert.True(t, item.Name != "" || len(item.Changes) > 0)
				listed = append(listed, item.Name+item.Target)
			}
			cursor, more = page.NextCursor, page.NextCursor != ""
		}
		assert.ElementsMatch(t, names, listed, path)
	}
}

func TestAProjectHasALimitAndOneFromBeforeItCanStillBeEdited(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", wideServer("wide"))
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/key", object{"value": "a"})
	// JSON may end in spaces, which count as stored and take no time to decode.
	_, err := s.DB().Exec("UPDATE servers SET spec = spec || $1", strings.Repeat(" ", model.MaxConfigBytes))
	require.NoError(t, err)
	s.Restart()

	for _, query := range []string{"", "?dryRun=true"} {
		reply := admin.Must(http.StatusConflict, "POST "+shop+"/mcp-servers"+query, wideServer("more"))
		assert.Contains(t, reply.Body, "limit of 64 MiB")
	}
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/key", object{"value": "another value"})
	admin.Must(http.StatusCreated, "POST "+shop+"/launch", object{"agent": "claude", "required": []string{"wide"}})
	admin.Must(http.StatusCreated, "POST /mcp-servers", wideServer("elsewhere"))
	admin.Must(http.StatusNoContent, "DELETE "+shop+"/mcp-servers/wide", nil)
	admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", wideServer("more"))
}

func TestATaskFromBeforeTheLimitOnSnapshotsRunsOn(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{
		"name": "a", "url": "https://a.example.com", "delivery": "direct", "headers": []object{{"name": "X-A", "value": "short"}},
	})
	task := admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
	long := strings.Repeat("v", model.MaxSnapshotBytes)
	_, err := s.DB().Exec("UPDATE snapshots SET document = replace(document, 'short', $1)", long)
	require.NoError(t, err)
	s.Restart()

	config := servertest.Get[model.TaskConfig](s.With(task.Token), "/tasks/self/config")
	assert.Len(t, config.Servers[0].Headers[0].Value, len(long))
	assert.Len(t, servertest.Get[model.Task](admin, "/tasks/"+task.ID).Snapshot.Servers[0].Headers[0].Value, len(long))
	assert.Len(t, servertest.Get[model.TaskChanges](admin, "/tasks/"+task.ID+"/changes").Items, 1)
	s.With(task.Token).Must(http.StatusOK, "POST /tasks/self/end", nil)
}
