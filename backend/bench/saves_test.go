package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"loadout/internal/model"
)

// BenchmarkSavesInARow creates servers with one request each. It reports the median of the first hundred saves and
// of the last hundred, which should be alike.
func BenchmarkSavesInARow(b *testing.B) {
	const environment = "/projects/shop/environments/default"
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		for _, c := range []struct {
			name, home string
			servers    int
			// secret names that of the nth server.
			secret func(n int) string
		}{
			{"platform", "", 1000, nil},
			{"project-one-secret", "/projects/shop", 1000, func(int) string { return "token" }},
			{"project-own-secrets", "/projects/shop", 1000, func(n int) string { return fmt.Sprint("token-", n) }},
			{"environment", environment, model.MaxRefs, func(n int) string { return fmt.Sprint("token-", n) }},
			{"project-ten-times", "/projects/shop", 10_000, func(int) string { return "token" }},
		} {
			b.Run(c.name, func(b *testing.B) {
				i, took := start(), make([]time.Duration, c.servers)
				i.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: "shop"})
				for n := range c.servers {
					spec := serverSpec(n, exampleURL)
					if c.secret == nil {
						spec.Headers = spec.Headers[1:]
					} else if spec.Headers[0].Secret = c.secret(n); n == 0 || c.secret(n) != c.secret(0) {
						i.Admin.Must(http.StatusOK, "PUT "+environment+"/secrets/"+c.secret(n),
							model.SecretInput{Value: new("k7f3q9z2")})
					}
					began := time.Now()
					i.Admin.Must(http.StatusCreated, "POST "+c.home+"/mcp-servers", spec)
					took[n] = time.Since(began)
				}
				median := func(hundred []time.Duration) float64 {
					return slices.Sorted(slices.Values(hundred))[50].Seconds() * 1000
				}
				report(b, map[string]float64{"first-ms": median(took[:100]), "last-ms": median(took[c.servers-100:])})
			})
		}
	})
}
