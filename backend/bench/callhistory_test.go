package bench

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"loadout/internal/model"
	"loadout/internal/servertest"
	"loadout/internal/store"
)

const (
	historyDays     = 30
	historyProjects = 20
	historyUsers    = 200
	historyServers  = 50
	toolsEach       = 10
	callsPerTask    = 40
)

// callHistory is an installation with a month of calls. Each user works in two projects, and each project has eight
// servers. The first of any kind is the most common.
type callHistory struct {
	installation
	random *rand.Rand
	// launched has a task of each user in each of their projects, of which all others are copies.
	launched []model.Task
	users    []*servertest.Client
	since    time.Time
	calls    int
	// firstTask made the oldest calls, and with them the only one that has the rare server, tool and outcome.
	firstTask string
}

func historyProject(n int) string { return fmt.Sprint("project-", n) }

func logHistory(i installation, calls int) *callHistory {
	h := &callHistory{installation: i, random: rand.New(rand.NewPCG(1, 2))}
	for n := range historyProjects {
		i.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: historyProject(n)})
	}
	for n := range historyUsers {
		home := n % historyProjects
		other := historyProject((home + 1 + h.skewed(historyProjects-1)) % historyProjects)
		if home > 0 && n%3 == 0 {
			other = historyProject(0)
		}
		user := i.Member("developer", model.Place{Project: historyProject(home)})
		i.Admin.Must(http.StatusCreated, "POST /grants", model.GrantSpec{User: user.Email, Role: "developer", Place: model.Place{Project: other}})
		for _, project := range []string{historyProject(home), other} {
			h.launched = append(h.launched, user.Launch(project, model.LaunchRequest{Agent: model.Claude}))
		}
		h.users = append(h.users, user)
	}

	i.Stop()
	data, db := i.Core().Store, i.DB()
	h.since = model.Now().Add(-historyDays * 24 * time.Hour)
	const hours = historyDays * 24
	for hour := range hours {
		tx, err := db.Begin()
		require.NoError(i.b, err)
		var logged []store.LoggedCall
		for h.calls+len(logged) < calls*(hour+1)/hours {
			id, like := store.NewID(), h.launched[h.skewed(len(h.launched))]
			_, err := tx.Exec(`INSERT INTO tasks (
					id, status, project, environment, agent, label, user_email, user_id, launched_by, launched_by_id, snapshot_digest,
					created_at, expires_at, finished_at, token_hash, idempotency_key, request_digest)
				SELECT $1, 'ended', project, environment, agent, label, user_email, user_id, launched_by, launched_by_id, snapshot_digest,
					created_at, expires_at, created_at, token_hash, '', '' FROM tasks WHERE id = $2`, id, like.ID)
			require.NoError(i.b, err)
			logged = append(logged, h.callsOf(id, like.Project, h.since.Add(time.Duration(hour)*time.Hour))...)
		}
		require.NoError(i.b, tx.Commit())
		if h.firstTask == "" && len(logged) > 0 {
			first := &logged[0]
			h.firstTask, first.Server, first.Tool, first.Outcome = first.TaskID, "rare", "rare", model.CallCancelled
		}
		require.NoError(i.b, data.LogCalls(i.b.Context(), store.NewCallRows(logged)))
		h.calls += len(logged)
		if i.DatabaseURL != "" && (hour&(hour+1) == 0 || hour == hours-1) {
			// PostgreSQL would have done this by itself, had the rows taken a month to arrive.
			_, err := db.Exec("VACUUM ANALYZE")
			require.NoError(i.b, err)
		}
	}
	i.Restart()
	return h
}

// skewed returns a number below n. The first tenth of them take about a third of the draws.
func (h *callHistory) skewed(n int) int {
	x := h.random.Float64()
	return int(x * x * float64(n))
}

// callsOf makes up a task's calls within an hour. They are seconds apart, so no two share a run.
func (h *callHistory) callsOf(task, project string, hour time.Time) []store.LoggedCall {
	var number int
	_, err := fmt.Sscanf(project, "project-%d", &number)
	require.NoError(h.b, err)
	at := hour.Add(time.Duration(h.random.Int64N(int64(40 * time.Minute))))
	calls := make([]store.LoggedCall, callsPerTask/4+h.random.IntN(callsPerTask*3/2+1))
	for n := range calls {
		at = at.Add(time.Second + time.Duration(h.random.Int64N(int64(15*time.Second))))
		// All projects have the first two servers.
		server := h.skewed(8)
		if server >= 2 {
			server = 2 + (number*6+server-2)%(historyServers-2)
		}
		call := model.Call{
			TaskID: task, Time: at, Server: fmt.Sprint("server-", server), Tool: fmt.Sprint("tool-", server*toolsEach+h.skewed(toolsEach)),
			Outcome: model.CallOK, DurationMs: 300 * h.random.ExpFloat64(),
		}
		switch chance := h.random.IntN(200); {
		case chance < 8:
			call.Outcome = model.CallError
		case chance < 10:
			call.Outcome, call.Reason = model.CallFailed, "unreachable"
		case chance < 11:
			call.Outcome, call.Reason = model.CallRefused, "tool_not_allowed"
		}
		calls[n] = store.LoggedCall{Call: call, ServerKey: call.Server}
	}
	return calls
}
