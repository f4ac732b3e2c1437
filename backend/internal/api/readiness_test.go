package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func TestReadinessIsTheLedgersAndShowsNoMoreThanTheCallerMaySee(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	admin.Must(http.StatusCreated, "POST /roles", object{"name": "mcp", "permissions": []string{"environments:mcp-servers"}})
	keeper := s.Member("mcp", inShopEnv)
	admin.Must(http.StatusOK, "PUT "+shopEnv+"/secrets/key", object{"value": "abc"})
	admin.Must(http.StatusOK, "PUT "+shopEnv, object{"name": "default", "defaultAgent": "codex", "required": []string{"shared", "off"}})
	const url = "https://a.example.com"
	for _, spec := range []object{
		{"name": "bound", "url": url}, {"name": "fine", "url": url}, {"name": "legacy", "url": url, "transport": "sse"},
		{"name": "off", "url": url, "enabled": false}, withSecret("waiting", url, "key"),
	} {
		keeper.Must(http.StatusCreated, "POST "+shopEnv+"/mcp-servers", spec)
	}
	for _, name := range []string{"fine", "off", "shared"} {
		admin.Must(http.StatusCreated, "POST "+shop+"/mcp-servers", object{"name": name, "url": "https://private.example.com", "description": "private"})
	}
	for _, ref := range []string{"bound", "elsewhere"} {
		admin.Must(http.StatusOK, "PUT "+shop+"/bindings/"+ref, object{"target": object{"scope": "project", "name": "shared"}})
	}
	reasons := func(c *client) map[string][]model.ReasonCode {
		byRef := map[string][]model.ReasonCode{}
		for _, row := range items[model.LedgerEntry](c, shopEnv+"/readiness") {
			inLedger := entry(t, admin, row.Ref)
			require.Equal(t, []any{inLedger.Class, inLedger.Reasons, inLedger.Server}, []any{row.Class, row.Reasons, row.Server})
			byRef[row.Ref] = codes(row.Reasons)
		}
		return byRef
	}

	want := map[string][]model.ReasonCode{"fine": nil, "legacy": {model.TransportUnsupported}, "waiting": {model.SecretDestination}}
	assert.Equal(t, want, reasons(keeper))
	assert.NotContains(t, keeper.Must(http.StatusOK, "GET "+shopEnv+"/readiness", nil).Body, "private")
	want["bound"], want["off"], want["shared"] = nil, nil, nil
	assert.Equal(t, want, reasons(s.Member("viewer", inShop)))
}
