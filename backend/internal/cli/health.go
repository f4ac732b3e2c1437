package cli

import (
	"fmt"
	"slices"
	"strings"

	"loadout/internal/model"
)

// describeStatus names a task's status, and the required servers that have failed it.
func describeStatus(task *model.Task) string {
	if len(task.FailedServers) == 0 {
		return string(task.Status)
	}
	const spelledOut = 2
	return fmt.Sprintf("%s (%s failed)", task.Status, model.FirstFew(task.FailedServers, spelledOut))
}

// failed explains those of a task's servers that have failed.
func (p printer) failed(statuses []model.ServerStatus) {
	hasFailed := func(status model.ServerStatus) bool { return status.State == model.ServerFailed }
	if !slices.ContainsFunc(statuses, hasFailed) {
		return
	}
	p.linef("")
	p.linef("Failed:")
	for _, status := range statuses {
		if hasFailed(status) {
			p.failure(fmt.Sprintf("%s (%s)", status.Ref, status.Reason), status.Message)
		}
	}
}

// failing warns of the servers that a task gets although their last use or test failed.
func (p printer) failing(place model.Place, warnings []model.HealthWarning) {
	if len(warnings) > 0 {
		p.linef("")
		p.linef("Warning: these failed when they were last tried. Tasks get them all the same.")
	}
	for _, w := range warnings {
		p.failure(fmt.Sprintf("%s (%s, in a %s at %s)", w.Ref, w.Reason, w.Source, localTime(w.FailedAt)), w.Message)
		p.remedy("    ", "To try it again:", model.Fix{Command: place.CommandOn("test", w.Ref)})
	}
}

// failure indents a message, which may quote several lines of a command's output.
func (p printer) failure(subject, message string) {
	lead := "  " + subject + ": "
	for line := range strings.SplitSeq(message, "\n") {
		p.linef("%s%s", lead, strings.TrimSpace(line))
		lead = "    | "
	}
}
