package bench

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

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
			test := i.exchange("POST "+servers+"/tools/test", i.Admin.Token, "").holds(`"toolCount":5000`)
			i.launchDuring(b, 8, test)
		})
		b.Run("dry-run-among-500-environments", func(b *testing.B) {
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
			i.launchDuring(b, 1, i.asAdmin("POST /projects/busy/mcp-servers?dryRun=true", serverSpec(0, "https://new.example.com")))
		})
	})
}

// launchDuring reports the longest launch while a request runs several times at once, over five rounds.
func (i installation) launchDuring(b *testing.B, parallel int, request exchange) {
	i.addProject("quiet", 1, exampleURL)
	launch := anyOf(i.launch("quiet", i.Admin.Token, launchBody, 1))
	load(b, 1, 0, launch)
	var longest time.Duration
	for range 5 {
		var (
			requests errgroup.Group
			finished atomic.Int32
		)
		for range parallel {
			requests.Go(func() error {
				defer finished.Add(1)
				conn, err := dial(request.host)
				if err != nil {
					return err
				}
				defer conn.Close()
				return conn.do(request)
			})
		}
		for int(finished.Load()) < parallel {
			longest = max(longest, load(b, 1, 0, launch).median)
		}
		require.NoError(b, requests.Wait())
	}
	report(b, map[string]float64{"longest-launch-ms": ms(longest)})
}
