package api_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func warningsFrom(c *client, route string, body any) []model.Warning {
	return servertest.As[model.Warnings](c.Must(http.StatusOK, route, body)).Warnings
}

func warnedFields(warnings []model.Warning) []string {
	var list []string
	for _, warning := range warnings {
		list = append(list, warning.Field+" "+warning.Code)
	}
	return list
}

// startWarnings starts shop with a secret in one of two environments, and servers that wait for its approval.
// The editor may save servers and bindings, but approve nothing.
func startWarnings(t *testing.T) (s *servertest.Server, admin, editor *client) {
	t.Helper()
	s, admin = startShop(t)
	admin.Must(http.StatusCreated, "POST "+shop+"/environments", object{"name": "staging"})
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/key", object{"value": "Bearer abc"})
	admin.Must(http.StatusCreated, "POST /roles", object{"name": "editor", "permissions": []string{"projects:admin", "environments:mcp-servers"}})
	editor = s.Member("editor", inShop)
	for _, home := range []string{shop, shopEnv} {
		editor.Must(http.StatusCreated, "POST "+home+"/mcp-servers", withSecret("waiting", "https://waiting.example.com", "key"))
	}
	return s, admin, editor
}

var careless = object{"name": "careless", "url": "https://a.example.com?token=abc", "headers": []object{
	{"name": "X-Api-Key", "value": "abc"}, {"name": "Authorization", "value": "env:A", "prefix": "Bearer"},
}}

func TestAServersWarningsAreThoseOfSavingIt(t *testing.T) {
	t.Parallel()
	_, admin, editor := startWarnings(t)
	direct := withSecret("waiting", "https://waiting.example.com", "key")
	direct["delivery"] = "direct"
	seen := map[string]bool{}
	agree := func(caller *client, save, preview string, spec object) []string {
		got := warningsFrom(caller, preview, spec)
		assert.Equal(t, warningsFrom(caller, save+"?dryRun=true", spec), got, "%s as %s: %v", save, caller.Email, spec)
		for _, warning := range got {
			seen[warning.Code] = true
		}
		return warningCodes(got)
	}

	agree(admin, "POST /mcp-servers", "POST /mcp-server-warnings", careless)
	for _, home := range []string{shop, shopEnv} {
		create, preview := "POST "+home+"/mcp-servers", "POST "+home+"/mcp-server-warnings"
		fresh := withSecret("new", "https://new.example.com", "KEY")
		assert.NotContains(t, agree(admin, create, preview, fresh), model.WarnSecretDestination, "saving would approve it")
		assert.Contains(t, agree(editor, create, preview, fresh), model.WarnSecretDestination)

		update, previewUpdate := "PUT "+home+"/mcp-servers/waiting", preview+"?replaces=WAITING"
		renamed := withSecret("renamed", "https://waiting.example.com", "key")
		assert.Contains(t, agree(admin, update, previewUpdate, renamed), model.WarnSecretDestination, "it keeps waiting")
		for _, caller := range []*client{admin, editor} {
			for _, spec := range []object{careless, fresh, direct, withSecret("waiting", "https://waiting.example.com", "key")} {
				agree(caller, update, previewUpdate, spec)
			}
		}
		admin.Must(http.StatusNotFound, preview+"?replaces=absent", fresh)
	}
	assert.Len(t, seen, 6, "every warning that a server can have")
	assert.Empty(t, servertest.Get[model.Secret](admin, shopEnv+"/secrets/key").Destinations, "a preview approves nothing")
}

func TestABindingsWarningsAreThoseOfSavingIt(t *testing.T) {
	t.Parallel()
	_, admin, editor := startWarnings(t)
	admin.Must(http.StatusCreated, "POST /mcp-servers", careless)
	overlay := func(rows ...object) object {
		return object{"target": object{"scope": "platform", "name": "careless"}, "overlay": object{"headers": rows}}
	}
	secret := overlay(object{"name": "Authorization", "secret": "key", "prefix": "Bearer "})
	editor.Must(http.StatusOK, "PUT "+shop+"/bindings/waiting", secret)
	loose := overlay(object{"name": "X-Api-Key", "value": "abc"}, object{"name": "Authorization", "value": "env:B", "prefix": "Bearer"})

	seen := map[string]bool{}
	for _, caller := range []*client{admin, editor} {
		for _, ref := range []string{"new", "WAITING"} {
			for _, spec := range []object{secret, loose, {"enabled": false}} {
				got := warningsFrom(caller, "POST "+shop+"/bindings/"+ref+"/warnings", spec)
				assert.Equal(t, warningsFrom(caller, "PUT "+shop+"/bindings/"+ref+"?dryRun=true", spec), got, "%s as %s: %v", ref, caller.Email, spec)
				for _, warning := range got {
					seen[warning.Code] = true
				}
			}
		}
	}
	assert.Len(t, seen, 7, "every warning that a binding can have")
}

