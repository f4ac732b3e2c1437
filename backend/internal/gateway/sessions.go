package gateway

import (
	"context"
	"crypto/hmac"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

const (
	// sessionBytes is the memory for known sessions, each of which takes about a kilobyte.
	sessionBytes = 8 << 20
	// maxClosing is how many sessions are being closed at once.
	maxClosing      = 128
	closingInterval = 500 * time.Millisecond
	closingTimeout  = 10 * time.Second
)

// knownSessions are the servers' sessions that this replica has seen in use. It closes them when their task ends,
// since a client that has lost its token cannot, and a server may keep a process or a browser for each.
type knownSessions struct {
	service *tasks.Service
	log     *slog.Logger
	// ctx ends with the gateway.
	ctx context.Context
	// memory is shared among users and tasks, and closing, which counts requests, among users and hosts.
	memory, closing *budget.Budget

	mu       sync.Mutex
	sessions map[sessionName]*knownSession
	watching bool
}

// sessionName starts with the task's token.
type sessionName struct{ token, ref, id string }

// knownSession has what it takes to close a session when the task's secrets may be gone.
type knownSession struct {
	task     *model.Task
	request  *http.Request
	upstream http.RoundTripper
	bearer   *bearer
	loan     *budget.Loan
	// signed is the name by which the task knows it.
	signed string
	// version is the revision of the protocol. It is guarded by knownSessions.mu.
	version string
}

func newKnownSessions(ctx context.Context, service *tasks.Service, log *slog.Logger) *knownSessions {
	return &knownSessions{
		service: service, log: log, ctx: ctx, sessions: map[sessionName]*knownSession{},
		memory:  budget.New(budget.Config{Size: sessionBytes, Shares: []int{sessionBytes / 4 * 3, sessionBytes / 16}}),
		closing: budget.New(budget.Config{Size: maxClosing, Shares: []int{maxClosing / 4 * 3, maxClosing / 2}}),
	}
}

// note learns from the status of a reply whether the call's session is open.
func (k *knownSessions) note(c *call, status int) {
	name, succeeded := sessionName{c.live.Token, c.route.ref, c.session}, status/100 == 2
	if c.sessionKnown && succeeded && c.request.Method != http.MethodDelete {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	session := k.sessions[name]
	switch {
	case status == http.StatusNotFound || succeeded && c.request.Method == http.MethodDelete:
		k.forget(name)
		return
	case session == nil && succeeded:
		session = k.add(name, c)
	}
	if session != nil && session.version == "" {
		if version := c.request.Header.Get(wire.VersionHeader); len(version) <= model.MaxLabelBytes {
			session.version = version
		}
	}
}

// knows reports whether there is nothing left to learn of a session, which spares checking its signature.
func (k *knownSessions) knows(c *call, id, signed string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	session := k.sessions[sessionName{c.live.Token, c.route.ref, id}]
	return session != nil && session.version != "" && hmac.Equal([]byte(signed), []byte(session.signed))
}

// add returns nil if there is no room.
func (k *knownSessions) add(name sessionName, c *call) *knownSession {
	header := http.Header{wire.SessionHeader: {name.id}, "User-Agent": {""}}
	c.authorize(header)
	size := 1<<10 + 2*len(name.id) + len(c.route.url.RawQuery) + len(c.route.url.Path) + headerBytes(header)
	bearer := c.route.credentials.expiring()
	if bearer != nil {
		size += min(c.route.weight, usualRouteBytes) / 4 // It keeps the route's values, but not their redactor.
	}
	loan := k.memory.Loan(size, c.live.Task.User, c.live.Task.ID)
	if !loan.TryGrow(size) {
		return nil
	}
	k.sessions[name] = &knownSession{
		task: c.live.Task, upstream: c.route.upstream, bearer: bearer, loan: loan,
		signed:  c.sign(wire.SessionHeader, name.id),
		request: &http.Request{Method: http.MethodDelete, URL: c.route.url, Header: header},
	}
	if !k.watching {
		k.watching = true
		go k.watch()
	}
	return k.sessions[name]
}

func (k *knownSessions) forget(name sessionName) {
	if session := k.sessions[name]; session != nil {
		session.loan.Release()
		delete(k.sessions, name)
	}
}

// watch closes the sessions of tasks that have ended, for as long as any is known.
func (k *knownSessions) watch() {
	for {
		select {
		case <-k.ctx.Done():
			return
		case <-time.After(closingInterval):
		}
		byToken := k.byToken()
		if len(byToken) == 0 {
			return
		}
		for token, names := range byToken {
			if k.service.HasEnded(k.ctx, token) {
				k.startClosing(names)
			}
		}
	}
}

func (k *knownSessions) byToken() map[string][]sessionName {
	k.mu.Lock()
	defer k.mu.Unlock()
	byToken := map[string][]sessionName{}
	for name := range k.sessions {
		byToken[name.token] = append(byToken[name.token], name)
	}
	k.watching = len(byToken) > 0
	return byToken
}

// startClosing leaves to the next round those for which it finds no slot.
func (k *knownSessions) startClosing(names []sessionName) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, name := range names {
		session := k.sessions[name]
		if session == nil {
			continue
		}
		if slot := k.closing.Loan(1, session.task.User, session.request.URL.Host); slot.TryGrow(1) {
			k.forget(name)
			go func() {
				defer slot.Release()
				k.close(name, session)
			}()
		}
	}
}

// close asks once. A server may refuse, and must in any case cope with clients that vanish.
func (k *knownSessions) close(name sessionName, session *knownSession) {
	ctx, cancel := context.WithTimeout(k.ctx, closingTimeout)
	defer cancel()
	if session.version != "" {
		session.request.Header.Set(wire.VersionHeader, session.version)
	}
	if session.bearer.renewIn(ctx, session.task, session.request.Header) != nil {
		return
	}
	response, err := session.upstream.RoundTrip(session.request.WithContext(ctx))
	if err != nil {
		k.log.Debug("could not close an MCP session", "server", name.ref) // The error may quote a credential.
		return
	}
	_ = response.Body.Close() // Nothing is read from it.
}
