package worker

import "time"

// spareDelay keeps a spare's start from slowing the handshake of the session that has just begun.
const spareDelay = 250 * time.Millisecond

// keepSpare starts a process for the next session of a command that has just worked.
func (w *Worker) keepSpare(command *Command) {
	time.AfterFunc(spareDelay, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if _, has := w.spares.Get(command.digest); has || w.ctx.Err() != nil || w.isStarting(command) {
			return
		}
		_, oldest, _ := w.spares.GetOldest()
		if evicted := w.spares.Add(command.digest, w.startProcess(command)); evicted {
			oldest.end(errIdle)
		}
	})
}

// isStarting reports whether a task is waiting for a process of the command. A spare's start would slow that one, which
// asks for a spare itself once it has worked. It needs w.mu.
func (w *Worker) isStarting(command *Command) bool {
	for p := range w.taken {
		isDue := p.ctx.Err() == nil && time.Since(p.startedAt) < command.answerTimeout()
		if p.command.digest == command.digest && !p.hasWorked.Load() && isDue {
			return true
		}
	}
	return false
}
