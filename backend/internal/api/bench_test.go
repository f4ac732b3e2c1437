package api_test

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkRoutes times the routes of the access table on its small fixture, and names the slowest. A route that has
// a dry run is timed as one, which commits nothing, and those are reported apart from the real requests.
// The times include checking the reply against the OpenAPI document.
func BenchmarkRoutes(b *testing.B) {
	f := newFixture(b)
	table, operations := accessTable(f), documented(b)
	delete(table, "POST /auth/logout") // A sign-in ends only once, and with an API token this does nothing.
	var requests, dryRuns []string
	for route, rule := range table {
		switch {
		case rule.status != 0: // The fixture can only have it refused.
		case strings.HasSuffix(f.harmless(route, operations[route]), "?dryRun=true"):
			dryRuns = append(dryRuns, route)
		default:
			requests = append(requests, route)
		}
	}

	run := func(name string, routes []string) {
		b.Run(name, func(b *testing.B) {
			took := map[string]time.Duration{}
			for b.Loop() {
				for _, route := range routes {
					rule, path := table[route], f.harmless(route, operations[route])
					caller := f.callers[rule.allowed[len(rule.allowed)-1]].In(b)
					began := time.Now()
					reply := caller.Do(path, rule.body)
					took[route] += time.Since(began)
					// Do has checked that the document gives the route this status.
					require.Less(b, reply.Status, http.StatusMultipleChoices, "%s: %s", route, reply.Body)
				}
			}
			slices.SortFunc(routes, func(a, b string) int { return cmp.Compare(took[b], took[a]) })
			for _, route := range routes[:8] {
				b.Log(took[route]/time.Duration(b.N), route)
			}
			b.ReportMetric(float64(len(routes)), "routes")
			b.ReportMetric(took[routes[len(routes)/2]].Seconds()*1000/float64(b.N), "median-route-ms")
		})
	}
	run("real", requests)
	run("dry-run", dryRuns)
}
