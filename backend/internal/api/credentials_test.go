package api_test

import (
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestACredentialIsStoredAndNamedOrNeither(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/taken", object{"value": "abc"})
	admin.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", object{
		"name": "tracker", "url": "https://a.example.com", "headers": []object{{"name": "x-key", "value": "old"}},
	})
	const route = "PUT " + shopEnv + "/mcp-servers/tracker/credential"
	input := func(edits object) object {
		body := object{"secret": "token", "value": "t0ken", "header": "X-Key", "prefix": "Key "}
		maps.Copy(body, edits)
		return body
	}
	for _, edits := range []object{{"secret": "TAKEN"}, {"secret": "a b"}, {"value": " "}, {"header": "a b"}, {"prefix": "a\n"}} {
		for field := range edits {
			assert.Equal(t, []string{field}, badFields(admin.Must(http.StatusUnprocessableEntity, route, input(edits))))
		}
	}
	admin.Must(http.StatusPreconditionFailed, route, input(nil), "If-Match", `"999"`)
	assert.Len(t, items[model.Secret](admin, shopEnv+"/secrets"), 1, "the secret that was stored before the refusal is gone")

	server := servertest.As[model.Server](admin.Must(http.StatusOK, route, input(nil)))
	assert.Equal(t, []model.Row{{Name: "X-Key", Secret: "token", Prefix: "Key "}}, server.Headers)
	assert.Empty(t, entry(t, admin, "tracker").Reasons)
}
