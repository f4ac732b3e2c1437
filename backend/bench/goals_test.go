package bench

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

const (
	exampleURL = "https://mcp.example.com/mcp"
	// lastServer sorts last of 20, so a reply that holds it is whole.
	lastServer = `"server-9"`
)

var inShop = model.Place{Project: "shop"}

func BenchmarkLaunch(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		i.addProject("shop", 20, exampleURL)
		developer := i.Member("developer", inShop)
		sample := developer.Must(http.StatusCreated, "POST /projects/shop/launch", launchBody).Body
		launch := i.exchange("POST /projects/shop/launch", developer.Token, launchBody, http.StatusCreated, `"withheld":[]`)
		empty := i.storedBytes()
		against(b, pgbenchFloor(b, sample), launch)

		b.Run("storage", func(b *testing.B) {
			var tasks float64
			require.NoError(b, i.DB().QueryRow("SELECT count(*) FROM tasks").Scan(&tasks))
			report(b, map[string]float64{"bytes/launch": (i.storedBytes() - empty) / tasks})
		})
	})
}

func BenchmarkGateway(b *testing.B) {
	upstream := startRole(b, "upstream")
	floor := httpFloor(b, callExchange(b, startRole(b, "proxy", "BENCH_UPSTREAM="+upstream), "token"))
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		i.allowEcho(i.addProject("shop", 20, upstream), upstream)
		task := i.Member("developer", inShop).Launch("shop", model.LaunchRequest{Agent: model.Claude})
		against(b, floor, callExchange(b, i.URL+"/mcp/"+task.ID+"/server-0", task.Token))
		require.NotEmpty(b, servertest.Get[model.Page[model.Call]](i.Admin, "/tasks/"+task.ID+"/calls").Items)
		require.NotContains(b, i.Logs(), "overflowed")
	})
}

func BenchmarkRead(b *testing.B) {
	floor := httpFloor(b, newExchange(b, "GET "+startRole(b, "gin"), "", "", http.StatusOK, "xxx"))
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		environment := i.addProject("shop", 20, exampleURL)
		developer := i.Member("developer", inShop)
		task := developer.Launch("shop", model.LaunchRequest{Agent: model.Claude})
		read := func(name, path, token string) {
			b.Run(name, func(b *testing.B) { against(b, floor, i.exchange("GET "+path, token, "", http.StatusOK, lastServer)) })
		}
		read("servers", environment+"/mcp-servers", developer.Token)
		read("config", "/tasks/self/config", task.Token)
		read("ledger", "/projects/shop/ledger", developer.Token)
	})
}

func BenchmarkIdle(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		i.addProject("shop", 20, exampleURL)
		var starts []time.Duration
		for range 5 {
			i.Stop()
			began := time.Now()
			require.NoError(b, i.Run())
			load(b, 1, 0, newExchange(b, "GET "+i.URL+"/readyz", "", "", http.StatusOK, "ok"))
			starts = append(starts, time.Since(began))
		}
		i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
		time.Sleep(*roundTime)
		report(b, map[string]float64{"ms-to-ready": ms(median(starts)), "resident-MB": i.residentMB()})
	})
}
