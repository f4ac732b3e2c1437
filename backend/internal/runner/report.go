package runner

import (
	"fmt"
	"strings"

	"loadout/internal/model"
)

func (r *Runner) logDelivered(config *model.TaskConfig, notes []string) {
	r.Logf("%s", describeTask(config))
	if len(config.Secrets) > 0 {
		r.Logf("secrets: %s", listOrNone(exposedNames(config.Secrets)))
	}
	r.logWithheld(config.Withheld)
	for _, note := range notes {
		r.Logf("%s", note)
	}
}

func describeTask(config *model.TaskConfig) string {
	servers := make([]string, len(config.Servers))
	for i, server := range config.Servers {
		how := string(server.Delivery)
		if server.Transport == model.Stdio {
			how = string(model.Stdio)
		}
		servers[i] = fmt.Sprintf("%s (%s)", server.Ref, how)
	}
	return fmt.Sprintf("task %s for %s, servers: %s", config.TaskID, config.Agent, listOrNone(servers))
}

func (r *Runner) logWithheld(withheld []model.Omission) {
	for _, line := range describeWithheld(withheld...) {
		r.Logf("%s", line)
	}
}

func describeWithheld(withheld ...model.Omission) (lines []string) {
	for _, omission := range withheld {
		for _, reason := range omission.Reasons {
			lines = append(lines, fmt.Sprintf("withheld %s (%s): %s %s",
				omission.Ref, reason.Code, reason.Message, reason.Fix.Line(reason.Remedy)))
		}
	}
	return lines
}

func exposedNames(secrets []model.DeliveredSecret) []string {
	names := make([]string, len(secrets))
	for i, secret := range secrets {
		names[i] = secret.ExposeAs
	}
	return names
}

func listOrNone(items []string) string {
	if len(items) == 0 {
		return "none"
	}
	return strings.Join(items, ", ")
}
