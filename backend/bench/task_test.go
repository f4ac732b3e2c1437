package bench

import (
	"bytes"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

// BenchmarkTask runs whole tasks: a launch with its own Idempotency-Key and label, its configuration,
// one tool call through the gateway, and its end.
func BenchmarkTask(b *testing.B) {
	upstream := startRole(b, "upstream")
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		i := start()
		i.allowEcho(i.addProject("shop", 20, upstream), upstream)
		work := wholeTask(i, i.Member("developer", inShop).Token)
		empty := i.storedBytes()
		tasks := against(b, insertAndUpdateFloor(b), "tasks", work)

		i.Restart() // A server writes the rest of its call log as it stops.
		requireWholeRecords(i, tasks)
		b.Run("storage", func(b *testing.B) {
			report(b, map[string]float64{"bytes/task": (i.storedBytes() - empty) / float64(tasks)})
		})
	})
}

// wholeTask returns the workload whose step is one task of the project shop, from its launch to its end.
func wholeTask(i installation, userToken string) workload {
	const (
		taskToken   = "TASK-TOKEN"
		gatewayPath = "/GATEWAY-PATH"
		label       = `"label":"job-` + serial + `"`
	)
	launch := i.launch("shop", userToken, `{"agent":"claude",`+label+`}`, 20, "Idempotency-Key", "key-"+serial).holds(label)
	config := i.exchange("GET /tasks/self/config", taskToken, "").holdsTimes(20, eachServer)
	call := callExchange(i.b, i.URL+gatewayPath, taskToken)
	end := i.exchange("POST /tasks/self/end", taskToken, "").holds(`"status":"ended"`)

	return workload{launch.host, func(c *connection) error {
		if err := c.do(launch); err != nil {
			return err
		}
		token := stringAfter(c.body.Bytes(), `"token":"`)
		if err := c.do(config.fill(taskToken, token)); err != nil {
			return err
		}
		// The first server is the one with an allow-list.
		path := strings.TrimPrefix(stringAfter(c.body.Bytes(), `"ref":"server-0"`, `"url":"`), i.URL)
		if err := c.do(call.fill(gatewayPath, path).fill(taskToken, token)); err != nil {
			return err
		}
		return c.do(end.fill(taskToken, token))
	}}
}

// stringAfter finds each marker in turn, and returns the JSON string that the last one opens, or "".
func stringAfter(body []byte, markers ...string) string {
	for _, marker := range markers {
		_, body, _ = bytes.Cut(body, []byte(marker))
	}
	value, _, _ := bytes.Cut(body, []byte(`"`))
	return string(value)
}

// requireWholeRecords checks that there are so many tasks, each ended, with one task.end event and one logged call.
func requireWholeRecords(i installation, count int) {
	conn, err := dial(strings.TrimPrefix(i.URL, "http://"))
	require.NoError(i.b, err)
	defer conn.Close()

	endEvents := map[string]int{}
	for _, event := range listAll[model.AuditEvent](i, conn, "/audit-events?action=task.end&") {
		endEvents[event.Target]++
	}
	tasks := listAll[model.Task](i, conn, "/tasks?")
	require.Equal(i.b, count, len(tasks), "stored tasks") //nolint:testifylint // Len would print every task.
	for _, task := range tasks {
		require.Equal(i.b, model.Ended, task.Status, "status of %s", task.ID)
		require.Equal(i.b, 1, endEvents[task.ID], "task.end events of %s", task.ID)
		calls := listAll[model.Call](i, conn, "/tasks/"+task.ID+"/calls?")
		require.Len(i.b, calls, 1, "calls of %s", task.ID)
		require.Equal(i.b, model.CallOK, calls[0].Outcome, "call of %s", task.ID)
	}
}

// listAll reads every page of a list whose path ends in ? or &. The test client, which validates replies, is too slow.
func listAll[T any](i installation, conn *connection, path string) (items []T) {
	for cursor := ""; ; {
		require.NoError(i.b, conn.do(i.exchange("GET "+path+"limit=1000&cursor="+url.QueryEscape(cursor), i.Admin.Token, "")))
		var page model.Page[T]
		require.NoError(i.b, json.Unmarshal(conn.body.Bytes(), &page))
		items, cursor = append(items, page.Items...), page.NextCursor
		if cursor == "" {
			return items
		}
	}
}
