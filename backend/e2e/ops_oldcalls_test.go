//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// addCallBatches adds to the one call of a fixture that keeps its calls in batches, and returns those that it added.
func addCallBatches(s opsShop, schema int, task string) (added []model.Call) {
	const lastWithBatches = 12
	if schema > lastWithBatches {
		return nil
	}
	db := s.DB()
	defer db.Close() // The server is about to migrate.
	tx, err := db.Begin()
	require.NoError(s.t, err)
	at := time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)
	for n := range 1100 { // The migration reads a thousand at a time.
		id, batch := fmt.Sprintf("00000000-0000-7000-8000-%012d", n), []jsonObject{}
		for place := range n%3 + 1 {
			at = at.Add(400 * time.Millisecond)
			call := model.Call{
				ID: fmt.Sprintf("%s.%03d", id, place), Time: at, TaskID: task,
				Project: "shop", Environment: "default", User: "dev@example.com",
				Server: "wiki", Tool: fmt.Sprint("tool-", n%7), Outcome: model.Outcomes[n%6], DurationMs: float64(n) / 1000,
			}
			added = append(added, call)
			batch = append(batch, jsonObject{"id": "", "time": at, "server": "wiki", "tool": call.Tool, "outcome": call.Outcome, "durationMs": call.DurationMs})
		}
		_, err := tx.Exec("INSERT INTO call_batches VALUES ($1, $2, $3)", task, id, jsonText(batch))
		require.NoError(s.t, err)
	}
	require.NoError(s.t, tx.Commit())
	return added
}

// checkFixtureCalls finds the fixture's own call, and the older ones that were added, in every view of the log.
func checkFixtureCalls(s opsShop, task string, added []model.Call) {
	calls := opsList[model.Call](s.Admin, "/tasks/"+task+"/calls", "")
	require.Len(s.t, calls, len(added)+1)
	own := calls[len(added)]
	assert.Equal(s.t, "dev@example.com wiki whoami ok", fmt.Sprint(own.User, " ", own.Server, " ", own.Tool, " ", own.Outcome))
	assert.Equal(s.t, append(added, own), calls)

	slices.Reverse(calls)
	assert.Equal(s.t, calls, opsList[model.Call](s.Admin, "/calls", ""))
	until := own.Time.Add(time.Second)
	period := "since=" + until.AddDate(-1, 0, 0).Format(time.RFC3339) + "&until=" + until.Format(time.RFC3339)
	assert.Equal(s.t, len(calls), servertest.Get[model.Activity](s.Admin, "/activity?"+period).Total.Calls)
}
