package gateway

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/rules"
	"loadout/internal/upstream"
	"loadout/internal/wire"
	"loadout/internal/worker"
)

// failure is why the gateway answers in the server's place. It is safe to show and to log.
type failure struct {
	status  int
	code    int
	reason  string
	message string
	// outcome is what the log says of the calls that it ends.
	outcome model.Outcome
	// concernsServer marks what the model should hear of, rather than the client's transport.
	concernsServer bool
	// interrupts marks the end of a stream that the client may take up again.
	interrupts bool
	// abandons marks the end of calls that the server is still working on, and must be told of.
	abandons bool
	impact   impact
	// quoted is the part of the message that is the server's own words.
	quoted string
}

// The reasons that the gateway itself tells apart.
const (
	reasonUnreachable  = "unreachable"
	reasonUnauthorized = "upstream_unauthorized"
)

func (f *failure) Error() string   { return f.message }
func (f *failure) rpc() wire.Error { return wire.NewError(f.code, f.reason, f.message) }

// refusal blames the client.
func refusal(status int, reason, format string, args ...any) *failure {
	return &failure{
		status: status, code: wire.CodeInvalidRequest, reason: reason,
		message: fmt.Sprintf(format, args...), outcome: model.CallRefused,
	}
}

var (
	errForeignOrigin = refusal(http.StatusForbidden, "foreign_origin",
		"The gateway does not serve web pages of other sites.")
	errNoToken = refusal(http.StatusUnauthorized, "unauthenticated",
		`Send the task token as "Authorization: Bearer <token>".`)
	errOtherTask = refusal(http.StatusForbidden, "other_task",
		"The token is not that of the task in the URL.")
	errMethod = refusal(http.StatusMethodNotAllowed, "method_not_allowed",
		"MCP uses only GET, POST and DELETE.")
	errUnknownSession = refusal(http.StatusNotFound, "unknown_session",
		"This task has no such session or stream with this server. Start a new one.")
	errRequestTooLarge = refusal(http.StatusRequestEntityTooLarge, "too_large",
		"A request holds at most %d MiB.", model.MaxMessageBytes>>20)
	errTooManyRequests = refusal(http.StatusTooManyRequests, "too_many_requests",
		"A task has at most %d open requests. Wait for one to finish, or cancel those that a server is not answering.",
		model.MaxOpenRequests)
	errBusy = refusal(http.StatusTooManyRequests, "too_many_requests",
		"This Loadout replica has no memory to spare for this task at the moment. The request was not sent. Try again.")

	errNoRoom    = overloaded("had no memory for the server's reply in time. The request may have taken effect", false)
	errEvicted   = overloaded("ended this request, because it had stalled while others needed its memory", false)
	errShed      = overloaded("ended this request, because it is short of memory. Connect again", true)
	errCancelled = &failure{
		status: http.StatusBadRequest, code: wire.CodeInvalidRequest, reason: "cancelled",
		message: "The client cancelled the request.", outcome: model.CallCancelled, concernsServer: true,
	}
	errShuttingDown = &failure{
		status: http.StatusServiceUnavailable, code: wire.CodeInternal, reason: "shutting_down",
		message: "This Loadout replica is shutting down. " +
			"Connect again.", outcome: model.CallCancelled, interrupts: true,
	}
	errHungUp = &failure{
		status: http.StatusBadRequest, code: wire.CodeInvalidRequest, reason: "cancelled",
		message: "The client hung up.", outcome: model.CallCancelled,
	}
	errInternal = &failure{
		status: http.StatusInternalServerError, code: wire.CodeInternal, reason: "internal",
		message: "Loadout failed. Its log has the cause.", outcome: model.CallFailed,
	}
)

// overloaded ends a request for want of memory.
func overloaded(what string, interrupts bool) *failure {
	return &failure{
		status: http.StatusServiceUnavailable, code: wire.CodeInternal, reason: "overloaded",
		message: "This Loadout replica " + what + ".", outcome: model.CallFailed,
		concernsServer: true, interrupts: interrupts,
	}
}

