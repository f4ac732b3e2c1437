package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnArgumentThatIsAPasswordOnlyToItsCommandIsNotAudited(t *testing.T) {
	t.Parallel()
	_, admin := startShop(t)
	spec := func(password string) object {
		return object{"name": "db", "transport": "stdio", "command": "/usr/bin/mysql", "args": []string{"-p" + password}}
	}
	admin.Must(http.StatusCreated, "POST /mcp-servers", spec("letmein"))
	admin.Must(http.StatusOK, "PUT /mcp-servers/db", spec("letmein2"))
	admin.Must(http.StatusNoContent, "DELETE /mcp-servers/db", nil)

	log := admin.Must(http.StatusOK, "GET /audit-events", nil).Body
	assert.NotContains(t, log, "letmein")
	assert.Contains(t, log, "-p[redacted, changed]")
}
