package gateway

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"loadout/internal/model"
	"loadout/internal/upstream"
	"loadout/internal/wire"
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
}

func (f *failure) Error() string   { return f.message }
func (f *failure) rpc() wire.Error { return wire.NewError(f.code, f.reason, f.message) }

func refusal(status int, reason, format string, args ...any) *failure {
	return &failure{status: status, code: wire.CodeInvalidRequest, reason: reason, message: fmt.Sprintf(format, args...), outcome: model.CallRefused}
}

var (
	errForeignOrigin   = refusal(http.StatusForbidden, "foreign_origin", "The gateway does not serve web pages of other sites.")
	errNoToken         = refusal(http.StatusUnauthorized, "unauthenticated", "Send the task token as \"Authorization: Bearer <token>\".")
	errOtherTask       = refusal(http.StatusForbidden, "other_task", "The token is not that of the task in the URL.")
	errMethod          = refusal(http.StatusMethodNotAllowed, "method_not_allowed", "MCP uses only GET, POST and DELETE.")
	errUnknownSession  = refusal(http.StatusNotFound, "unknown_session", "This task has no such session or stream with this server. Start a new one.")
	errRequestTooLarge = refusal(http.StatusRequestEntityTooLarge, "too_large", "A request holds at most %d MiB.", model.MaxMessageBytes>>20)
	errTooManyRequests = refusal(http.StatusTooManyRequests, "too_many_requests",
		"A task has at most %d open requests. Wait for one to finish, or cancel those that a server is not answering.", model.MaxOpenRequests)

	errShuttingDown = &failure{
		status: http.StatusServiceUnavailable, code: wire.CodeInternal, reason: "shutting_down",
		message: "This Loadout replica is shutting down. Connect again.", outcome: model.CallCancelled, interrupts: true,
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

func badRequest(code int, reason, summary string, cause error) *failure {
	f := refusal(http.StatusBadRequest, reason, "%s: %s.", summary, excerpt(cause.Error()))
	f.code = code
	return f
}

func (x *exchange) toolRefused(reason, tool, why string) *failure {
	f := refusal(http.StatusForbidden, reason, "Loadout refused the call: the tool %q of the MCP server %q %s.", excerpt(tool), x.route.ref, why)
	f.code, f.concernsServer = wire.CodeInvalidParams, true
	return f
}

// upstreamFailure blames the server. Whatever args quote from it must have been redacted.
func (x *exchange) upstreamFailure(reason, format string, args ...any) *failure {
	return &failure{
		status: http.StatusBadGateway, code: wire.CodeInternal, reason: reason, outcome: model.CallFailed, concernsServer: true,
		message: fmt.Sprintf("The MCP server %q %s.", x.route.ref, fmt.Sprintf(format, args...)),
	}
}

func (x *exchange) badReply(format string, args ...any) *failure {
	return x.upstreamFailure("bad_reply", format, args...)
}

func (x *exchange) replyTooLarge() *failure {
	return x.upstreamFailure("too_large", "sent a message that must be inspected and is over %d MiB", model.MaxMessageBytes>>20)
}

// noReply explains a request that brought no reply to relay.
func (x *exchange) noReply(err error) *failure {
	switch redirect, redirected := errors.AsType[*upstream.RedirectError](err); {
	case redirected:
		return x.upstreamFailure("redirect", "%s. Its managers can save its final URL for new tasks", redirect)
	case errors.Is(err, upstream.ErrEncoding):
		return x.badReply("answered, but %s", err)
	case errors.Is(err, upstream.ErrBlocked):
		return x.upstreamFailure("address_blocked", "is at an address that Loadout may not reach: %s", x.describe(err))
	default:
		return x.upstreamFailure("unreachable", "could not be reached: %s", x.describe(err))
	}
}

// broken is the end of a reply, which is a failure if something was still to come.
func (x *exchange) broken(err error) *failure {
	if errors.Is(err, wire.ErrLongField) {
		return x.badReply("sent a bad stream: %s", err)
	}
	detail := ""
	if !errors.Is(err, io.EOF) {
		detail = ": " + x.describe(err)
	}
	f := x.upstreamFailure("disconnected", "stopped before it had answered%s", detail)
	f.interrupts = true
	return f
}

func (x *exchange) describe(err error) string {
	return excerpt(x.route.redactor().Replace(err.Error()))
}
