package agents

import (
	"cmp"
	"time"

	"loadout/internal/model"
)

func startupTimeout(server model.TaskServer) time.Duration {
	return cmp.Or(time.Duration(server.StartupTimeoutSeconds)*time.Second, model.DefaultStartupTimeout)
}

// toolTimeout is zero if the agent is to decide.
func toolTimeout(server model.TaskServer) time.Duration {
	return time.Duration(server.ToolTimeoutSeconds) * time.Second
}

// setSharedTimeout is for an agent whose one setting, in milliseconds, limits both a server's start and its calls.
// It takes the longer of the two, so that neither is cut short.
func setSharedTimeout(entry object, server model.TaskServer) {
	if timeout := toolTimeout(server); timeout > 0 {
		entry["timeout"] = max(timeout, startupTimeout(server)).Milliseconds()
	}
}