func badRequest(code int, reason, summary string, cause error) *failure {
	f := refusal(http.StatusBadRequest, reason, "%s: %s.", summary, excerpt(cause.Error()))
	f.code = code
	return f
}

// toolRefused is a policy's refusal of a tool call.
func toolRefused(ref, tool, reason, why string) *failure {
	f := refusal(http.StatusForbidden, reason,
		"Loadout refused the call: the tool %q of the MCP server %q %s.", excerpt(tool), ref, why)
	f.code, f.concernsServer = wire.CodeInvalidParams, true
	return f
}

// methodRefused is worded so that clients take it for a server that lacks the feature.
func methodRefused(ref string) *failure {
	f := refusal(http.StatusForbidden, rules.OnlyTools,
		"Method not found: under its limits, this task may use only the tools of the MCP server %q.", ref)
	f.code, f.concernsServer = wire.CodeMethodNotFound, true
	return f
}

// serverFailure blames the server. Whatever args quote from it must have been redacted.
func serverFailure(ref, reason, format string, args ...any) *failure {
	return &failure{
		status: http.StatusBadGateway, code: wire.CodeInternal, reason: reason,
		message: fmt.Sprintf("The MCP server %q %s.", ref, fmt.Sprintf(format, args...)),
		outcome: model.CallFailed, concernsServer: true, impact: affectsServer,
	}
}

// tooLarge ends one reply, and says nothing of the next.
func tooLarge(ref, format string, args ...any) *failure {
	f := serverFailure(ref, "too_large", format, args...)
	f.impact = affectsRequest
	return f
}

func badReply(ref, format string, args ...any) *failure {
	return serverFailure(ref, "bad_reply", format, args...)
}

func (c *call) replyTooLarge() *failure {
	return tooLarge(c.route.ref,
		"sent a message that must be inspected and is over %d MiB", model.MaxMessageBytes>>20)
}

// noReply explains a request that brought no reply to relay.
func (c *call) noReply(err error) *failure {
	if cause, ok := errors.AsType[*worker.Error](err); ok {
		return workerFailure(cause)
	}
	switch redirect, redirected := errors.AsType[*upstream.RedirectError](err); {
	case redirected:
		return serverFailure(c.route.ref, "redirect", "%s. Its managers can save its final URL for new tasks", redirect)
	case errors.Is(err, upstream.ErrEncoding):
		return badReply(c.route.ref, "answered, but %s", err)
	case errors.Is(err, upstream.ErrBlocked):
		return serverFailure(c.route.ref, "address_blocked",
			"is at an address that Loadout may not reach: %s", c.describe(err))
	default:
		detail := c.describe(err)
		f := serverFailure(c.route.ref, reasonUnreachable, "could not be reached: %s", detail)
		f.quoted = quoteIn(detail)
		return f
	}
}

// broken is the end of a reply, which is a failure if something was still to come.
func (c *call) broken(err error) *failure {
	if errors.Is(err, budget.ErrFull) {
		return errNoRoom
	}
	if errors.Is(err, upstream.ErrEncoding) {
		return c.noReply(err)
	}
	if errors.Is(err, wire.ErrLongField) {
		return badReply(c.route.ref, "sent a bad stream: %s", err)
	}
	detail := ""
	if !errors.Is(err, io.EOF) {
		detail = ": " + c.describe(err)
	}
	f := serverFailure(c.route.ref, "disconnected", "stopped before it had answered%s", detail)
	f.interrupts, f.quoted = true, quoteIn(detail)
	return f
}

func (c *call) describe(err error) string { return excerpt(c.redaction().text(err.Error())) }

// quoteIn returns the end of an error from where it quotes a reply, as net/http does one that is not HTTP.
func quoteIn(text string) string {
	if at := strings.Index(text, ` "`); at >= 0 {
		return text[at:]
	}
	return ""
}

// excerpt makes text from a task or a server fit to store and to quote.
func excerpt(text string) string {
	if len(text) > model.MaxLabelBytes {
		text = text[:model.MaxLabelBytes] + "…"
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "")
}