func TestATemplatesWarningsAreThoseOfThePublishedTemplate(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	draft := servertest.As[model.Draft](admin.Must(http.StatusOK, "POST /package-drafts", object{
		"files": object{"package.yaml": "name: it\nversion: '1'\n"}, "edits": []object{{"op": "setTemplate", "template": careless}},
	}))
	admin.Must(http.StatusCreated, "POST /packages", model.PackageFiles{Files: draft.Files})
	got := warningsFrom(admin, "POST /template-warnings", careless)
	assert.Len(t, got, 3)
	assert.Equal(t, servertest.Get[model.Server](admin, "/packages/it/versions/1/mcp-servers/careless").Warnings, got)
}

func TestAnUnfinishedFormGetsItsWarnings(t *testing.T) {
	t.Parallel()
	_, admin, editor := startWarnings(t)
	rows := []object{{"name": ""}, {"name": "A", "secret": ""}, {"name": "Host", "secret": "key"}, {"name": "X-Token", "value": "abc"}}
	const preview, literal = "POST " + shopEnv + "/mcp-server-warnings", "headers[3].value literal_credential"
	for _, url := range []string{"", "htt", "https://", "https://[", "\x00"} {
		assert.Equal(t, []string{literal}, warnedFields(warningsFrom(editor, preview, object{"url": url, "headers": rows})), url)
	}
	assert.Equal(t, []string{literal, "headers[2].secret secret_destination"},
		warnedFields(warningsFrom(editor, preview, object{"delivery": "direct", "headers": rows})), "the task is a destination whatever the URL")
	assert.Equal(t, []string{literal}, warnedFields(warningsFrom(editor, "POST /template-warnings", object{"transport": "?", "headers": rows})))
	for _, target := range []any{nil, object{}, object{"scope": "package", "name": "absent"}} {
		got := warningsFrom(editor, "POST "+shop+"/bindings/a/warnings", object{"target": target, "overlay": object{"headers": rows}})
		assert.Equal(t, []string{"overlay." + literal}, warnedFields(got))
	}

	for field, spec := range map[string]object{
		"headers":       {"headers": slices.Repeat([]object{{}}, model.MaxRows+1)},
		"env[0].secret": {"env": []object{{"secret": strings.Repeat("a", model.MaxNameBytes+1)}}},
	} {
		for _, route := range []string{preview, "POST /template-warnings"} {
			assert.Equal(t, []string{field}, badFields(admin.Must(http.StatusUnprocessableEntity, route, spec)))
		}
		reply := admin.Must(http.StatusUnprocessableEntity, "POST "+shop+"/bindings/a/warnings", object{"overlay": spec})
		assert.Equal(t, []string{"overlay." + field}, badFields(reply))
	}
}

func TestWarningsDoNotWaitForTheWriteLock(t *testing.T) {
	t.Parallel()
	s, admin, _ := startWarnings(t)
	tx, err := s.DB().BeginTx(t.Context(), nil)
	require.NoError(t, err)
	// Every change of configuration takes the next revision, so it waits for this on either database.
	_, err = tx.Exec("INSERT INTO revisions (revision, topics) SELECT max(revision) + 1, '[]' FROM revisions")
	require.NoError(t, err)
	saved := make(chan struct{})
	go func() {
		defer close(saved)
		reply, err := admin.Try("POST "+shop+"/mcp-servers", careless)
		if assert.NoError(t, err) {
			assert.Equal(t, http.StatusCreated, reply.Status)
		}
	}()

	routes := map[string]object{"POST /template-warnings": careless}
	for _, home := range []string{"", shop, shopEnv} {
		routes["POST "+home+"/mcp-server-warnings"] = careless
	}
	routes["POST "+shop+"/bindings/a/warnings"] = object{"overlay": object{"headers": careless["headers"]}}
	for _, route := range slices.Sorted(maps.Keys(routes)) {
		assert.NotEmpty(t, warningsFrom(admin, route, routes[route]), route)
	}
	select {
	case <-saved:
		assert.Fail(t, "the lock did not hold up a save")
	case <-time.After(100 * time.Millisecond):
	}
	require.NoError(t, tx.Rollback())
	<-saved
}
