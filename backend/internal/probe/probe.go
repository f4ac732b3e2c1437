// Package probe tests a connection to an MCP server, and says what to change when it fails.
//
// A test is a session: a handshake and then a listing of tools, over a link (streamable, legacy or stdio). It reads
// what the server says with package wire and reaches it through package upstream, as the gateway does, so the two
// accept the same servers. No MCP library is used, because each is strict in ways of its own.
package probe

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/sandbox"
	"loadout/internal/subprocess"
	"loadout/internal/upstream"
)

// Prober runs connection tests. It is safe for concurrent use.
type Prober struct {
	// OnTaskHost says that tests run where a task would, and not on Loadout's server.
	OnTaskHost bool
	// Start starts commands. By default they are not confined.
	Start Starter

	transportTo   func(*model.Connection) http.RoundTripper
	fallbackDelay time.Duration
}

// Starter starts a connection's command, and copies its standard error.
type Starter func(ctx context.Context, conn model.Connection, stderr io.Writer) (*sandbox.Process, error)

// New returns a Prober that reaches remote servers through transports.
func New(transports *upstream.Transports) *Prober {
	return &Prober{Start: subprocess.Start, transportTo: transports.To, fallbackDelay: defaultFallbackDelay}
}

// Through returns a Prober for the one remote server that a transport reaches.
func Through(transport http.RoundTripper) *Prober {
	to := func(*model.Connection) http.RoundTripper { return transport }
	return &Prober{transportTo: to, fallbackDelay: defaultFallbackDelay}
}

// Test connects, lists the tools and disconnects. The server has conn.Timeout to introduce itself, and as long again
// for its tools. When Test returns, whatever it started has ended. The result holds none of conn's sensitive values.
//
// The caller decides whether a command may run, and discards the result if ctx ended: it says nothing about the server.
func (p *Prober) Test(ctx context.Context, conn model.Connection) model.TestResult {
	result, _ := p.Try(ctx, conn) // The caller has ctx to ask.
	return result
}

// Try is Test for a context that has a budget's account. It fails with the reason why the test was cut short, which may
// be a budget.ShortageError.
func (p *Prober) Try(ctx context.Context, conn model.Connection) (model.TestResult, error) {
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	result := p.newTarget(conn, abandon).test(ctx)
	if shortage, ok := errors.AsType[budget.ShortageError](context.Cause(ctx)); ok {
		// The server had more to send, so the next try asks for plenty.
		return result, budget.ShortageError{Bytes: max(4*shortage.Bytes, model.MaxMessageBytes)}
	}
	return result, context.Cause(ctx)
}

func (p *Prober) newTarget(conn model.Connection, abandon context.CancelCauseFunc) target {
	conn.Timeout = cmp.Or(conn.Timeout, model.DefaultStartupTimeout)
	return target{
		Connection:    conn,
		onTaskHost:    p.OnTaskHost,
		startCommand:  p.Start,
		transportTo:   p.transportTo,
		fallbackDelay: p.fallbackDelay,
		sanitizer:     newSanitizer(conn),
		abandon:       abandon,
	}
}

func (t target) test(ctx context.Context) model.TestResult {
	started := time.Now()
	result := model.TestResult{TestedAt: started.UTC(), Capabilities: []string{}, Tools: []model.Tool{}}

	session, failed := t.handshake(ctx)
	if failed != nil {
		result.LatencyMs = time.Since(started).Milliseconds()
		return t.suspectHost(t.suspectTransport(ctx, failed)).report(result)
	}
	defer session.close()
	session.describe(&result)

	listed, failed := session.listTools()
	if failed != nil {
		return t.suspectHost(failed).report(result)
	}
	result.OK, result.Tools, result.ToolCount = true, listed.tools, len(listed.tools)
	result.Message = strings.Join(session.warnings(listed), " ")
	return result
}
