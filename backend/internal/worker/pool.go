package worker

import (
	"context"
	"errors"
	"net"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"

	"loadout/internal/model"
)

// Pool is a replica's way to its workers. It is safe for concurrent use.
type Pool struct {
	// builtIn is nil if there are separate workers, or none.
	builtIn *Worker
	urls    []*url.URL
	token   string
	lookUp  func(ctx context.Context, name string) ([]string, error)
	// hasPeers says that other replicas are running, which cannot reach the built-in worker.
	hasPeers atomic.Bool

	view atomic.Pointer[view]
	// refreshing guards remotes.
	refreshing sync.Mutex
	remotes    map[endpoint]*remote
}

// NewPool returns the way to the separate workers at some URLs, which may be none. It knows them after Refresh.
func NewPool(urls []*url.URL, token string) *Pool {
	p := &Pool{urls: urls, token: token, lookUp: net.DefaultResolver.LookupHost}
	p.view.Store(&view{})
	return p
}

// BuiltIn returns a pool with a worker of its own.
func BuiltIn(options Options) *Pool {
	p := &Pool{builtIn: New(options)}
	p.view.Store(&view{members: []member{{host: p.builtIn, known: status{ID: p.builtIn.id}}}})
	return p
}

// Close ends the built-in worker's processes. Those of separate workers go on, for other replicas.
func (p *Pool) Close() {
	if p.builtIn != nil {
		p.builtIn.Close()
	}
	p.refreshing.Lock()
	defer p.refreshing.Unlock()
	for _, r := range p.remotes {
		r.transport.CloseIdleConnections()
	}
}

// IsBuiltIn reports whether the pool's worker is this replica's own.
func (p *Pool) IsBuiltIn() bool { return p.builtIn != nil }

// SetPeers says whether other replicas are running.
func (p *Pool) SetPeers(running bool) { p.hasPeers.Store(running) }

var notShared = &model.Reason{
	Code:    model.WorkerNotShared,
	Message: "Several replicas of Loadout are running, and one cannot reach the processes of another.",
	Remedy:  "Run loadout worker, and give every replica its LOADOUT_WORKER_URL and LOADOUT_WORKER_TOKEN.",
}

// Obstacle says why no server can be hosted at the moment, or is nil.
func (p *Pool) Obstacle() *model.Reason {
	if p.builtIn != nil && p.hasPeers.Load() {
		return notShared
	}
	return p.obstacleToRunning()
}

func (p *Pool) obstacleToRunning() *model.Reason {
	switch members := p.view.Load().members; {
	case p.builtIn != nil:
		return p.builtIn.obstacle()
	case len(p.urls) == 0:
		return &model.Reason{
			Code: model.NoWorker, Message: "This installation starts no commands, as LOADOUT_STDIO_TESTS is false.",
			Remedy: "Run loadout worker and set LOADOUT_WORKER_URL, or deliver the server directly.",
		}
	case len(members) == 0:
		return &model.Reason{
			Code: model.NoWorker, Message: "No worker answers at LOADOUT_WORKER_URL.",
			Remedy: "Start loadout worker, with the same LOADOUT_WORKER_TOKEN. Loadout's log has the cause.",
		}
	case slices.ContainsFunc(members, func(m member) bool { return m.known.Obstacle == nil }):
		return nil
	default:
		return members[0].known.Obstacle
	}
}

// Dependencies returns those that the workers had at the last Refresh.
func (p *Pool) Dependencies() Dependencies {
	var tasks, versions []string
	for _, m := range p.view.Load().members {
		tasks, versions = append(tasks, m.known.Tasks...), append(versions, m.known.Versions...)
	}
	return Dependencies{model.SortedSet(tasks), model.SortedSet(versions)}
}

// End ends the processes of some tasks, and the spares that hold some secret versions.
func (p *Pool) End(ctx context.Context, gone Dependencies) (err error) {
	if len(gone.Tasks)+len(gone.Versions) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	for _, m := range p.view.Load().members {
		if !m.isSilent {
			err = errors.Join(err, m.end(ctx, gone))
		}
	}
	return err
}

// Report gathers what the workers that answer have of a saved server, newest first.
func (p *Pool) Report(ctx context.Context, server string) (all Report) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	for _, m := range slices.DeleteFunc(slices.Clone(p.view.Load().members), isSilent) {
		report, _ := m.report(ctx, server) // Refresh tells of a worker that is gone.
		all.Processes = append(all.Processes, report.Processes...)
		all.Failures = append(all.Failures, report.Failures...)
	}
	slices.SortFunc(all.Processes, func(a, b model.Process) int { return b.StartedAt.Compare(a.StartedAt) })
	slices.SortFunc(all.Failures, func(a, b model.ProcessFailure) int { return b.At.Compare(a.At) })
	return all
}

// Test runs a connection test of a command. If no worker can, its error is an *Error.
func (p *Pool) Test(ctx context.Context, command *Command) (model.TestResult, error) {
	test := func(m member) (model.TestResult, error) { return m.test(ctx, command) }
	return onSomeWorker(ctx, p, command.digest, test)
}
