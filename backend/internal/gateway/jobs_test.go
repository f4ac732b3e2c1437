package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
)

// dictated is an upstream that sends the message in a header of the request.
func dictated(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	answerEvents("data: "+r.Header.Get("Mcp-Reply")+"\n\n")(w, r)
}

func TestATaskAugmentedCallIsLoggedWithItsTasksOutcome(t *testing.T) {
	t.Parallel()
	const (
		started2025 = `{"id":1,"result":{"task":{"taskId":%q,"status":"working"}}}`
		started2026 = `{"id":1,"result":{"resultType":"task","taskId":%q,"status":"working"}}`
		completed   = `{"id":1,"result":{"taskId":%q,"status":"completed"}}`
		failed      = `{"id":1,"result":{"taskId":%q,"status":"failed","statusMessage":"bad ` + secret + `"}}`
	)
	type step struct{ method, reply string }
	jobs := map[string][]step{
		"failed error":    {{"", started2025}, {"tasks/get", `{"id":1,"result":{"taskId":%q,"status":"working"}}`}, {"tasks/get", failed}, {"tasks/get", failed}},
		"fetched ok":      {{"", started2025}, {"tasks/get", completed}, {"tasks/result", `{"id":1,"result":{"text":%q}}`}},
		"marked error":    {{"", started2025}, {"tasks/get", completed}, {"tasks/result", `{"id":1,"result":{"text":%q,"isError":true}}`}},
		"inline error":    {{"", started2026}, {"tasks/get", `{"id":1,"result":{"taskId":%q,"status":"completed","result":{"isError":true}}}`}},
		"noticed error":   {{"", started2025}, {"notifications/initialized", `{"method":"notifications/tasks/status","params":{"taskId":%q,"status":"failed"}}`}},
		"given cancelled": {{"", started2026}, {"tasks/cancel", `{"id":1,"result":{"text":%q}}`}},
		"forgotten sent":  {{"", started2026}},
	}
	alone := through(t, http.HandlerFunc(dictated), model.ServerSpec{})
	replica, spread := alone.Loadout.Replica(), alone.Sibling()
	var want []string
	for logged, steps := range jobs {
		want = append(want, logged)
		var tool string
		_, _ = fmt.Sscan(logged, &tool)
		for task, polled := range map[*gatewaytest.Task]*gatewaytest.Task{alone: alone, spread: spread.On(replica)} {
			post(t, task, call(tool), "Mcp-Reply", fmt.Sprintf(steps[0].reply, tool)).text()
			for _, step := range steps[1:] {
				request := fmt.Sprintf(`{"id":1,"method":%q,"params":{"taskId":%q}}`, step.method, tool)
				assert.NotContains(t, post(t, polled, request, "Mcp-Reply", fmt.Sprintf(step.reply, tool)).text(), secret)
			}
		}
	}
	alone.Revoke()
	spread.Revoke()
	alone.AssertCalls(want...)
	spread.AssertCalls(want...)
}

func TestACallWhoseTaskIsStillRunningIsLoggedAtShutdown(t *testing.T) {
	t.Parallel()
	task := through(t, answerJSON(`{"id":1,"result":{"task":{"taskId":"j","status":"working"}}}`), model.ServerSpec{})
	post(t, task, call("a")).text()
	task.Loadout.Restart()
	task.AssertCalls("a sent")
}
