package worker

import (
	"context"
	"slices"

	"loadout/internal/model"
)

// keptFailures is how many last failures a worker remembers.
const keptFailures = 512

// Dependencies are what processes exist for, and must not outlive. Both lists are sorted.
type Dependencies struct {
	// Tasks are those that have a process.
	Tasks []string `json:"tasks"`
	// Versions are the secret versions that spares hold.
	Versions []string `json:"versions"`
}

// status is what replicas follow of a worker.
type status struct {
	ID string `json:"id"`
	Dependencies
	// Obstacle is why it runs no commands. The built-in worker is asked that only when it matters.
	Obstacle *model.Reason `json:"obstacle,omitempty"`
}

func (w *Worker) status(context.Context) (status, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var tasks, versions []string
	for p := range w.taken {
		tasks = append(tasks, p.owner.TaskID)
	}
	for _, spare := range w.spares.Values() {
		versions = append(versions, spare.command.Versions...)
	}
	return status{ID: w.id, Dependencies: Dependencies{model.SortedSet(tasks), model.SortedSet(versions)}}, nil
}

// Report is what workers have of one saved server.
type Report struct {
	Processes []model.Process `json:"processes"`
	// Failures has the last of each user in each environment.
	Failures []model.ProcessFailure `json:"failures"`
}

func (w *Worker) report(_ context.Context, server string) (report Report, _ error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	processes := w.spares.Values()
	for p := range w.taken {
		processes = append(processes, p)
	}
	isOther := func(p *process) bool { return p.command.Server != server || p.ctx.Err() != nil }
	for _, p := range slices.DeleteFunc(processes, isOther) {
		report.Processes = append(report.Processes, p.describe())
	}
	for _, key := range w.failures.Keys() {
		if failure, _ := w.failures.Peek(key); key.server == server {
			report.Failures = append(report.Failures, failure)
		}
	}
	return report, nil
}

// failureKey keeps one user's failures from hiding those of another, who may not see them.
type failureKey struct{ server, project, environment, user string }

// noteFailure passes over a spare's, which nobody is entitled to see. The next session's will be the same.
func (w *Worker) noteFailure(p *process, failure *Error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if owner := p.owner; owner.TaskID != "" {
		w.failures.Add(failureKey{p.command.Server, owner.Project, owner.Environment, owner.User}, model.ProcessFailure{
			ProcessOwner: owner, At: model.Now(), Reason: failure.Reason, Message: failure.Message,
		})
	}
}
