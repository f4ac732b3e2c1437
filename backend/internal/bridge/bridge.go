package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"loadout/internal/model"
	"loadout/internal/sandbox"
	"loadout/internal/upstream"
)

// drainTimeout is how long the requests that came before the end of the input have to be answered.
const drainTimeout = 1500 * time.Millisecond

// Server is one that the bridge offers.
type Server struct {
	Ref        string
	Connection model.Connection
	// Start starts a stdio server's command.
	Start func(stderr io.Writer) (*sandbox.Process, error)
	// Renew, if set, is called when a remote server answers 401. If it succeeds, the request is sent once more.
	Renew func(context.Context) error
	// Connected and Failed, if set, hear of each attempt at a session, and must not wait. The message is redacted.
	Connected func()
	Failed    func(code model.TestCode, message string)
}

// Offer is what the editor is to have.
type Offer struct {
	// Servers that were in the last offer too keep their sessions.
	Servers []*Server
	// Awaited has the refs that a later offer may add.
	Awaited []string
	// Notice, unless empty, says what is missing and what to do. The source is then asked again from time to time.
	Notice string
}

// Source decides what the editor gets. Its methods are called one at a time.
type Source interface {
	// Offer may keep outdated, to call when the next offer will differ.
	Offer(ctx context.Context, outdated func()) Offer
	Close()
}

// Bridge is an MCP server for one editor. Set its exported fields, and call Serve once.
type Bridge struct {
	Source Source
	// IsSingle says that the source has one server at most, of which nothing is then renamed.
	IsSingle bool
	// StrictNames is for an editor that drops a tool whose name is no identifier, or that has no description.
	StrictNames bool
	Version     string
	// Logf tells the user something. The text may come from a server.
	Logf func(format string, args ...any)
	// Stderr gets that of the commands.
	Stderr io.Writer

	editor     *peer
	transports *upstream.Transports
	retry      *backoff
	running    sync.WaitGroup

	mu sync.Mutex
	// changed is closed, and replaced, at each update.
	changed chan struct{}
	// offers counts those that the source has made, and offer is the last.
	offers int
	offer  Offer
	// servers are in the order of their refs. The slice is replaced, and never changed.
	servers []*server
	// initParams is the editor's initialize request, and logLevel its last logging/setLevel.
	initParams, logLevel value
	// hasAnswered says that the bridge has done its part of the handshake, and isInitialized that the editor has.
	hasAnswered, isInitialized bool
	// isCurrent has the lists that the editor has asked for since it was told that they had changed.
	isCurrent map[*list]bool
	// named has what each tool's and prompt's name stood for when it was last listed.
	named map[*list]map[string]target
	uris  *uris
	// jobOwners has the server for which the editor runs each of its jobs.
	jobOwners map[string]*server
}

// Serve speaks to the editor until its input closes or ctx ends. It returns once all servers have stopped.
func (b *Bridge) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	b.changed, b.retry = make(chan struct{}), newBackoff(longestSourcePause)
	b.isCurrent, b.named, b.jobOwners = map[*list]bool{}, map[*list]map[string]target{}, map[string]*server{}
	b.uris = newURIs()
	b.transports = upstream.NewTransports(upstream.Guard{})
	defer b.transports.Close()

	b.editor = newPeer(ctx, b)
	b.editor.conn = newLines(in, out, b.Stderr)
	b.running.Go(func() { b.follow(b.editor.ctx) })
	go func() {
		err := b.editor.read()
		timer := time.AfterFunc(drainTimeout, func() { b.editor.end(err) })
		defer timer.Stop()
		b.editor.answers.Wait()
		b.editor.end(err)
	}()
	<-b.editor.ctx.Done()
	b.running.Wait()
	if err := context.Cause(b.editor.ctx); ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("read from the editor: %w", err)
	}
	return nil
}

// follow keeps to what the source offers.
func (b *Bridge) follow(ctx context.Context) {
	// This does not wait for the servers to stop, since an editor may allow no more than half a second for both.
	defer b.Source.Close()
	for {
		offer := b.Source.Offer(ctx, b.retry.wake)
		if ctx.Err() != nil {
			return
		}
		b.accept(ctx, offer)
		wait := b.retry.rest
		if offer.Notice != "" {
			wait = b.retry.pause
		}
		if !wait(ctx) {
			return
		}
	}
}

// accept starts the servers that are new in an offer, and stops those that it lacks.
func (b *Bridge) accept(ctx context.Context, offer Offer) {
	var before Offer
	b.update(func() {
		known := map[*Server]*server{}
		for _, s := range b.servers {
			known[s.Server] = s
		}
		servers := make([]*server, len(offer.Servers))
		for i, offered := range offer.Servers {
			if servers[i] = known[offered]; servers[i] == nil {
				servers[i] = b.newServer(ctx, offered)
				b.running.Go(servers[i].run)
			}
			delete(known, offered)
		}
		for _, withdrawn := range known {
			withdrawn.stop()
		}
		slices.SortFunc(servers, func(x, y *server) int { return cmp.Compare(model.Fold(x.Ref), model.Fold(y.Ref)) })
		before, b.offer, b.servers = b.offer, offer, servers
		b.offers++
	})
	if offer.Notice != before.Notice && offer.Notice != "" {
		b.Logf("%s", offer.Notice)
	}
	if offer.Notice != before.Notice || !slices.Equal(offer.Servers, before.Servers) {
		b.announce(lists...)
	}
}

func (b *Bridge) offered() (servers []*server) {
	b.locked(func() { servers = b.servers })
	return servers
}

// serverOf returns nil if no server has the ref.
func (b *Bridge) serverOf(ref string) *server {
	for _, s := range b.offered() {
		if model.Fold(s.Ref) == model.Fold(ref) {
			return s
		}
	}
	return nil
}

// locked runs a function with the lock held.
func (b *Bridge) locked(run func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	run()
}

// update runs a change with the lock held, and wakes those who await one.
func (b *Bridge) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	close(b.changed)
	b.changed = make(chan struct{})
}

// await waits until a condition holds, which it checks with the lock held. It returns false if ctx ends first.
func (b *Bridge) await(ctx context.Context, holds func() bool) bool {
	for {
		b.mu.Lock()
		isMet, changed := holds(), b.changed
		b.mu.Unlock()
		if isMet {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// awaitFor is await with a timeout.
func (b *Bridge) awaitFor(ctx context.Context, timeout time.Duration, holds func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return b.await(ctx, holds)
}
