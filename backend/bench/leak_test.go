package bench

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// BenchmarkLeak times the commands that lock a server down and answer a leak: with 5,000 tools and 10,000 running tasks
// that have each made a call, and with a tenth of those.
func BenchmarkLeak(b *testing.B) {
	upstream := startRole(b, "upstream")
	onEachDatabase(b, func(b *testing.B, start func() installation) {
		small, large := answerLeak(start(), upstream, 1), answerLeak(start(), upstream, 10)
		for at, step := range large {
			b.Run(step.name, func(b *testing.B) {
				report(b, map[string]float64{"ms": ms(step.took), "growth": step.took.Seconds() / small[at].took.Seconds()})
			})
		}
	})
}

type timedStep struct {
	name string
	took time.Duration
}

func answerLeak(i installation, upstream string, scale int) (steps []timedStep) {
	tasks, tools := 1000*scale, 500*scale
	environment := i.addProject("shop", 20, upstream)
	i.Admin.Must(http.StatusCreated, "POST /packages", widePackage(50*scale, "1"))
	i.Admin.Must(http.StatusOK, "PUT /projects/shop/packages/wide", model.AttachmentSpec{Version: "1"})
	i.Admin.Must(http.StatusCreated, "POST /mcp-servers?trust=true",
		model.ServerSpec{Name: "wide", Definition: model.Definition{URL: wideUpstream(i.b, tools)}})
	flow := i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude, Flow: "wide/long"})
	i.launchAndCall(tasks)
	i.Admin.Must(http.StatusOK, "PUT "+environment+"/secrets/token-0", model.SecretInput{Value: new("rotated")})
	time.Sleep(2 * time.Second) // The call log is written meanwhile.

	env := []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + i.b.TempDir(), "LOADOUT_URL=" + i.URL, "LOADOUT_TOKEN=" + i.Admin.Token,
		"LOADOUT_TASK_TOKEN=" + flow.Token,
	}
	for _, c := range []command{
		{name: "pin-5000-tools", args: "servers tools wide --platform --pin", text: "tool_", times: tools},
		{name: "node-token", args: "tasks node-token step-7", text: "ldt_", times: 1},
		{name: "newest-tasks-of-a-secret", args: "tasks list --secret token-0", text: " claude ", times: 50},
		{name: "all-tasks-of-a-secret", args: "tasks list --secret token-0 --limit 0", text: " claude ", times: tasks + 1},
		{name: "calls-summary", args: "calls --server server-0 --summary", text: fmt.Sprint(" ", tasks, " "), times: 1},
		{name: "calls-csv", args: "calls --csv", text: ",echo,", times: tasks},
		{name: "audit-csv", args: "audit --csv", text: ",task.launch,", times: tasks + 1},
		{name: "preview-revoking", args: "tasks revoke --secret token-0 --stale-only --dry-run", text: "would revoke", times: 1},
	} {
		c.env = env
		steps = append(steps, timedStep{c.name, c.time(i.b)})
	}

	began := time.Now()
	reply := i.Admin.Must(http.StatusOK, "POST /task-revocations", model.Revocation{Secret: "token-0", StaleOnly: true})
	steps = append(steps, timedStep{"revoke", time.Since(began)})
	require.Equal(i.b, tasks+1, servertest.As[model.RevokedTasks](reply).Total)
	return steps
}

// launchAndCall launches tasks in shop, each of which calls a tool of its first server.
func (i installation) launchAndCall(tasks int) {
	conn, err := dial(callExchange(i.b, i.URL, "").host)
	require.NoError(i.b, err)
	defer conn.Close()
	for range tasks {
		task := i.Admin.Launch("shop", model.LaunchRequest{Agent: model.Claude})
		require.NoError(i.b, conn.do(callExchange(i.b, i.URL+"/mcp/"+task.ID+"/server-0", task.Token)))
	}
}
