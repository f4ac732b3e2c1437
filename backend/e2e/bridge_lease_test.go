//go:build e2e

package e2e

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/gatewaytest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

func TestAKilledBridgeLeavesNothingAndItsLeaseLapses(t *testing.T) {
	t.Parallel()
	server := servertest.StartProcess(t)
	for name, target := range map[string]int{"its process": 1, "its group": -1} {
		t.Run(name, func(t *testing.T) {
			e := openBusyEditor(t, server)
			require.NoError(t, syscall.Kill(target*e.process.Process.Pid, syscall.SIGKILL))
			e.awaitNothingLeft()
			assert.Eventually(t, func() bool {
				left, err := os.ReadDir(e.user.runtime)
				return err == nil && len(left) == 0
			}, gatewaytest.Patience, gatewaytest.Tick, "the task's folder is left")

			server.AgeLease(newestTask(server).ID, 5*time.Minute)
			assert.Equal(t, []model.TaskStatus{model.Lapsed}, e.project.statuses())
		})
	}
}

func TestASuspendedBridgeCarriesOnWithItsTask(t *testing.T) {
	t.Parallel()
	server := servertest.StartProcess(t)
	e := openBusyEditor(t, server)
	suspendForAnHour(t, server, e.process.Process)()
	assert.Equal(t, "reported", e.call("wiki_report"))

	// When a laptop wakes there is no signal, so a call may be the first to meet the lapse.
	server.AgeLease(newestTask(server).ID, time.Hour)
	assert.Equal(t, "reported", e.call("wiki_report"))
	assert.Equal(t, e.pids[0], e.steadyPID())
	assert.Equal(t, []model.TaskStatus{model.Active}, e.project.statuses())
}

func TestABridgeThatWasSuspendedForDaysLaunchesAnotherTask(t *testing.T) {
	t.Parallel()
	server := servertest.StartProcess(t)
	e := openBusyEditor(t, server)
	wake := suspendForAnHour(t, server, e.process.Process)
	server.AgeLease(newestTask(server).ID, 48*time.Hour)
	wake()

	e.awaitNothingLeft()
	e.awaitAnswer("wiki_report", "reported")
	assert.NotEqual(t, e.pids[0], e.steadyPID())
	assert.JSONEq(t, accountFile, e.shell("steady", `cat "$CREDENTIALS"`))
	assert.Equal(t, []model.TaskStatus{model.Active, model.Ended}, e.project.statuses())
}
