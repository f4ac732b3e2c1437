package api_test

import (
	"slices"
	"testing"
	"time"
)

// BenchmarkEveryRoute times each route of the access table on its small fixture, and names the slowest.
// The times include checking the reply against the OpenAPI document.
func BenchmarkEveryRoute(b *testing.B) {
	f := newFixture(b)
	table, operations := accessTable(f), documented(b)
	took := map[string]time.Duration{}
	for b.Loop() {
		for route, rule := range table {
			began := time.Now()
			f.callers[rule.allowed[len(rule.allowed)-1]].Do(f.harmless(route, operations[route]), rule.body)
			took[route] += time.Since(began)
		}
	}
	routes := keys(took)
	slices.SortFunc(routes, func(a, b string) int { return int(took[b] - took[a]) })
	for _, route := range routes[:8] {
		b.Log(took[route]/time.Duration(b.N), route)
	}
	b.ReportMetric(took[routes[len(routes)/2]].Seconds()*1000/float64(b.N), "median-route-ms")
}
