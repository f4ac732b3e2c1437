package bench

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// waitsDuring repeats an exchange for as long as some work lasts, and reports how long both took.
func waitsDuring(b *testing.B, probe exchange, work func()) {
	conn, err := dial(probe.host)
	require.NoError(b, err)
	defer conn.Close()
	began, done := time.Now(), make(chan struct{})
	go func() { defer close(done); work() }()
	var waits []time.Duration
	for working := true; working; {
		sent := time.Now()
		require.NoError(b, conn.do(probe))
		waits = append(waits, time.Since(sent))
		select {
		case <-done:
			working = false
		case <-time.After(2 * time.Millisecond):
		}
	}
	report(b, map[string]float64{
		"work-ms": ms(time.Since(began)), "median-wait-ms": ms(median(waits)), "longest-wait-ms": ms(slices.Max(waits)),
	})
}

// BenchmarkBystander measures what another project waits during large changes and searches.
func BenchmarkBystander(b *testing.B) {
	upstream := startRole(b, "upstream")
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		crowded := func(tasks int) (installation, *servertest.Client) {
			i := start()
			i.addProject("crowded", 1, upstream)
			i.allowEcho(i.addProject("other", 1, upstream), upstream)
			user := i.Member("developer", model.Place{Project: "crowded"})
			i.CopyTask(user.Launch("crowded", model.LaunchRequest{Agent: model.Claude}).ID, tasks-1)
			return i, user
		}
		i, user := crowded(50_000)
		launch := i.launch("other", i.Admin.Token, launchBody, 1)
		b.Run("launch-during-revocation", func(b *testing.B) {
			waitsDuring(b, launch, func() {
				reply := i.Admin.Do("POST /task-revocations?limit=10", model.Revocation{User: user.Email})
				assert.Contains(b, reply.Body, `"total":50000`)
			})
		})
		b.Run("launch-during-deletion", func(b *testing.B) {
			waitsDuring(b, launch, func() { assert.Equal(b, http.StatusNoContent, i.Admin.Do("DELETE /projects/crowded", nil).Status) })
		})
		i.Stop()

		i, _ = crowded(500_000)
		task := i.Admin.Launch("other", model.LaunchRequest{Agent: model.Claude})
		call := callExchange(b, i.URL+"/mcp/"+task.ID+"/server-0", task.Token)
		for _, searches := range []int{1, 30} {
			b.Run(fmt.Sprint("tool-call-during-searches=", searches), func(b *testing.B) {
				waitsDuring(b, call, func() {
					var searching sync.WaitGroup
					for range searches {
						searching.Go(func() { assert.Equal(b, http.StatusOK, i.Admin.Do("GET /tasks?q=nomatch", nil).Status) })
					}
					searching.Wait()
				})
			})
		}
	})
}
