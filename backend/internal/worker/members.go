package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"loadout/internal/model"
)

const (
	pollTimeout = 2 * time.Second
	// grace is how long a worker that does not answer still counts, so that a pause or a restart refuses no launch.
	grace = 10 * time.Second
)

// host is a Worker, here or elsewhere.
type host interface {
	serve(request *http.Request, command *Command) (*http.Response, error)
	test(ctx context.Context, command *Command) (model.TestResult, error)
	status(ctx context.Context) (status, error)
	report(ctx context.Context, server string) (Report, error)
	end(ctx context.Context, gone Dependencies) error
}

// member is a worker as it last described itself.
type member struct {
	host
	known  status
	seenAt time.Time
	// isSilent says that it did not answer the last time.
	isSilent bool
}

// view is a replica's knowledge of its workers. It is replaced, and never changed.
type view struct {
	members []member
	// takenAt is when the asking began, and problem what went wrong with it.
	takenAt time.Time
	problem error
}

// Refresh asks each worker how it is. It fails if any cannot be asked.
func (p *Pool) Refresh(ctx context.Context) error {
	asked := time.Now()
	p.refreshing.Lock()
	defer p.refreshing.Unlock()
	if last := p.view.Load(); last.takenAt.After(asked) {
		return last.problem
	}
	// Its outcome serves others too, so the caller's going must not spoil it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), pollTimeout)
	defer cancel()
	next := &view{takenAt: time.Now()}
	hosts, err := p.findHosts(ctx)
	members, problems := make([]member, len(hosts)), make([]error, len(hosts))
	var polls sync.WaitGroup
	for i, h := range hosts {
		polls.Go(func() { members[i], problems[i] = p.poll(ctx, h) })
	}
	polls.Wait()
	for _, m := range members {
		// One worker may have several addresses.
		at := slices.IndexFunc(next.members, func(other member) bool { return other.known.ID == m.known.ID })
		if at >= 0 && next.members[at].isSilent && m.host != nil {
			next.members[at] = m
		} else if at < 0 && m.host != nil {
			next.members = append(next.members, m)
		}
	}
	// A name such as localhost has addresses on which nothing listens.
	if err != nil || len(next.members) < max(1, len(p.urls)) || slices.ContainsFunc(next.members, isSilent) {
		next.problem = errors.Join(append(problems, err)...)
	}
	p.view.Store(next)
	return next.problem
}

func isSilent(m member) bool { return m.isSilent }

// poll returns the zero member for a worker that no longer counts.
func (p *Pool) poll(ctx context.Context, h host) (member, error) {
	known, err := h.status(ctx)
	if err == nil {
		return member{host: h, known: known, seenAt: time.Now()}, nil
	}
	err = fmt.Errorf("the worker at %s: %w", h.(*remote).url, err)
	for _, m := range p.view.Load().members {
		if m.isSilent = true; m.host == h && time.Since(m.seenAt) < grace {
			return m, err
		}
	}
	return member{}, err
}

// endpoint is one address of a worker's URL.
type endpoint struct {
	url     *url.URL
	address string
}

// findHosts looks up the workers' names. While DNS fails, a name keeps the addresses that it had.
func (p *Pool) findHosts(ctx context.Context) (hosts []host, problem error) {
	if p.builtIn != nil {
		return []host{p.builtIn}, nil
	}
	found := map[endpoint]*remote{}
	for _, base := range p.urls {
		ips, err := p.lookUp(ctx, base.Hostname())
		if failure, ok := errors.AsType[*net.DNSError](err); ok && !failure.IsNotFound {
			for at, r := range p.remotes {
				if at.url == base {
					found[at], hosts = r, append(hosts, r)
				}
			}
		}
		problem = errors.Join(problem, err)
		port := cmp.Or(base.Port(), map[string]string{"http": "80", "https": "443"}[base.Scheme])
		for _, ip := range model.SortedSet(ips) {
			at := endpoint{base, net.JoinHostPort(ip, port)}
			if found[at] = p.remotes[at]; found[at] == nil {
				found[at] = newRemote(base, at.address, p.token)
			}
			hosts = append(hosts, found[at])
		}
	}
	for at, r := range p.remotes {
		if found[at] == nil {
			r.transport.CloseIdleConnections()
		}
	}
	p.remotes = found
	return hosts, problem
}
