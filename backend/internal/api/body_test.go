package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
)

func TestABadlyShapedBodyIsAlsoValidated(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	stdio := object{"name": "a", "transport": "stdio", "command": "a", "extra": 1}
	for _, test := range []struct {
		route string
		body  object
		want  []string
	}{
		{"POST " + shop + "/mcp-servers", stdio, []string{"extra"}},
		{"POST " + shopEnv + "/mcp-servers", stdio, []string{"extra", "transport"}},
		{"POST /mcp-servers", object{"name": 1, "url": "https://a.example.com", "headers": []any{1}}, []string{"name", "headers[0]"}},
		{"POST /projects", object{"name": "bad name", "description": 1}, []string{"name", "description"}},
		{"PUT " + shopEnv + "/secrets/a", object{"vaule": "a"}, []string{"vaule"}},
		{"PUT " + shopEnv + "/secrets/a", object{"vaule": "a", "type": "folder", "destinations": []string{"a"}}, []string{"vaule", "type", "destinations[0]"}},
		{"PUT " + shop + "/bindings/a", object{"taget": object{}}, []string{"taget", "target"}},
		{"POST " + shop + "/launch", object{"agent": "hal", "label": 1}, []string{"agent", "label"}},
	} {
		assert.ElementsMatch(t, test.want, badFields(admin.Must(http.StatusUnprocessableEntity, test.route, test.body)), test.route)
	}
}

func TestABadlyShapedBodyShowsNothingStoredToThoseWhoMayNotSave(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/present", object{"value": "a"})
	for _, caller := range []*client{s.Member("", inShop), s.Member("viewer", inShop)} {
		for _, home := range []string{shopEnv, "/projects/absent/environments/default"} {
			for _, secret := range []string{"present", "absent"} {
				body := withSecret("a", "https://a.example.com", secret)
				body["extra"] = 1
				reply := caller.Must(http.StatusUnprocessableEntity, "POST "+home+"/mcp-servers", body)
				assert.Equal(t, []string{"extra"}, badFields(reply))
			}
		}
	}
}

func TestWhatHasNoDryRunRefusesOne(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	for route, body := range map[string]any{"POST /auth/logout": nil, "PUT /me/password": model.PasswordChange{}} {
		assert.Equal(t, []string{"dryRun"}, badFields(admin.Must(http.StatusUnprocessableEntity, route+"?dryRun=true", body)))
	}
}
