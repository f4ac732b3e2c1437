package worker

import (
	"context"
	"crypto/rand"
	"slices"

	"loadout/internal/model"
)

// find returns the process of a session or of a task's sessionless clients, or nil.
func (w *Worker) find(key sessionKey) *process {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.findLocked(key)
}

func (w *Worker) findLocked(key sessionKey) *process {
	if p := w.bySession[key]; p != nil && p.ctx.Err() == nil {
		return p
	}
	return nil
}

// open returns the process for a new session, or the one that a task's sessionless clients share.
func (w *Worker) open(command *Command, owner model.ProcessOwner, asSession bool) (*process, error) {
	key := sessionKey{task: owner.TaskID, command: command.digest}
	w.mu.Lock()
	defer w.mu.Unlock()
	p := w.findLocked(key)
	switch {
	case p != nil && !asSession:
		return p, nil
	case p != nil && p.hasOnlyRefusedDiscovery():
		// The client has found that the server is an older one, and goes on as it would have over stdio.
		delete(w.bySession, key)
	default:
		var err error
		if p, err = w.take(command, owner); err != nil {
			return nil, err
		}
	}
	if asSession {
		key.session = w.id + sessionSeparator + rand.Text()
	}
	p.assign(key, owner)
	w.bySession[key], w.taken[p] = p, struct{}{}
	return p, nil
}

// sessionSeparator follows the worker's ID in that of a session.
const sessionSeparator = "-"

// take returns a process that no task has touched.
func (w *Worker) take(command *Command, owner model.ProcessOwner) (*process, error) {
	if err := w.checkRoom(owner); err != nil {
		return nil, err
	}
	spare, _ := w.spares.Peek(command.digest)
	if w.spares.Remove(command.digest); spare != nil && spare.ctx.Err() == nil {
		return spare, nil
	} else if command.Program == "" {
		return nil, errUnknownCommand
	}
	return w.startProcess(command), nil
}

func (w *Worker) checkRoom(owner model.ProcessOwner) error {
	var ofTask, ofUser int
	for p := range w.taken {
		if p.owner.TaskID == owner.TaskID {
			ofTask++
		}
		if p.owner.User == owner.User {
			ofUser++
		}
	}
	const remedy = " End some sessions or tasks, or have Loadout's operator raise LOADOUT_WORKER_PROCESSES."
	switch limit := w.options.Processes; {
	case w.ctx.Err() != nil:
		return errStopping
	case ofTask >= model.MaxTaskProcesses:
		return failf(tooManyProcesses, "A task has at most %d processes of hosted servers, one for each session. "+
			"End a session first.", model.MaxTaskProcesses)
	case len(w.taken) >= limit:
		return failf(workerFull, "Loadout's worker runs its limit of %d processes."+remedy, limit)
	case ofUser >= limit-limit/4:
		return failf(workerFull, "This user's tasks have their share of a worker, %d processes."+remedy, ofUser)
	}
	if reason := w.obstacle(); reason != nil {
		return fromReason(*reason)
	}
	return nil
}

// startProcess needs w.mu.
func (w *Worker) startProcess(command *Command) *process {
	p := newProcess(w, command)
	w.running.Go(func() {
		defer close(p.gone)
		defer w.forget(p)
		p.run()
	})
	return p
}

func (w *Worker) forget(p *process) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.taken, p)
	if w.bySession[p.key] == p {
		delete(w.bySession, p.key)
	}
	if spare, _ := w.spares.Peek(p.command.digest); spare == p {
		w.spares.Remove(p.command.digest)
	}
}

// end ends the processes that depend on something that is gone.
func (w *Worker) end(_ context.Context, gone Dependencies) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for p := range w.taken {
		if slices.Contains(gone.Tasks, p.owner.TaskID) {
			p.end(errTaskEnded)
		}
	}
	isDestroyed := func(version string) bool { return slices.Contains(gone.Versions, version) }
	for _, spare := range w.spares.Values() {
		if slices.ContainsFunc(spare.command.Versions, isDestroyed) {
			spare.end(errTaskEnded)
		}
	}
	return nil
}
