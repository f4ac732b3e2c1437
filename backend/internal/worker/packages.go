package worker

import (
	"context"
	"io"
	"sync"
	"time"

	"loadout/internal/model"
	"loadout/internal/privatefile"
	"loadout/internal/sandbox"
)

const (
	// keptFor is how long a package is kept after its last use, and retryAfter how long a failure to get it is.
	keptFor    = 24 * time.Hour
	retryAfter = time.Minute
)

// packages downloads each package once, by a command that does not run it and has none of the server's values.
// Every process gets a copy of the home that this leaves, since servers write beside their code.
type packages struct {
	ctx      context.Context
	launcher *launcher
	running  sync.WaitGroup

	mu        sync.Mutex
	downloads map[string]*download
}

type download struct {
	key string
	// offline keeps a launcher from looking for a newer package.
	offline model.Pair
	// home is set before done is closed, and stays empty after a failure.
	home   string
	done   chan struct{}
	expiry *time.Timer
	// copies offers a copy of home that was made ahead of time, until stop is called.
	copies chan string
	stop   context.CancelFunc
}

// await returns a command's package, or nil if there is none to share. The command then gets its own, or says why it
// cannot.
func (p *packages) await(ctx context.Context, conn model.Connection) (*download, error) {
	fetch, offline, ok := fetchOf(conn)
	if !ok {
		return nil, nil
	}
	d := p.get(fetch, offline)
	select {
	case <-d.done:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if d.home == "" {
		return nil, nil
	}
	return d, nil
}

// get starts a download unless there is one. It goes on when the process that asked has ended, for the next.
func (p *packages) get(fetch model.Connection, offline model.Pair) *download {
	key := NewCommand("", "", &fetch).digest
	p.mu.Lock()
	defer p.mu.Unlock()
	if d := p.downloads[key]; d != nil {
		if d.home != "" {
			d.expiry.Reset(keptFor)
		}
		return d
	}
	ctx, stop := context.WithCancel(p.ctx)
	d := &download{key: key, offline: offline, done: make(chan struct{}), copies: make(chan string), stop: stop}
	d.expiry = time.AfterFunc(keptFor, func() { p.drop(d) })
	p.downloads[key] = d
	p.running.Go(func() {
		defer close(d.done)
		home := p.run(fetch)
		p.mu.Lock()
		defer p.mu.Unlock()
		if d.home = home; home == "" {
			d.expiry.Reset(retryAfter)
		} else {
			p.running.Go(func() { p.copyAhead(ctx, d) })
		}
	})
	return d
}

func (p *packages) drop(d *download) {
	d.stop()
	p.mu.Lock()
	if p.downloads[d.key] == d {
		delete(p.downloads, d.key)
	}
	home := d.home
	p.mu.Unlock()
	_ = privatefile.RemoveAll(home) // It goes with the worker's folder at the latest.
}

// run returns the home that the command has filled, or "".
func (p *packages) run(fetch model.Connection) string {
	home, err := p.launcher.newHome()
	if err != nil {
		return ""
	}
	command, err := p.launcher.prepare(fetch, home)
	var process *sandbox.Process
	if command.Scratch = ""; err == nil {
		process, err = sandbox.Start(command, io.Discard)
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(p.ctx, model.MaxStartupSeconds*time.Second)
		defer cancel()
		context.AfterFunc(ctx, process.Stop)
		_ = process.Stdin.Close() // Nobody will answer a question.
		_, _ = io.Copy(io.Discard, process.Stdout)
		status := process.Status()
		if process.Stop(); status == "exit status 0" {
			return home
		}
	}
	_ = privatefile.RemoveAll(home) // As in drop.
	return ""
}
