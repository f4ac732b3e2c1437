package api_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// A replica that saves keeps its own configuration up to date in memory, and any other reads it from the database.
func TestTheReplicaThatSavedAgreesWithOneThatLoads(t *testing.T) {
	t.Parallel()
	s, admin := startShop(t)
	other := s.Replica().With(admin.Token)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	const staging = shop + "/environments/staging"
	writes := 0
	for step := range 150 {
		name, secret, environment := pick("docs", "Docs", "wiki"), pick("token", "key"), pick(shopEnv, staging)
		servers, spec := pick("", shop, environment)+"/mcp-servers", withSecret(name, pick(here, there), secret)
		if servers == "/mcp-servers" {
			delete(spec, "headers")
		}
		requests := []struct {
			route string
			body  any
		}{
			{"POST " + servers, spec},
			{"POST " + servers + "?dryRun=true", spec},
			{"PUT " + servers + "/" + pick("docs", "wiki"), spec},
			{"DELETE " + servers + "/" + name, nil},
			{"PUT " + environment + "/secrets/" + secret, object{"value": pick("good", "not\na header")}},
			{"PUT " + environment + "/secrets/" + secret + "/personal", object{"value": fmt.Sprint("own-", step)}},
			{"DELETE " + environment + "/secrets/" + secret, nil},
			{"POST " + shop + "/environments", object{"name": "staging"}},
			{"PUT " + shopEnv, object{"name": "default", "additional": []string{name}}},
		}
		request := requests[random.IntN(len(requests))]
		if admin.Do(request.route, request.body).Status < 300 {
			writes++
		}
		for _, path := range []string{servers, environment + "/secrets", shop + "/ledger", shop + "/environments"} {
			saved, loaded := admin.Do("GET "+path, nil), other.Do("GET "+path, nil)
			if require.Equal(t, loaded.Status, saved.Status); saved.Status < 300 {
				require.Equal(t, loaded.Body, saved.Body, "%s after %s", path, request.route)
			}
		}
	}
	require.Greater(t, writes, 60)
}
