package worker

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/wire"
)

// process is one run of a command, from before it starts until it is gone.
type process struct {
	worker    *Worker
	command   *Command
	startedAt time.Time
	// ctx ends the process. Its cause is an *Error.
	ctx    context.Context
	cancel context.CancelCauseFunc
	gone   chan struct{}
	// input hands a request to the writer, once the command runs.
	input chan *post
	// noise paces the reading of what no client will get, so that a flood of it slows only the command.
	noise *rate.Limiter
	// stderr may say why the command has failed.
	stderr *credential.Tail
	// hasWorked says that it has answered a request with a result.
	hasWorked atomic.Bool

	// mu comes after worker.mu. Either guards key and owner, which are set under both.
	mu    sync.Mutex
	key   sessionKey
	owner model.ProcessOwner
	// calls await an answer. They are by the ID that the command was given, and byProgress by the token.
	calls, byProgress map[wire.ID]*call
	lastID            int
	// listener is the GET stream. While no stream is open, backlog keeps backlogBytes of what would go there.
	listener     *reply
	backlog      []output
	backlogBytes int
	// asked says that it has had a request other than server/discover, and discovered that it has not refused that.
	asked, discovered bool
	// open counts its replies. With none, it has been idle since usedAt.
	open   int
	usedAt time.Time
}

const (
	// noiseRate is in bytes a second. A line costs at least lineCost of them.
	noiseRate = 4 << 20
	lineCost  = 1 << 10
)

func newProcess(w *Worker, command *Command) *process {
	conn := command.connection()
	p := &process{
		worker: w, command: command, startedAt: model.Now(), usedAt: time.Now(),
		gone: make(chan struct{}), input: make(chan *post), noise: rate.NewLimiter(noiseRate, model.MaxMessageBytes),
		calls: map[wire.ID]*call{}, byProgress: map[wire.ID]*call{}, stderr: credential.NewTail(&conn),
	}
	p.ctx, p.cancel = context.WithCancelCause(w.ctx)
	return p
}

func (p *process) run() {
	go p.endWhenIdle()
	running, err := p.worker.launcher.start(p.ctx, p.command.connection(), pacedWriter{p.stderr, p})
	if err != nil {
		p.end(notStarted(p.command, err))
		return
	}
	defer running.Stop()
	context.AfterFunc(p.ctx, running.Stop)
	go p.write(running.Stdin)
	if failure := p.read(running.Stdout); failure != nil {
		p.end(failure)
		return
	}
	go running.Stop() // It may only have closed its output.
	p.end(exited(p.command, running.Status(), p.stderr))
}

// end stops the process, unless it is ending already.
func (p *process) end(why *Error) {
	// Some older servers exit on server/discover. If that is not why, the client's next session fails too.
	if why.Reason != stopped && p.ctx.Err() == nil && (why.Reason != hasExited || p.wasAsked()) {
		p.worker.noteFailure(p, why)
	}
	p.cancel(why)
}

// failure returns why a process has ended.
func (p *process) failure() *Error {
	failure, _ := errors.AsType[*Error](context.Cause(p.ctx))
	return failure
}

func (p *process) endWhenIdle() {
	for wait := p.worker.options.Idle; wait > 0; wait = p.worker.options.Idle - p.idleFor() {
		select {
		case <-p.ctx.Done():
			return
		case <-time.After(wait):
		}
	}
	p.end(errIdle)
}

func (p *process) idleFor() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open > 0 {
		return 0
	}
	return time.Since(p.usedAt)
}

func (p *process) assign(key sessionKey, owner model.ProcessOwner) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.key, p.owner, p.usedAt = key, owner, time.Now()
}

func (p *process) session() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.key.session
}

func (p *process) noteAsked() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked, p.usedAt = true, time.Now()
}

func (p *process) wasAsked() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.asked
}

func (p *process) hasOnlyRefusedDiscovery() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.asked && !p.discovered && p.lastID > 0 && len(p.calls) == 0
}

func (p *process) describe() model.Process {
	p.mu.Lock()
	defer p.mu.Unlock()
	role := model.SessionProcess
	if p.key.task == "" {
		role = model.SpareProcess
	} else if p.key.session == "" {
		role = model.TaskProcess
	}
	return model.Process{
		ProcessOwner: p.owner, Role: role, Worker: p.worker.name, StartedAt: p.startedAt, UsedAt: p.usedAt.UTC(),
	}
}

// pace waits until the process may have some more noise read.
func (p *process) pace(bytes int) {
	_ = p.noise.WaitN(p.ctx, max(bytes, lineCost)) // Once it is ending, the rest is read at once.
}

type pacedWriter struct {
	io.Writer
	process *process
}

func (w pacedWriter) Write(noise []byte) (int, error) {
	w.process.pace(len(noise))
	return w.Writer.Write(noise)
}
