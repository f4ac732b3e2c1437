package bench

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
)

// BenchmarkLaunchWait times the launches of one project while slow requests run in another. The goal is 100 ms.
func BenchmarkLaunchWait(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		b.Run("eight-tests-of-5000-tools", func(b *testing.B) {
			i := start()
			spec := model.ServerSpec{Name: "tools", Definition: model.Definition{URL: wideUpstream(b, model.MaxTools)}}
			servers := i.addProject("busy", 0, "") + "/mcp-servers"
			i.Admin.Must(http.StatusCreated, "POST "+servers, spec)
			i.launchDuring(8, http.StatusOK, "POST "+servers+"/tools/test", nil)
		})
		b.Run("dry-run-among-500-environments", func(*testing.B) {
			i := start()
			i.addProject("busy", 0, "")
			secret := model.SecretInput{Value: new("secret")}
			i.Admin.Must(http.StatusOK, "PUT /projects/busy/environments/default/secrets/token-0", secret)
			for n := range 200 {
				spec := serverSpec(0, exampleURL)
				spec.Name = fmt.Sprint("shared-", n)
				i.Admin.Must(http.StatusCreated, "POST /projects/busy/mcp-servers", spec)
			}
			for n := range 499 {
				i.Admin.Must(http.StatusCreated, "POST /projects/busy/environments", model.EnvironmentSpec{Name: fmt.Sprint("e", n)})
				i.Admin.Must(http.StatusOK, fmt.Sprintf("PUT /projects/busy/environments/e%d/secrets/token-0", n), secret)
			}
			// It would add a destination to the secret of every environment.
			i.launchDuring(1, http.StatusOK, "POST /projects/busy/mcp-servers?dryRun=true", serverSpec(0, "https://new.example.com"))
		})
	})
}

// launchDuring reports the longest launch while some requests run at once, as the median of several rounds.
func (i installation) launchDuring(parallel, status int, route string, body any) {
	i.addProject("quiet", 1, exampleURL)
	launch := func() time.Duration {
		began := time.Now()
		i.Admin.Launch("quiet", model.LaunchRequest{Agent: model.Claude})
		return time.Since(began)
	}
	launch()
	var waits, rounds []time.Duration
	for range 5 {
		var running sync.WaitGroup
		began, done := time.Now(), make(chan struct{})
		for range parallel {
			running.Go(func() {
				if reply, err := i.Admin.Try(route, body); assert.NoError(i.b, err) {
					assert.Equal(i.b, status, reply.Status)
				}
			})
		}
		go func() {
			running.Wait()
			close(done)
		}()
		var longest time.Duration
		for finished := false; !finished; {
			longest = max(longest, launch())
			select {
			case <-done:
				finished = true
			default:
			}
		}
		waits, rounds = append(waits, longest), append(rounds, time.Since(began))
	}
	middle := func(times []time.Duration) float64 { return ms(slices.Sorted(slices.Values(times))[len(times)/2]) }
	report(i.b, map[string]float64{"longest-launch-ms": middle(waits), "requests-ms": middle(rounds)})
}
