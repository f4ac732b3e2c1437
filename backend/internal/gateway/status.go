package gateway

import (
	"net/http"
	"slices"
	"strings"

	"loadout/internal/connections"
	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
	"loadout/internal/worker"
)

// statusLog is the part of tasks.Service that keeps how tasks fare with their servers.
type statusLog interface {
	RecordSuccess(live *tasks.Live, server tasks.ServerID)
	RecordFailure(live *tasks.Live, server tasks.ServerID, failure tasks.Failure)
}

// impact is what a failure says about a server.
type impact int

const (
	// affectsRequest says nothing: the next request may well work.
	affectsRequest impact = iota
	// affectsTask says that the task cannot use the server, which may be well.
	affectsTask
	// affectsServer says that it would have failed anyone with the same credentials.
	affectsServer
)

// What a server answers to a request that was made badly, as a status and as a JSON-RPC error.
var (
	mistakeStatuses = []int{
		http.StatusBadRequest, http.StatusNotAcceptable, http.StatusRequestEntityTooLarge,
		http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity,
	}
	mistakeCodes = []int{wire.CodeInvalidRequest, wire.CodeInvalidParams}
)

// isHandshake reports whether the request opens a session. Older servers refuse server/discover, so that is none.
func (c *call) isHandshake() bool {
	if c.route.transport == model.SSE {
		return c.request.Method == http.MethodGet
	}
	return c.session == "" && len(c.pending) == 1 && c.pending[0].Method == "initialize"
}

// isNeeded reports whether the request is one that a client cannot do without. Servers may refuse to open a stream or
// to close a session, and clients try both transports on the same URL.
func (c *call) isNeeded() bool {
	if c.route.transport == model.SSE {
		return c.legacy || c.request.Method == http.MethodGet
	}
	return c.request.Method == http.MethodPost || c.resumesCall()
}

// usesOneThing reports whether the request goes beyond opening a session and asking what the server has.
func (c *call) usesOneThing() bool {
	return slices.ContainsFunc(c.pending, func(message wire.Request) bool { return !message.IsQuick() })
}

// noteAnswer records what an answer shows of its server. An error shows it too to be there, unless it ends a handshake
// or is a worker's word that the command has ended.
func (c *call) noteAnswer(answer wire.Reply) {
	refusal, isError := answer.Refusal()
	// A server may answer these without a look at its credential, or at anything else.
	isPong := !isError && len(c.pending) == 1 && c.pending[0].Method == "ping"
	if isPong || refusal.Code == wire.CodeMethodNotFound && !c.isHandshake() {
		return
	}
	if !isError {
		c.route.status.RecordSuccess(c.live, c.route.id)
		return
	}
	switch cause := (&worker.Error{Reason: refusal.Data.Reason, Message: refusal.Message}); {
	case c.route.hosted && (cause.IsBreakdown() || cause.IsInterruption()):
		cause.Message = c.redaction().text(cause.Message)
		c.noteFailure(workerFailure(cause))
	case c.route.transport == model.SSE: // It is not known here what was asked.
	case !c.isHandshake():
		c.route.status.RecordSuccess(c.live, c.route.id)
	case !slices.Contains(mistakeCodes, refusal.Code):
		quoted := ": " + excerpt(c.redaction().text(refusal.Message))
		refused := serverFailure(c.route.ref, "handshake_refused", "refused to start a session%s", quoted)
		refused.quoted = quoted
		c.noteFailure(refused)
	}
}

// noteErrorStatus records an error status that is relayed. Mostly that is no failure of the server: it may have
// forgotten a session, or have been asked for what it does not offer.
func (c *call) noteErrorStatus(status int, redacted []byte) {
	if status == http.StatusForbidden {
		c.noteFailure(c.forbidden(redacted))
	} else if status >= http.StatusInternalServerError || c.isHandshake() && !slices.Contains(mistakeStatuses, status) {
		c.noteFailure(c.route.upstreamError(status, redacted))
	}
}

// noteFailure records a failure, if it bears on more than its request.
func (c *call) noteFailure(f *failure) {
	isCutOff := f.impact == affectsTask || f.reason == reasonUnreachable || f.reason == reasonUnauthorized
	counts := c.isNeeded() || isCutOff && c.request.Method == http.MethodGet
	if f.impact == affectsRequest || !counts || c.cancellable.cancelled.Load() {
		return
	}
	failure := f.asStatus()
	if f.reason == connections.ScopeRefused && c.usesOneThing() {
		failure.OnlyTask = true // The task waits for a sign-in, and the server's other tools work.
	}
	if !c.isHandshake() {
		// Once it has been sent a tool's arguments, a server may repeat them, and those are never stored.
		failure.Message = failure.Summary
	}
	c.route.status.RecordFailure(c.live, c.route.id, failure)
}

func (f *failure) asStatus() tasks.Failure {
	summary := strings.Replace(f.message, f.quoted, "", 1)
	return tasks.Failure{Reason: f.reason, Message: f.message, Summary: summary, OnlyTask: f.impact == affectsTask}
}
