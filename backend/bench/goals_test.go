package bench

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

const exampleURL = "https://mcp.example.com/mcp"

var inShop = model.Place{Project: "shop"}

// BenchmarkRepeatedLaunch sends one launch again and again, with no Idempotency-Key. Each stores a task,
// but all share one plan, and none is used or ended.
func BenchmarkRepeatedLaunch(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		i.addProject("shop", 20, exampleURL)
		developer := i.Member("developer", inShop)
		sample := developer.Must(http.StatusCreated, "POST /projects/shop/launch", launchBody).Body
		empty := i.storedBytes()
		launches := against(b, insertFloor(b, sample), "req", anyOf(i.launch("shop", developer.Token, launchBody, 20)))

		var stored int
		require.NoError(b, i.DB().QueryRow("SELECT count(*) FROM tasks").Scan(&stored))
		require.Equal(b, 1+launches, stored, "the sample and every launch are stored")
		b.Run("storage", func(b *testing.B) {
			report(b, map[string]float64{"bytes/launch": (i.storedBytes() - empty) / float64(launches)})
		})
	})
}

// BenchmarkRead repeats one read while nothing changes, so it measures the server's caches.
func BenchmarkRead(b *testing.B) {
	floor := httpFloor(b, newExchange(b, "GET "+startRole(b, "gin"), "", "").holds("xxx"))
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		environment := i.addProject("shop", 20, exampleURL)
		developer := i.Member("developer", inShop)
		task := developer.Launch("shop", model.LaunchRequest{Agent: model.Claude})
		read := func(name, path, token, eachItem string) {
			request := i.exchange("GET "+path, token, "").holdsTimes(20, eachItem)
			b.Run(name, func(b *testing.B) { against(b, floor, "req", anyOf(request)) })
		}
		read("servers", environment+"/mcp-servers", developer.Token, eachServer)
		read("config", "/tasks/self/config", task.Token, eachServer)
		read("ledger", "/projects/shop/ledger", developer.Token, eachResolved)
	})
}

// BenchmarkIdle times a start, and reads the memory in use after one launch.
func BenchmarkIdle(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		i.addProject("shop", 20, exampleURL)
		var starts []time.Duration
		for range 5 {
			i.Stop()
			began := time.Now()
			require.NoError(b, i.Run())
			load(b, 1, 0, anyOf(newExchange(b, "GET "+i.URL+"/readyz", "", "").holds("ok")))
			starts = append(starts, time.Since(began))
		}
		i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
		time.Sleep(*roundTime)
		report(b, map[string]float64{"ms-to-ready": ms(median(starts)), "resident-MB": i.residentMB()})
	})
}
