//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

// On SQLite a launch waits for the write in progress. These tests bound the work of one, and a benchmark times it.

func TestTheToolsOfATestAreStoredInShortTransactions(t *testing.T) {
	t.Parallel()
	s := startOpsShop(t, "")
	s.Admin.Must(http.StatusCreated, "POST "+opsEnv+"/mcp-servers", jsonObject{"name": "huge", "url": startHugeServer(t)})
	s.Admin.Trust(opsEnv + "/mcp-servers/huge")
	s.Admin.Must(http.StatusOK, "POST "+opsEnv+"/mcp-servers/huge/test", nil)

	// Each row has the time of its transaction.
	var tools, mostBytes int
	require.NoError(t, s.DB().QueryRow(`SELECT sum(tools), max(bytes) FROM
		(SELECT count(*) AS tools, sum(length(definition)) AS bytes FROM tool_definitions GROUP BY met_at) AS transactions`).Scan(&tools, &mostBytes))
	assert.Equal(t, model.MaxTools, tools)
	assert.LessOrEqual(t, mostBytes, 256<<10)
}

func TestADryRunCostsTheSumOfEnvironmentsAndServersAndNotTheirProduct(t *testing.T) {
	t.Parallel()
	const environments, servers = 100, 150
	s := startOpsShop(t, "")
	server := func(name, url string) jsonObject {
		return jsonObject{"name": name, "url": url, "headers": []jsonObject{{"name": "X-Api-Key", "secret": "key"}}}
	}
	s.Admin.Must(http.StatusOK, "PUT "+opsEnv+"/secrets/key", jsonObject{"value": "a"})
	for n := range servers {
		s.Admin.Must(http.StatusCreated, "POST "+opsProject+"/mcp-servers", server(fmt.Sprint("s", n), "https://old.example.com"))
	}
	for n := range environments {
		s.Admin.Must(http.StatusCreated, "POST "+opsProject+"/environments", jsonObject{"name": fmt.Sprint("e", n)})
		s.Admin.Must(http.StatusOK, fmt.Sprintf("PUT %s/environments/e%d/secrets/key", opsProject, n), jsonObject{"value": "a"})
	}
	allocations := func() float64 {
		metrics := opsSend(t, http.DefaultClient, "GET "+s.URL+"/metrics", "", "Authorization", "Bearer "+s.Admin.Token).Body
		count, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^go_memstats_mallocs_total (.+)`).FindStringSubmatch(metrics)[1], 64)
		require.NoError(t, err)
		return count
	}
	before := allocations()
	s.Admin.Must(http.StatusOK, "POST "+opsProject+"/mcp-servers?dryRun=true", server("new", "https://new.example.com"))
	assert.Less(t, allocations()-before, 4.0*environments*servers)
}
